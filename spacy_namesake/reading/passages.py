"""Cut documents into passages, so that a long one which changes subject counts only nearby."""

import re

import numpy as np

from ..base.columns import Array, Ragged, ranges
from ..text.batch import Batch

_PASSAGE_WORDS = 700
_LONG_TEXT_WORDS, _SHORT_PASSAGE_WORDS = 1400, 200
# An empty line, or a line that ends a sentence. A search skips quickly to the first character.
_PARAGRAPH_BREAK = re.compile(r"[\n.!?\"”)](?:(?:(?<=\n)|\n)\s*\n|[ \t\r]*\n)")


def cut_passages(batch: Batch) -> tuple[Ragged[Array], Array]:
    """The terms of each passage's words, and each mention's passage.

    A long text changes its subject, so there a passage is a paragraph, or a part of a long one.
    """
    words, offsets = batch.words.values, batch.words.offsets
    is_long = batch.words.lengths > _LONG_TEXT_WORDS
    starts = offsets[:-1]
    if is_long.any():
        breaks = np.array([gap.end() for gap in _PARAGRAPH_BREAK.finditer(batch.text)], np.int64)
        firsts = np.searchsorted(words.start, breaks)
        firsts = firsts[is_long[np.searchsorted(batch.text_starts, breaks, "right") - 1]]
        starts = np.sort(np.r_[starts, firsts])
    lengths = np.diff(starts, append=offsets[-1])
    in_long = is_long[np.searchsorted(offsets[:-1], starts, "right") - 1]
    parts = np.maximum(-(-lengths // np.where(in_long, _SHORT_PASSAGE_WORDS, _PASSAGE_WORDS)), 1)
    section, part = ranges(np.zeros_like(parts), parts)
    cuts = starts[section] + -(-part * lengths[section] // parts[section])

    def passage_of(word: Array) -> Array:
        return np.searchsorted(cuts, word, "right") - 1

    counted = np.flatnonzero(~words.is_punctuation)
    terms = Ragged.from_owners(passage_of(counted), batch.stems[counted], len(cuts))
    last = np.maximum(offsets[batch.document + 1] - 1, offsets[batch.document])
    return terms, passage_of(np.minimum(batch.first_word, last))
