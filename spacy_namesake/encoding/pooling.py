"""From the states of word pieces to a mention's vectors."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..base.columns import Array
from .base import Vectors, unit
from .windows import Windows

# A piece this far from the mention counts half as much as it would at no distance.
_HALVING_DISTANCE = 2


@dataclass(frozen=True)
class Space:
    """What was learned about the vectors of a corpus. Edits to the KB leave it alone."""

    rarity: Array
    """Each word piece's inverse window frequency. Shape (vocabulary,)."""
    centres: Array
    """The mean first-token vector, context vector and description vector. Shape (3, width)."""
    whitening: Array
    """Shrinks the directions in which one entity's contexts vary. Shape (width, kept width)."""
    first_axes: Array
    """The directions that first-token vectors keep. Shape (width, kept width)."""
    depth: Array
    """How many of the last two layers a context is pooled from. Shape (1,)."""

    def project(self, pooled: Vectors, is_description: Array) -> Vectors:
        centres = self.centres[1 + is_description]
        has_context = pooled.context.any(axis=1, keepdims=True)
        centred = (unit(pooled.context) - centres) * has_context
        first = unit(pooled.first) - self.centres[0]
        return Vectors(first @ self.first_axes, unit(centred @ self.whitening))


def first_pieces(windows: Windows) -> Array:
    """The Namesakes paper's embedding is the last layer's state of each mention's first piece."""
    return windows.pieces.offsets[windows.window] + windows.first


def context_weights(windows: Windows, rarity: Array, is_description: Array) -> csr_array:
    """What each piece adds to each mention's context. Shape (mentions, pieces).

    Rare pieces lead, and close ones, though a description is read evenly. The name's own pieces
    are left out: a stranger has them too.
    """
    mention, place = windows.pieces.expand(windows.window)
    position = place - windows.pieces.offsets[windows.window[mention]]
    distance = np.maximum(windows.first[mention] - position, position - windows.end[mention] + 1)
    piece = windows.pieces.values[place]
    keys = mention * len(rarity) + piece
    is_name = np.isin(keys, keys[distance <= 0])
    remoteness = np.maximum(distance, 0) * ~is_description[mention] + _HALVING_DISTANCE
    weights = (~is_name * np.sqrt(rarity[piece]) / remoteness).astype(np.float32)
    starts = np.searchsorted(mention, np.arange(len(windows.window) + 1))
    return csr_array((weights, place, starts), (len(windows.window), len(windows.pieces.values)))
