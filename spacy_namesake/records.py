"""The plain records that every stage takes and gives: strings and character offsets."""

from dataclasses import dataclass
from enum import StrEnum

NIL = "NIL"
"""The id of a stranger, as in spaCy."""

MAX_DOCUMENT_LENGTH = 5_000_000
"""The longest text that is read or linked, in characters."""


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

    @property
    def about(self) -> str:
        """The description, with those of the other columns that are neither codes nor URLs."""
        return self.description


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

    @property
    def contender(self) -> tuple[str, float] | None:
        """The candidate that a low enough threshold would link to, and its score."""
        return self.candidates[0] if self.candidates and self.reason != Reason.STRANGER else None
