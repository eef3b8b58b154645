"""Train the ranker: from its starting weights, on the texts' full names, then on the labels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..columns import Array, concat, group_max, group_ranks
from ..intake import Part
from ..kb.examples import Source
from ..kb.store import KnowledgeBase
from ..linker import Linker, batched
from ..records import Document
from ..scoring import features
from ..scoring.features.counts import EXAMPLES, POPULARITY, RIVALS, SHORT_FORM, UNMET, WELL_KNOWN
from ..scoring.features.declaration import Feature
from ..scoring.links import STRANGER_COST
from ..scoring.network import Network
from ..scoring.ranker import (
    ALWAYS_ENCODE,
    NEVER_ENCODE,
    Ranker,
    answer_probabilities,
    chain_confidence,
)
from ..settings import Settings
from ..text.batch import Batch
from .lessons import Course, Lessons, count_unknown, lessons_of, make_lessons
from .network import averaged, fit_calibration, fit_network, widened

_Features = Sequence[Feature[Any]]

_NETWORKS = 4
_FEWEST_TO_TEACH = 25
# Few lessons are held closer to the prior: they come from few names, and share their accidents.
_LESSONS, _PENALTIES = (100, 700), (8, 4)
# Full names that were cut down are only like the short forms that a text really has.
_NAMED_PENALTY = 30
# In a small KB, the mean log odds of an example that is held out, with a name like Emerson.
_OWN_LOG_ODDS, _ORDINARY_NAME_ODDS = 0.0, 4.0
_FEWEST_FOR_EXITS = 400
# Below this an answer is too near a toss-up, whatever the held-out mentions say.
_LOWEST_EXIT = 0.6
# How often a mention that no candidate fits is a stranger's, before any is seen: a name, and not.
_UNKNOWN_PRIOR, _UNKNOWN_PRIOR_WEIGHT = (0.95, 0.7), 10
_CALENDAR_DATES, _CALENDAR_ENTITIES = 256, 20_000


def untrained(settings: Settings) -> Ranker:
    return Ranker(
        lexical=Network.starting(features.LEXICAL),
        full=Network.starting(features.ALL),
        exit_confidence=np.array(ALWAYS_ENCODE if settings.encoder.context else NEVER_ENCODE),
        unknown_is_nil=np.array(_UNKNOWN_PRIOR),
        calibration=np.array([1.0, 0.0]),
        calendar=np.zeros(0, np.float32),
    )


def fit(linker: Linker, part: Part | None = None) -> Ranker:
    """From the KB's examples alone. A dev set's calibration stays."""
    kb, settings, earlier = linker.kb, linker.settings, linker.scorer
    assert isinstance(earlier, Ranker)
    rng, encodes = np.random.default_rng(settings.seed), settings.encoder.context
    calendar, has_sums = _survey(kb)
    # What format 1 summed can teach nothing again, so its ranker is the start.
    start = earlier if has_sums else replace(untrained(settings), calibration=earlier.calibration)
    lessons = partial(make_lessons, kb, calendar, encodes=encodes, rng=rng)
    named = lessons([Source.NAMED], makes_strangers=False)
    is_taught = bool(named and _can_teach(named.lessons) and not has_sums)
    # Texts have shown how common strangers are. Else they may just have gone unlabelled.
    labelled = lessons([Source.ANSWERED, Source.LABELLED], makes_strangers=not is_taught)

    def trained(network: Network, declared: _Features) -> Network:
        if named and is_taught:
            network = _on_full_names(network, named.lessons, declared, rng)
        if labelled and (_can_teach(labelled.lessons) or (is_taught and len(labelled.lessons))):
            fitted = _on_labels(network, labelled, declared, rng)
            return _fair_to_the_unmet(fitted, network, labelled.lessons, declared)
        if labelled and not (has_sums or is_taught):
            return _at_their_level(network, labelled.lessons, declared)
        return network

    lexical = trained(start.lexical, features.LEXICAL)
    full = trained(start.full, features.ALL) if encodes else start.full
    ranker = replace(start, lexical=lexical, full=full, calendar=calendar)
    if named and not has_sums:
        # What is no name is as likely a stranger's as a short form is.
        strangers = np.array([[0, len(named.lessons)], [0, named.lessons.is_stranger.sum()]])
        ranker = replace(ranker, unknown_is_nil=_blend(ranker.unknown_is_nil, strangers))
    if labelled:
        ranker = replace(ranker, unknown_is_nil=_blend(ranker.unknown_is_nil, labelled.unknown))
    courses = [c for c in (labelled, named) if c and c.lessons.weight.sum() >= _FEWEST_FOR_EXITS]
    if encodes and settings.scorer.exit_cost and courses:
        confidence = _exit_confidence(ranker, courses[0].lessons, settings.scorer.exit_cost)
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
        parts.append(lessons_of(judgement.pairs, judgement.pairs.inputs[:, :0], gold, weight))
        logits.append(judgement.logits[weight[judgement.pairs.evidence.mention] > 0])
        unknown += count_unknown(judgement.pairs, gold < 0, weight)
    calibrated = replace(
        ranker,
        calibration=fit_calibration(concat(parts), np.concatenate(logits)),
        unknown_is_nil=_blend(ranker.unknown_is_nil, unknown),
    )
    return replace(linker, scorer=calibrated)


def _can_teach(lessons: Lessons) -> bool:
    """Those of a single entity have no wrong choice, and would teach it to link everything."""
    choices = lessons.choices
    is_doubtful = lessons.is_stranger | (choices.lengths > 1)
    return lessons.weight.sum() >= _FEWEST_TO_TEACH and lessons.weight @ is_doubtful >= 2


def _at_their_level(prior: Network, lessons: Lessons, declared: _Features) -> Network:
    """Long or specialised texts are all alike, so ask for some of the examples' own likeness."""
    choices, place = lessons.choices.values, declared.index(WELL_KNOWN)
    inputs = choices.inputs[choices.is_right & ~choices.is_stranger, : len(declared)]
    known, names = inputs[:, place], len(features.OF_NAMES)
    of_names = inputs[:, :names] @ prior.weights[:names, 0]
    # What a rare name has over an ordinary one is no part of the level.
    logits = prior.logits(inputs) - (of_names - _ORDINARY_NAME_ODDS).clip(0)
    # One more lesson, of the usual level, steadies the few that there are.
    above = known @ (logits - _OWN_LOG_ODDS) / (known @ known + 1)
    weights = prior.weights.copy()
    weights[place, 0] -= max(above, 0)
    return replace(prior, weights=weights)


def _on_full_names(
    prior: Network, lessons: Lessons, declared: _Features, rng: np.random.Generator
) -> Network:
    """They teach what contexts are worth, and how often a short form is a stranger's."""
    inputs = lessons.choices.values.inputs[:, : len(declared)]
    network = fit_network(
        lessons,
        inputs,
        prior,
        declared,
        penalty=_NAMED_PENALTY,
        rng=rng,
        fixed=len(features.OF_NAMES),
    )
    weights = network.weights.copy()
    weights[declared.index(SHORT_FORM), 0] += network.biases[0] - prior.biases[0]
    return replace(network, weights=weights, biases=prior.biases)


def _on_labels(
    prior: Network, course: Course, declared: _Features, rng: np.random.Generator
) -> Network:
    lessons = course.lessons
    inputs = lessons.choices.values.inputs[:, : len(declared)]
    penalty = float(np.interp(lessons.weight.sum(), _LESSONS, _PENALTIES))
    if len(prior.output):
        return fit_network(lessons, inputs, prior, declared, penalty=penalty, rng=rng)
    # Counts leak, as a held-out mention leaves its entity one short, and they vary only from name
    # to name. Noise hides the leak, and trusts them less when names are few.
    is_count = np.array([feature.kind in (POPULARITY, RIVALS) for feature in declared])
    is_count &= inputs.std(axis=0) > 1e-4
    noise = (is_count * (0.2 + 2 / np.sqrt(course.names + 1))).astype(np.float32)
    noisy = (
        inputs + noise * rng.standard_normal(inputs.shape, np.float32) for _ in range(_NETWORKS)
    )
    network = averaged(
        [fit_network(lessons, x, widened(prior), declared, penalty=penalty, rng=rng) for x in noisy]
    )
    # A count is much or little only beside the KB's others.
    is_relative = np.array([feature.kind in (POPULARITY, RIVALS, EXAMPLES) for feature in declared])
    return replace(network, neutral=inputs.mean(axis=0) * is_relative)


def _fair_to_the_unmet(
    network: Network, prior: Network, lessons: Lessons, declared: _Features
) -> Network:
    """An entity with no example, if the lessons had none, keeps the odds that its name gave it.

    Labels teach that a right entity has like contexts, which such an entity cannot have.
    """
    choices, weights = lessons.choices.values, network.weights.copy()
    inputs = choices.inputs[choices.is_right & ~choices.is_stranger, : len(declared)]
    for place in map(declared.index, UNMET):
        if len(inputs) and not choices.inputs[:, place].any():
            bare = inputs * (np.arange(len(declared)) < len(features.OF_NAMES))
            bare[:, place] = 1
            weights[place, 0] += (prior.logits(bare) - network.logits(bare)).mean()
    return replace(network, weights=weights)


def _survey(kb: KnowledgeBase) -> tuple[Array, bool]:
    """A sample of the examples' dates, and whether the KB holds sums from format 1."""
    rows = kb.stored_rows
    rows = rows[np.argsort(kb.select(lambda entities: entities.key, rows))[:_CALENDAR_ENTITIES]]
    examples = kb.examples_of(rows).values
    years = kb.of_examples(lambda each: each.occurrence.year, examples)
    years = np.sort(years[~np.isnan(years)])
    sources = kb.of_examples(lambda each: each.source, examples)
    return years[:: len(years) // _CALENDAR_DATES + 1], bool((sources == Source.MIGRATED).any())


def _exit_confidence(ranker: Ranker, lessons: Lessons, cost: float) -> float:
    """The lowest confidence at which stopping early spoils at most `cost` of held-out answers."""
    choices, mention = lessons.choices.values, lessons.choices.owners
    early, late = (
        ranker.calibrated(n.logits(choices.inputs[:, : len(n.weights)]), choices.is_stranger)
        for n in (ranker.lexical, ranker.full)
    )
    confidence = chain_confidence(early, mention, choices.is_stranger, lessons.chain[mention])
    confidence = confidence[lessons.choices.offsets[:-1]]
    order = np.argsort(-confidence)
    spoilt = (_are_right(late, lessons).astype(float) - _are_right(early, lessons)) * lessons.weight
    # The last point within the cost, since the sum rises and falls by chance on the way.
    affordable = np.flatnonzero(np.cumsum(spoilt[order]) <= cost * lessons.weight.sum())
    return max(float(confidence[order[affordable]].min(initial=1)), _LOWEST_EXIT)


def _are_right(logits: Array, lessons: Lessons) -> Array:
    choices, mention = lessons.choices.values, lessons.choices.owners
    scores, nil = answer_probabilities(logits, mention, choices.is_stranger, len(lessons))
    is_linked = (group_ranks(mention, -scores) == 0) & (scores >= STRANGER_COST * nil[mention])
    return np.where(
        group_max(mention, is_linked, len(lessons)),
        group_max(mention, is_linked & choices.is_right, len(lessons)),
        lessons.is_stranger,
    )


def _blend(prior: Array, counts: Array) -> Array:
    trials, strangers = counts
    return (strangers + prior * _UNKNOWN_PRIOR_WEIGHT) / (trials + _UNKNOWN_PRIOR_WEIGHT)
