"""The words that the network knows, and those of them that surround a mention."""

from dataclasses import dataclass

import numpy as np

from ...base.columns import Array, find
from ...text.batch import Batch
from ...text.hashing import hash_rows

PADDING = 0


@dataclass(frozen=True)
class Vocabulary:
    """Stop words, punctuation and rare words are not in it, so a window passes over them."""

    hashes: Array
    """Sorted. A word's id is its place here, plus 1."""

    def __len__(self) -> int:
        return len(self.hashes) + 1

    def ids(self, hashes: Array) -> Array:
        """`PADDING` for an unknown word."""
        return find(self.hashes, hashes) + 1

    def contexts(self, batch: Batch, rows: Array, window: int) -> Array:
        """The ids left and right of each mention. Shape (rows, 2, window).

        Each side runs towards the mention, so that the closest word is read last.
        """
        ids = self.ids(word_hashes(batch))
        places = surrounding(batch, rows, np.flatnonzero(ids), window)
        return np.append(ids, PADDING)[places]


def word_hashes(batch: Batch) -> Array:
    return hash_rows(batch.words.values.letters)


def surrounding(batch: Batch, rows: Array, words: Array, window: int) -> Array:
    """Of the sorted `words`, the closest each side of each mention, and -1 past its document."""
    document = batch.document[rows]
    bounds = np.searchsorted(words, batch.words.offsets)
    steps = np.arange(window, 0, -1)
    left = np.searchsorted(words, batch.first_word[rows])[:, None] - steps
    right = np.searchsorted(words, batch.end_word[rows])[:, None] + steps - 1
    places = np.stack([left, right], axis=1)
    inside = (places >= bounds[document, None, None]) & (places < bounds[document + 1, None, None])
    return np.append(words, -1)[np.where(inside, places, -1)]
