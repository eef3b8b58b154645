"""Group chains of mentions into entities: join them by name, then split them by context.

One name mostly means one stranger, and two contexts say little. So a group is split only where
the parts hold together clearly better than they hold to each other.
"""

from collections.abc import Iterable, Iterator
from statistics import median_low

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ..base.columns import Array, slices
from .blocking import Block
from .likeness import Likeness

# Parts are distinct if their likeness to each other is under this share of their own.
_COHESION_SHARE = 0.7
# Scales the likeness that a small part of many chains has by chance.
_CHANCE_MARGIN = 1.6
# By words alone, one entity's stock phrases can look like several entities.
_MARGIN_WITH_VECTORS, _MARGIN_BY_WORDS = 0.5, 1.0
# One odd context is no evidence of another entity.
_SMALLEST_PART = 2
# The likeness, in deviations, of contexts that are plainly on one subject.
_TIGHT = 4
# The most chains that are clustered at once: memory grows by their square, and time by the cube.
_AT_ONCE = 500
# Comparing this many contexts with each other takes hardly longer than comparing two.
_BATCH = 128


def is_contested(block: Block) -> bool:
    """Whether contexts could divide a block."""
    return len(block.chains) >= 2 * _SMALLEST_PART or block.affinity.min() <= 0


def group(blocks: Iterable[Block], likeness: Likeness) -> Iterator[Array]:
    """The chains of each group."""
    margin = _MARGIN_WITH_VECTORS if likeness.has_vectors else _MARGIN_BY_WORDS
    for some in _batches(blocks):
        if len(some[0].chains) > _AT_ONCE:
            yield from _group_by_sample(some[0], likeness, margin)
            continue
        chains, end = np.concatenate([block.chains for block in some]), 0
        contexts = likeness.between(chains, chains)
        for block in some:
            own = slice(end, end := end + len(block.chains))
            affinity = block.affinity[np.ix_(block.name, block.name)]
            yield from (block.chains[g] for g in _groups(contexts[own, own], affinity, margin))


def _batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    batch: list[Block] = []
    size = 0
    for block in blocks:
        if batch and size + len(block.chains) > _BATCH:
            yield batch
            batch, size = [], 0
        batch.append(block)
        size += len(block.chains)
    if batch:
        yield batch


def _group_by_sample(block: Block, likeness: Likeness, margin: float) -> Iterator[Array]:
    """Group a sample. The others join those groups where they fit, or wait for the next round."""
    chains, left = block.chains, np.arange(len(block.chains))
    while len(left) > 1:
        is_sampled = np.arange(len(left)) % -(-len(left) // _AT_ONCE) == 0
        sample, others = left[is_sampled], left[~is_sampled]
        contexts = likeness.between(chains[sample], chains[sample])
        groups = _groups(contexts, block.between(sample, sample), margin)
        assigned = np.full(len(others), -1)
        for some in slices(len(others), _AT_ONCE):
            affinity = likeness.between(chains[others[some]], chains[sample])
            affinity += block.between(others[some], sample)
            means = np.stack([affinity[:, members].mean(axis=1) for members in groups], axis=1)
            assigned[some] = np.where(means.max(axis=1) > 0, means.argmax(axis=1), -1)
        for number, members in enumerate(groups):
            yield chains[np.r_[sample[members], others[assigned == number]]]
        left = others[assigned < 0]
    if len(left):
        yield chains[left]


def _groups(contexts: Array, names: Array, margin: float) -> list[Array]:
    """From the likeness of the contexts and the affinity of the names. Both are square."""
    joined = _joined(contexts + names)
    return [part for members in joined for part in _split(members, contexts, margin)]


def _joined(affinity: Array) -> list[Array]:
    """Join by average linkage, while the mean affinity is above 0."""
    ceiling = max(affinity.max(), 0) + 1
    tree = linkage(squareform(ceiling - affinity, checks=False), "average")
    labels = fcluster(tree, ceiling, "distance")
    return [np.flatnonzero(labels == label) for label in range(1, labels.max() + 1)]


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
    """Assign each chain to a tight cluster. Among many entities, halving finds no cohesive part."""
    cores = [core for core in _joined(likeness - _TIGHT) if len(core) > _SMALLEST_PART]
    if not cores:
        return []
    assigned = np.argmax([likeness[:, core].mean(axis=1) for core in cores], axis=0)
    for number, core in enumerate(cores):
        assigned[core] = number
    return [np.flatnonzero(assigned == number) for number in range(len(cores))]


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
