"""The one path from labelled data to a linker, for every config."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

import numpy as np

from ..base.columns import concat
from ..encoding.base import NoEncoder, Runtime
from ..errors import NamesakeError
from ..kb.editing import LISTED_AT_ONCE, Editor
from ..kb.intake import Intake
from ..kb.merging import merge_rows
from ..kb.rows import Part, as_document, labelled_rows, listed_rows
from ..kb.store import KnowledgeBase
from ..kb.summary import Summary
from ..linker import Linker
from ..reading.observation import Observer
from ..reading.terms import Lexicon
from ..records import Document, Entity
from ..scoring.pairs import namesakes_of
from ..settings import Settings
from ..text.batch import Batch
from .background import background
from .outcomes import Outcomes, representative
from .sampling import Sample, draw_sample
from .self_labelling import self_label
from .trainers import encoder_trainer, scorer_trainer

Texts = Callable[[Linker], Iterable[Document]]
"""Streams unlabelled documents with their mentions, given a linker whose names can find those."""

# So much of the unlabelled texts shows which words are rare, and what all contexts share.
_SURVEYED_CHARACTERS = 4_000_000

logger = logging.getLogger(__name__)


def build(
    documents: Sequence[Document],
    settings: Settings,
    *,
    entities: Sequence[Entity] = (),
    texts: Texts | None = None,
    dev: Sequence[Document] = (),
    precision: float | None = None,
    runtime: Runtime | None = None,
) -> tuple[Linker, Summary]:
    """Fit the encoder on the first part of the data, fill the KB, and fit the scorer on that."""
    intake = Intake(documents, entities, settings.kb)
    _check(intake, settings, texts, dev, precision)
    sample = _sample(texts, _of_names(intake)) if texts else None
    parts = intake.parts(whole=settings.encoder.trains_on_all)
    part = next(parts, None) or Part(Batch.of([]), np.arange(0), np.arange(0))
    first_listed = intake.entities[:LISTED_AT_ONCE]

    unlabelled = _surveyed(sample.documents if sample else [])
    fit_encoder = encoder_trainer(settings).fit
    encoder, vectors = fit_encoder(part, first_listed, settings, runtime or Runtime(), unlabelled)
    descriptions = Batch.of([as_document(entity) for entity in first_listed if entity.about])
    lexicon = Lexicon.fit(part.batch, unlabelled, descriptions, background())
    observer = Observer(settings, encoder, lexicon)
    rows = concat([labelled_rows(part, observer, vectors), listed_rows(first_listed, observer)])
    editor = Editor(KnowledgeBase.of(merge_rows(rows, settings)), observer)
    editor.add_parts(parts)
    editor.add_listed(intake.entities[len(first_listed) :])
    if not len(kb := editor.kb):
        raise NamesakeError("The KB would be empty: a later NIL replaces every other label.")

    linker = Linker(observer, kb, scorer_trainer(settings).untrained(settings))
    summary = replace(intake.summary(kb), new=namesakes_of(kb, intake.new_ids))
    linker, summary = _fitted(linker, summary, part, sample)
    if settings.kb.adjust:
        linker = adjust(linker)
    return calibrate(linker, dev, precision), summary


def learn(
    linker: Linker,
    answers: Sequence[Document],
    *,
    entities: Sequence[Entity] = (),
    texts: Texts | None = None,
) -> tuple[Linker, Summary]:
    """Add the answers, and fit the scorer again. The encoder stays as it is."""
    _check_texts(linker.settings, texts)
    linker, summary = linker.add(answers, entities, answered=True)
    return _fitted(linker, summary, None, _sample(texts, linker) if texts else None)


def adjust(linker: Linker) -> Linker:
    """Apply the Namesakes paper's equation 6, now and after every later edit."""
    kb = linker.scorer.adjusted(linker.kb)
    return replace(linker.with_settings({"kb": {"adjust": True}}), kb=kb)


def calibrate(linker: Linker, dev: Sequence[Document], precision: float | None = None) -> Linker:
    """Fit the scores to `dev`, and set the threshold that makes `precision` of links right."""
    _check_precision(precision, dev)
    if not dev:
        return linker
    dev = representative(dev)
    _check_dev(dev)
    labels = [mention.entity for d in dev for mention in d.mentions if mention.entity]
    if precision is not None:
        linker = _unraised(linker)
    if (linker.kb.find(labels) < 0).any():
        linker = scorer_trainer(linker.settings).calibrate(linker, dev)
    else:
        # That says that its strangers were left unlabelled, not that there are none.
        logger.warning("The dev set has no stranger, so the scores are not fitted to it.")
    if precision is None:
        return linker
    lowest = linker.settings.scorer.threshold
    threshold = Outcomes.on(linker, dev).threshold_for_precision(precision, lowest)
    return linker.with_settings({"scorer": {"threshold": threshold, "unraised_threshold": lowest}})


def _unraised(linker: Linker) -> Linker:
    lowest = linker.settings.scorer.unraised_threshold
    changes = {"threshold": lowest, "unraised_threshold": None}
    return linker if lowest is None else linker.with_settings({"scorer": changes})


def _fitted(
    linker: Linker, summary: Summary, part: Part | None, sample: Sample | None
) -> tuple[Linker, Summary]:
    if sample:
        linker, taught = self_label(linker, sample)
        return linker, replace(summary, taught=taught)
    scorer = scorer_trainer(linker.settings).fit(linker, part)
    return replace(linker, scorer=scorer), summary


def _of_names(intake: Intake) -> Linker:
    """A linker that knows only the names of the data, which is quick to make."""
    settings = Settings.load("fast")
    names: dict[str, dict[str, None]] = {
        entity.id: dict.fromkeys((entity.name, *entity.aliases)) for entity in intake.entities
    }
    for document in intake.documents:
        for mention in document.mentions:
            if mention.entity and mention.is_example:
                names.setdefault(mention.entity, {})[document.name(mention)] = None
    types = {entity.id: entity.type for entity in intake.entities}
    entities = [Entity(id, aliases=tuple(own), type=types.get(id, "")) for id, own in names.items()]
    observer = Observer(settings, NoEncoder(), Lexicon.flat())
    kb = KnowledgeBase.of(merge_rows(listed_rows(entities, observer), settings))
    return Linker(observer, kb, scorer_trainer(settings).untrained(settings))


def _sample(texts: Texts, linker: Linker) -> Sample:
    return draw_sample(texts(linker), linker.kb)


def _surveyed(documents: Sequence[Document]) -> Batch:
    starts = accumulate((len(document.text) for document in documents), initial=0)
    count = sum(1 for _ in takewhile(lambda start: start < _SURVEYED_CHARACTERS, starts))
    return Batch.of(documents[:count])


def _check(
    intake: Intake,
    settings: Settings,
    texts: Texts | None,
    dev: Sequence[Document],
    precision: float | None,
) -> None:
    if intake.is_empty:
        cause = "no mention is labelled with an entity"
        if intake.too_rare:
            cause = f"no entity has the {settings.kb.min_mentions} mentions of kb.min_mentions"
        raise NamesakeError(f"The KB would be empty: {cause}. Label mentions, or list entities.")
    _check_texts(settings, texts)
    _check_precision(precision, dev)
    if dev:
        _check_dev(dev)


def _check_texts(settings: Settings, texts: Texts | None) -> None:
    if texts and not settings.scorer.is_calibrated:
        raise NamesakeError(
            "The papers' methods learn only from labels. Leave out the texts, or use the config "
            "'default' or 'fast'."
        )


def _check_dev(dev: Sequence[Document]) -> None:
    if not any(mention.entity for document in dev for mention in document.mentions):
        raise NamesakeError("The dev set has no labelled mention. Label some, or leave it out.")


def _check_precision(precision: float | None, dev: Sequence[Document]) -> None:
    if precision is not None and not 0 < precision < 1:
        raise NamesakeError(
            f"The precision {precision} is not between 0 and 1. For 95%, give 0.95."
        )
    if precision is not None and not dev:
        raise NamesakeError(
            f"A precision of {precision:.1%} depends on how common strangers are, which the KB "
            "cannot tell. Give a dev set, such as the answers of `namesake review`."
        )
