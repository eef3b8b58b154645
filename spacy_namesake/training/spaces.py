"""Fit a transformer's vectors to a corpus, so that unrelated contexts have cosines near 0."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from ..base.columns import Array, concat, unique_pairs
from ..encoding.base import Vectors, are_descriptions, unit
from ..encoding.pooling import Space
from ..encoding.static import StaticSpace
from ..encoding.transformer import TransformerEncoder
from ..text.batch import Batch
from .background import background

COUNTED = 4000
"""How many mentions of each source are counted and given static vectors."""
# Fewer are encoded, as that is a hundred times the work.
_ENCODED = 400
# The background counts as about 40 entities, so that a KB of one is not centred on itself.
_BACKGROUND_WEIGHT = 0.3
# A piece in one window of 150 is as telling as any rarer one.
_HIGHEST_RARITY = 5
# Whitening adds this many mean variances to every direction, and more when vectors are few.
_SHRINKAGE = 3
_ENOUGH_VECTORS = 800
# Every example in the KB stores its vectors. These widths cost next to nothing on dev.
_FIRST_WIDTH = 192
_CONTEXT_WIDTH = 256
_STATIC_WIDTH = 128
_TINY = 1e-12


@dataclass(frozen=True)
class _Sample:
    """Mentions that stand for a corpus. Each array has a row a mention."""

    parts: Sequence[tuple[Batch, Array]]
    """Batches, and the rows that are taken of each. The labelled examples come last."""
    is_description: Array
    weight: Array
    """An entity counts as one, however many examples it has."""
    entity: Array
    """Numbered from 0, or -1 for a mention that is no example."""

    @classmethod
    def of(cls, unlabelled: Sequence[Batch], most: int, labelled: Batch, examples: Array) -> Self:
        parts = [(batch, evenly(len(batch), most)) for batch in (background(), *unlabelled)]
        ids = [labelled.mentions[row].entity or "" for row in examples]
        entity = np.unique(ids, return_inverse=True)[1]
        others = sum(len(rows) for _, rows in parts)
        weight = np.r_[np.ones(others), 1 / np.bincount(entity)[entity]]
        weight[: len(background())] = _BACKGROUND_WEIGHT
        parts.append((labelled, examples))
        is_description = np.concatenate([are_descriptions(*part) for part in parts])
        return cls(parts, is_description, weight, np.r_[np.full(others, -1), entity])

    def centres(self, vectors: Array) -> Array:
        """The mean of the contexts, and that of the descriptions. Shape (2, width)."""
        kinds = ~self.is_description, self.is_description
        return np.array([np.average(vectors, 0, self.weight * kind) for kind in kinds], np.float32)

    def centred(self, vectors: Array) -> Array:
        return vectors - self.centres(vectors)[self.is_description.astype(int)]

    def whitening(self, centred: Array) -> Array:
        """From the scatter of examples about their entity's mean, and of the rest about 0."""
        is_example, entity = self.entity >= 0, self.entity[self.entity >= 0]
        counts = np.bincount(entity)
        sums = np.zeros((len(counts), centred.shape[1]), np.float32)
        np.add.at(sums, entity, centred[is_example])
        spread = centred.copy()
        spread[is_example] -= sums[entity] / counts[entity, None]
        variances, axes = np.linalg.eigh(spread.T @ spread)
        shrinkage = _SHRINKAGE * max(1, _ENOUGH_VECTORS / (len(spread) - len(counts))) ** 2
        scales = (variances.clip(0) / (variances.mean() + _TINY) + shrinkage) ** -0.5
        return (axes * scales) @ axes.T


def neutral_space(encoder: TransformerEncoder, corpora: Sequence[Batch]) -> Space:
    """One that only knows which pieces are rare in `corpora`."""
    batches = [batch for batch in (*corpora, background()) if len(batch)]
    inputs = concat([encoder.windows(b, evenly(len(b), COUNTED)).pieces for b in batches])
    pieces = unique_pairs(inputs.owners, inputs.values)[1]
    frequency = np.bincount(pieces, minlength=len(encoder.checkpoint.embeddings))
    rarity = np.log(len(inputs) / (frequency + 1)).clip(0, _HIGHEST_RARITY).astype(np.float32)
    identity = np.eye(encoder.checkpoint.width, dtype=np.float32)
    return Space(rarity, np.zeros_like(identity[:3]), identity, identity, np.array([1]))


def fitted(
    encoder: TransformerEncoder,
    unlabelled: Sequence[Batch],
    labelled: Batch,
    examples: Array,
    vectors: Vectors,
) -> TransformerEncoder:
    """From an encoder with a neutral space, and the `vectors` that it gave for the `examples`."""
    assert encoder.space
    encoded, counted = (_Sample.of(unlabelled, n, labelled, examples) for n in (_ENCODED, COUNTED))
    vectors = concat([*(encoder.encode(*part) for part in encoded.parts[:-1]), vectors])
    # These are many small products, between which BLAS's threads would spin.
    with threadpool_limits(1, "blas"):
        space = _space(encoder.space, encoded, vectors)
        return replace(encoder, space=space, static=_static_space(encoder, space.rarity, counted))


def evenly(count: int, most: int) -> Array:
    """At most `most` of the numbers below `count`, spread over them all."""
    return np.linspace(0, count, min(count, most), endpoint=False).astype(np.int64)


def _space(neutral: Space, sample: _Sample, vectors: Vectors) -> Space:
    first_centre = np.average(vectors.first, 0, sample.weight).astype(np.float32)
    contexts = sample.centred(vectors.context)
    whitening, first_axes = sample.whitening(contexts), neutral.first_axes
    # Too few vectors would not show which directions can go.
    if len(vectors) >= _ENOUGH_VECTORS:
        whitening = whitening @ _main_axes(contexts @ whitening, _CONTEXT_WIDTH)
        first_axes = _main_axes(vectors.first - first_centre, _FIRST_WIDTH)
    centres = np.vstack([first_centre, sample.centres(vectors.context)])
    return replace(neutral, centres=centres, whitening=whitening, first_axes=first_axes)


def _static_space(encoder: TransformerEncoder, rarity: Array, sample: _Sample) -> StaticSpace:
    """The input embeddings: centred, normalised, whitened, and cut to their main directions."""

    def statics(table: Array, weights: Array) -> Array:
        space = StaticSpace(table, weights, np.zeros((2, table.shape[1]), np.float32))
        spell = encoder.checkpoint.tokenizer.spell
        return concat([space.static_vectors(*part, spell) for part in sample.parts])

    embeddings = encoder.checkpoint.embeddings
    directions = unit(embeddings - embeddings.mean(axis=0))
    centred = sample.centred(statics(directions, rarity))
    whitening = sample.whitening(centred)
    # The vocabulary itself shows the directions that a small sample misses.
    seen = np.vstack([centred, directions[evenly(len(directions), _ENOUGH_VECTORS)]])
    reduced = directions @ (whitening @ _main_axes(seen @ whitening, _STATIC_WIDTH))
    steps = np.maximum(np.abs(reduced).max(axis=1), _TINY) / 127
    table, weights = np.rint(reduced / steps[:, None]).astype(np.int8), steps * rarity
    return StaticSpace(table, weights, sample.centres(statics(table, weights)))


def _main_axes(vectors: Array, count: int) -> Array:
    """The directions in which the vectors are longest. Shape (width, at most `count`)."""
    return np.ascontiguousarray(np.linalg.eigh(vectors.T @ vectors)[1][:, -count:])
