"""What the KB keeps of one mention. Every field here is a part of the saved format.

It is all that the ranker reads of a mention, so stored examples can train it without their texts.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..columns import Array, Ragged, Strings, Table
from ..encoding.base import unit
from ..names import Namings
from ..text.terms import as_matrix


class Source(IntEnum):
    """Where an example's label came from. An entity keeps the contexts of the first ones first."""

    DESCRIPTION = 0
    MIGRATED = 1
    """A sum that format 1 stored in place of single examples."""
    ANSWERED = 2
    """Given to `learn`. The mention gets this answer back."""
    LABELLED = 3
    NAMED = 4
    """Self-labelled by a full name, which is stored cut down to its short form."""
    INFERRED = 5
    """Self-labelled by its context."""
    INVOLVED = 6
    """No mention. Its weight is the number of unlabelled documents that involve the entity."""


def is_labelled(source: Array) -> Array:
    return (source == Source.ANSWERED) | (source == Source.LABELLED)


def is_self_labelled(source: Array) -> Array:
    return source >= Source.NAMED


@dataclass(frozen=True)
class Embeddings(Table):
    """Vectors as a direction in int8 and a length."""

    direction: Array
    """Shape (rows, width). The width is 0 where the encoder gives no such vector."""
    norm: Array

    @classmethod
    def of(cls, vectors: Array) -> Self:
        largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-12)
        direction = np.rint(vectors * (127 / largest)).astype(np.int8)
        return cls(direction, np.linalg.norm(vectors, axis=1).astype(np.float32))

    @property
    def width(self) -> int:
        return self.direction.shape[1]

    def unit(self) -> Array:
        return unit(self.direction.astype(np.float32))

    def vectors(self) -> Array:
        return self.unit() * self.norm[:, None]


@dataclass(frozen=True)
class Terms(Table):
    term: Array
    weight: Array


def stored_terms(matrix: csr_array) -> Ragged[Terms]:
    weights = np.minimum(matrix.data, np.finfo(np.float16).max).astype(np.float16)
    return Ragged(matrix.indptr.astype(np.int64), Terms(matrix.indices.astype(np.int32), weights))


def term_matrix(terms: Ragged[Terms]) -> csr_array:
    return as_matrix(Ragged(terms.offsets, terms.values.term), terms.values.weight)


@dataclass(frozen=True)
class Contexts(Table):
    """What was read around mentions."""

    terms: Ragged[Terms]
    glance: Embeddings
    """The static vector of the words around."""
    context: Embeddings
    """The encoder's vector of them."""
    first: Embeddings
    """The encoder's vector of the mention's first token."""


@dataclass(frozen=True)
class Occurrences(Table):
    """Mentions, without their contexts."""

    naming: Namings
    form: Array
    """A hash of the name and its titles."""
    identity: Array
    """A hash of the full name that it is short for, or else of the name, without titles."""
    document: Array
    """The key of the document's text."""
    chain: Array
    """Equal for the mentions of one document that are likely to mean the same."""
    repeats: Array
    """How many mentions that chain has."""
    year: Array
    """The document's date, or NaN."""
    involves: Ragged[Array]
    """Keys of ids, as are the next."""
    given: Ragged[Array]
    """The mention's own candidates. None at all means that its name brings them up."""


@dataclass(frozen=True)
class Examples(Table):
    source: Array
    occurrence: Occurrences
    span: Array
    """Start and end in the document, whose key with these identifies it. Shape (rows, 2)."""
    document_id: Strings
    snippet: Strings
    count: Array
    """How many mentions it stands for. A label stands for one, and a doubtful link for less."""
    documents: Array
    """The same in documents, which its entity's mentions in one document share."""
    weight: Array
    """Of its context, in its entity's profile."""
    contexts: Ragged[Contexts]
    """One, or none beyond `kb.max_examples`."""
