"""Train the ranker: estimate how common strangers are, and fit the weights to the labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..base.columns import Array, concat
from ..kb.examples import Source, is_labelled
from ..kb.rows import Part
from ..kb.store import KnowledgeBase
from ..linker import Linker, batched
from ..records import Document
from ..scoring import features
from ..scoring.network import Network
from ..scoring.ranker import UNKNOWN_STRANGER_RATE, Ranker
from ..scoring.unknown import Wording
from ..text.batch import Batch
from . import weights
from .early_exit import FEWEST_SAMPLES, exit_confidence
from .network import fit_calibration
from .samples import TrainingSet, count_unknown, make_samples, samples_of

# The earlier share of strangers among the mentions that no candidate fits counts as so many.
_UNKNOWN_PRIOR_WEIGHT = 10
# So many dates show when documents were written, from the examples of so many entities.
_CALENDAR_DATES, _SURVEYED_ENTITIES = 256, 20_000
# Strangers often go unlabelled, and are seldom named in full.
_LEAST_STRANGER_RATE = 0.12


untrained = Ranker.untrained


def fit(linker: Linker, part: Part | None = None) -> Ranker:
    """From the KB's examples alone. A dev set's calibration stays."""
    kb, settings, earlier = linker.kb, linker.settings, linker.scorer
    assert isinstance(earlier, Ranker)
    rng, encodes = np.random.default_rng(settings.seed), settings.encoder.context
    calendar, stranger_rate, has_sums = _survey(kb)
    # Summed examples cannot be trained on again, so the ranker that knew them is the start.
    start = replace(untrained(settings, stranger_rate), calibration=earlier.calibration)
    start = earlier if has_sums else start
    samples = partial(make_samples, kb, calendar, stranger_rate, encodes=encodes, rng=rng)
    ranker = replace(start, calendar=calendar)
    if labelled := samples([Source.ANSWERED, Source.LABELLED]):
        ranker = replace(ranker, unknown_is_nil=_blend(ranker.unknown_is_nil, labelled.unknown))
        if weights.can_train(labelled.samples):
            ranker = _refitted(ranker, partial(weights.on_labels, data=labelled, rng=rng), encodes)
        elif not (has_sums or kb.texts):
            ranker = _refitted(ranker, partial(weights.on_few_labels, data=labelled), encodes)
    if encodes and settings.scorer.exit_cost:
        held_out = labelled if _suffices(labelled) else samples([Source.NAMED])
        if held_out and _suffices(held_out):
            confidence = exit_confidence(ranker, held_out.samples, settings.scorer)
            ranker = replace(ranker, exit_confidence=np.array(confidence))
    return ranker


def calibrate(linker: Linker, dev: Sequence[Document]) -> Linker:
    """Fit the probabilities to `dev`, which knows best how common strangers are."""
    ranker, kb = linker.scorer, linker.kb
    assert isinstance(ranker, Ranker)
    parts, logits, unknown = [], [], np.zeros((2, len(Wording)))
    for documents in batched(dev, lambda document: document):
        batch = Batch.of(documents)
        judgement = ranker.judge(linker.observer.observe(batch), kb, held_out=True)
        gold = kb.find([mention.entity or "" for mention in batch.mentions])
        weight = np.array([bool(mention.entity) for mention in batch.mentions], float)
        parts.append(samples_of(judgement.pairs, judgement.pairs.inputs[:, :0], gold, weight))
        logits.append(judgement.logits[weight[judgement.pairs.evidence.mention] > 0])
        unknown += count_unknown(judgement.pairs, gold < 0, weight)
    calibrated = replace(
        ranker,
        calibration=fit_calibration(concat(parts), np.concatenate(logits)),
        unknown_is_nil=_blend(ranker.unknown_is_nil, unknown),
    )
    return replace(linker, scorer=calibrated)


def _refitted(ranker: Ranker, fit: Callable[..., Network], encodes: bool) -> Ranker:
    lexical = fit(ranker.lexical, declared=features.LEXICAL)
    full = fit(ranker.full, declared=features.ALL) if encodes else ranker.full
    return replace(ranker, lexical=lexical, full=full)


def _survey(kb: KnowledgeBase) -> tuple[Array, float, bool]:
    """A sample of the examples' dates, the rate of strangers, and whether any are summed."""
    rows = kb.stored_rows
    rows = rows[np.argsort(kb.select(lambda entities: entities.key, rows))[:_SURVEYED_ENTITIES]]
    examples = kb.examples_of(rows)
    years = kb.of_examples(lambda each: each.occurrence.year, examples.values)
    years = np.sort(years[~np.isnan(years)])
    sources = kb.of_examples(lambda each: each.source, examples.values)
    is_known = is_labelled(sources) | (sources == Source.NAMED)
    documents = kb.of_examples(lambda each: each.documents, examples.values) * is_known
    strangers = documents @ kb.select(lambda entities: entities.is_stranger, rows)[examples.owners]
    rate = _blend(np.array(UNKNOWN_STRANGER_RATE), np.array([documents.sum(), strangers]))
    return (
        years[:: len(years) // _CALENDAR_DATES + 1],
        max(float(rate), _LEAST_STRANGER_RATE),
        bool((sources == Source.SUMMED).any()),
    )


def _suffices(data: TrainingSet | None) -> bool:
    return data is not None and data.samples.weight.sum() >= FEWEST_SAMPLES


def _blend(prior: Array, counts: Array) -> Array:
    trials, strangers = counts
    return (strangers + prior * _UNKNOWN_PRIOR_WEIGHT) / (trials + _UNKNOWN_PRIOR_WEIGHT)
