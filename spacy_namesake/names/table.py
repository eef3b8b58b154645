"""Parsed names as columns, for work on many at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.columns import Array, Ragged, Strings, Table
from ..text.hashing import hash_rows, mix
from ..text.words import code_points
from .parsing import parse_name


@dataclass(frozen=True)
class NameWords(Table):
    hash: Array
    letters: Ragged[Array]
    """Code points in lower case, without accents."""


@dataclass(frozen=True)
class Names(Table):
    """A row a name. The columns are those of a `Name`, with hashes in the place of strings."""

    text: Strings
    words: Ragged[NameWords]
    core: Array
    whole: Array
    surname: Array
    """The hash of the word that a short form would use."""
    is_full: Array


def parse_names(texts: Sequence[str]) -> Names:
    names = [parse_name(text) for text in texts]
    plain = [word.plain for name in names for word in name.words]
    letters = letters_of(plain)
    return Names(
        text=Strings.of(texts),
        words=Ragged.from_lengths(
            np.array([len(name.words) for name in names], np.int64),
            NameWords(hash_rows(letters), letters),
        ),
        core=hash_cores(name.core for name in names),
        whole=hash_cores(name.whole for name in names),
        surname=hash_rows(letters_of([name.surnames[0].plain for name in names])),
        is_full=np.array([name.is_full for name in names], bool),
    )


def letters_of(strings: Sequence[str]) -> Ragged[Array]:
    """The code points of each string."""
    lengths = np.fromiter(map(len, strings), np.int64, len(strings))
    return Ragged.from_lengths(lengths, code_points("".join(strings)))


def hash_cores(cores: Iterable[str]) -> Array:
    return mix(hash_rows(letters_of(list(cores))), 1)
