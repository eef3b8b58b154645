"""What the KB knows of some entities, each as if one document had never been read.

A mention must not vouch for itself: not when it trains the ranker, and not when a text that was
learned from is linked. Sums are linear, so that document's examples are subtracted from them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..base.columns import Array, C, Ragged, empty_rows, find, unique_pairs
from ..reading.contexts import Terms, term_matrix
from ..reading.terms import spread
from .entities import Sums
from .examples import Examples, Source, is_self_labelled
from .merging import weighted_terms, weighted_vectors
from .store import KnowledgeBase

# What rounding to float16 may leave of a term that was subtracted.
_RESIDUE = 2e-3


@dataclass(frozen=True)
class Profiles:
    """A profile is an entity, less some hidden examples. "Members" are all its examples."""

    kb: KnowledgeBase
    rows: Array
    """The distinct entities."""
    members: Ragged[Array]
    """Each entity's example numbers."""
    entity: Array
    """Each profile's place in `rows`."""
    hidden: Ragged[Array]
    """For each profile, places in `members.values`."""

    @classmethod
    def of(cls, kb: KnowledgeBase, rows: Array) -> Self:
        """A profile for each row, with nothing hidden."""
        nothing = empty_rows(len(rows), rows)
        return cls(kb, rows, kb.examples_of(rows), np.arange(len(rows)), nothing)

    @classmethod
    def apart_from(
        cls, kb: KnowledgeBase, row: Array, document: Array, *, labels_too: bool
    ) -> tuple[Self, Array]:
        """For pairs of an entity and a document's key: the profiles, and each pair's.

        The document's self-labelled examples are hidden, and with `labels_too` the user's.
        """
        rows, entity = np.unique(row, return_inverse=True)
        whole = cls.of(kb, rows)
        documents, number = np.unique(document, return_inverse=True)
        origin = find(documents, whole.column(lambda each: each.occurrence.document))
        hidable = np.flatnonzero((origin >= 0) & (labels_too | is_self_labelled(whole.source)))
        if not len(hidable):
            return whole, entity
        cells = whole.members.owners[hidable] << 32 | origin[hidable] + 1
        groups, group = np.unique(cells, return_inverse=True)
        by_group = Ragged.from_owners(
            group + 1, hidable[np.argsort(group, kind="stable")], len(groups) + 1
        )
        own_group = find(groups, entity << 32 | number + 1) + 1
        entity, own_group, profile = unique_pairs(entity, own_group)
        return cls(kb, rows, whole.members, entity, by_group[own_group]), profile

    @classmethod
    def as_listed(cls, kb: KnowledgeBase, row: Array) -> tuple[Self, Array]:
        """The same, with nothing but the descriptions."""
        rows, entity = np.unique(row, return_inverse=True)
        whole = cls.of(kb, rows)
        others = np.flatnonzero(whole.source != Source.DESCRIPTION)
        hidden = Ragged.from_owners(whole.members.owners[others], others, len(rows))
        return cls(kb, rows, whole.members, whole.entity, hidden), entity

    def __len__(self) -> int:
        return len(self.entity)

    def column(self, column: Callable[[Examples], C]) -> C:
        """A row a member."""
        return self.kb.of_examples(column, self.members.values)

    @cached_property
    def source(self) -> Array:
        return self.column(attrgetter("source"))

    def total(self, values: Array) -> Array:
        """For each profile, the sum of a value of each member that is not hidden."""
        whole = np.bincount(self.members.owners, values, len(self.rows))[self.entity]
        hidden = np.bincount(self.hidden.owners, values[self.hidden.values], len(self))
        return (whole - hidden).round(6)

    def total_where(self, keys: Array, values: Array, profile: Array, wanted: Array) -> Array:
        """`total` for each `profile`, over the members whose key is the one `wanted` beside it."""
        distinct, key = np.unique(keys, return_inverse=True)
        asked = find(distinct, wanted) + 1

        def sums(owners: Array, members: Array, asking: Array) -> Array:
            cells, cell = np.unique(owners << 32 | key[members] + 1, return_inverse=True)
            totals = np.append(np.bincount(cell, values[members]), 0)
            return totals[find(cells, asking << 32 | asked)]

        whole = sums(self.members.owners, np.arange(len(keys)), self.entity[profile])
        if len(self.hidden.values):
            whole -= sums(self.hidden.owners, self.hidden.values, profile)
        return whole.round(6)

    @cached_property
    def read(self) -> Ragged[Array]:
        """For each profile, its members that have a context and are not hidden."""
        read = np.flatnonzero(self._has_context)
        each = Ragged.from_owners(self.members.owners[read], read, len(self.rows))[self.entity]
        if not len(self.hidden.values):
            return each
        hidden = self.hidden.owners << 32 | self.hidden.values
        shown = ~np.isin(each.owners << 32 | each.values, hidden)
        return Ragged.from_owners(each.owners[shown], each.values[shown], len(self))

    def terms(self, reduced: Callable[[Ragged[Terms]], Ragged[Terms]] = lambda t: t) -> csr_array:
        """The weighted sum of each profile's bags, which may be `reduced` first."""
        summed, changes, weights = self._changes
        stored = term_matrix(reduced(self._stored(attrgetter("terms"), summed)))
        terms = self.kb.of_contexts(attrgetter("terms"), self.members.values[changes.values])
        added = weighted_terms(reduced(terms), weights, changes.offsets)
        sums = spread(stored, summed, len(self)) + added
        if len(self.hidden.values):
            sums.data[sums.data < _RESIDUE] = 0
            sums.eliminate_zeros()
        return sums

    def vectors(self, name: str) -> Array:
        """The weighted sum of each profile's `context` or `static`. Shape (profiles, width)."""
        summed, changes, weights = self._changes
        vectors = self.kb.of_contexts(attrgetter(name), self.members.values[changes.values])
        sums = weighted_vectors(vectors, weights, changes.offsets)
        sums[summed] += self._stored(attrgetter(name), summed).vectors()
        return sums * (self.read.lengths > 0)[:, None]

    def _stored(self, column: Callable[[Sums], C], profiles: Array) -> C:
        rows = self.rows[self.entity[profiles]]
        return self.kb.select(lambda e: Ragged(e.sums.offsets, column(e.sums.values)), rows).values

    @cached_property
    def _has_context(self) -> Array:
        return self.kb.has_context(self.members.values)

    @cached_property
    def _changes(self) -> tuple[Array, Ragged[Array], Array]:
        """The profiles that start from a stored sum, and the members to add, with their weights."""
        ends = self.kb.select(lambda e: e.sums.offsets[1:], self.rows)
        is_summed = (ends > self.kb.select(lambda e: e.sums.offsets[:-1], self.rows))[self.entity]
        read, hidden = self.read, self.hidden
        added = ~is_summed[read.owners]
        taken = is_summed[hidden.owners] & self._has_context[hidden.values]
        owners = np.r_[read.owners[added], hidden.owners[taken]]
        order = np.argsort(owners, kind="stable")
        members = np.r_[read.values[added], hidden.values[taken]][order]
        weights = self.column(attrgetter("weight"))[members] * (1 - 2 * is_summed[owners[order]])
        return np.flatnonzero(is_summed), Ragged.from_owners(owners, members, len(self)), weights
