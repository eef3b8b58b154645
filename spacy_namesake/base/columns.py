"""Nested columns over flat arrays, so that a million rows need no Python object each.

A column is an array, a `Ragged` or a `Table`. All three give their rows by `column[rows]`.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Generic, Self, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

Array = np.ndarray
C = TypeVar("C", bound="Array | Ragged[Any] | Table")
_H = TypeVar("_H", bound=Hashable)


@dataclass(frozen=True)
class Ragged(Generic[C]):
    """Rows of different lengths: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Array
    values: C

    @classmethod
    def from_lengths(cls, lengths: Array, values: C) -> Self:
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
        return cls(offsets, values)

    @classmethod
    def from_owners(cls, owners: Array, values: C, rows: int) -> Self:
        """From values that are sorted by `owners`, the row of each."""
        return cls.from_lengths(np.bincount(owners, minlength=rows), values)

    @property
    def lengths(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> Array:
        """The row of each value."""
        return np.arange(len(self)).repeat(self.lengths)

    def expand(self, rows: Array) -> tuple[Array, Array]:
        """For each value of the given rows: its place in `rows`, and its place in `values`."""
        return ranges(self.offsets[rows], self.offsets[rows + 1])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: Array) -> Self:
        starts, ends = self.offsets[rows], self.offsets[rows + 1]
        values: Any = self.values[_indices(starts, ends)]
        return self.from_lengths(ends - starts, values)


class Strings(Ragged[Array]):
    """Strings, as rows of UTF-8 bytes."""

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        parts: list[Any] = list(strings)
        text = "".join(parts)
        if not text.isascii():  # Otherwise a string has as many bytes as characters.
            parts = [part.encode("utf8", "surrogatepass") for part in parts]
        lengths = np.fromiter(map(len, parts), np.int64, len(parts))
        data = text.encode("utf8", "surrogatepass")
        return cls.from_lengths(lengths, np.frombuffer(data, np.uint8))

    def tolist(self) -> list[str]:
        data, bounds = self.values.tobytes(), pairwise(self.offsets.tolist())
        if not data:
            return [""] * len(self)
        if data.isascii():  # Then offsets count characters too, and one decoding does for all.
            text = data.decode()
            return [text[start:end] for start, end in bounds]
        return [data[start:end].decode("utf8", "surrogatepass") for start, end in bounds]


class Table:
    """The base of a frozen dataclass whose fields are columns of one length."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    def replace(self: Any, **columns: Any) -> Any:
        """A copy with some columns exchanged."""
        return replace(self, **columns)


def empty_rows(count: int, like: C) -> Ragged[C]:
    """Rows that hold nothing, of a column of this type and width."""
    values: Any = like[np.arange(0)]
    return Ragged(np.zeros(count + 1, np.int64), values)


def concat(parts: Sequence[C]) -> C:
    """The rows of columns of one type, one after the other."""
    columns: Sequence[Any] = [part for part in parts if len(part)] or parts[:1]
    first = columns[0]
    if len(columns) == 1:
        return first
    if isinstance(first, Ragged):
        lengths = np.concatenate([part.lengths for part in columns])
        first = first.from_lengths(lengths, concat([part.values for part in columns]))
    elif isinstance(first, Table):
        first = first.replace(**{n: concat([vars(p)[n] for p in columns]) for n in vars(first)})
    else:
        first = np.concatenate(columns)
    return first


def flatten(column: Any, name: str) -> Iterator[tuple[str, Array]]:
    """The arrays under a column or any dataclass of arrays, each with its dotted path."""
    if isinstance(column, Array):
        yield name, column
    else:
        for field, child in vars(column).items():
            yield from flatten(child, f"{name}.{field}")


def unflatten(kind: Any, name: str, arrays: Mapping[str, Array]) -> Any:
    """The inverse of `flatten`, for a column of the type `kind`."""
    if kind is Array:
        return arrays[name]
    if kind is Strings or get_origin(kind) is Ragged:
        fields = {"offsets": Array, "values": (*get_args(kind), Array)[0]}
    else:
        fields = get_type_hints(kind)
    children = {key: unflatten(child, f"{name}.{key}", arrays) for key, child in fields.items()}
    return (get_origin(kind) or kind)(**children)


def ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """For each integer of each range: the range that it is from, and the integer."""
    return np.arange(len(starts)).repeat(ends - starts), _indices(starts, ends)


def _indices(starts: Array, ends: Array) -> Array:
    lengths = ends - starts
    indices = (ends - lengths.cumsum()).repeat(lengths)
    indices += np.arange(len(indices))
    return indices


def group_max(groups: Array, values: Array, size: int, empty: float = 0) -> Array:
    """The largest value of each of `size` groups, and at least `empty`."""
    result = np.full(size, empty, values.dtype)
    np.maximum.at(result, groups, values)
    return result


def group_ranks(groups: Array, *keys: Array) -> Array:
    """Each item's place in its group, by the lowest first key, then the lowest second key."""
    order = np.lexsort((*reversed(keys), groups))
    ranks = np.empty(len(groups), np.int64)
    ordered, places = groups[order], np.arange(len(order))
    firsts = places.copy()
    firsts[1:] *= ordered[1:] != ordered[:-1]
    ranks[order] = places - np.maximum.accumulate(firsts)
    return ranks


def numbered(items: Iterable[_H]) -> tuple[list[_H], Array]:
    """The distinct items, and each item's place among them."""
    places: dict[_H, int] = {}
    numbers = [places.setdefault(item, len(places)) for item in items]
    return list(places), np.array(numbers, np.int64)


def unique_pairs(left: Array, right: Array) -> tuple[Array, Array, Array]:
    """The distinct pairs of two arrays of indices, sorted, and each pair's place among them."""
    keys, inverse = np.unique(left.astype(np.int64) << 32 | right, return_inverse=True)
    return keys >> 32, keys & 0xFFFFFFFF, inverse


def find(haystack: Array, needles: Array) -> Array:
    """The place of each needle in a sorted array, or -1."""
    if not len(haystack):
        return np.full(np.shape(needles), -1)
    places = haystack.searchsorted(needles)
    return np.where(haystack.take(places, mode="clip") == needles, places, -1)


def slices(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` that cover `length` items."""
    return (slice(start, start + size) for start in range(0, length, size))


def whole_groups(groups: Array, size: int) -> Iterator[Array]:
    """The places of the items, about `size` at a time, without parting a group."""
    order = np.argsort(groups, kind="stable")
    starts = np.searchsorted(groups[order], groups[order][::size])
    return iter(np.split(order, np.unique(starts)[1:]))
