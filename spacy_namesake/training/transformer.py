"""Prepare a transformer encoder for a corpus: load it, tune it, and fit its vector space."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from ..columns import Array, concat, unique_pairs
from ..encoding._huggingface import Pretrained
from ..encoding.base import DESCRIPTION, Runtime, Vectors, are_descriptions, unit
from ..encoding.glancing import StaticSpace
from ..encoding.pooling import Space
from ..encoding.transformer import TransformerEncoder
from ..intake import Part
from ..records import Document, Entity, Mention
from ..settings import Settings
from ..text.batch import Batch
from . import masked, near_miss
from .background import background

_TUNERS = {"masked": masked.tune, "near_miss": near_miss.tune}
_HIGHEST_RARITY = 5
_COUNTED = 4000
_SAMPLED = 300
_BACKGROUND_WEIGHT = 0.3
_STATIC_WIDTH = 128
# Whitening adds this many mean variances to every direction, and more when examples are few.
_SHRINKAGE = 3
_ENOUGH_EXAMPLES = 800

logger = logging.getLogger(__name__)


def fit(
    part: Part,
    entities: Sequence[Entity],
    settings: Settings,
    runtime: Runtime,
    texts: Batch | None = None,
) -> tuple[TransformerEncoder, Vectors]:
    """The encoder, and the vectors of `part.observed`. `texts` are some unlabelled documents."""
    texts = texts or Batch.of([])
    described = [entity for entity in entities if entity.about]
    descriptions = Batch.of(
        [_as_description(described[i]) for i in _spread(len(described), _COUNTED)]
    )
    encoder = load([part.batch, texts, descriptions], settings, runtime)
    tune(encoder, part.batch, settings)
    vectors = encoder.encode(part.batch, part.observed)
    if encoder.space is None:
        return encoder, vectors

    is_example = np.isin(part.observed, part.examples)
    examples = part.observed[is_example]
    labels = _labels(part.batch, examples)
    samples = [(b, _spread(len(b), _SAMPLED)) for b in (background(), texts, descriptions)]
    kinds = np.concatenate([are_descriptions(*s) for s in (*samples, (part.batch, examples))])
    weights = np.r_[
        np.full(len(background()), _BACKGROUND_WEIGHT),
        np.ones(len(samples[1][1]) + len(samples[2][1])),
        1 / np.bincount(labels)[labels],
    ]

    def centres(view: Array) -> Array:
        return np.stack([np.average(view, 0, weights * (kinds == kind)) for kind in (False, True)])

    own = vectors[is_example]
    seen = concat([*(encoder.encode(*sample) for sample in samples), own])
    means = np.vstack([np.average(seen.first, 0, weights), centres(seen.context)])
    space = Space(encoder.space.rarity, means.astype(np.float32), _whitening(own.context, labels))
    static = _static_space(encoder)
    encoder = replace(encoder, static=static)
    glances = concat([encoder.glance(*sample) for sample in (*samples, (part.batch, examples))])
    static = replace(static, centres=centres(glances).astype(np.float32))
    first, context = space.project(
        torch.from_numpy(vectors.first),
        torch.from_numpy(vectors.context),
        np.zeros(len(vectors), bool),
    )
    return replace(encoder, space=space, static=static), Vectors(first.numpy(), context.numpy())


def load(corpora: Sequence[Batch], settings: Settings, runtime: Runtime) -> TransformerEncoder:
    """The untuned encoder. If it pools contexts, it knows which pieces are rare in `corpora`."""
    pretrained = Pretrained.load(settings.encoder.name, layers=settings.encoder.layers)
    encoder = TransformerEncoder(pretrained, settings.encoder, runtime)
    if not settings.encoder.context:
        return encoder
    batches = [b for b in (*corpora, background()) if len(b)]
    inputs = concat([encoder.windows(b, _spread(len(b), _COUNTED)).pieces for b in batches])
    pieces = unique_pairs(inputs.owners, inputs.values)[1]
    frequency = np.bincount(pieces, minlength=pretrained.vocabulary_size)
    rarity = np.log(len(inputs) / (frequency + 1)).clip(0, _HIGHEST_RARITY).astype(np.float32)
    width = pretrained.module.config.hidden_size
    neutral = Space(rarity, np.zeros((3, width), np.float32), np.eye(width, dtype=np.float32))
    return replace(encoder, space=neutral)


def _static_space(encoder: TransformerEncoder) -> StaticSpace:
    assert encoder.space
    embeddings = encoder.pretrained.module.get_input_embeddings().weight.numpy()
    directions = unit(embeddings - embeddings.mean(axis=0))
    sample = directions[_spread(len(directions), 8000)]
    reduced = directions @ np.linalg.eigh(sample.T @ sample)[1][:, -_STATIC_WIDTH:]
    steps = np.abs(reduced).max(axis=1).clip(1e-12) / 127
    table = np.rint(reduced / steps[:, None]).astype(np.int8)
    centres = np.zeros((2, table.shape[1]), np.float32)
    return StaticSpace(table, steps * encoder.space.rarity, centres)


def _as_description(entity: Entity) -> Document:
    name = entity.name or next(iter(entity.aliases), "")
    return Document("", f"{name}, {entity.about}", (Mention(0, len(name), label=DESCRIPTION),))


def _spread(count: int, most: int) -> Array:
    return np.arange(0, count, count // most + 1)


def tune(encoder: TransformerEncoder, batch: Batch, settings: Settings) -> None:
    """Tune in place, in the way that the settings name, and log the result."""
    if settings.tuning.steps:
        result = _TUNERS[settings.tuning.kind](encoder, batch, settings)
        logger.info("%s", result or "There are too few examples to tune the encoder on.")


def _labels(batch: Batch, rows: Array) -> Array:
    return np.unique([batch.mentions[row].entity or "" for row in rows], return_inverse=True)[1]


def _means(vectors: Array, labels: Array) -> Array:
    sums = np.zeros((labels.max(initial=-1) + 1, vectors.shape[1]), np.float32)
    np.add.at(sums, labels, vectors)
    return sums / np.bincount(labels).astype(np.float32)[:, None]


def _whitening(vectors: Array, labels: Array) -> Array:
    """From the scatter of each entity's contexts about their own mean."""
    means = _means(vectors, labels)
    spread = vectors - means[labels]
    variances, axes = np.linalg.eigh(spread.T @ spread)
    shrinkage = _SHRINKAGE * max(1, _ENOUGH_EXAMPLES / max(len(vectors) - len(means), 1)) ** 2
    scales = (variances.clip(0) / (variances.mean() + 1e-6) + shrinkage) ** -0.5
    return ((axes * scales) @ axes.T).astype(np.float32)
