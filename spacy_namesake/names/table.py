"""Parsed names as a column, and their hashes, for work on many at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base.columns import Array, Ragged, Table
from ..text.hashing import hash_rows, mix
from ..text.words import code_points
from .parsing import Name, parse_name


@dataclass(frozen=True)
class Names(Table):
    """A row a `Name`. Each property hashes that part of every name when it is read."""

    objects: Array

    @classmethod
    def of(cls, names: Iterable[Name]) -> Self:
        return cls(np.fromiter(names, object))

    def __iter__(self) -> Iterator[Name]:
        return iter(self.objects.tolist())

    @property
    def core(self) -> Array:
        return hash_cores([name.core for name in self])

    @property
    def whole(self) -> Array:
        return hash_cores([name.whole for name in self])

    @property
    def surname(self) -> Array:
        """The word that a short form would use."""
        return hash_rows(letters_of([name.surnames[0].plain for name in self]))


def parse_names(texts: Iterable[str]) -> Names:
    return Names.of(map(parse_name, texts))


def letters_of(strings: Sequence[str]) -> Ragged[Array]:
    """The code points of each string."""
    lengths = np.fromiter(map(len, strings), np.int64, len(strings))
    return Ragged.from_lengths(lengths, code_points("".join(strings)))


def hash_cores(cores: Iterable[str]) -> Array:
    """Salted, since the index files a name of one word both as a name and as a word."""
    return mix(hash_rows(letters_of(list(cores))), 1)
