"""The knowledge base, as a value: an edit gives a new one that shares most of the old."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from operator import attrgetter
from typing import Self

import numpy as np

from ..base.columns import (
    Array,
    C,
    Ragged,
    Strings,
    concat,
    find,
    flatten,
    group_ranks,
    ranges,
    unflatten,
)
from ..errors import NamesakeError
from ..reading.contexts import Contexts, Embeddings, id_keys
from ..records import Entity
from .entities import Entities
from .examples import Examples, Source
from .index import Index, dependencies
from .journal import Journal
from .listing import as_entities
from .texts import Texts

_LARGEST_JOINED = 20_000


@dataclass(frozen=True)
class _Segment:
    entities: Entities
    index: Index
    removed: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """Sorted."""

    @property
    def rows(self) -> Array:
        return np.delete(np.arange(len(self.entities)), self.removed)

    @property
    def size(self) -> int:
        """How many entities it has, without strangers and removed ones."""
        is_entity = ~self.entities.is_stranger
        return int(np.count_nonzero(is_entity) - np.count_nonzero(is_entity[self.removed]))


@dataclass(frozen=True)
class KnowledgeBase:
    """Entities in segments, so that an edit copies no large array. Saving joins the segments.

    A row number means something only for the KB that gave it.
    """

    segments: tuple[_Segment, ...]
    texts: Texts | None = None
    journal: Journal = field(default_factory=Journal.of)
    _index: Index | None = None
    """One for all the segments, from `indexed_as_one`. Any edit drops it."""

    @classmethod
    def of(cls, entities: Entities) -> Self:
        return cls((_Segment(entities, Index.of(entities)),))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        entities, index = unflatten(Entities, "kb", arrays), unflatten(Index, "index", arrays)
        if not np.array_equal(arrays["index.made_with"], dependencies()):
            index = index.refreshed(entities)
        has_texts = "texts.involvements.entity" in arrays
        texts = unflatten(Texts, "texts", arrays) if has_texts else None
        return cls((_Segment(entities, index),), texts, unflatten(Journal, "journal", arrays))

    def arrays(self) -> Iterator[tuple[str, Array]]:
        """The saved form, which holds nothing of removed rows. It is made a column at a time."""
        yield "index.made_with", dependencies()
        yield from flatten(self.journal, "journal")
        if self.texts:
            yield from flatten(self.texts, "texts")
        if len(self.segments) == 1 and not len(self.segments[0].removed):
            yield from flatten(self.segments[0].entities, "kb")
            yield from flatten(self.segments[0].index, "index")
            return
        for column in fields(Entities):
            parts = [(getattr(s.entities, column.name), s) for s in self.segments]
            live = [part[s.rows] if len(s.removed) else part for part, s in parts]
            yield from flatten(concat(live), f"kb.{column.name}")
        yield from flatten(self._joined_index(), "index")

    def __len__(self) -> int:
        return sum(segment.size for segment in self.segments)

    def __contains__(self, id: str) -> bool:
        return bool(self.find([id])[0] >= 0)

    @property
    def rows(self) -> Array:
        """The row of every entity."""
        rows = self.stored_rows
        return rows[~self.select(attrgetter("is_stranger"), rows)]

    @property
    def stored_rows(self) -> Array:
        """Those, and the strangers'."""
        return np.concatenate([segment.rows + start for segment, start in self._placed()])

    def select(self, column: Callable[[Entities], C], rows: Array) -> C:
        """Some rows of one column, such as `kb.select(lambda e: e.names, rows)`."""
        return _gather([column(s.entities) for s in self.segments], self._starts, rows)

    def examples_of(self, rows: Array) -> Ragged[Array]:
        """The numbers of these entities' examples, for `of_examples`."""
        starts = self.select(lambda e: e.examples.offsets[:-1], rows)
        ends = self.select(lambda e: e.examples.offsets[1:], rows)
        shifts = self._example_starts[np.searchsorted(self._starts, rows, "right") - 1]
        return Ragged.from_lengths(ends - starts, ranges(starts + shifts, ends + shifts)[1])

    def of_examples(self, column: Callable[[Examples], C], examples: Array) -> C:
        """`select`, for a column of the examples."""
        columns = [column(segment.entities.examples.values) for segment in self.segments]
        return _gather(columns, self._example_starts, examples)

    def of_contexts(self, column: Callable[[Contexts], C], examples: Array) -> C:
        """`select`, for a column of the contexts of examples that have one."""
        return self.of_examples(
            lambda each: Ragged(each.contexts.offsets, column(each.contexts.values)), examples
        ).values

    def __getitem__(self, rows: Array) -> Entities:
        return self.select(lambda entities: entities, rows)

    def ids(self, rows: Array) -> list[str]:
        return self.select(attrgetter("id"), rows).tolist()

    def context_counts(self, rows: Array) -> Array:
        """How many contexts each entity has, with that of its description."""
        examples = self.examples_of(rows)
        return np.bincount(examples.owners, self.has_context(examples.values), len(rows))

    def has_context(self, examples: Array) -> Array:
        ends = self.of_examples(lambda each: each.contexts.offsets[1:], examples)
        return ends > self.of_examples(lambda each: each.contexts.offsets[:-1], examples)

    def embeddings(self, rows: Array) -> Ragged[Embeddings]:
        return self.select(lambda e: Ragged(e.centres.offsets, e.centres.values.embedding), rows)

    def listed(self, rows: Array) -> list[Entity]:
        """The list's rows. An entity that is in no list has only its id."""
        return as_entities(lambda column: self.select(column, rows))

    def titles(self, rows: Array) -> list[str]:
        """What to call each entity: its listed name, or else its most frequent one."""
        names = self.select(lambda entities: entities.names, rows)
        frequent = names.values.text[names.offsets[:-1]].tolist()
        listed = self.select(lambda entities: entities.name, rows).tolist()
        return [name or other for name, other in zip(listed, frequent, strict=True)]

    def find(self, ids: Sequence[str]) -> Array:
        """The row of each id, or -1."""
        return self.find_keys(id_keys(Strings.of(ids)))

    def find_all(self, ids: Sequence[str]) -> Array:
        """`find`, for ids that the user takes to be there."""
        rows = self.find(ids)
        if missing := [id for id, row in zip(ids, rows, strict=True) if row < 0]:
            raise NamesakeError(f"Not in the KB: {', '.join(map(repr, missing))}. Check the ids.")
        return rows

    def rows_of(self, keys: Array) -> Array:
        """The distinct rows that have one of these keys, sorted."""
        return np.unique(self.look_up(keys)[1])

    def find_keys(self, keys: Array) -> Array:
        rows = np.full(len(keys), -1)
        queries, found = self.look_up(keys)
        rows[queries] = found
        return rows

    def look_up(self, keys: Array, limit: int | None = None) -> tuple[Array, Array]:
        """The rows under each key, each with its place in `keys`.

        With a limit, a key gives only the most prominent entities.
        """
        if self._index is not None:
            return self._index.look_up(keys, limit)
        if len(self.segments) == 1 and not len(self.segments[0].removed):
            return self.segments[0].index.look_up(keys, limit)
        hits = []
        for segment, start in self._placed():
            queries, rows = segment.index.look_up(keys, limit and limit + len(segment.removed))
            live = find(segment.removed, rows) < 0
            hits.append((queries[live], rows[live] + start))
        queries, rows = map(np.concatenate, zip(*hits, strict=True))
        if limit is None:
            return queries, rows
        prominence, entity_keys = (self.select(attrgetter(c), rows) for c in ("prominence", "key"))
        first = group_ranks(queries, -prominence, entity_keys) < limit
        return queries[first], rows[first]

    def indexed_as_one(self) -> Self:
        """The same KB, for very many look-ups: each would otherwise ask every segment."""
        if len(self.segments) == 1:
            return self
        index = self._joined_index()
        return replace(self, _index=Index(index.key, self.stored_rows.astype(np.int32)[index.row]))

    def without(self, rows: Array) -> Self:
        segments = []
        for segment, start in self._placed():
            own = rows[(rows >= start) & (rows < start + len(segment.entities))] - start
            segments.append(replace(segment, removed=np.union1d(segment.removed, own)))
        return self._of(segments)

    def with_entities(self, entities: Entities) -> Self:
        """Add entities, in the place of any that have the same ids."""
        segments = list(self.without(self.find_keys(entities.key)).segments)
        # Like carrying in a binary counter, this keeps both the segments and the copying few.
        while segments and len(segments[-1].entities) <= min(len(entities), _LARGEST_JOINED):
            last = segments.pop()
            entities = concat([last.entities[last.rows], entities])
        return self._of([*segments, _Segment(entities, Index.of(entities))])

    def revised(self, change: Callable[[Entities], Entities]) -> Self:
        """Apply a change that keeps the rows, ids, names and counts to all the entities."""
        return self._of([replace(s, entities=change(s.entities)) for s in self.segments])

    @cached_property
    def has_answers(self) -> bool:
        return any(Source.ANSWERED in s.entities.examples.values.source for s in self.segments)

    @cached_property
    def has_ties(self) -> bool:
        """Whether any entity has relations or a position."""
        entities = [segment.entities for segment in self.segments]
        return any(len(e.related.values) or not np.isnan(e.position).all() for e in entities)

    def _of(self, segments: Sequence[_Segment]) -> Self:
        return replace(self, segments=tuple(segments), _index=None)

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum([0, *(len(segment.entities) for segment in self.segments)])

    @cached_property
    def _example_starts(self) -> Array:
        return np.cumsum([0, *(len(s.entities.examples.values) for s in self.segments)])

    def _placed(self) -> Iterator[tuple[_Segment, int]]:
        return zip(self.segments, self._starts.tolist(), strict=False)

    def _joined_index(self) -> Index:
        rows = self.stored_rows
        renumbered = np.full(self._starts[-1], -1, np.int32)
        renumbered[rows] = np.arange(len(rows))
        index = concat(
            [Index(s.index.key, renumbered[s.index.row + at]) for s, at in self._placed()]
        )
        prominence, keys = (self.select(attrgetter(c), rows) for c in ("prominence", "key"))
        return index[index.row >= 0].sorted(prominence, keys)


def _gather(columns: Sequence[C], starts: Array, rows: Array) -> C:
    """Rows of columns that are numbered through, each from its start."""
    if len(columns) == 1 or not len(rows):
        return columns[0][rows]  # type: ignore[return-value]
    homes = np.searchsorted(starts, rows, "right") - 1
    parts = [columns[home][rows[homes == home] - starts[home]] for home in np.unique(homes)]
    places = np.argsort(np.argsort(homes, kind="stable"))
    return concat(parts)[places]
