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


class Reason(StrEnum):
    """Why a mention was linked, or why it was not."""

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
