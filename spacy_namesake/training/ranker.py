"""Train the ranker: from its starting weights, on the texts' full names, then on the labels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..base.columns import Array, concat
from ..kb.examples import Source
from ..kb.rows import Part
from ..kb.store import KnowledgeBase
from ..linker import Linker, batched
from ..records import Document
from ..scoring import features
from ..scoring.network import Network
from ..scoring.ranker import (
    Ranker,
)
from ..text.batch import Batch
from . import weights
from .early_exit import FEWEST_SAMPLES, exit_confidence
from .network import fit_calibration
from .samples import count_unknown, make_samples, samples_of

# The earlier share of strangers among the mentions that no candidate fits counts as so many.
_UNKNOWN_PRIOR_WEIGHT = 10
# So many dates show when documents were written, from the examples of so many entities.
_CALENDAR_DATES, _CALENDAR_ENTITIES = 256, 20_000


untrained = Ranker.untrained


def fit(linker: Linker, part: Part | None = None) -> Ranker:
    """From the KB's examples alone. A dev set's calibration stays."""
    kb, settings, earlier = linker.kb, linker.settings, linker.scorer
    assert isinstance(earlier, Ranker)
    rng, encodes = np.random.default_rng(settings.seed), settings.encoder.context
    calendar, has_sums = _survey(kb)
    # Summed examples cannot be trained on again, so the ranker that knew them is the start.
    start = earlier if has_sums else replace(untrained(settings), calibration=earlier.calibration)
    samples = partial(make_samples, kb, calendar, encodes=encodes, rng=rng)
    named = samples([Source.NAMED], makes_strangers=False)
    is_pretrained = bool(named and weights.can_train(named.samples) and not has_sums)
    # Texts have shown how common strangers are. Else they may just have gone unlabelled.
    labelled = samples([Source.ANSWERED, Source.LABELLED], makes_strangers=not is_pretrained)

    def trained(network: Network, declared: weights.Features) -> Network:
        if named and is_pretrained:
            network = weights.on_full_names(network, named.samples, declared, rng)
        if labelled and (
            weights.can_train(labelled.samples) or (is_pretrained and len(labelled.samples))
        ):
            return weights.on_labels(network, labelled, declared, rng)
        if labelled and not (has_sums or is_pretrained):
            return weights.at_their_level(network, labelled.samples, declared)
        return network

    lexical = trained(start.lexical, features.LEXICAL)
    full = trained(start.full, features.ALL) if encodes else start.full
    ranker = replace(start, lexical=lexical, full=full, calendar=calendar)
    if named and not has_sums:
        # What is no name is as likely a stranger's as a short form is.
        strangers = np.array([[0, len(named.samples)], [0, named.samples.is_stranger.sum()]])
        ranker = replace(ranker, unknown_is_nil=_blend(ranker.unknown_is_nil, strangers))
    if labelled:
        ranker = replace(ranker, unknown_is_nil=_blend(ranker.unknown_is_nil, labelled.unknown))
    enough = [
        c.samples for c in (labelled, named) if c and c.samples.weight.sum() >= FEWEST_SAMPLES
    ]
    if encodes and settings.scorer.exit_cost and enough:
        confidence = exit_confidence(ranker, enough[0], settings.scorer)
        ranker = replace(ranker, exit_confidence=np.array(confidence))
    return ranker


def calibrate(linker: Linker, dev: Sequence[Document]) -> Linker:
    """Fit the probabilities to `dev`, which knows best how common strangers are."""
    ranker, kb = linker.scorer, linker.kb
    assert isinstance(ranker, Ranker)
    parts, logits, unknown = [], [], np.zeros((2, 2))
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


def _survey(kb: KnowledgeBase) -> tuple[Array, bool]:
    """A sample of the examples' dates, and whether the KB holds summed examples."""
    rows = kb.stored_rows
    rows = rows[np.argsort(kb.select(lambda entities: entities.key, rows))[:_CALENDAR_ENTITIES]]
    examples = kb.examples_of(rows).values
    years = kb.of_examples(lambda each: each.occurrence.year, examples)
    years = np.sort(years[~np.isnan(years)])
    sources = kb.of_examples(lambda each: each.source, examples)
    return years[:: len(years) // _CALENDAR_DATES + 1], bool((sources == Source.SUMMED).any())


def _blend(prior: Array, counts: Array) -> Array:
    trials, strangers = counts
    return (strangers + prior * _UNKNOWN_PRIOR_WEIGHT) / (trials + _UNKNOWN_PRIOR_WEIGHT)
