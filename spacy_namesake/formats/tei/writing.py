"""Write a TEI file again, with attributes and tags put in and no other byte changed."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from xml.sax.saxutils import quoteattr

from ...base.attributes import as_type
from ...errors import NamesakeError
from ...records import NIL, SURE, Document, Link
from ..files import Source, open_output
from .markup import Markup, Node, is_tei, read_markup
from .passages import passages
from .pointers import NAMES, TAGS, Style, commonest_style, is_set, type_of
from .prose import Prose

_CERTAINTIES = ((SURE, "high"), (0.7, "medium"), (0.0, "low"))
_NEIGHBOURS = 20
"""How many files of its folder are asked for the style of one that has no id yet."""
_TAG_NAME = re.compile(r"<((?:[^\s/>:]+:)?)[^\s/>]+")
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")

_Edit = tuple[int, int, str]
"""Bounds in the file, and what takes their place."""

logger = logging.getLogger(__name__)


def write_tei(
    source: Path,
    output: str | Path,
    results: Iterable[tuple[Document, Sequence[Link]]],
    type_of_entity: Callable[[str], str],
) -> None:
    """Give each linked name of `source` its id and `cert`, and tags if it has none."""
    markup = read_markup(Source(source))
    proses = (passage.prose for passage in passages(markup.root, source.name))
    styles = _styles(markup.root) or _styles_beside(source)
    edits: list[_Edit] = []
    untagged = 0
    for document, links in results:
        if not (prose := next((each for each in proses if each.text == document.text), None)):
            raise NamesakeError(f"{source} changed while it was being linked. Run again.")
        names = {(start, end): node for start, end, node in prose.names}
        for mention, link in zip(document.mentions, links, strict=True):
            name = names.get(mention.span)
            if link.entity == NIL or (name and is_set(name)):
                continue
            type = as_type(type_of(name) if name else type_of_entity(link.entity) or mention.label)
            values = _values(styles.get(type) or styles.get("") or Style(), link)
            if name:
                edits += _attributes(markup, name, values)
            elif tags := _tags(markup, prose, mention.start, mention.end, type, values):
                edits += tags
            else:
                untagged += 1
    if untagged:
        logger.warning(
            "%s: names that cross other markup, and stay untagged: %d.", source, untagged
        )
    with open_output(output) as stream:
        edited = "".join(_apply(markup.text, edits))
        stream.write(edited.encode(markup.encoding, "xmlcharrefreplace"))


def _values(style: Style, link: Link) -> dict[str, str]:
    score = 1.0 if link.score is None else link.score
    certainty = next((word for least, word in _CERTAINTIES if score >= least), "low")
    return dict([style.write(link.entity), ("cert", certainty)])


def _attributes(markup: Markup, name: Node, values: dict[str, str]) -> Iterator[_Edit]:
    """An attribute that a template left empty is filled, and the others go after the last."""
    opening = _TAG_NAME.match(markup.text, name.start)
    end = opening.end() if opening else name.opened - 1
    while attribute := _ATTRIBUTE.match(markup.text, end):
        end = attribute.end()
        value = values.pop(attribute[1], None)
        if value and (attribute[1] != "cert" or not name.get("cert")):
            yield *attribute.span(2), _quoted(value)
    yield end, end, _written(values)


def _tags(
    markup: Markup, prose: Prose, start: int, end: int, type: str, values: dict[str, str]
) -> list[_Edit]:
    if not (place := prose.in_file(start, end)):
        return []
    opening, closing, parent = place
    around = _TAG_NAME.match(markup.text, parent.start)
    tag = (around[1] if around else "") + TAGS.get(type, "name")
    return [(opening, opening, f"<{tag}{_written(values)}>"), (closing, closing, f"</{tag}>")]


def _written(values: dict[str, str]) -> str:
    return "".join(f" {attribute}={_quoted(value)}" for attribute, value in values.items())


def _quoted(value: str) -> str:
    return quoteattr(re.sub(r"[\x00-\x1f]", " ", value))


def _apply(text: str, edits: list[_Edit]) -> Iterator[str]:
    done = 0
    # Where one name ends and the next begins, the end tag comes first.
    for start, end, insertion in sorted(edits, key=lambda e: (e[0], not e[2].startswith("</"))):
        yield text[done:start] + insertion
        done = end
    yield text[done:]


def _styles(root: Node) -> dict[str, Style]:
    """The edition's way for each type of name, and under an empty string for any."""
    names = root.below(*NAMES)
    groups = {type: [name for name in names if type_of(name) == type] for type in TAGS} | {
        "": names
    }
    return {type: style for type, own in groups.items() if (style := commonest_style(own))}


def _styles_beside(source: Path) -> dict[str, Style]:
    folder = source.resolve().parent
    return _styles_in(folder, source.suffix, folder.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _styles_in(folder: Path, suffix: str, changed: int) -> dict[str, Style]:
    """An edition is tagged file by file, so the others show how this one is to be."""
    files = sorted(folder.glob(f"*{suffix}"))
    for file in files[:: len(files) // _NEIGHBOURS + 1]:
        with suppress(NamesakeError):
            if is_tei(Source(file)) and (styles := _styles(read_markup(Source(file)).root)):
                return styles
    return {}
