"""Prepare a transformer encoder for a corpus: load it, tune it, and fit its vector space."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np

from ..encoding.base import Runtime, Vectors, are_descriptions
from ..encoding.checkpoint import Checkpoint
from ..encoding.transformer import TransformerEncoder
from ..kb.rows import Part, as_document
from ..records import Entity
from ..settings import Settings
from ..text.batch import Batch
from . import spaces

_TUNERS = {"masked": "papers.masked:tune", "near_miss": "training.near_miss:tune"}

logger = logging.getLogger(__name__)


def fit(
    part: Part,
    entities: Sequence[Entity],
    settings: Settings,
    runtime: Runtime,
    texts: Batch | None = None,
) -> tuple[TransformerEncoder, Vectors]:
    """The encoder, and the vectors of `part.observed`. `texts` are some unlabelled documents."""
    listed = (entities[row] for row in spaces.evenly(len(entities), spaces.COUNTED))
    unlabelled = [texts or Batch.of([]), Batch.of([as_document(e) for e in listed if e.about])]
    encoder = load([part.batch, *unlabelled], settings, runtime)
    encoder = tuned(encoder, part.batch, settings)
    vectors = encoder.encode(part.batch, part.observed)
    if encoder.space is None:
        return encoder, vectors
    is_example = np.isin(part.observed, part.examples)
    examples = part.observed[is_example]
    encoder = spaces.fitted(encoder, unlabelled, part.batch, examples, vectors[is_example])
    assert encoder.space
    return encoder, encoder.space.project(vectors, are_descriptions(part.batch, part.observed))


def load(corpora: Sequence[Batch], settings: Settings, runtime: Runtime) -> TransformerEncoder:
    """The untuned encoder. If it pools contexts, it knows which pieces are rare in `corpora`."""
    checkpoint = Checkpoint.load(settings.encoder.name, layers=settings.encoder.layers)
    encoder = TransformerEncoder(checkpoint, settings.encoder, runtime)
    if not settings.encoder.context:
        return encoder
    return replace(encoder, space=spaces.neutral_space(encoder, corpora))


def tuned(encoder: TransformerEncoder, batch: Batch, settings: Settings) -> TransformerEncoder:
    """Tuned in the way that the settings name, or the same one if held-out data shows no gain."""
    if not settings.tuning.steps:
        return encoder
    # Tuning changes a checkpoint's torch model, so it gets one of its own.
    scratch = Checkpoint(encoder.checkpoint.saved)
    tune = resolve_name(f"spacy_namesake.{_TUNERS[settings.tuning.kind]}")
    result = tune(replace(encoder, checkpoint=scratch), batch, settings)
    logger.info("%s", result or "There are too few examples to tune the encoder on.")
    if result and result.is_gain:
        return replace(encoder, checkpoint=Checkpoint(scratch.pretrained.saved()))
    return encoder
