"""Find the KB's names in running text, as they are listed."""

import numpy as np

from ..base.columns import Array, Ragged
from ..kb.keys import extend_phrases, finished_phrases
from ..kb.store import KnowledgeBase
from ..text.hashing import hash_rows
from ..text.words import Words


def find_phrases(
    tokens: Ragged[Words], text_starts: Array, kb: KnowledgeBase
) -> list[list[tuple[int, int]]]:
    """For each text, the offsets of every stretch that is a name in the KB. They may overlap.

    The first two arguments are the results of `split_texts`.
    Case and accents are ignored, except that a name with a capital needs one in the text.
    """
    words, owners, hashes = tokens.values, tokens.owners, hash_rows(tokens.values.letters)
    first = np.r_[np.arange(len(words)), np.flatnonzero(words.is_capitalised)]
    keys, last = np.arange(len(first)) >= len(words), first
    found: list[set[tuple[int, int]]] = [set() for _ in range(len(tokens))]
    while len(first):
        keys = extend_phrases(keys, hashes[last])
        hits = kb.look_up(finished_phrases(keys), 1)[0]
        owner = owners[first[hits]]
        spans = np.c_[words.start[first[hits]], words.end[last[hits]]] - text_starts[owner, None]
        for text, (start, end) in zip(owner.tolist(), spans.tolist(), strict=True):
            found[text].add((start, end))
        begun = kb.look_up(keys, 1)[0]
        begun = begun[last[begun] + 1 < tokens.offsets[owners[last[begun]] + 1]]
        first, last, keys = first[begun], last[begun] + 1, keys[begun]
    return [sorted(spans) for spans in found]
