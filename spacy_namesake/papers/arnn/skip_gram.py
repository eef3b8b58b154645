"""Section 4.3: initial embeddings, by skip-gram with negative sampling over word-entity pairs."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...base.columns import Array, slices
from ...base.progress import progress

_NEGATIVES = 5
_NOISE_POWER = 0.75
_PAIRS_A_STEP = 2048
# A step's pairs share their noise, which turns many small products into one large one.
_SHARED_NOISE = 64
_WORD_RATE, _ENTITY_RATE = 2.0, 0.3


def fit_embeddings(
    words: nn.Embedding,
    entities: nn.Embedding,
    pairs: Array,
    epochs: int,
    rng: np.random.Generator,
) -> None:
    """Change both in place, so that a word times an entity's direction nears their PMI.

    `pairs` has a word and an entity in each row.
    """
    if not len(pairs):
        return
    noise = np.bincount(pairs[:, 1]) ** _NOISE_POWER
    scale, device = words.embedding_dim**-0.5, words.weight.device
    optimiser = torch.optim.Adagrad(
        [
            {"params": words.parameters(), "lr": _WORD_RATE * scale},
            {"params": entities.parameters(), "lr": _ENTITY_RATE * scale},
        ]
    )
    for _ in progress(range(epochs), "Skip-gram"):
        shuffled = torch.tensor(rng.permutation(pairs), device=device)
        steps = list(slices(len(pairs), _PAIRS_A_STEP))
        draws = rng.choice(len(noise), (len(steps), _SHARED_NOISE), p=noise / noise.sum())
        for some, drawn in zip(steps, torch.tensor(draws, device=device), strict=True):
            word, entity = shuffled[some].T
            optimiser.zero_grad()
            _loss(words(word), entities(entity), entities(drawn)).backward()
            optimiser.step()


def _loss(words: Tensor, entities: Tensor, noise: Tensor) -> Tensor:
    # The optimum is PMI - log k. Subtracting log k here spares the vectors a common direction.
    shift = math.log(_NEGATIVES)
    true = (words * functional.normalize(entities)).sum(dim=1) - shift
    false = words @ functional.normalize(noise).T - shift
    return functional.softplus(-true).sum() + _NEGATIVES * functional.softplus(false).mean(1).sum()
