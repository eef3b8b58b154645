"""What was done to a KB since its build, so that no save undoes an edit unasked.

It holds only digests. They can confirm that some data has an edit, and cannot give the edit back.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from itertools import chain
from operator import attrgetter
from typing import Self

import numpy as np

from ..columns import Array, Strings, find, unflatten
from ..records import Document, Entity, text_key

ARRAY = "journal"


class _Kind(IntEnum):
    INPUT = 0
    """A row or a label that the build was given. These are not saved."""
    ROW = 1
    LABEL = 2
    RETRACTION = 3
    REMOVAL = 4
    HOLDING = 5
    """An entity of a format 1 pipeline, which may have come from an edit."""


_NOUNS = {
    _Kind.ROW: "listed entities added or changed",
    _Kind.LABEL: "mentions added or answered",
    _Kind.RETRACTION: "mentions retracted",
    _Kind.REMOVAL: "entities removed or merged away",
    _Kind.HOLDING: "entities, or examples of theirs, from before edits were recorded",
}

# The columns of an entry. The key says which row, mention or entity it is about. The value is a
# row's contents, `_LABELLED`, or a holding's number of examples.
_KIND, _KEY, _ENTITY, _VALUE = range(4)
_LABELLED = 0
_Entry = tuple[int, int, int, int]
_details = attrgetter(*(each.name for each in fields(Entity) if each.name != "aliases"))


@dataclass(frozen=True)
class Journal:
    """A value. An edit takes the place of earlier entries with its key."""

    entries: Array = field(default_factory=lambda: _table(()))
    """Shape (entries, 4), of int64."""
    has_inputs: bool = False
    """Whether it also has all that the build was given, as it does until it is saved."""

    @classmethod
    def of_build(cls, documents: Sequence[Document] = (), entities: Sequence[Entity] = ()) -> Self:
        inputs = _table(chain(_labels(documents), _rows(entities)))
        inputs[:, _KIND] = _Kind.INPUT
        return cls(inputs, has_inputs=True)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], version: int) -> Self:
        if version > 1:
            return cls(arrays[ARRAY]) if ARRAY in arrays else cls()
        # Format 1 recorded no edits, so all that it holds has to count as one.
        held = zip(
            unflatten(Strings, "kb.id", arrays).tolist(),
            arrays["kb.mentions"].tolist(),
            strict=True,
        )
        return cls(_table(_about(_Kind.HOLDING, id, examples) for id, examples in held))

    def arrays(self) -> Iterator[tuple[str, Array]]:
        if len(edits := self._edits()):
            yield ARRAY, edits

    def added(self, documents: Sequence[Document] = (), entities: Sequence[Entity] = ()) -> Self:
        return self._with(chain(_labels(documents), _rows(entities)))

    def retracted(self, documents: Sequence[Document]) -> Self:
        keys = (key for document in documents for key in _mention_keys(document))
        return self._with((_Kind.RETRACTION, key, 0, 0) for key in keys)

    def removed(self, ids: Sequence[str]) -> Self:
        is_theirs = np.isin(self.entries[:, _ENTITY], [_digest(id) for id in ids])
        rest = replace(self, entries=self.entries[~is_theirs])
        return rest._with(_about(_Kind.REMOVAL, id) for id in ids)

    def merged(self, keep: str, others: Sequence[str]) -> Self:
        entries = self.entries.copy()
        is_theirs = np.isin(entries[:, _ENTITY], [_digest(id) for id in others])
        entries[is_theirs & (entries[:, _KIND] == _Kind.LABEL), _ENTITY] = _digest(keep)
        return replace(self, entries=entries).removed(others)

    def undone_by(self, other: "Journal") -> str:
        """Which of these edits a KB with the `other` journal lacks, in words. Empty if none."""
        edits, theirs = self._edits(), other.entries
        is_kept = np.isin(_facts(edits), _facts(theirs))
        kind, given = edits[:, _KIND], theirs[theirs[:, _KIND] <= _Kind.LABEL]
        if other.has_inputs:
            is_kept |= (kind == _Kind.RETRACTION) & ~np.isin(edits[:, _KEY], given[:, _KEY])
            # What was added to an entity after its removal is no return of the old one.
            returning = given[~np.isin(_facts(given), _facts(edits)), _ENTITY]
            is_kept |= (kind == _Kind.REMOVAL) & ~np.isin(edits[:, _ENTITY], returning)
            has_as_many = _examples(given, edits[:, _ENTITY]) >= edits[:, _VALUE]
            is_kept |= (kind == _Kind.HOLDING) & has_as_many
        else:  # Most holdings came from a build's inputs, and only those can vouch for them.
            is_kept |= kind == _Kind.HOLDING
        lost = Counter(edits[~is_kept, _KIND].tolist())
        return "; ".join(f"{noun}: {lost[kind]:,}" for kind, noun in _NOUNS.items() if lost[kind])

    def _edits(self) -> Array:
        return self.entries[self.entries[:, _KIND] != _Kind.INPUT]

    def _with(self, entries: Iterable[_Entry]) -> Self:
        last_first = _table(entries)[::-1]
        new = last_first[np.unique(last_first[:, _KEY], return_index=True)[1]]
        old = self.entries[~np.isin(self.entries[:, _KEY], new[:, _KEY])]
        return replace(self, entries=np.concatenate([old, new]))


def _table(entries: Iterable[_Entry]) -> Array:
    return np.fromiter(entries, np.dtype((np.int64, 4)))


def _facts(entries: Array) -> Array:
    """A number for what each entry says, whether a build or an edit said it."""
    return entries[:, _KEY] ^ entries[:, _ENTITY] ^ entries[:, _VALUE]


def _examples(given: Array, entities: Array) -> Array:
    """How many labels each entity has among the given entries, or -1 if it is not there at all."""
    known, owner = np.unique(given[:, _ENTITY], return_inverse=True)
    counts = np.bincount(owner[given[:, _VALUE] == _LABELLED], minlength=len(known))
    return np.append(counts, -1)[find(known, entities)]


def _rows(entities: Iterable[Entity]) -> Iterator[_Entry]:
    for entity in entities:
        contents = _digest(sorted({entity.name, *entity.aliases} - {""}), _details(entity))
        yield _Kind.ROW, _digest("row", entity.id), _digest(entity.id), contents


def _labels(documents: Iterable[Document]) -> Iterator[_Entry]:
    for document in documents:
        for mention, key in zip(document.mentions, _mention_keys(document), strict=True):
            if mention.entity:
                yield _Kind.LABEL, key, _digest(mention.entity), _LABELLED


def _mention_keys(document: Document) -> list[int]:
    text, shift = document.origin or (text_key(document.text), 0)
    return [_digest(text, shift + m.start, shift + m.end) for m in document.mentions]


def _about(kind: _Kind, id: str, value: int = 0) -> _Entry:
    return kind, _digest(kind.name, id), _digest(id), value


def _digest(*parts: object) -> int:
    data = "\0".join(map(str, parts)).encode("utf8", "surrogatepass")
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little", signed=True)
