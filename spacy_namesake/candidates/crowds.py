"""Names with too many bearers to weigh them all: one cheap comparison picks the likeliest."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from ..columns import Array, slices
from ..kb.store import KnowledgeBase
from ..text.terms import Bag
from .retrieval import Pairs

BEST_KNOWN = 32
"""So many bearers of a name are always candidates."""

_LIKEST = 16
_COLUMNS = 1 << 14  # Terms are folded into so many, so that a mention's fit a dense vector.
_MENTIONS_AT_ONCE = 64


def likest_bearers(
    mentions: Array, keys: Array, kb: KnowledgeBase, nearby: Callable[[Array], Bag]
) -> Pairs:
    """For the mentions whose key has more than `BEST_KNOWN` bearers, those with the likest words.

    `nearby` gives the words around some mentions.
    """
    distinct, key = np.unique(keys, return_inverse=True)
    counts = np.bincount(kb.look_up(distinct, BEST_KNOWN + 1)[0], minlength=len(distinct))
    is_crowded = counts > BEST_KNOWN
    found = [(np.arange(0), np.arange(0))]
    if is_crowded.any():
        bag = nearby(np.unique(mentions[is_crowded[key]]))
    for crowded in np.flatnonzero(is_crowded):
        rows = kb.look_up(distinct[[crowded]])[1]
        rows = rows[np.argsort(kb.select(lambda entities: entities.key, rows))]  # For ties.
        stored = kb.select(lambda entities: entities.nearby, rows)
        weights = stored.values.weight.astype(np.float32)
        lengths = np.sqrt(np.bincount(stored.owners, weights**2, len(rows))).clip(1e-6)
        profiles = _folded(weights, stored.values.term, stored.offsets)
        asking = mentions[key == crowded]
        for some in slices(len(asking), _MENTIONS_AT_ONCE):
            own = bag.terms[bag.row[asking[some]]]
            likeness = (
                profiles @ _folded(own.data, own.indices, own.indptr).T.toarray()
            ).T / lengths
            best = np.argpartition(-likeness, _LIKEST)[:, :_LIKEST]
            found.append((asking[some].repeat(_LIKEST), rows[best.ravel()]))
    queries, rows = map(np.concatenate, zip(*found, strict=True))
    return queries, rows


def _folded(weights: Array, terms: Array, offsets: Array) -> csr_array:
    parts = weights, terms & (_COLUMNS - 1), offsets.astype(np.int32)
    return csr_array(parts, shape=(len(offsets) - 1, _COLUMNS))
