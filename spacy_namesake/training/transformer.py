"""Prepare a transformer encoder for a corpus: load it, tune it, and fit its vector space."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from ..columns import Array, concat, unique_pairs
from ..encoding._huggingface import Pretrained
from ..encoding.base import Runtime, Vectors
from ..encoding.pooling import Space
from ..encoding.transformer import TransformerEncoder
from ..intake import Part
from ..records import Entity
from ..settings import Settings
from ..text.batch import Batch
from . import masked, near_miss
from .sample import sample_part

_TUNERS = {"masked": masked.tune, "near_miss": near_miss.tune}
_HIGHEST_RARITY = 5
_COUNTED = 4000
# Whitening adds this many mean variances to every direction, and more when examples are few.
_SHRINKAGE = 3
_ENOUGH_EXAMPLES = 800

logger = logging.getLogger(__name__)


def fit(
    part: Part, entities: Sequence[Entity], settings: Settings, runtime: Runtime
) -> tuple[TransformerEncoder, Vectors]:
    """The encoder, and the vectors of `part.observed`."""
    encoder = load(part.batch, settings, runtime)
    tune(encoder, part.batch, settings)
    vectors = encoder.encode(part.batch, part.observed)
    if encoder.space is None:
        return encoder, vectors

    sample = sample_part()
    is_example = np.isin(part.observed, part.examples)
    own, own_labels = vectors[is_example], _labels(part.batch, part.observed[is_example])
    everything = concat([encoder.encode(sample.batch, sample.examples), own])
    labels = _labels(sample.batch, sample.examples)
    labels = np.r_[labels, own_labels + labels.max() + 1]
    centres = [_means(view, labels).mean(axis=0) for view in (everything.first, everything.context)]
    space = Space(encoder.space.rarity, np.stack(centres), _whitening(own.context, own_labels))
    first, context = space.project(
        torch.from_numpy(vectors.first), torch.from_numpy(vectors.context)
    )
    return replace(encoder, space=space), Vectors(first.numpy(), context.numpy())


def load(batch: Batch, settings: Settings, runtime: Runtime) -> TransformerEncoder:
    """The untuned encoder. If it pools contexts, it knows which pieces are rare in `batch`."""
    pretrained = Pretrained.load(settings.encoder.name, layers=settings.encoder.layers)
    encoder = TransformerEncoder(pretrained, settings.encoder, runtime)
    if not settings.encoder.context:
        return encoder
    batches = [b for b in (batch, sample_part().batch) if len(b)]
    inputs = concat(
        [encoder.windows(b, np.arange(0, len(b), len(b) // _COUNTED + 1)).pieces for b in batches]
    )
    pieces = unique_pairs(inputs.owners, inputs.values)[1]
    frequency = np.bincount(pieces, minlength=pretrained.vocabulary_size)
    rarity = np.log(len(inputs) / (frequency + 1)).clip(0, _HIGHEST_RARITY).astype(np.float32)
    width = pretrained.module.config.hidden_size
    neutral = Space(rarity, np.zeros((2, width), np.float32), np.eye(width, dtype=np.float32))
    return replace(encoder, space=neutral)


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
