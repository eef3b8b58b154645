"""A sorted table from keys to rows."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Self

import numpy as np

from ..base.columns import Array, Ragged, Table, concat, ranges, slices
from ..names import parse_names, short_form
from ..text.hashing import hash_rows, mix
from ..text.words import split_texts
from .entities import Entities
from .keys import filing_keys

_DOCUMENT, _STRANGER, _RELATION, _DESCRIPTION = range(20, 24)
_DESCRIPTIONS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Index(Table):
    """Under one key, the most prominent entities come first."""

    key: Array
    row: Array

    @classmethod
    def of(cls, entities: Entities) -> Self:
        """File the entities under their ids, names and facts, and their examples' documents."""
        examples, owners = entities.examples.values, entities.examples.owners
        keys, rows = [entities.key], [np.arange(len(entities))]
        bearers = entities.names.owners
        for names, name_keys in filing_keys(entities.names.values.text.tolist()):
            keys.append(name_keys)
            rows.append(bearers[names])
        in_documents = np.flatnonzero(examples.occurrence.document)
        of_strangers = np.flatnonzero(entities.is_stranger[owners])
        written = examples.occurrence.naming.name[of_strangers].tolist()
        called = parse_names([*written, *map(short_form, written)]).core
        keys += [document_keys(examples.occurrence.document[in_documents]), stranger_keys(called)]
        rows += [owners[in_documents], np.tile(owners[of_strangers], 2)]
        unsorted = cls(np.concatenate(keys), np.concatenate(rows).astype(np.int32))
        return concat([unsorted, cls.of_facts(entities)]).sorted(entities.prominence, entities.key)

    @classmethod
    def of_facts(cls, entities: Entities) -> Self:
        """Unsorted: under their relations, and the capitalised words of their descriptions."""
        keys, rows = [relation_keys(entities.related.values)], [entities.related.owners]
        described = np.flatnonzero(entities.description.lengths)
        for some in (described[part] for part in slices(len(described), _DESCRIPTIONS_AT_ONCE)):
            words, _ = split_texts(entities.description[some].tolist())
            capitalised = np.flatnonzero(words.values.is_capitalised)
            keys.append(description_keys(words.values.letters[capitalised]))
            rows.append(some[words.owners[capitalised]])
        return cls(np.concatenate(keys), np.concatenate(rows).astype(np.int32))

    def refreshed(self, entities: Entities) -> Self:
        """With the keys made again that depend on `dependencies`: those of names beyond ASCII."""
        names = entities.names
        letters = Ragged(names.values.text.offsets[names.offsets], names.values.text.values)
        wide = np.flatnonzero(letters.values > 127)
        rows = np.unique(letters.offsets.searchsorted(wide, "right") - 1)
        if not len(rows):
            return self
        again = self.of(entities[rows])
        others = self[~np.isin(self.row, rows)]
        index = concat([others, again.replace(row=rows[again.row].astype(np.int32))])
        return index.sorted(entities.prominence, entities.key)

    def sorted(self, prominence: Array, entity_keys: Array) -> Self:
        """In order and without repeats, given each row's prominence and its key."""
        ranks = np.empty(len(prominence), np.int32)
        ranks[np.lexsort((entity_keys, -prominence))] = np.arange(len(prominence))
        index = self[np.lexsort((ranks[self.row], self.key))]
        is_new = np.ones(len(index), bool)
        is_new[1:] = (index.key[1:] != index.key[:-1]) | (index.row[1:] != index.row[:-1])
        return index[is_new]

    def look_up(self, keys: Array, limit: int | None) -> tuple[Array, Array]:
        """The first `limit` rows under each key, each with its place in `keys`."""
        # Keys in order are found several times as fast.
        order = keys.argsort()
        ordered, (starts, ends) = keys[order], np.empty((2, len(keys)), np.int64)
        starts[order] = self.key.searchsorted(ordered)
        ends[order] = self.key.searchsorted(ordered, "right")
        queries, places = ranges(
            starts, ends if limit is None else np.minimum(ends, starts + limit)
        )
        return queries, self.row[places].astype(np.int64)


@cache
def dependencies() -> Array:
    """What the keys of a name depend on outside this package, as the bytes of a text."""
    text = f"anyascii {version('anyascii')}, Unicode {unicodedata.unidata_version}"
    return np.frombuffer(text.encode(), np.uint8)


def document_keys(documents: Array) -> Array:
    """The keys under which the entities that have an example in these documents are filed."""
    return mix(documents, _DOCUMENT)


def relation_keys(keys: Array) -> Array:
    """For the keys of ids: those of the entities that have them among their `related`."""
    return mix(keys, _RELATION)


def description_keys(words: Ragged[Array]) -> Array:
    """For the letters of words: the keys of the entities whose descriptions have them."""
    return mix(hash_rows(words), _DESCRIPTION)


def stranger_keys(cores: Array) -> Array:
    """For the hashes of names: the key of the stranger so named, and of those so called."""
    return mix(cores, _STRANGER)
