"""Which embeddings an entity keeps, and its threshold: the Namesakes paper's section 2."""

import numpy as np

from ..columns import Array, Ragged, group_max, slices
from .entities import Examples

# Equation 1 divides by T. At zero or below, the most scattered entity would win every mention.
MIN_THRESHOLD = 0.1
_DUPLICATE = 1 - 1e-4


def central_examples(examples: Ragged[Examples], limit: int) -> Ragged[Examples]:
    """At most `limit` distinct examples for each entity."""
    keep = ~_duplicates(examples)
    owners = examples.owners
    for entity in np.flatnonzero(np.bincount(owners, keep, len(examples)) > limit):
        members = np.arange(examples.offsets[entity], examples.offsets[entity + 1])
        members = members[keep[members]]
        keep[members] = False
        if examples.values.embedding.width:
            keep[members[cluster_centres(examples.values.embedding[members].unit(), limit)]] = True
        else:
            keep[members[np.linspace(0, len(members) - 1, limit).astype(int)]] = True
    kept = np.flatnonzero(keep)
    return Ragged.from_owners(owners[kept], examples.values[kept], len(examples))


def cluster_centres(vectors: Array, clusters: int) -> Array:
    """Appendix B: cluster by average linkage, and pick the member nearest each centre.

    `vectors` has the shape (members, width), with more members than clusters.
    """
    from sklearn.cluster import AgglomerativeClustering  # Slow to import; linking never needs it.

    labels = AgglomerativeClustering(clusters, linkage="average").fit_predict(vectors)
    chosen = []
    for label in range(clusters):
        members = np.flatnonzero(labels == label)
        distances = np.linalg.norm(vectors[members] - vectors[members].mean(axis=0), axis=1)
        chosen.append(members[distances.argmin()])
    return np.array(chosen)


def entity_thresholds(examples: Ragged[Examples]) -> Array:
    """Equation 3: T = min over j of max over i ≠ j of e_j · e_i, and at least `MIN_THRESHOLD`.

    An entity with fewer than two distinct embeddings gets 1, so that its S is the plain cosine.
    """
    left, right = _fellows(examples)
    vectors = examples.values.embedding.unit()
    nearest = group_max(left, row_dots(vectors, left, vectors, right), len(vectors), empty=-1)
    lowest = -group_max(examples.owners, -nearest, len(examples), empty=-1)
    return np.where(examples.lengths > 1, np.maximum(lowest, MIN_THRESHOLD), 1).astype(np.float32)


def row_dots(left: Array, left_rows: Array, right: Array, right_rows: Array) -> Array:
    """`left[i] · right[j]` for each pair of rows, a cache-sized piece at a time."""
    dots = np.empty(len(left_rows), np.float32)
    for part in slices(len(dots), 256):
        dots[part] = np.einsum("ij,ij->i", left[left_rows[part]], right[right_rows[part]])
    return dots


def _duplicates(examples: Ragged[Examples]) -> Array:
    """Which examples repeat an earlier one of their entity."""
    left, right = _fellows(examples)
    left, right = left[left > right], right[left > right]
    if examples.values.embedding.width:
        vectors = examples.values.embedding.unit()
        same = row_dots(vectors, left, vectors, right) > _DUPLICATE
    else:
        same = (examples.values.sketch[left] == examples.values.sketch[right]).all(axis=1)
    return np.bincount(left[same], minlength=len(examples.values)) > 0


def _fellows(examples: Ragged[Examples]) -> tuple[Array, Array]:
    """Every ordered pair of different examples of one entity."""
    left, right = examples.expand(examples.owners)
    return left[left != right], right[left != right]
