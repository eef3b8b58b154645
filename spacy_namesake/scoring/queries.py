"""Mentions as the ranker takes them: from a text when it links, and from the KB when it learns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from scipy.sparse import csr_array

from ..base.columns import Array, unique_pairs
from ..encoding.base import Vectors
from ..kb.examples import Examples
from ..kb.store import KnowledgeBase
from ..names import Naming
from ..reading.contexts import Occurrences, term_matrix


class Queries(Protocol):
    """Each result has a row for every mention, though only `rows` need to be filled in."""

    def __len__(self) -> int: ...

    @property
    def namings(self) -> Sequence[Naming]: ...

    @property
    def occurrences(self) -> Occurrences: ...

    @property
    def chain(self) -> Array:
        """Equal numbers for the mentions of one document that are likely to mean the same."""

    @property
    def given(self) -> Sequence[tuple[str, ...] | None]: ...

    def terms(self, rows: Array) -> csr_array: ...

    def static_vectors(self, rows: Array) -> Array: ...

    def vectors(self, rows: Array) -> Vectors: ...


@dataclass(frozen=True)
class StoredQueries:
    """Examples, each of which has its context."""

    examples: Examples
    namings: Sequence[Naming]
    chain: Array
    given: Sequence[tuple[str, ...] | None]

    @classmethod
    def of(cls, examples: Examples, kb: KnowledgeBase) -> Self:
        occurrences = examples.occurrence
        document = np.unique(occurrences.document, return_inverse=True)[1]
        rows, lists = kb.find_keys(occurrences.given.values), occurrences.given
        given: list[tuple[str, ...] | None] = [() if n else None for n in lists.lengths.tolist()]
        for owner, id in zip(lists.owners[rows >= 0], kb.ids(rows[rows >= 0]), strict=True):
            given[owner] = *(given[owner] or ()), id
        chain = unique_pairs(document, occurrences.chain)[2]
        return cls(examples, list(occurrences.naming), chain, given)

    def __len__(self) -> int:
        return len(self.examples)

    @property
    def occurrences(self) -> Occurrences:
        return self.examples.occurrence

    def terms(self, rows: Array) -> csr_array:
        return term_matrix(self.examples.contexts.values.terms)

    def static_vectors(self, rows: Array) -> Array:
        return self.examples.contexts.values.static.unit()

    def vectors(self, rows: Array) -> Vectors:
        contexts = self.examples.contexts.values
        return Vectors(contexts.first.unit(), contexts.context.unit())
