"""The elements that hold names, and the attributes that say whose they are."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from ...base.attributes import ORGANIZATION, PERSON, PLACE, is_unknown, spell_type
from .markup import Node

TAGS = {PERSON: "persName", PLACE: "placeName", ORGANIZATION: "orgName"}
NAMES = (*TAGS.values(), "geogName", "settlement", "region", "country", "name", "rs")
ATTRIBUTES = ("ref", "key", "corresp")

_TYPES = dict.fromkeys(NAMES[:-2], PLACE) | {tag: type for type, tag in TAGS.items()}
# A register is `#id`, `people.xml#id`, or `psn:id` by a prefix that the edition has defined.
_LOCAL = re.compile(
    r"""( [^#\s]* \.(?:xml|tei) \# | [^#:\s]* \#
    | (?! (?:gnd|viaf|wd|wikidata|geonames|isni|orcid|urn|doi): ) [a-z]+: (?!//) )(\S*)""",
    re.VERBOSE | re.IGNORECASE,
)
_URL = re.compile(r"[a-z]+://")


@dataclass(frozen=True)
class Style:
    """How an edition writes an id: the attribute, and what comes before the id in it."""

    attribute: str = "ref"
    prefix: str = "#"

    def write(self, id: str) -> tuple[str, str]:
        """An attribute and its value."""
        if self.attribute == "key" or len(id.split()) > 1:  # A space would part two pointers.
            return "key", id
        is_complete = _URL.match(id) or _LOCAL.fullmatch(id) or (":" in id and self.prefix == "#")
        return self.attribute, id if is_complete else self.prefix + id.replace("%", "%25")


def type_of(name: Node) -> str:
    """What a name's element says that it names."""
    return _TYPES.get(name.tag) or spell_type(name.get("type"))


def is_set(name: Node) -> bool:
    """Whether an editor has said who is meant. A template leaves `ref=""` or `ref="#"`."""
    return any(_pointers(name))


def id_of(name: Node) -> str:
    """Empty if there is none, or if the name stands for several."""
    id = min(_pointers(name), key=lambda each: _is_outside(*each), default=(None, ""))[1]
    return "" if is_unknown(id) and id != "NA" else id


def ids_in(value: str) -> list[str]:
    """The ids in a list of pointers."""
    return [
        unquote(local[2]) if (local := _LOCAL.fullmatch(each)) else each for each in value.split()
    ]


def commonest_style(names: Iterable[Node]) -> Style | None:
    """None if no name points to a register."""
    found = (pointer for name in names for pointer in _pointers(name))
    styles = Counter(style for style, id in found if not _is_outside(style, id))
    return max(styles, key=styles.__getitem__, default=None)


def _pointers(name: Node) -> list[tuple[Style, str]]:
    pointers = []
    for attribute in ATTRIBUTES:
        value = name.get(attribute)
        if attribute == "key" and value:
            pointers.append((Style("key", ""), value))
        elif any(ids := ids_in(value)):
            local = _LOCAL.match(value)
            own = [id for id in ids if not _URL.match(id)] or ids[:1]
            pointers.append(
                (Style(attribute, local[1] if local else ""), "?" if own[1:] else own[0])
            )
    return pointers


def _is_outside(style: Style, id: str) -> bool:
    """Whether an id is an authority file's, such as a URL at VIAF."""
    return style.attribute != "key" and not style.prefix and ":" in id
