"""Pairs of a mention and a candidate, with the measurements that several features share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..base.columns import Array, Ragged, group_max, slices, unique_pairs
from ..encoding.base import unit
from ..kb.embeddings import row_dots
from ..kb.examples import Source, is_labelled
from ..kb.profiles import Profiles
from ..kb.store import KnowledgeBase
from ..names import Naming
from ..reading.contexts import Occurrences, term_matrix
from ..reading.terms import sum_by_view, view_lengths
from .candidates.shortlist import Candidates
from .queries import Queries

# Each pair gets a copy of its profile's terms, and this many copies fit in the processor's cache.
_PAIRS_AT_ONCE = 512


@dataclass(frozen=True)
class NameEvidence:
    """All that the features of names read. Its pairs are the KB's entities only."""

    candidates: Candidates
    namings: Sequence[Naming]
    """A row a mention."""
    kb: KnowledgeBase
    measured: dict[object, Array] = field(default_factory=dict)
    """The results of the measures that several features share."""


@dataclass(frozen=True)
class Evidence:
    """What the other features read. The pairs are sorted by mention, and include known strangers.

    Unless it says otherwise, each array has a row a pair.
    """

    queries: Queries
    kb: KnowledgeBase
    calendar: Array
    """The dates of a sample of the documents that were learned from, as years."""
    mention: Array
    row: Array
    is_stranger: Array
    is_contender: Array
    """A contender is a candidate whose name fits the mention about as well as the best one's."""
    commonness: Array
    """Of the full name that the mention and the candidate share, from 0 to 1."""
    name_stems: Ragged[Array]
    profiles: Profiles
    profile: Array

    def of_pairs(self, pairs: Array) -> Self:
        """Some of the pairs. They have to be all those of their mentions' chains."""
        columns = "mention row is_stranger is_contender commonness name_stems profile"
        return replace(self, **{name: getattr(self, name)[pairs] for name in columns.split()})

    def __len__(self) -> int:
        return len(self.mention)

    @property
    def occurrences(self) -> Occurrences:
        """A row a mention."""
        return self.queries.occurrences

    @cached_property
    def chain(self) -> Array:
        return self.queries.chain[self.mention]

    def listed(self, column: str) -> Array:
        """A column of the entities."""
        return self.kb.select(attrgetter(column), self.row)

    def over_contenders(self, values: Array) -> Array:
        """The sum over each mention's contenders."""
        return np.bincount(self.mention, values * self.is_contender)[self.mention]

    def pooled(self, values: Array) -> Array:
        """The mean over the pairs of one chain and one entity."""
        return (np.bincount(self._pool, values) / np.bincount(self._pool))[self._pool]

    @cached_property
    def documents(self) -> Array:
        """How many documents have an example of the entity."""
        return self.profiles.total(self.profiles.column(attrgetter("documents")))[self.profile]

    @cached_property
    def uses(self) -> Array:
        """How often the entity was called by this name."""
        forms = self.profiles.column(lambda each: each.occurrence.form)
        counts = self.profiles.column(attrgetter("count"))
        wanted = self.occurrences.form[self.mention]
        return self.profiles.total_where(forms, counts, self.profile, wanted)

    @cached_property
    def is_labelled_here(self) -> Array:
        """Whether the entity has a label in the mention's own document."""
        profiles, here = self.profiles, self.occurrences.document[self.mention]
        documents = profiles.column(lambda each: each.occurrence.document)
        return profiles.total_where(documents, is_labelled(profiles.source), self.profile, here) > 0

    @cached_property
    def has_context(self) -> Array:
        return self.profiles.read.lengths[self.profile] > 0

    @cached_property
    def reliability(self) -> Array:
        """How far the entity's contexts are surely its own: 1, but for a few doubtful ones."""
        read, weights = self.profiles.read, self.profiles.column(attrgetter("weight"))
        return np.bincount(read.owners, weights[read.values], len(read)).clip(max=1)[self.profile]

    @cached_property
    def description(self) -> Array:
        """The number of the example that is the entity's description, or -1."""
        members = self.profiles.members
        numbers = np.where(self.profiles.source == Source.DESCRIPTION, members.values, -1)
        each = group_max(members.owners, numbers, len(members), empty=-1)
        return each[self.profiles.entity[self.profile]]

    @cached_property
    def read(self) -> tuple[Array, Array]:
        """Each example of each pair that has a context: the pair, and the profiles' member."""
        pair, place = self.profiles.read.expand(self.profile)
        member = self.profiles.read.values[place]
        is_mention = self.profiles.source[member] != Source.DESCRIPTION
        return pair[is_mention], member[is_mention]

    @cached_property
    def bags(self) -> csr_array:
        """A row a mention."""
        return self.queries.terms(self._mentions)

    @cached_property
    def has_terms(self) -> Array:
        """Shape (mentions, views)."""
        return sum_by_view(self.bags) > 0

    @cached_property
    def term_likeness(self) -> tuple[Array, Array]:
        """For each view: the root of the cosine, and whether both sides have terms.

        Shape (pairs, views). Most of these cosines are small, and the root spreads them out.
        """
        return self._term_likeness(self.profiles.terms(), self.mention, self.profile)

    @cached_property
    def described_term_likeness(self) -> Array:
        """The same likeness, to the description alone."""
        likeness = self.term_likeness[0] * (self.description >= 0)[:, None]
        # Where a description is all that an entity has, it is the profile.
        pairs = np.flatnonzero((self.description >= 0) & (self.documents > 0))
        if not len(pairs):
            return likeness
        examples, place = np.unique(self.description[pairs], return_inverse=True)
        terms = term_matrix(self.kb.of_contexts(attrgetter("terms"), examples))
        likeness[pairs] = self._term_likeness(terms, self.mention[pairs], place)[0]
        return likeness

    def vector_likeness(self, name: str) -> Array:
        """The cosine of the mention's `static` or `context` with the entity's sum of them."""
        if not self._own(name).size:
            return np.zeros(len(self), np.float32)
        return row_dots(self._own(name), self.mention, unit(self._sums(name)), self.profile)

    def cohesion(self, name: str) -> Array:
        """The mean cosine of two of the entity's vectors, or 0 if it has no two."""
        read, weights = self.profiles.read, self.profiles.column(attrgetter("weight"))
        total = np.bincount(read.owners, weights[read.values], len(read))
        squares = np.bincount(read.owners, weights[read.values] ** 2, len(read))
        between, pairs = (self._sums(name) ** 2).sum(axis=1) - squares, total**2 - squares
        return np.where(pairs > 1e-3, between / pairs.clip(1e-3), 0).clip(-1, 1)[self.profile]

    def described_likeness(self, name: str) -> Array:
        """The cosine with the description's vector."""
        pairs, likeness = np.flatnonzero(self.description >= 0), np.zeros(len(self), np.float32)
        likeness[pairs] = self._dots(name, pairs, self.description[pairs])
        return likeness

    def nearest_likeness(self, name: str) -> Array:
        """The highest cosine with the vector of one example, and at least 0."""
        pair, member = self.read
        dots = self._dots(name, pair, self.profiles.members.values[member])
        return group_max(pair, dots, len(self))

    def _dots(self, name: str, pairs: Array, examples: Array) -> Array:
        if not (len(pairs) and self._own(name).size):
            return np.zeros(len(pairs), np.float32)
        examples, place = np.unique(examples, return_inverse=True)
        stored = self.kb.of_contexts(attrgetter(name), examples).unit()
        return row_dots(self._own(name), self.mention[pairs], stored, place)

    def _sums(self, name: str) -> Array:
        if name not in self._summed:
            self._summed[name] = self.profiles.vectors(name)
        return self._summed[name]

    def _own(self, name: str) -> Array:
        return self._static if name == "static" else self._vectors[name]

    def _term_likeness(self, sums: csr_array, mention: Array, place: Array) -> tuple[Array, Array]:
        lengths = view_lengths(sums)[place]
        dots = np.zeros(lengths.shape)
        pairs = np.flatnonzero(lengths.any(axis=1))
        for some in (pairs[part] for part in slices(len(pairs), _PAIRS_AT_ONCE)):
            dots[some] = sum_by_view(self.bags[mention[some]].multiply(sums[place[some]]))
        return np.sqrt(dots / lengths.clip(1e-6)), (lengths > 0) & self.has_terms[mention]

    @cached_property
    def _mentions(self) -> Array:
        return np.unique(self.mention)

    @cached_property
    def _pool(self) -> Array:
        return unique_pairs(self.chain, self.row)[2]

    @cached_property
    def _static(self) -> Array:
        return self.queries.static_vectors(self._mentions)

    @cached_property
    def _vectors(self) -> dict[str, Array]:
        vectors = self.queries.vectors(self._mentions)
        return {"first": unit(vectors.first), "context": vectors.context}

    @cached_property
    def _summed(self) -> dict[str, Array]:
        return {}


@dataclass(frozen=True)
class JointEvidence:
    """For a feature that weighs the candidates of a document's mentions against each other."""

    evidence: Evidence
    log_odds: Array
    """By the starting weights of the other lexical features."""
