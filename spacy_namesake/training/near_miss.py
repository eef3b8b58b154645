"""Contrastive tuning on near misses: each batch holds entities that share a name."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..base.columns import Array, unique_pairs
from ..encoding.base import are_descriptions
from ..encoding.padded import states_of
from ..encoding.pooling import context_weights, first_pieces
from ..encoding.transformer import TransformerEncoder
from ..names import parse_names
from ..settings import Settings
from ..text.batch import Batch
from .loop import TuningResult, optimise

# An entity with fewer documents would only be learned by heart.
_FEWEST_DOCUMENTS = 8
_FEWEST_EXAMPLES = 150
_ENTITIES_A_NAME = 4
_DOCUMENTS_AN_ENTITY = 3
_HELD_OUT_SHARE = 0.1
_HELD_OUT_BATCHES = 12
_TEMPERATURE = 0.1
_BOUNDARY = 0.1

Namesakes = list[list[list[int]]]
"""The bearers of one surname: for each entity, for each of its documents, its mentions."""


def tune(encoder: TransformerEncoder, batch: Batch, settings: Settings) -> TuningResult | None:
    """Tune the torch model in place. None if there are too few examples."""
    rng = np.random.default_rng(settings.seed)
    labels = np.unique([m.entity or "" for m in batch.mentions], return_inverse=True)[1]
    documents = np.bincount(unique_pairs(labels, batch.document)[0])
    is_example = np.array([mention.is_example for mention in batch.mentions], bool)
    examples = np.flatnonzero(is_example & (documents[labels] >= _FEWEST_DOCUMENTS))
    is_held_out = (rng.random(len(batch.documents)) < _HELD_OUT_SHARE)[batch.document]
    names = parse_names(batch.names)
    surnames = names.surname
    training = _namesakes(batch, surnames, examples[~is_held_out[examples]])
    if sum(len(entity) for group in training for entity in group) < _FEWEST_EXAMPLES:
        return None
    module, size = encoder.checkpoint.pretrained.module, settings.tuning.batch_size

    def loss(sample: tuple[Array, Array]) -> Tensor:
        rows, anchors = sample
        vectors = _views(module, encoder, batch, rows)
        return near_miss_loss(vectors, labels[rows], surnames[rows], anchors)

    def error(sample: tuple[Array, Array]) -> Tensor:
        rows, anchors = sample
        vectors = _views(module, encoder, batch, rows)[-1]
        return near_miss_error(vectors, labels[rows], surnames[rows], anchors)

    checks = islice(_batches(_namesakes(batch, surnames, examples), size, rng), _HELD_OUT_BATCHES)
    return optimise(
        module,
        _upper_parameters(module),
        loss,
        ((rows, np.ones(len(rows), bool)) for rows in _batches(training, size, rng)),
        error,
        [(rows, is_held_out[rows]) for rows in checks],
        settings=settings,
        device=encoder.runtime.device,
    )


def near_miss_loss(vectors: Tensor, labels: Array, surnames: Array, anchors: Array) -> Tensor:
    """Pull each anchor to its entity's other mentions, and push it from its namesakes'.

    Mentions of other names are not negatives: the encoder would learn to encode the name, which
    a stranger shares. `vectors` has the shape (views, mentions, width).
    """
    vectors = _centred(vectors)
    logits = ((vectors @ vectors.mT).float() - _BOUNDARY) / _TEMPERATURE
    losses = [
        functional.softplus(sign * logits[:, pairs]).sum() / max(pairs.sum(), 1)
        for sign, pairs in zip((-1, 1), _pairs(labels, surnames, anchors), strict=True)
    ]
    return (losses[0] + losses[1]) / len(vectors)


def near_miss_error(vectors: Tensor, labels: Array, surnames: Array, anchors: Array) -> Tensor:
    """How often an anchor is closer to a namesake's mention than to one of its own entity's."""
    vectors = _centred(vectors)
    cosines = (vectors @ vectors.T).float()
    same, near_misses = _pairs(labels, surnames, anchors)
    is_wrong = cosines[:, :, None] < cosines[:, None, :]
    return is_wrong[torch.from_numpy(same[:, :, None] & near_misses[:, None, :])].float().mean()


def _pairs(labels: Array, surnames: Array, anchors: Array) -> tuple[Array, Array]:
    """Which pairs with an anchor are of one entity, and which of namesakes. Shape (rows, rows)."""
    compared = anchors[:, None] & ~np.eye(len(labels), dtype=bool)
    same = labels[:, None] == labels
    return same & compared, ~same & (surnames[:, None] == surnames) & compared


def _namesakes(batch: Batch, surnames: Array, examples: Array) -> list[Namesakes]:
    """The contested names, or all names if few are contested."""
    groups: dict[int, dict[str | None, dict[int, list[int]]]] = defaultdict(dict)
    for row, surname in zip(examples, surnames[examples].tolist(), strict=True):
        documents = groups[surname].setdefault(batch.mentions[row].entity, {})
        documents.setdefault(batch.document[row], []).append(row)
    nested = [[list(documents.values()) for documents in g.values()] for g in groups.values()]
    contested = [group for group in nested if len(group) > 1]
    return contested if len(contested) >= _ENTITIES_A_NAME else nested


def _batches(groups: list[Namesakes], size: int, rng: np.random.Generator) -> Iterator[Array]:
    rows: list[int] = []
    while True:
        for group in (groups[i] for i in rng.permutation(len(groups))):
            for documents in (group[i] for i in rng.permutation(len(group))[:_ENTITIES_A_NAME]):
                chosen = rng.permutation(len(documents))[:_DOCUMENTS_AN_ENTITY]
                rows += [rng.choice(documents[i]) for i in chosen]
            if len(rows) >= size:
                yield np.unique(rows)
                rows = []


def _views(module: Any, encoder: TransformerEncoder, batch: Batch, rows: Array) -> Tensor:
    """The first-token vectors, then any contexts, with gradients. Shape (views, rows, width)."""
    windows = encoder.windows(batch, rows, join=False).of_mentions(np.arange(len(rows)))
    states = states_of(module, windows.pieces)[0]
    vectors = [states[first_pieces(windows)]]
    if encoder.space:
        weights = context_weights(windows, encoder.space.rarity, are_descriptions(batch, rows))
        vectors.append(states.new_tensor(weights.toarray()) @ functional.normalize(states))
    return torch.stack(vectors)


def _centred(vectors: Tensor) -> Tensor:
    """Unit vectors about their mean, as the fitted space will give. Shape (..., rows, width)."""
    vectors = functional.normalize(vectors, dim=-1)
    return functional.normalize(vectors - vectors.mean(dim=-2, keepdim=True), dim=-1)


def _upper_parameters(module: torch.nn.Module) -> list[Tensor]:
    """Those of the upper two thirds of the layers."""
    stack = next(child for child in module.modules() if isinstance(child, torch.nn.ModuleList))
    return list(stack[len(stack) // 3 :].parameters())
