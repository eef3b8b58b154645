"""64-bit hashes of whole arrays at a time. Stored KBs depend on these exact values."""

from functools import lru_cache

import numpy as np

from ..base.columns import Array, Ragged

TERM_SPACE = 2**31 - 1


def mix(values: Array, salt: int = 0) -> Array:
    """Scatter integers over 64 bits. Different salts give unrelated results."""
    mixed = values.astype(np.uint64)
    mixed += (salt + 1) * 0x9E3779B97F4A7C15 % 2**64
    mixed ^= mixed >> 30
    mixed *= 0xBF58476D1CE4E5B9
    mixed ^= mixed >> 27
    mixed *= 0x94D049BB133111EB
    mixed ^= mixed >> 31
    return mixed


def hash_rows(rows: Ragged[Array], *, limit: int | None = None) -> Array:
    """A hash of each row of integers, or of its first `limit` ones."""
    products = _factors(rows, limit).take(_places(rows))
    products *= rows.values
    return mix(sum_rows(rows.offsets, products))


def hash_deletions(rows: Ragged[Array]) -> Array:
    """For each value, the `hash_rows` of its row without it."""
    places, factors, owners = _places(rows), _factors(rows), rows.owners
    in_place = _running_sum(rows.values * factors[places])
    moved_up = _running_sum(rows.values * factors[places - 1])
    before = in_place[:-1] - in_place[rows.offsets[owners]]
    after = moved_up[rows.offsets[owners + 1]] - moved_up[1:]
    return mix(before + after)


def sum_rows(offsets: Array, hashes: Array) -> Array:
    """The wrapping sum of each row: a hash that ignores order."""
    totals = _running_sum(hashes)[offsets]
    return totals[1:] - totals[:-1]


def as_terms(hashes: Array) -> Array:
    """Shorten hashes to column numbers of a sparse matrix."""
    return (hashes % np.uint64(TERM_SPACE)).astype(np.int32)


def _running_sum(hashes: Array) -> Array:
    totals = np.zeros(len(hashes) + 1, np.uint64)
    hashes.cumsum(out=totals[1:])
    return totals


def _places(rows: Ragged[Array]) -> Array:
    places = np.arange(len(rows.values))
    places -= rows.offsets[:-1].repeat(rows.lengths)
    return places


def _factors(rows: Ragged[Array], limit: int | None = None) -> Array:
    """What the value at each place is multiplied by."""
    return _first_factors(1 << int(rows.lengths.max(initial=0)).bit_length(), limit)


@lru_cache(32)
def _first_factors(count: int, limit: int | None) -> Array:
    factors = mix(np.arange(count)) | 1
    factors[count if limit is None else limit :] = 0
    return factors
