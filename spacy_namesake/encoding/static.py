"""A mention's static vector: the words around it, looked up in a table, with no forward pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from ..base.columns import Array, Ragged, ranges
from ..text.batch import Batch
from ..text.hashing import hash_rows
from ..text.words import code_points
from .base import DESCRIPTION_WORDS, are_descriptions, unit

Speller = Callable[[str], Sequence[int]]
"""A word to its pieces."""

# Words each side of a mention. It is as quick to read more than the transformer does.
_REACH = 40
# A word this far from the mention counts half as much as its neighbour.
_HALVING_DISTANCE = 8
# Anything longer is no word, and is read only this far.
_LONGEST_WORD = 32


@dataclass(frozen=True)
class StaticSpace:
    """The encoder's input embeddings, made fit for a corpus. Edits to the KB leave it alone."""

    table: Array
    """Each word piece's direction, in int8. Shape (vocabulary, width)."""
    weights: Array
    """What each row of the table is multiplied by: more for a rare piece. Shape (vocabulary,)."""
    centres: Array
    """The mean vector of contexts, and that of descriptions. Shape (2, width)."""

    def static_vectors(self, batch: Batch, rows: Array, spell: Speller) -> Array:
        """Unit vectors, or zeros where there is no word to read. Shape (rows, width)."""
        is_description = are_descriptions(batch, rows)
        mention, word, weights = _surroundings(batch, rows, is_description)
        spellings, kind = _spellings(batch, word, spell)
        pieces, piece = np.unique(spellings.values, return_inverse=True)
        # A word counts the same, into however many pieces it falls.
        shares = self.weights[spellings.values] / np.sqrt(spellings.lengths[spellings.owners])
        words = _sums(spellings.offsets, piece, shares, self.table[pieces].astype(np.float32))
        starts = np.searchsorted(mention, np.arange(len(rows) + 1))
        vectors = unit(_sums(starts, kind, weights, words))
        has_words = vectors.any(axis=1, keepdims=True)
        return unit(vectors - self.centres[is_description.astype(int)] * has_words)


def _surroundings(batch: Batch, rows: Array, is_description: Array) -> tuple[Array, Array, Array]:
    """For each word around each mention: the place in `rows`, the word, and its weight.

    Punctuation is left out, and so are the name's own words: a stranger has them too.
    """
    reach = np.where(is_description, DESCRIPTION_WORDS, _REACH)
    first, end, document = batch.first_word[rows], batch.end_word[rows], batch.document[rows]
    mention, word = ranges(
        np.maximum(first - reach, batch.words.offsets[document]),
        np.minimum(end + reach, batch.words.offsets[document + 1]),
    )
    distance = np.maximum(first[mention] - word, word - end[mention] + 1)
    keys = mention << 32 | batch.stems[word]
    names = np.sort(np.append(keys[distance <= 0], np.iinfo(np.int64).max))
    is_name = names[np.searchsorted(names, keys)] == keys
    kept = ~is_name & ~batch.words.values.is_punctuation[word]
    mention, word, distance = mention[kept], word[kept], distance[kept]
    return mention, word, 1 / (distance * ~is_description[mention] + _HALVING_DISTANCE)


def _spellings(batch: Batch, word: Array, spell: Speller) -> tuple[Ragged[Array], Array]:
    """The pieces of each distinct word, and which of those each of `word` is."""
    is_used = np.zeros(len(batch.words.values), bool)
    is_used[word] = True
    text, start = batch.text, batch.words.values.start[is_used]
    end = np.minimum(batch.words.values.end[is_used], start + _LONGEST_WORD)
    letters = Ragged.from_lengths(end - start, code_points(text)[ranges(start, end)[1]])
    _, firsts, kind = np.unique(hash_rows(letters), return_index=True, return_inverse=True)
    bounds = zip(start[firsts].tolist(), end[firsts].tolist(), strict=True)
    pieces = [spell(text[low:high]) for low, high in bounds]
    lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
    spellings = Ragged.from_lengths(lengths, np.fromiter(chain.from_iterable(pieces), np.int64))
    return spellings, kind[np.cumsum(is_used)[word] - 1]


def _sums(offsets: Array, rows: Array, weights: Array, vectors: Array) -> Array:
    """For each range of `offsets`, the weighted sum of those rows of `vectors`."""
    shape = len(offsets) - 1, len(vectors)
    return csr_array((weights.astype(np.float32), rows, offsets), shape) @ vectors
