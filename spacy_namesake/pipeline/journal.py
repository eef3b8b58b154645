"""What was done to a KB since its build, so that no save undoes an edit unasked.

It holds only digests. They can confirm that some data has an edit, and cannot give the edit back.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from itertools import chain, repeat
from operator import attrgetter
from typing import Self

import numpy as np

from ..base.columns import Array, Strings, find, unflatten
from ..records import Document, Entity, text_key

_ARRAY = "journal"


class _Kind(IntEnum):
    """A part of the saved format. After each, what its entries' value is."""

    ROW = 1  # The digest of its contents.
    LABEL = 2  # That of the mention's name.
    RETRACTION = 3
    ALIAS = 4  # That of the name that was removed.
    REMOVAL = 5
    HOLDING = 6  # How many examples an entity had in format 1.


_NOUNS = {
    _Kind.ROW: "listed entities added or changed",
    _Kind.LABEL: "mentions added or answered",
    _Kind.RETRACTION: "mentions retracted",
    _Kind.ALIAS: "aliases removed",
    _Kind.REMOVAL: "entities removed or merged away",
    _Kind.HOLDING: "entities, or examples of theirs, from before edits were recorded",
}

# The columns of an entry. The key says which row, mention or entity it is about.
_KIND, _KEY, _ENTITY, _VALUE = range(4)
_Entry = tuple[int, int, int, int]
_details = attrgetter(*(each.name for each in fields(Entity) if each.name != "aliases"))


@dataclass(frozen=True)
class Journal:
    """A value. An edit takes the place of an earlier one with its key."""

    edits: Array = field(default_factory=lambda: _table(()))
    """Shape (entries, 4), of int64."""
    inputs: Array | None = None
    """The rows and labels that the build was given, in the same form. They are not saved."""

    @classmethod
    def of_build(cls, documents: Sequence[Document] = (), entities: Sequence[Entity] = ()) -> Self:
        return cls(inputs=_table(chain(_labels(documents), _rows(entities))))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], version: int) -> Self:
        if version > 1:
            return cls(arrays[_ARRAY]) if _ARRAY in arrays else cls()
        # Format 1 recorded no edits, so all that it holds has to count as one.
        ids, counts = unflatten(Strings, "kb.id", arrays).tolist(), arrays["kb.mentions"].tolist()
        return cls(_table(map(_about, repeat(_Kind.HOLDING), ids, counts)))

    def arrays(self) -> Iterator[tuple[str, Array]]:
        if len(self.edits):
            yield _ARRAY, self.edits

    def added(self, documents: Sequence[Document] = (), entities: Sequence[Entity] = ()) -> Self:
        return self._with(chain(_labels(documents), _rows(entities)))

    def retracted(self, documents: Sequence[Document]) -> Self:
        keys = (key for document in documents for key in _mention_keys(document))
        return self._with((_Kind.RETRACTION, key, 0, 0) for key in keys)

    def unaliased(self, id: str, aliases: Sequence[str]) -> Self:
        """For the examples that go with the aliases. A row that they leave is `added` apart."""
        entity, names = _id(id), [_digest(alias) for alias in aliases]
        goes = (self.edits[:, _ENTITY] == entity) & np.isin(self.edits[:, _VALUE], names)
        rest = replace(self, edits=self.edits[~goes])
        return rest._with((_Kind.ALIAS, _digest(id, name), entity, name) for name in names)

    def removed(self, ids: Sequence[str]) -> Self:
        goes = np.isin(self.edits[:, _ENTITY], [_id(id) for id in ids])
        return replace(self, edits=self.edits[~goes])._with(_about(_Kind.REMOVAL, id) for id in ids)

    def merged(self, keep: str, others: Sequence[str]) -> Self:
        edits = self.edits.copy()
        is_theirs = np.isin(edits[:, _ENTITY], [_id(id) for id in others])
        edits[is_theirs & (edits[:, _KIND] == _Kind.LABEL), _ENTITY] = _id(keep)
        return replace(self, edits=edits).removed(others)

    def undone_by(self, other: "Journal") -> str:
        """Which of these edits a KB with the `other` journal lacks, in words. Empty if none."""
        edits, kind = self.edits, self.edits[:, _KIND]
        is_kept = np.isin(_facts(edits), _facts(other.edits))
        if other.inputs is None:  # Most holdings came from inputs, and only those can tell.
            is_kept |= kind == _Kind.HOLDING
        else:
            unedited = other.inputs[~np.isin(other.inputs[:, _KEY], other.edits[:, _KEY])]
            added = other.edits[np.isin(other.edits[:, _KIND], (_Kind.ROW, _Kind.LABEL))]
            is_kept |= _are_in(edits, np.concatenate([unedited, added]))
        lost = Counter(kind[~is_kept].tolist())
        return "; ".join(f"{noun}: {lost[each]:,}" for each, noun in _NOUNS.items() if lost[each])

    def _with(self, entries: Iterable[_Entry]) -> Self:
        last_first = _table(entries)[::-1]
        new = last_first[np.unique(last_first[:, _KEY], return_index=True)[1]]
        old = self.edits[~np.isin(self.edits[:, _KEY], new[:, _KEY])]
        return replace(self, edits=np.concatenate([old, new]))


def _are_in(edits: Array, given: Array) -> Array:
    """Whether a build from the given rows and labels has each of the edits."""
    kind, key, entity, value = edits.T
    # What was added after a removal is no return of what was removed.
    others = given[~np.isin(_facts(given), _facts(edits))]
    known, owner = np.unique(given[:, _ENTITY], return_inverse=True)
    labels = np.bincount(owner[given[:, _KIND] == _Kind.LABEL], minlength=len(known))
    tests = {
        _Kind.RETRACTION: ~np.isin(key, given[:, _KEY]),
        _Kind.ALIAS: ~np.isin(entity ^ value, others[:, _ENTITY] ^ others[:, _VALUE]),
        _Kind.REMOVAL: ~np.isin(entity, others[:, _ENTITY]),
        _Kind.HOLDING: np.append(labels, -1)[find(known, entity)] >= value,
    }
    is_given = np.isin(_facts(edits), _facts(given))
    return np.select([kind == each for each in tests], list(tests.values()), is_given)


def _table(entries: Iterable[_Entry]) -> Array:
    return np.fromiter(entries, np.dtype((np.int64, 4)))


def _facts(entries: Array) -> Array:
    """A number for all that each entry says."""
    return np.bitwise_xor.reduce(entries, axis=1)


def _rows(entities: Iterable[Entity]) -> Iterator[_Entry]:
    for entity in entities:
        contents = _digest(sorted({entity.name, *entity.aliases} - {""}), _details(entity))
        yield _Kind.ROW, _digest("ROW", entity.id), _id(entity.id), contents


def _labels(documents: Iterable[Document]) -> Iterator[_Entry]:
    for document in documents:
        for mention, key in zip(document.mentions, _mention_keys(document), strict=True):
            if mention.entity:
                yield _Kind.LABEL, key, _id(mention.entity), _digest(document.name(mention))


def _mention_keys(document: Document) -> list[int]:
    text, shift = document.origin or (text_key(document.text), 0)
    return [_digest(text, shift + m.start, shift + m.end) for m in document.mentions]


def _about(kind: _Kind, id: str, value: int = 0) -> _Entry:
    return kind, _digest(kind.name, id), _id(id), value


def _id(id: str) -> int:
    return _digest("ID", id)


def _digest(*parts: object) -> int:
    data = "\0".join(map(str, parts)).encode("utf8", "surrogatepass")
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little", signed=True)
