"""What the rest of the package asks of an encoder."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from ..base.columns import Array, Table
from ..errors import NamesakeError
from ..settings import Settings
from ..text.batch import Batch

BACKENDS = ("auto", "fp32", "bf16", "int8")
DESCRIPTION = "description"
"""The label of a mention that is an entity's name, followed by its description."""
DESCRIPTION_WORDS = 80
"""How much of a description is read. All of that counts evenly."""


@dataclass(frozen=True)
class Vectors(Table):
    """Two float32 vectors a mention, each of shape (mentions, width). A width may be 0."""

    first: Array
    """Of the mention's first token."""
    context: Array
    """Of the text around it."""

    def spread(self, rows: Array, size: int) -> "Vectors":
        """These vectors at the given rows of `size`, and zeros elsewhere."""
        first, context = (
            np.zeros((size, v.shape[1]), np.float32) for v in (self.first, self.context)
        )
        first[rows], context[rows] = self.first, self.context
        return Vectors(first, context)


@dataclass(frozen=True)
class Runtime:
    """Where and how an encoder runs. A KB does not depend on it."""

    device: str = "cpu"
    backend: str = "auto"
    remote: "Callable[[Encoder, Batch, Array], Vectors | None] | None" = None
    """Encodes on other machines. It gives None for a job that is too small to send."""

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise NamesakeError(
                f"{self.backend!r} is no back end. Use one of: {', '.join(BACKENDS)}."
            )

    def on(self, device: str | None) -> "Runtime":
        return replace(self, device=device or self.device)


class Encoder(Protocol):
    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings, runtime: Runtime) -> Self:
        """Restore what `arrays` gave."""

    def arrays(self) -> Iterator[tuple[str, Array]]:
        """All learned state, under names that start with `encoder.`."""

    def encode(self, batch: Batch, rows: Array) -> Vectors:
        """The vectors of the mentions in `rows`."""

    def static_vectors(self, batch: Batch, rows: Array) -> Array:
        """Cheap context vectors: unit rows or zeros, in float32. Their width may be 0."""


class NoEncoder:
    """Gives vectors of width 0, so that lexical evidence stands alone."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings, runtime: Runtime) -> Self:
        return cls()

    def arrays(self) -> Iterator[tuple[str, Array]]:
        return iter(())

    def encode(self, batch: Batch, rows: Array) -> Vectors:
        nothing = np.zeros((len(rows), 0), np.float32)
        return Vectors(nothing, nothing)

    def static_vectors(self, batch: Batch, rows: Array) -> Array:
        return np.zeros((len(rows), 0), np.float32)


def are_descriptions(batch: Batch, rows: Array) -> Array:
    return np.array([batch.mentions[row].label == DESCRIPTION for row in rows.tolist()], bool)


def unit(vectors: Array) -> Array:
    """Rows of length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[:, None]
