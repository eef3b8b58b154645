"""The one path from labelled data to a linker, for every config."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..columns import concat
from ..encoding.base import Runtime
from ..errors import NamesakeError
from ..intake import Intake, Part, Summary
from ..kb import adjustment
from ..kb.merging import merge_rows
from ..kb.store import KnowledgeBase
from ..linker import LISTED_AT_ONCE, Linker
from ..observation import Observation, Observer, as_document
from ..records import Document, Entity
from ..settings import Settings
from ..stages import ENCODERS, SCORERS
from ..text.batch import Batch
from ..text.terms import Lexicon
from .outcomes import Outcomes
from .sample import sample_part

logger = logging.getLogger(__name__)


def build(
    documents: Sequence[Document],
    settings: Settings,
    *,
    entities: Sequence[Entity] = (),
    dev: Sequence[Document] = (),
    precision: float | None = None,
    runtime: Runtime | None = None,
) -> tuple[Linker, Summary]:
    """Fit the encoder and the scorer on the first part of the data, then add the rest to the KB."""
    intake = Intake(documents, entities, settings.kb)
    _check(intake, settings, dev, precision)
    parts = intake.parts(whole=ENCODERS[settings.encoder.kind].trains_on_all)
    part = next(parts, None) or Part(Batch.of([]), np.arange(0), np.arange(0))
    first_listed, later_listed = entities[:LISTED_AT_ONCE], entities[LISTED_AT_ONCE:]

    fit_encoder = ENCODERS[settings.encoder.kind].trainer.fit
    encoder, vectors = fit_encoder(part, first_listed, settings, runtime or Runtime())
    lexicon = None
    if SCORERS[settings.scorer.kind].reads_terms:
        descriptions = Batch.of([as_document(e) for e in first_listed if e.description])
        lexicon = Lexicon.fit(part.batch, descriptions, sample_part().batch)
    # Adjusting comes once, at the end, and not after each part.
    observer = Observer(settings.updated({"kb": {"adjust": False}}), encoder, lexicon)
    vectors = vectors.spread(part.observed, len(part.batch))
    seen = Observation(part.batch, part.observed, vectors, observer.bags(part.batch, part.observed))
    listed = observer.listed_rows(first_listed) if first_listed else None
    scorer, held_out = SCORERS[settings.scorer.kind].trainer.fit(
        seen, part.examples, listed, observer
    )

    rows = concat([observer.mention_rows(seen, part.examples), *([listed] if listed else [])])
    kb = KnowledgeBase.of(merge_rows(rows, embeddings=settings.kb.embeddings))
    linker = Linker(observer, kb, scorer).extended(parts, later_listed)
    if settings.kb.adjust:
        linker = adjust(linker)
    return calibrate(linker, dev, precision, held_out=held_out), intake.summary(linker.kb)


def adjust(linker: Linker) -> Linker:
    """Apply the Namesakes paper's equation 6, now and after every later edit."""
    return replace(linker.with_settings({"kb": {"adjust": True}}), kb=adjustment.adjust(linker.kb))


def calibrate(
    linker: Linker,
    dev: Sequence[Document],
    precision: float | None = None,
    *,
    held_out: Outcomes | None = None,
) -> Linker:
    """Fit the scores to `dev`, and raise the threshold until `precision` of the links are right."""
    if dev:
        _check_dev(dev)
        labels = [mention.entity for d in dev for mention in d.mentions if mention.entity]
        if (linker.kb.find(labels) < 0).any():
            linker = SCORERS[linker.settings.scorer.kind].trainer.calibrate(linker, dev)
        else:
            # That says that its strangers were left unlabelled, not that there are none.
            logger.warning("The dev set has no stranger, so the scores are not fitted to it.")
    if precision is None:
        return linker
    _check_precision(precision)
    outcomes = Outcomes.on(linker, dev) if dev else held_out
    if outcomes is None:
        raise NamesakeError(
            f"No held-out mention supports a precision of {precision:.1%}. Give a dev set."
        )
    threshold = outcomes.threshold_for_precision(precision, linker.settings.scorer.threshold)
    return linker.with_settings({"scorer": {"threshold": threshold}})


def _check(
    intake: Intake, settings: Settings, dev: Sequence[Document], precision: float | None
) -> None:
    if intake.is_empty:
        cause = "no mention is labelled with an entity"
        if intake.too_rare:
            cause = f"no entity has the {settings.kb.min_mentions} mentions of kb.min_mentions"
        raise NamesakeError(f"The KB would be empty: {cause}. Label mentions, or list entities.")
    if dev:
        _check_dev(dev)
    if precision is not None:
        _check_precision(precision)


def _check_dev(dev: Sequence[Document]) -> None:
    if not any(mention.entity for document in dev for mention in document.mentions):
        raise NamesakeError("The dev set has no labelled mention. Label some, or leave it out.")


def _check_precision(precision: float) -> None:
    if not 0 < precision < 1:
        raise NamesakeError(
            f"The precision {precision} is not between 0 and 1. For 95%, give 0.95."
        )
