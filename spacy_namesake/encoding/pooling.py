"""From the states of word pieces to a mention's vectors."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..columns import Array
from .windows import Windows


@dataclass(frozen=True)
class Space:
    """What was learned about the vectors of a corpus. Edits to the KB leave it alone."""

    rarity: Array
    """Each word piece's inverse window frequency. Shape (vocabulary,)."""
    centres: Array
    """The mean first-token vector, context vector and description vector. Shape (3, width).

    Where there are only two, descriptions share the contexts'.
    """
    whitening: Array
    """Shrinks the directions in which one entity's contexts vary. Shape (width, width)."""

    def project(
        self, first: Tensor, context: Tensor, is_description: Array
    ) -> tuple[Tensor, Tensor]:
        first_centre = torch.tensor(self.centres[0])
        context_centre = torch.tensor(self.centres[np.where(is_description, -1, 1)])
        has_context = context.any(dim=1, keepdim=True)
        centred = (functional.normalize(context) - context_centre) * has_context
        whitened = functional.normalize(centred @ torch.tensor(self.whitening))
        return functional.normalize(first) - first_centre, whitened


def first_vectors(windows: Windows, last: Tensor) -> Tensor:
    """The Namesakes paper's embedding: the last layer's state of each mention's first piece."""
    return last[windows.pieces.offsets[windows.window] + windows.first]


def context_vectors(
    windows: Windows, last: Tensor, before: Tensor, rarity: Array, is_description: Array
) -> Tensor:
    """A sum over each mention's window and the last two layers, in which rare, close pieces lead.

    The name's own pieces are left out: a stranger has them too.
    """
    mention, place = windows.pieces.expand(windows.window)
    position = place - windows.pieces.offsets[windows.window[mention]]
    distance = np.maximum(windows.first[mention] - position, position - windows.end[mention] + 1)
    piece = windows.pieces.values[place]
    keys = mention * len(rarity) + piece
    is_name = np.isin(keys, keys[distance <= 0])
    weights = (
        ~is_name * np.sqrt(rarity[piece]) / (np.maximum(distance, 0) * ~is_description[mention] + 2)
    )
    starts = np.searchsorted(mention, np.arange(len(windows.window)))
    return functional.embedding_bag(
        torch.tensor(place, device=last.device),
        functional.normalize(last) + functional.normalize(before),
        torch.tensor(starts, device=last.device),
        mode="sum",
        per_sample_weights=torch.tensor(weights, dtype=last.dtype, device=last.device),
    )
