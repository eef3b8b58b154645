"""Group chains of mentions into entities: join them by name, then split them by context.

One name mostly means one stranger, and two contexts say little. So a group is split only where
both halves hold together clearly better than they hold to each other.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from ..candidates.comparison import compare
from ..columns import Array, slices
from ..text.names import Names
from .likeness import Likeness

# What two names add to the likeness of their contexts. Chains join if the mean is above 0.
_SAME_NAME, _SHORTER_NAME, _OTHER_TITLE, _CONFLICT = 3, 1, 0, -1e7
_COHESION_SHARE, _MARGIN, _SMALL_GROUP_MARGIN = 0.7, 0.5, 2.5
_AT_ONCE = 1000


def group(chains: Array, names: Names, name: Array, likeness: Likeness) -> Iterator[Array]:
    """The groups among some chains. `name` gives every chain's row of `names`."""
    while len(chains) > 1:
        # Of very many, a sample is grouped, and the others join those groups where they fit.
        is_sampled = np.arange(len(chains)) % -(-len(chains) // _AT_ONCE) == 0
        sample, others = chains[is_sampled], chains[~is_sampled]
        contexts = likeness.between(sample, sample)
        affinity = contexts + _name_affinity(names, name[sample], name[sample])
        groups = [part for joined in _joined(affinity) for part in _split(joined, contexts)]

        homes = np.full(len(others), -1)
        for some in slices(len(others), _AT_ONCE):
            affinity = likeness.between(others[some], sample)
            affinity += _name_affinity(names, name[others[some]], name[sample])
            means = np.stack([affinity[:, members].mean(axis=1) for members in groups], axis=1)
            homes[some] = np.where(means.max(axis=1) > 0, means.argmax(axis=1), -1)
        for home, members in enumerate(groups):
            yield np.r_[sample[members], others[homes == home]]
        chains = others[homes < 0]
    if len(chains):
        yield chains


def _name_affinity(names: Names, left: Array, right: Array) -> Array:
    (left, row), (right, column) = (np.unique(side, return_inverse=True) for side in (left, right))
    pairs = compare(names, left.repeat(len(right)), names, np.tile(right, len(left)))
    affinity = np.select(
        [pairs.conflict, pairs.other_title, pairs.same_name],
        [_CONFLICT, _OTHER_TITLE, _SAME_NAME],
        _SHORTER_NAME,
    )
    return affinity.reshape(len(left), len(right))[np.ix_(row, column)]


def _joined(affinity: Array) -> list[Array]:
    ceiling = max(affinity.max(), 0) + 1
    labels = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=ceiling
    ).fit_predict(ceiling - affinity)
    return [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]


def _split(members: Array, likeness: Array) -> list[Array]:
    """Halve a group along its main axis, again and again while the halves differ."""
    if len(members) < 4:
        return [members]
    own = likeness[np.ix_(members, members)]
    np.fill_diagonal(own, 0)
    filled = own + np.diag(own.sum(axis=1) / (len(own) - 1))
    centred = filled - filled.mean(axis=0) - filled.mean(axis=1)[:, None] + filled.mean()
    is_left = np.linalg.eigh(centred)[1][:, -1] > 0
    halves = np.flatnonzero(is_left), np.flatnonzero(~is_left)
    smaller = min(map(len, halves))
    if smaller < 2:
        return [members]
    cohesion = np.mean([own[np.ix_(h, h)].sum() / (len(h) * (len(h) - 1)) for h in halves])
    margin = _MARGIN + _SMALL_GROUP_MARGIN / np.sqrt(smaller)
    if own[np.ix_(*halves)].mean() + margin >= _COHESION_SHARE * cohesion:
        return [members]
    return [part for half in halves for part in _split(members[half], likeness)]
