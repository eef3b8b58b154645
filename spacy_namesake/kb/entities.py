"""What the KB stores. Every field here is a part of the saved format."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..columns import Array, Ragged, Strings, Table
from ..text.hashing import hash_rows, mix
from ..text.terms import as_matrix

UNADJUSTED = -1.0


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


@dataclass(frozen=True)
class Examples(Table):
    """The labelled mentions that stand for an entity. A description has no document."""

    embedding: Embeddings
    threshold: Array
    """The Namesakes paper's t_i."""
    sketch: Array
    document: Strings
    span: Array
    """Start and end in the document. Shape (rows, 2)."""
    snippet: Strings


@dataclass(frozen=True)
class SurfaceNames(Table):
    text: Strings
    count: Array
    """How many labelled mentions were written so. A listed alias starts at 0."""


@dataclass(frozen=True)
class Terms(Table):
    term: Array
    weight: Array


@dataclass(frozen=True)
class Similar(Table):
    key: Array
    overlap: Array
    """The Namesakes paper's L."""


@dataclass(frozen=True)
class Entities(Table):
    key: Array
    """`id_keys` of the id."""
    id: Strings
    name: Strings
    """From an entity list, as are the next two. Empty for an entity known only by its mentions."""
    description: Strings
    url: Strings
    mentions: Array
    documents: Array
    names: Ragged[SurfaceNames]
    """The most frequent first."""
    examples: Ragged[Examples]
    threshold: Array
    """The Namesakes paper's T."""
    similar: Ragged[Similar]
    context: Embeddings
    """The sum of the examples' context vectors. The rest are sums of their bags of terms."""
    touching: Ragged[Terms]
    nearby: Ragged[Terms]
    capitalised: Ragged[Terms]
    years: Ragged[Terms]
    passage: Ragged[Terms]


def id_keys(ids: Strings) -> Array:
    return mix(hash_rows(ids), 2)


def no_similar(rows: int) -> Ragged[Similar]:
    nothing = Similar(np.zeros(0, np.uint64), np.zeros(0, np.int32))
    return Ragged(np.zeros(rows + 1, np.int64), nothing)


def term_matrix(profiles: Ragged[Terms]) -> csr_array:
    return as_matrix(Ragged(profiles.offsets, profiles.values.term), profiles.values.weight)


def unit(vectors: Array) -> Array:
    """Rows scaled to length 1. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[:, None]
