"""What surrounds a mention, as weighted bags of hashed terms: one bag for each view.

A term's highest bits are the number of its view. So all of a mention's bags are one sparse row,
and a new view needs no new stored column.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
from scipy.sparse import coo_array, csr_array

from ..base.columns import Array, Ragged, Strings, group_ranks, ranges
from ..text.batch import Batch
from ..text.hashing import TERM_SPACE, as_terms, hash_rows, mix
from .passages import cut_passages
from .years import read_years, year_terms

VIEW_SHIFT = 27

# Plain IDF lets a few common words make two short texts look alike.
_RARITY_POWER = 1.6
_TOUCHING_WORDS = 2
_NEARBY_WORDS = 48
_HALF_WEIGHT_DISTANCE = 4
# Every example stores its passage, so it keeps only the rarest terms.
_PASSAGE_TERMS = 128
_COMPANY_MENTIONS = 12


class View(IntEnum):
    """Stored KBs depend on these numbers."""

    TOUCHING = 0
    """The two words each side, with their places."""
    NEARBY = 1
    CAPITALISED = 2
    YEARS = 3
    PASSAGE = 4
    COMPANY = 5
    """The names of the mentions around."""
    INVOLVED = 6
    """The ids that the document involves."""


@dataclass(frozen=True)
class Lexicon:
    """How rare each term is. It is fitted once: edits to the KB leave it alone."""

    rarity: Array
    """Inverse passage frequencies, in a hash table whose size is a power of two."""

    @classmethod
    def fit(cls, *batches: Batch) -> Self:
        passages = [_count_passages(batch)[0] for batch in batches]
        terms = np.concatenate(
            [counts.indices for counts in passages] + [_involved(b).values for b in batches]
        )
        size = 8 << len(np.unique(terms)).bit_length()
        # A term seen once is as rare as one never seen, so that a training text is no special case.
        frequency = np.maximum(np.bincount(terms & (size - 1), minlength=size), 2)
        total = sum(counts.shape[0] for counts in passages) + 2
        rarity = np.log(total / np.minimum(frequency, total - 1)) ** _RARITY_POWER
        return cls(rarity.astype(np.float16))

    @classmethod
    def flat(cls) -> Self:
        """One in which all terms are equally rare."""
        return cls(np.ones(1, np.float16))

    @property
    def is_flat(self) -> bool:
        return len(self.rarity) == 1

    def near(self, batch: Batch, rows: Array, *, is_description: Array) -> csr_array:
        """The views of the words close to the mentions in `rows`. Shape (batch, terms).

        Closer words weigh more, except in a description, all of which is about its entity.
        """
        words, stems = batch.words.values, batch.stems
        owner, word, offset = _surroundings(batch, rows, _NEARBY_WORDS)
        stem = stems[word]
        rarity, distance = self._rarity(stems)[word], np.abs(offset).astype(np.float32)
        weight = rarity / (1 + distance * ~is_description[owner] / _HALF_WEIGHT_DISTANCE)

        touching = np.flatnonzero(distance <= _TOUCHING_WORDS)
        placed = as_terms(mix(stem[touching] * np.int64(8) + offset[touching] + 4))
        # The name itself, said again, is no evidence of who is meant.
        is_repeat = stem == _terms_at(stems, batch.first_word, owner)
        is_repeat |= stem == _terms_at(stems, batch.end_word - 1, owner)
        nearby = np.flatnonzero(~words.is_punctuation[word] & ~is_repeat)
        capitalised = nearby[words.is_capitalised[word[nearby]]]
        years = read_years(words.letters)
        dated = np.flatnonzero((years > 0)[word])
        place, decades, closeness = year_terms(years[word[dated]])

        entries: tuple[tuple[Array, Array, Array], ...] = (
            (touching, in_view(View.TOUCHING, placed), rarity[touching] + 1),
            (nearby, in_view(View.NEARBY, stem[nearby]), weight[nearby]),
            (capitalised, in_view(View.CAPITALISED, stem[capitalised]), weight[capitalised]),
            (dated[place], in_view(View.YEARS, decades), closeness.astype(np.float32)),
        )
        chosen, terms, weights = map(np.concatenate, zip(*entries, strict=True))
        return _unit_views(_summed(owner[chosen], terms, weights, len(batch)))

    def far(self, batch: Batch, rows: Array, names: Array) -> csr_array:
        """The views of the rest of the document. Shape (batch, terms).

        `names` has the terms by which each mention is company to others. Shape (batch, any).
        """
        counts, passage = _count_passages(batch)
        terms = Ragged(counts.indptr, counts.indices)
        rarity = self._rarity(terms.values)
        owners, kept = terms.owners, np.ones(len(rarity), bool)
        if len(crowded := np.flatnonzero((terms.lengths > _PASSAGE_TERMS)[owners])):
            kept[crowded] = group_ranks(owners[crowded], -rarity[crowded]) < _PASSAGE_TERMS
        passages = _bag(View.PASSAGE, owners[kept], terms.values[kept], rarity[kept], len(terms))
        own = passages[passage[rows]]
        if any(document.involves for document in batch.documents):
            ids = _involved(batch)
            weights = self._rarity(ids.values)
            involved = _bag(View.INVOLVED, ids.owners, ids.values, weights, len(ids))
            own += involved[batch.document[rows]]
        return spread(own, rows, len(batch)) + _company(batch, rows, names)

    def _rarity(self, terms: Array) -> Array:
        return self.rarity[terms & (len(self.rarity) - 1)].astype(np.float32)


def in_view(view: View, terms: Array) -> Array:
    return (terms & ((1 << VIEW_SHIFT) - 1) | view << VIEW_SHIFT).astype(np.int32)


def as_matrix(terms: Ragged[Array], weights: Array) -> csr_array:
    """A sparse matrix with a row for each row of terms. The weights of repeated terms add up."""
    values = terms.values.copy()
    parts = weights.astype(np.float32), values, terms.offsets.astype(np.int32)
    matrix = csr_array(parts, shape=(len(terms), TERM_SPACE))
    if matrix.has_canonical_format:
        return matrix
    # A row is usually a few sorted bags, end to end, which a stable sort only has to merge.
    order = (terms.owners << 32 | values).argsort(kind="stable")
    matrix = csr_array((matrix.data[order], values[order], matrix.indptr), matrix.shape)
    matrix.sum_duplicates()
    return matrix


def spread(matrix: csr_array, rows: Array, size: int) -> csr_array:
    """The same matrix at the sorted `rows` of `size`, with the other rows empty."""
    if len(rows) == size:
        return matrix
    bounds = matrix.indptr[np.searchsorted(rows, np.arange(size + 1))]
    return csr_array((matrix.data, matrix.indices, bounds), shape=(size, TERM_SPACE))


def without_words(bags: csr_array, stems: Ragged[Array]) -> csr_array:
    """The bags without each row's own words."""
    views = View.NEARBY, View.CAPITALISED, View.PASSAGE
    terms = np.stack([in_view(view, stems.values) for view in views], axis=1).ravel()
    own = as_matrix(Ragged(stems.offsets * len(views), terms), np.ones(len(terms)))
    return bags - bags.multiply(own.sign())


def sum_by_view(matrix: csr_array) -> Array:
    """Shape (rows, views)."""
    return _by_view(matrix, matrix.data)


def view_lengths(matrix: csr_array) -> Array:
    """The Euclidean length of each bag. Shape (rows, views)."""
    return np.sqrt(_by_view(matrix, matrix.data**2))


def _by_view(matrix: csr_array, values: Array) -> Array:
    parts = values, matrix.indices >> VIEW_SHIFT, matrix.indptr
    return csr_array(parts, shape=(matrix.shape[0], len(View))).toarray()


def _summed(owners: Array, terms: Array, weights: Array, rows: int) -> csr_array:
    """The matrix with these entries, in any order."""
    # One sort of plain integers is several times as fast as SciPy's of each row, which it spares.
    keys = terms.astype(np.int64) << 32
    keys |= np.arange(len(terms))
    keys.sort()
    order = keys & 0xFFFFFFFF
    places = owners.astype(np.int32)[order], (keys >> 32).astype(np.int32)
    return coo_array((weights[order], places), shape=(rows, TERM_SPACE)).tocsr()


def _bag(view: View, owners: Array, terms: Array, weights: Array, rows: int) -> csr_array:
    return _unit_views(_summed(owners, in_view(view, terms), weights, rows))


def _unit_views(matrix: csr_array) -> csr_array:
    """Scale each bag to the length 1, in place."""
    cells = Ragged(matrix.indptr, matrix.data).owners * len(View) + (matrix.indices >> VIEW_SHIFT)
    matrix.data /= view_lengths(matrix).clip(1e-6).take(cells)
    return matrix


def _terms_at(stems: Array, words: Array, rows: Array) -> Array:
    return stems.take(words[rows], mode="clip")


def _surroundings(batch: Batch, rows: Array, reach: int) -> tuple[Array, Array, Array]:
    """Each word near a mention: the mention, the word, and how far before (-) or after it is."""
    low, high = batch.reach(rows, reach)
    first, end = batch.first_word[rows], batch.end_word[rows]
    side, word = ranges(np.c_[low, end].ravel(), np.c_[first, high].ravel())
    return rows[side >> 1], word, word - np.c_[first, end - 1].ravel()[side]


def _company(batch: Batch, rows: Array, names: Array) -> csr_array:
    order = np.argsort(batch.start, kind="stable")
    place, document = np.argsort(order)[rows], batch.document[rows]
    owner, other = ranges(
        np.maximum(place - _COMPANY_MENTIONS, np.searchsorted(batch.document, document)),
        np.minimum(
            place + _COMPANY_MENTIONS + 1, np.searchsorted(batch.document, document, "right")
        ),
    )
    terms = names[order[other]]
    is_foreign = np.ones(terms.shape, bool)
    for own in names[rows[owner]].T:
        is_foreign &= terms != own[:, None]
    owners = np.broadcast_to(rows[owner, None], terms.shape)[is_foreign]
    weights = np.ones(len(owners), np.float32)
    return _bag(View.COMPANY, owners, terms[is_foreign], weights, len(batch))


def _involved(batch: Batch) -> Ragged[Array]:
    """A term for each id that each document involves."""
    ids = [document.involves for document in batch.documents]
    terms = as_terms(hash_rows(Strings.of(id for own in ids for id in own)))
    return Ragged.from_lengths(np.fromiter(map(len, ids), np.int64), terms)


def _count_passages(batch: Batch) -> tuple[csr_array, Array]:
    """The term counts of the passages, and each mention's passage."""
    terms, passage = cut_passages(batch)
    ones = np.ones(len(terms.values), np.float32)
    return _summed(terms.owners, terms.values, ones, len(terms)), passage
