"""What is read of a mention. The KB stores it, so each field here is a part of the saved format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..base.columns import Array, Ragged, Strings, Table
from ..encoding.base import unit
from ..names import Namings
from ..records import Document
from ..text.hashing import hash_rows, mix
from .regions import Regions
from .terms import as_matrix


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
    static: Embeddings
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
    region: Regions


@dataclass(frozen=True)
class Places(Table):
    """What identifies mentions: the key of the whole text, and offsets into it."""

    document: Array
    span: Array
    """Shape (mentions, 2)."""

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        origins = [document.place for document in documents]
        counts = [len(document.mentions) for document in documents]
        keys = np.array([key for key, _ in origins], np.uint64).repeat(counts)
        shifts = np.array([shift for _, shift in origins], np.int32).repeat(counts)
        spans = np.array([m.span for d in documents for m in d.mentions], np.int32)
        return cls(keys, spans.reshape(-1, 2) + shifts[:, None])

    @property
    def key(self) -> Array:
        return mix(mix(self.document + mix(self.span[:, 0])) + self.span[:, 1].astype(np.uint64))


def id_keys(ids: Strings) -> Array:
    return mix(hash_rows(ids), 2)
