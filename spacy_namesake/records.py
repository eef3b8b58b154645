"""The plain records that every stage takes and gives: strings and character offsets.

A record takes its values as programs have them, such as a list for a tuple, a number for an id or
a `datetime.date`, and holds them in the one form that is documented here.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from .base.attributes import (
    as_count,
    as_date,
    as_latitude,
    as_longitude,
    as_sex,
    is_wording,
    spell_type,
)
from .errors import NamesakeError

NIL = "NIL"
"""The id of a stranger, as in spaCy."""

MAX_DOCUMENT_LENGTH = 5_000_000
"""The longest text that is read or linked, in characters."""

MAX_CANDIDATES = 10
"""The most that a link gives."""

SURE = 0.9
"""A link with a lower score is doubtful: more than one in ten like it is wrong."""

ASKED = ("random", "chosen")
"""The ways in which `review` picks a mention to ask about."""


def text_key(text: str) -> int:
    """The 64 bits by which a text is known again. Saved pipelines and sheets hold them.

    A file's last line end is no part of it, as the same text may be typed without.
    """
    digest = hashlib.blake2b(text.rstrip().encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little")


@dataclass(frozen=True, slots=True)
class Mention:
    """A name in a text. Offsets count characters, and `end` is exclusive."""

    start: int
    end: int
    entity: str | None = None
    """An id, `NIL` for a stranger, or None where the mention is unlabelled."""
    candidates: tuple[str, ...] | None = None
    """The ids to choose from, in place of those that the name brings up."""
    label: str = ""
    """The NER label."""
    asked: str = ""
    """One of `ASKED`, if `review` asked about the mention."""

    def __post_init__(self) -> None:
        if self.entity is not None and type(self.entity) is not str:
            _normalise(self, "entity", _string)
        if self.candidates is not None:
            _normalise(self, "candidates", _strings)
        if type(self.label) is not str:
            _normalise(self, "label", _string)

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    def shifted(self, offset: int) -> "Mention":
        return replace(self, start=self.start + offset, end=self.end + offset)

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end

    @property
    def is_example(self) -> bool:
        """Whether the mention is labelled with an entity."""
        return bool(self.entity) and self.entity != NIL


@dataclass(frozen=True, slots=True)
class Document:
    """A text and its mentions."""

    id: str
    text: str
    mentions: tuple[Mention, ...] = ()
    date: str = ""
    """When it was written, as `1848`, `1848-11` or `1848-11-06`."""
    involves: tuple[str, ...] = ()
    """The ids of its author, addressee or subject."""
    origin: tuple[int, int] | None = None
    """For an excerpt: the `text_key` of the whole text, and the offset of the excerpt in it."""

    def __post_init__(self) -> None:
        if type(self.id) is not str:
            _normalise(self, "id", _string)
        if type(self.mentions) is not tuple:
            _normalise(self, "mentions", tuple)
        if self.date != "":
            _normalise(self, "date", as_date)
        if type(self.involves) is not tuple or self.involves:
            _normalise(self, "involves", _strings)

    @property
    def place(self) -> tuple[int, int]:
        """The `origin`, also of a text that is whole."""
        return self.origin or (text_key(self.text), 0)

    def with_mentions(self, mentions: Iterable[Mention]) -> "Document":
        return Document(self.id, self.text, tuple(mentions), self.date, self.involves, self.origin)

    def name(self, mention: Mention) -> str:
        """The mention's text."""
        return self.text[mention.start : mention.end]


@dataclass(frozen=True, slots=True)
class Entity:
    """A row of an entity list."""

    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()
    description: str = ""
    url: str = ""
    type: str = ""
    """`person`, `organization`, `place`, or the user's own word."""
    sex: str = ""
    """`f` or `m`."""
    born: str = ""
    """Or founded. Written as `Document.date` is."""
    died: str = ""
    popularity: float | None = None
    """Any count that grows with how often the entity is meant."""
    related: tuple[str, ...] = ()
    extra: tuple[tuple[str, str], ...] = ()
    """The list's other columns, each with its value."""
    latitude: float | None = None
    """In degrees, as is the next."""
    longitude: float | None = None

    def __post_init__(self) -> None:
        for name, blank, form in _ENTITY_FORMS:
            value = getattr(self, name)
            # A list may have a million rows, most of whose fields are blank or plain strings.
            if value is not blank and not (form is _string and type(value) is str):
                _normalise(self, name, form)

    @property
    def about(self) -> str:
        """The description, with those of the other columns that are neither codes nor URLs."""
        if not self.extra:
            return self.description
        wordings = (value for _, value in self.extra if is_wording(value))
        return "; ".join(filter(None, (self.description, *wordings)))


class Reason(StrEnum):
    """Why a mention was linked, or why it was not."""

    ANSWERED = "answered"
    MATCHED = "matched"
    DESCRIPTION = "description"
    NAME_ONLY = "name_only"
    NO_CANDIDATE = "no_candidate"
    STRANGER = "stranger"
    BELOW_THRESHOLD = "below_threshold"
    DISCARDED = "discarded"
    KEPT = "kept"


@dataclass(frozen=True, slots=True)
class Link:
    """The answer for one mention."""

    entity: str
    """An id, or `NIL`."""
    score: float | None
    """None where the linker did not judge the mention."""
    reason: Reason
    candidates: tuple[tuple[str, float], ...] = ()
    """Ids and their scores, best first."""
    is_tied: bool = field(default=False, repr=False)
    """The best two are too close for a link at any threshold."""

    def answered(self, entity: str) -> "Link":
        """With what the user has said in the place of the linker's own choice."""
        return Link(entity, 1.0, Reason.ANSWERED, self.candidates)

    @property
    def contender(self) -> tuple[str, float] | None:
        """The candidate that a low enough threshold would link to, and its score."""
        is_refused = self.is_tied or self.reason in (Reason.STRANGER, Reason.NO_CANDIDATE)
        return self.candidates[0] if self.candidates and not is_refused else None


def _normalise(
    record: Mention | Document | Entity, field: str, form: Callable[[Any], object]
) -> None:
    try:
        object.__setattr__(record, field, form(getattr(record, field)))
    except (ValueError, TypeError) as error:
        owner = "a mention" if isinstance(record, Mention) else repr(record.id)
        raise NamesakeError(
            f"Cannot use `{field}` of {owner}: {error}. Correct it, or leave it out."
        ) from None


def _string(value: object) -> str:
    """A data frame has NaN for a missing value, and then floats for whole numbers."""
    if value is None or (isinstance(value, float) and value != value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _strings(values: Any) -> tuple[str, ...]:
    """A single value is a list of one."""
    if values is None or isinstance(values, (str, int, float)):
        values = [values]
    return tuple([text for v in values if (text := v if type(v) is str else _string(v))])


def _pairs(values: Any) -> tuple[tuple[str, str], ...]:
    pairs = values.items() if isinstance(values, Mapping) else values or ()
    return tuple([(str(key), text) for key, value in pairs if (text := _string(value))])


_ENTITY_FORMS: tuple[tuple[str, object, Callable[[Any], object]], ...] = (
    *((field, "", _string) for field in ("id", "name", "description", "url")),
    ("aliases", (), _strings),
    ("type", "", spell_type),
    ("sex", "", as_sex),
    ("born", "", as_date),
    ("died", "", as_date),
    ("popularity", None, as_count),
    ("related", (), _strings),
    ("extra", (), _pairs),
    ("latitude", None, as_latitude),
    ("longitude", None, as_longitude),
)
"""Each field, its default, and what gives its form."""
