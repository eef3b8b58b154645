"""Which embeddings an entity keeps, and its threshold: the Namesakes paper's section 2."""

import numpy as np

from ..base.columns import Array, Ragged, group_max, ranges, slices
from ..reading.contexts import Embeddings

# Equation 1 divides by T. At zero or below, the most scattered entity would win every mention.
MIN_THRESHOLD = 0.1
_DUPLICATE = 1 - 1e-4
_MOST_PAIRED = 8


def central_embeddings(embeddings: Ragged[Embeddings], limit: int) -> Ragged[Embeddings]:
    """At most `limit` distinct ones for each entity."""
    owners, keep = embeddings.owners, embeddings.values.norm > 0
    keep &= ~_duplicates(embeddings) if limit else False
    for entity in np.flatnonzero(np.bincount(owners, keep, len(embeddings)) > limit):
        members = np.arange(embeddings.offsets[entity], embeddings.offsets[entity + 1])
        members = members[keep[members]]
        keep[members] = False
        keep[members[cluster_centres(embeddings.values[members].unit(), limit)]] = True
    kept = np.flatnonzero(keep)
    return Ragged.from_owners(owners[kept], embeddings.values[kept], len(embeddings))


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


def entity_thresholds(embeddings: Ragged[Embeddings]) -> Array:
    """Equation 3: T = min over j of max over i ≠ j of e_j · e_i, and at least `MIN_THRESHOLD`.

    An entity with fewer than two distinct embeddings gets 1, so that its S is the plain cosine.
    """
    left, right = embeddings.expand(embeddings.owners)
    left, right = left[left != right], right[left != right]
    vectors = embeddings.values.unit()
    nearest = group_max(left, row_dots(vectors, left, vectors, right), len(vectors), empty=-1)
    lowest = -group_max(embeddings.owners, -nearest, len(embeddings), empty=-1)
    return np.where(embeddings.lengths > 1, np.maximum(lowest, MIN_THRESHOLD), 1).astype(np.float32)


def row_dots(left: Array, left_rows: Array, right: Array, right_rows: Array) -> Array:
    """`left[i] · right[j]` for each pair of rows, a cache-sized piece at a time."""
    dots = np.empty(len(left_rows), np.float32)
    for part in slices(len(dots), 256):
        dots[part] = np.einsum("ij,ij->i", left[left_rows[part]], right[right_rows[part]])
    return dots


def _duplicates(embeddings: Ragged[Embeddings]) -> Array:
    """Which embeddings repeat an earlier one of their entity."""
    owners = embeddings.owners
    # Listing the pairs suits many entities with few embeddings, and a matrix product the others.
    vectors, is_crowded = embeddings.values.unit(), embeddings.lengths > _MOST_PAIRED
    firsts = embeddings.offsets[owners]
    left, right = ranges(firsts, np.where(is_crowded[owners], firsts, np.arange(len(owners))))
    same = row_dots(vectors, left, vectors, right) > _DUPLICATE
    repeats = np.bincount(left[same], minlength=len(owners)) > 0
    for entity in np.flatnonzero(is_crowded):
        own = slice(embeddings.offsets[entity], embeddings.offsets[entity + 1])
        repeats[own] = np.tril(vectors[own] @ vectors[own].T > _DUPLICATE, -1).any(axis=1)
    return repeats
