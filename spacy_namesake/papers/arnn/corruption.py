"""Section 4.2: make wrong pairs of a context and an entity from the right ones."""

import numpy as np

from ...base.columns import Array, Ragged


def all_entity(gold: Array, entities: int, samples: int, rng: np.random.Generator) -> Array:
    """For each example, other entities drawn evenly from all. Shape (examples, samples)."""
    if entities < 2:
        return np.zeros((len(gold), 0), np.int64)
    return (gold[:, None] + rng.integers(1, entities, (len(gold), samples))) % entities


def near_misses(
    gold: Array, rivals: Ragged[Array], entities: int, samples: int, rng: np.random.Generator
) -> Array:
    """The same, drawn evenly from each example's other candidates.

    An example that has none draws from all entities, or its entity would never be trained.
    """
    corrupt = all_entity(gold, entities, samples, rng)
    contested = np.flatnonzero(rivals.lengths)
    draws = rng.integers(rivals.lengths[contested, None], size=corrupt[contested].shape)
    corrupt[contested] = rivals.values[rivals.offsets[contested, None] + draws]
    return corrupt
