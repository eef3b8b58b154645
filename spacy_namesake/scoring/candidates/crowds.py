"""Names with too many bearers to weigh them all: one cheap comparison picks the likeliest."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from ...base.columns import Array, Ragged, slices
from ...kb.profiles import Profiles
from ...kb.store import KnowledgeBase
from ...reading.contexts import Terms, term_matrix
from ...reading.terms import VIEW_SHIFT, View
from .retrieval import NO_PAIRS, Pairs

BEST_KNOWN = 32
"""This many of a name's most prominent bearers are always candidates."""

_MOST_SIMILAR = 16
_COLUMNS = 1 << 14  # Terms are hashed into this many columns, to fit a dense vector.
_MENTIONS_AT_ONCE = 64


def similar_bearers(
    mentions: Array, keys: Array, kb: KnowledgeBase, nearby: Callable[[Array], csr_array]
) -> Pairs:
    """Where a mention's key has over `BEST_KNOWN` bearers, those with the most similar words.

    `nearby` gives the words around some mentions.
    """
    distinct, key = np.unique(keys, return_inverse=True)
    counts = np.bincount(kb.look_up(distinct, BEST_KNOWN + 1)[0], minlength=len(distinct))
    is_crowded = counts > BEST_KNOWN
    found = [NO_PAIRS]
    if is_crowded.any():
        bags = nearby(np.unique(mentions[is_crowded[key]]))
        terms = _folded(Ragged(bags.indptr, Terms(bags.indices, bags.data)))
        bags = _narrowed(term_matrix(terms))
    for crowded in np.flatnonzero(is_crowded):
        rows = kb.look_up(distinct[[crowded]])[1]
        rows = rows[np.argsort(kb.select(lambda entities: entities.key, rows))]  # For ties.
        profiles = _narrowed(Profiles.of(kb, rows).terms(_folded))
        lengths = np.sqrt(profiles.power(2).sum(axis=1)).clip(1e-6)
        sharing = mentions[key == crowded]
        for some in slices(len(sharing), _MENTIONS_AT_ONCE):
            likeness = (profiles @ bags[sharing[some]].T.toarray()).T / lengths
            best = np.argpartition(-likeness, _MOST_SIMILAR)[:, :_MOST_SIMILAR]
            found.append((sharing[some].repeat(_MOST_SIMILAR), rows[best.ravel()]))
    queries, rows = map(np.concatenate, zip(*found, strict=True))
    return queries, rows


def _folded(bags: Ragged[Terms]) -> Ragged[Terms]:
    """Only the nearby words."""
    terms = bags.values
    kept = np.flatnonzero(terms.term >> VIEW_SHIFT == View.NEARBY)
    folded = Terms(terms.term[kept] & (_COLUMNS - 1), terms.weight[kept])
    return Ragged(kept.searchsorted(bags.offsets), folded)


def _narrowed(folded: csr_array) -> csr_array:
    return csr_array((folded.data, folded.indices, folded.indptr), (folded.shape[0], _COLUMNS))
