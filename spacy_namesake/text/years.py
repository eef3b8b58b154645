"""The years that a text names, as terms that close years share."""

import numpy as np

from ..columns import Array, Ragged

_FIRST, _LAST = 1000, 2099
_YEARS_A_TERM = 10
_TERMS_EACH_SIDE = 3
_FADING_YEARS = 15


def read_years(letters: Ragged[Array]) -> Array:
    """For each word, the year that it may be, or 0."""
    years = np.zeros(len(letters), np.int64)
    starts = letters.offsets[:-1]
    words = np.flatnonzero((letters.lengths == 4) & (letters.values[starts] <= ord("9")))
    digits = letters.values[starts[words, None] + np.arange(4)].astype(np.int64) - ord("0")
    numbers = digits @ [1000, 100, 10, 1]
    years[words] = numbers * ((digits <= 9).all(axis=1) & (numbers >= _FIRST) & (numbers <= _LAST))
    return years


def year_terms(years: Array) -> tuple[Array, Array, Array]:
    """The decades around each year: its place in `years`, a decade, and how close the two are."""
    steps = np.arange(-_TERMS_EACH_SIDE, _TERMS_EACH_SIDE + 1)
    decades = np.rint(years[:, None] / _YEARS_A_TERM).astype(np.int32) + steps.astype(np.int32)
    closeness = np.exp(-np.abs(decades * _YEARS_A_TERM - years[:, None]) / _FADING_YEARS)
    return np.arange(len(years)).repeat(len(steps)), decades.ravel(), closeness.ravel()
