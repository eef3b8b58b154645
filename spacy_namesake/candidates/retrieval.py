"""Look names up in the KB's index."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..columns import Array, unique_pairs
from ..kb.keys import Keys, exact_keys, initial_keys, respelling_keys, word_keys
from ..kb.store import KnowledgeBase
from ..text.names import Names

Pairs = tuple[Array, Array]
"""Queries, and for each a row of the KB."""

_BEARERS_A_KEY = 16


def bearers(names: Names, kb: KnowledgeBase, limit: int | None = None) -> Pairs:
    """The entities that have the same name: all, or the best known."""
    return _look_up([exact_keys(names)], kb, limit)


def sharing_a_word(names: Names, kb: KnowledgeBase) -> Pairs:
    """The candidates of the Namesakes paper: every entity that has a word of the name."""
    return union(_look_up([word_keys(names)], kb, None))


def resembling(names: Names, kb: KnowledgeBase, limit: int | None) -> Pairs:
    """The bearers, up to `limit`, and the best known entities whose names are a little different.

    Only a name that nobody bears is taken for a possible misspelling or acronym.
    """
    exact = bearers(names, kb, limit)
    unknown = np.setdiff1d(np.arange(len(names)), exact[0])
    queries, rows = _look_up(respelling_keys(names[unknown]), kb, _BEARERS_A_KEY)
    owners, keys = word_keys(names)
    spelled_out = (names.words.values.letters.lengths > 1) | ~names.words.values.is_capitalised
    words = owners[spelled_out], keys[spelled_out]
    partial = _look_up([initial_keys(names), words], kb, _BEARERS_A_KEY)
    return union(exact, partial, (unknown[queries], rows))


def with_given(found: Pairs, lists: Sequence[tuple[str, ...] | None], kb: KnowledgeBase) -> Pairs:
    """Where a query has its own list of ids, use those that are in the KB and nothing else."""
    given = [(query, id) for query, ids in enumerate(lists) for id in ids or ()]
    is_free = np.array([ids is None for ids in lists], bool)
    if is_free.all():
        return found
    queries, rows = np.array([q for q, _ in given], np.int64), kb.find([id for _, id in given])
    free = is_free[found[0]]
    return union((found[0][free], found[1][free]), (queries[rows >= 0], rows[rows >= 0]))


def union(*parts: Pairs) -> Pairs:
    """The distinct pairs, sorted."""
    return unique_pairs(*map(np.concatenate, zip(*parts, strict=True)))[:2]


def _look_up(keyed: Iterable[Keys], kb: KnowledgeBase, limit: int | None) -> Pairs:
    owners, keys = map(np.concatenate, zip(*keyed, strict=True))
    queries, rows = kb.look_up(keys, limit)
    return owners[queries], rows
