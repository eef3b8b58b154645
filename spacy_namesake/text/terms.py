"""The words around a mention, as weighted bags of hashed terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..columns import Array, Ragged, ranges
from .batch import Batch
from .hashing import TERM_SPACE, as_terms, mix
from .years import read_years, year_terms

VIEWS = ("touching", "nearby", "capitalised", "years", "passage")

# Plain IDF lets a few common words make two short texts look alike.
_RARITY_POWER = 1.6
_TOUCHING_WORDS = 2
_NEARBY_WORDS = 48
_HALF_WEIGHT_DISTANCE = 4
_PASSAGE_WORDS = 700
_SKETCH_WORDS = 8
_SKETCH_BITS = 256


@dataclass(frozen=True)
class Bag:
    """Unit vectors over hashed terms. Mention `i` has the vector `terms[row[i]]`."""

    terms: csr_array
    row: Array


@dataclass(frozen=True)
class Lexicon:
    """How rare each term is. It is fitted once: edits to the KB leave it alone."""

    rarity: Array
    """Inverse passage frequencies, in a hash table whose size is a power of two."""

    @classmethod
    def fit(cls, *batches: Batch) -> Self:
        passages = [_count_passages(batch)[0] for batch in batches]
        terms = np.concatenate([counts.indices for counts in passages])
        size = 8 << len(np.unique(terms)).bit_length()
        # A term seen once is as rare as one never seen, so that a training text is no special case.
        frequency = np.maximum(np.bincount(terms & (size - 1), minlength=size), 2)
        total = sum(counts.shape[0] for counts in passages) + 2
        rarity = np.log(total / np.minimum(frequency, total - 1)) ** _RARITY_POWER
        return cls(rarity.astype(np.float16))

    def bags(self, batch: Batch, rows: Array, *, use_document: bool) -> dict[str, Bag]:
        """A bag for each of `VIEWS`. Only the mentions in `rows` get the terms around them."""
        words, stems = batch.words.values, batch.stems
        rarity = self._rarity(stems)
        owner, word, offset = _surroundings(batch, rows, _NEARBY_WORDS)
        distance = np.abs(offset)
        weight = rarity[word] / (1 + distance.astype(np.float32) / _HALF_WEIGHT_DISTANCE)

        def bag(chosen: Array, terms: Array, weights: Array) -> Bag:
            vectors = as_matrix(Ragged.from_owners(owner[chosen], terms, len(batch)), weights)
            return Bag(_unit(vectors), np.arange(len(batch)))

        touching = np.flatnonzero(distance <= _TOUCHING_WORDS)
        placed = as_terms(mix(stems[word[touching]] * np.int64(8) + offset[touching] + 4))
        # The name itself, said again, is no evidence of who is meant.
        is_repeat = _same_term(stems, word, batch.first_word[owner])
        is_repeat |= _same_term(stems, word, batch.end_word[owner] - 1)
        nearby = np.flatnonzero(~words.is_punctuation[word] & ~is_repeat)
        capitalised = nearby[words.is_capitalised[word[nearby]]]
        years = read_years(words.letters)
        dated = np.flatnonzero((years > 0)[word])
        place, decades, closeness = year_terms(years[word[dated]])
        bags = {
            "touching": bag(touching, placed, rarity[word[touching]] + 1),
            "nearby": bag(nearby, stems[word[nearby]], weight[nearby]),
            "capitalised": bag(capitalised, stems[word[capitalised]], weight[capitalised]),
            "years": bag(dated[place], decades, closeness),
        }
        if not use_document:
            return bags | {"passage": bag(nearby, stems[word[nearby]], rarity[word[nearby]])}
        passages, passage_of_mention = _count_passages(batch)
        passages.data = self._rarity(passages.indices)
        return bags | {"passage": Bag(_unit(passages), passage_of_mention)}

    def _rarity(self, terms: Array) -> Array:
        return self.rarity[terms & (len(self.rarity) - 1)].astype(np.float32)


def own_terms(batch: Batch, rows: Array) -> tuple[Array, Array]:
    """The terms of the mentions' own names, each with its place in `rows`."""
    place, word = ranges(batch.first_word[rows], batch.end_word[rows])
    return place, batch.stems[word]


def sketches(batch: Batch, rows: Array) -> Array:
    """A bit set of the words closest to each mention. Shape (rows, 4), of 64 bits each."""
    owner, word, _ = _surroundings(batch, rows, _SKETCH_WORDS)
    is_word = ~batch.words.values.is_punctuation[word]
    bits = np.zeros((len(batch), _SKETCH_BITS), bool)
    bits[owner[is_word], batch.stems[word[is_word]] % _SKETCH_BITS] = True
    return np.packbits(bits[rows], axis=1).view(np.uint64)


def as_matrix(terms: Ragged[Array], weights: Array) -> csr_array:
    """A sparse matrix with a row for each row of terms. The weights of repeated terms add up."""
    parts = weights.astype(np.float32), terms.values.copy(), terms.offsets.astype(np.int32)
    matrix = csr_array(parts, shape=(len(terms), TERM_SPACE))
    matrix.sum_duplicates()
    return matrix


def _unit(matrix: csr_array) -> csr_array:
    owners = Ragged(matrix.indptr, matrix.data).owners
    matrix.data /= np.sqrt(np.bincount(owners, matrix.data**2))[owners]
    return matrix


def _same_term(stems: Array, words: Array, others: Array) -> Array:
    return stems[words] == stems.take(others, mode="clip")


def _surroundings(batch: Batch, rows: Array, reach: int) -> tuple[Array, Array, Array]:
    """Each word near a mention: the mention, the word, and how far before (-) or after it is."""
    low, high = batch.reach(rows, reach)
    first, end = batch.first_word[rows], batch.end_word[rows]
    side, word = ranges(np.c_[low, end].ravel(), np.c_[first, high].ravel())
    return rows[side >> 1], word, word - np.c_[first, end - 1].ravel()[side]


def _count_passages(batch: Batch) -> tuple[csr_array, Array]:
    """Cut each document into equal passages: their term counts, and each mention's passage."""
    lengths = batch.words.lengths
    parts = np.maximum(-(-lengths // _PASSAGE_WORDS), 1)
    firsts = np.cumsum(parts) - parts

    def passage_of(document: Array, word: Array) -> Array:
        place = (word - batch.words.offsets[document]) * parts[document]
        return firsts[document] + np.minimum(
            place // np.maximum(lengths[document], 1), parts[document] - 1
        )

    words = np.flatnonzero(~batch.words.values.is_punctuation)
    owners = passage_of(batch.words.owners[words], words)
    terms = Ragged.from_owners(owners, batch.stems[words], int(parts.sum()))
    return as_matrix(terms, np.ones(len(words))), passage_of(batch.document, batch.first_word)
