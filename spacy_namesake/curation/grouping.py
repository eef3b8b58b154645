"""Group chains of mentions into entities: join them by name, then split them by context.

One name mostly means one stranger, and two contexts say little. So a group is split only where
the parts hold together clearly better than they hold to each other.
"""

from collections.abc import Iterator
from statistics import median_low

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from ..candidates.comparison import compare
from ..columns import Array, slices
from ..names import Names
from .likeness import Likeness

# What two names add to the likeness of their contexts. Chains join if the mean is above 0,
# so for a short form or another title the contexts decide.
_SAME_NAME, _CONFLICT = 3, -1e7
_COHESION_SHARE, _CHANCE_MARGIN = 0.7, 1.6
# By words alone, one entity's stock phrases can look like several entities.
_MARGIN_WITH_VECTORS, _MARGIN_BY_WORDS = 0.5, 1.0
_SMALLEST_PART = 2
_TIGHT = 4
_AT_ONCE = 1000


def group(chains: Array, names: Names, name: Array, likeness: Likeness) -> Iterator[Array]:
    """The groups among some chains. `name` gives every chain's row of `names`."""
    margin = _MARGIN_WITH_VECTORS if likeness.has_vectors else _MARGIN_BY_WORDS
    while len(chains) >= 2 * _SMALLEST_PART or len(np.unique(name[chains])) > 1:
        # Of very many, a sample is grouped, and the others join those groups where they fit.
        is_sampled = np.arange(len(chains)) % -(-len(chains) // _AT_ONCE) == 0
        sample, others = chains[is_sampled], chains[~is_sampled]
        contexts = likeness.between(sample, sample)
        affinity = contexts + _name_affinity(names, name[sample], name[sample])
        groups = [part for joined in _joined(affinity) for part in _split(joined, contexts, margin)]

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
    affinity = _SAME_NAME * (pairs.same_name & ~pairs.other_title) + _CONFLICT * pairs.conflict
    return affinity.reshape(len(left), len(right))[np.ix_(row, column)]


def _joined(affinity: Array) -> list[Array]:
    ceiling = max(affinity.max(), 0) + 1
    labels = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=ceiling
    ).fit_predict(ceiling - affinity)
    return [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]


def _split(members: Array, likeness: Array, margin: float) -> list[Array]:
    """Divide a group, again and again while its parts differ."""
    if len(members) >= 2 * _SMALLEST_PART:
        own = likeness[np.ix_(members, members)]
        np.fill_diagonal(own, 0)
        for divide in (_halves, _cliques):
            if _are_distinct(parts := divide(own), own, margin):
                return [g for part in parts for g in _split(members[part], likeness, margin)]
    return [members]


def _halves(likeness: Array) -> list[Array]:
    """Cut across the main axis, which finds two entities even where single pairs say little."""
    filled = likeness + np.diag(likeness.sum(axis=1) / (len(likeness) - 1))
    centred = filled - filled.mean(axis=0) - filled.mean(axis=1)[:, None] + filled.mean()
    is_left = np.linalg.eigh(centred)[1][:, -1] > 0
    return [np.flatnonzero(is_left), np.flatnonzero(~is_left)]


def _cliques(likeness: Array) -> list[Array]:
    """Gather round the tight groups. Among many entities, no half holds together."""
    cores = [core for core in _joined(likeness - _TIGHT) if len(core) > _SMALLEST_PART]
    if not cores:
        return []
    homes = np.argmax([likeness[:, core].mean(axis=1) for core in cores], axis=0)
    for home, core in enumerate(cores):
        homes[core] = home
    return [np.flatnonzero(homes == home) for home in range(len(cores))]


def _are_distinct(parts: list[Array], likeness: Array, margin: float) -> bool:
    sizes = np.array([len(part) for part in parts])
    if len(parts) < 2 or sizes.min() < _SMALLEST_PART:
        return False
    within = np.array([likeness[np.ix_(part, part)].sum() for part in parts])
    cohesion = np.mean(within / (sizes * (sizes - 1)))
    across = (likeness.sum() - within.sum()) / (likeness.size - (sizes**2).sum())
    # The more there are to choose from, the tighter a small part is by chance.
    chance = _CHANCE_MARGIN * np.sqrt(np.log(len(likeness)) / median_low(sizes.tolist()))
    return across + margin + chance < _COHESION_SHARE * cohesion
