"""Contrastive tuning on near misses: each batch holds entities that share a name."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..columns import Array, unique_pairs
from ..encoding._huggingface import Pretrained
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
_HELD_OUT_BATCHES = 6
_TEMPERATURE = 0.1
_BOUNDARY = 0.1

Namesakes = list[list[list[int]]]
"""The bearers of one surname: for each entity, for each of its documents, its mentions."""


def tune(
    pretrained: Pretrained, encoder: TransformerEncoder, batch: Batch, settings: Settings
) -> TuningResult | None:
    """Tune the upper two thirds of `pretrained` in place. None if there are too few examples."""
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
    module, size = pretrained.module, settings.tuning.batch_size

    def loss(lesson: tuple[Array, Array]) -> Tensor:
        rows, anchors = lesson
        windows = encoder.windows(batch, rows, join=False).of_mentions(np.arange(len(rows)))
        states = states_of(module, windows.pieces)[0]
        views = [states[first_pieces(windows)]]
        if encoder.space:
            weights = context_weights(windows, encoder.space.rarity, are_descriptions(batch, rows))
            views.append(states.new_tensor(weights.toarray()) @ functional.normalize(states))
        return near_miss_loss(torch.stack(views), labels[rows], surnames[rows], anchors)

    checks = islice(_batches(_namesakes(batch, surnames, examples), size, rng), _HELD_OUT_BATCHES)
    return optimise(
        module,
        _upper_parameters(module),
        loss,
        ((rows, np.ones(len(rows), bool)) for rows in _batches(training, size, rng)),
        [(rows, is_held_out[rows]) for rows in checks],
        settings=settings,
        device=encoder.runtime.device,
    )


def near_miss_loss(vectors: Tensor, labels: Array, surnames: Array, anchors: Array) -> Tensor:
    """Pull each anchor to its entity's other mentions, and push it from its namesakes'.

    Mentions of other names are no negatives: they would teach the encoder to repeat the name, which
    a stranger shares. `vectors` has the shape (views, mentions, width).
    """
    vectors = functional.normalize(vectors, dim=2)
    vectors = functional.normalize(vectors - vectors.mean(dim=1, keepdim=True), dim=2)
    logits = ((vectors @ vectors.mT).float() - _BOUNDARY) / _TEMPERATURE
    compared = anchors[:, None] & ~np.eye(len(labels), dtype=bool)
    same = labels[:, None] == labels
    near_misses = ~same & (surnames[:, None] == surnames)
    losses = [
        functional.softplus(sign * logits[:, pairs]).sum() / max(pairs.sum(), 1)
        for sign, pairs in ((-1, same & compared), (1, near_misses & compared))
    ]
    return (losses[0] + losses[1]) / len(vectors)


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


def _upper_parameters(module: torch.nn.Module) -> list[Tensor]:
    stack = next(child for child in module.modules() if isinstance(child, torch.nn.ModuleList))
    return list(stack[len(stack) // 3 :].parameters())
