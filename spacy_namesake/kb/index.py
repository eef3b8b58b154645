"""A sorted table from keys to rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..columns import Array, Table, ranges
from .entities import Entities
from .keys import filing_keys


@dataclass(frozen=True)
class Index(Table):
    """Under one key, the entities with the most mentions come first."""

    key: Array
    row: Array

    @classmethod
    def of(cls, entities: Entities) -> Self:
        """File the entities under their ids and their names."""
        owners = entities.names.owners
        keys, rows = [entities.key], [np.arange(len(entities))]
        for names, name_keys in filing_keys(entities.names.values.text.tolist()):
            keys.append(name_keys)
            rows.append(owners[names])
        unsorted = cls(np.concatenate(keys), np.concatenate(rows).astype(np.int32))
        return unsorted.sorted(entities.mentions, entities.key)

    def sorted(self, mentions: Array, entity_keys: Array) -> Self:
        """In order and without repeats, given each row's number of mentions and its key."""
        ranks = np.empty(len(mentions), np.int32)
        ranks[np.lexsort((entity_keys, -mentions))] = np.arange(len(mentions))
        index = self[np.lexsort((ranks[self.row], self.key))]
        is_new = np.ones(len(index), bool)
        is_new[1:] = (index.key[1:] != index.key[:-1]) | (index.row[1:] != index.row[:-1])
        return index[is_new]

    def look_up(self, keys: Array, limit: int | None) -> tuple[Array, Array]:
        """The first `limit` rows under each key, each with its place in `keys`."""
        starts, ends = np.searchsorted(self.key, keys), np.searchsorted(self.key, keys, "right")
        queries, places = ranges(
            starts, ends if limit is None else np.minimum(ends, starts + limit)
        )
        return queries, self.row[places].astype(np.int64)
