"""The years that a text names, as terms that close years share."""

from collections.abc import Sequence

import numpy as np

from ..base.columns import Array, Ragged
from ..text.words import split_texts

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


def year_range(texts: Sequence[str]) -> Array:
    """The first and the last year that each text names, or NaN. Shape (texts, 2)."""
    words, _ = split_texts(texts)
    years = read_years(words.values.letters)
    owners, years = words.owners[years > 0], years[years > 0]
    bounds = np.full((2, len(texts)), np.nan, np.float32)
    np.fmin.at(bounds[0], owners, years)
    np.fmax.at(bounds[1], owners, years)
    return bounds.T.copy()


def year_terms(years: Array) -> tuple[Array, Array, Array]:
    """The decades around each year: its place in `years`, a decade, and how close the two are."""
    steps = np.arange(-_TERMS_EACH_SIDE, _TERMS_EACH_SIDE + 1)
    decades = np.rint(years[:, None] / _YEARS_A_TERM).astype(np.int32) + steps.astype(np.int32)
    closeness = np.exp(-np.abs(decades * _YEARS_A_TERM - years[:, None]) / _FADING_YEARS)
    return np.arange(len(years)).repeat(len(steps)), decades.ravel(), closeness.ravel()
