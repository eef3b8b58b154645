"""Train the ranker: first on the sample corpus, then from there on the user's own examples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from ..columns import Array, concat, group_max, group_ranks
from ..kb.entities import Entities
from ..linker import Linker, batched
from ..observation import Observation, Observer
from ..records import Document
from ..scoring.evidence import DOCUMENTS, POPULARITY, RIVALS, is_likeness
from ..scoring.links import STRANGER_COST
from ..scoring.network import Network, softmax_with_nil
from ..scoring.ranker import Ranker, chain_confidence
from ..text.batch import Batch
from .beliefs import allowed_steps, expected_weights, notable_changes
from .lessons import Lessons, Plan, Teacher
from .network import averaged, fit_network, linear_network, recalibrated, widened
from .outcomes import Outcomes
from .sample import sample_entities, sample_part

_OWN_PLAN = Plan(folds=20, stranger_share=0.12, hidden_rivals=0.05, respelt_weight=0.03)
_SAMPLE_PLAN = Plan(
    folds=3, stranger_share=0.25, hidden_rivals=0.4, respelt_weight=0.4, lone_weight=1
)
_NETWORKS = 3
_FEWEST_TO_TEACH = 25
_SAMPLE_PENALTY = 30
# Few lessons are held closer to the prior: they come from few names, and share their accidents.
_OWN_LESSONS, _OWN_PENALTIES = (100, 700), (8, 1.5)
# Where the KB has rivals, the rest of its greater likeness is taken to be real evidence.
_LEVEL_SHARE = 0.7
_FEWEST_FOR_EXITS = 400
_NEVER_ENCODE, _LOWEST_EXIT, _ALWAYS_ENCODE = 0.0, 0.7, 2.0
# Before any is seen, nine in ten names with no candidate are taken to be strangers.
_UNKNOWN_PRIOR, _UNKNOWN_PRIOR_WEIGHT = 0.9, 10


def fit(
    seen: Observation, examples: Array, listed: Entities | None, observer: Observer
) -> tuple[Ranker, Outcomes | None]:
    """The ranker, and its answers on the user's held-out mentions if there are any."""
    rng = np.random.default_rng(observer.settings.seed)
    sample_teacher, general = _sample_lessons(observer, rng)
    teacher = Teacher(seen, observer, rng)
    parts = [part for part in teacher.lessons(examples, listed, _OWN_PLAN) if len(part)]
    own = concat(parts) if parts else general[np.arange(0)]
    real = own[np.flatnonzero(~own.is_altered)]

    features, lexical_width = sample_teacher.features, sample_teacher.lexical_features
    has_vectors = len(features) > lexical_width
    lexical = _train(general, own, seen.batch, features[:lexical_width], rng)
    full = _train(general, own, seen.batch, features, rng) if has_vectors else lexical

    exit_confidence = _ALWAYS_ENCODE if has_vectors else _NEVER_ENCODE
    exit_cost = observer.settings.scorer.exit_cost
    if has_vectors and exit_cost and real.weight.sum() >= _FEWEST_FOR_EXITS:
        exit_confidence = _exit_confidence(lexical, full, real, exit_cost)
    unknown_is_nil = _blend(_UNKNOWN_PRIOR, teacher.unknown_strangers, teacher.unknown_names)
    ranker = Ranker(lexical, full, np.array(exit_confidence), unknown_is_nil)
    if not real:
        return ranker, None
    # How common strangers are is only a guess here, and a promise of precision should survive it.
    outcomes = _outcomes(full, real)
    return ranker, outcomes.replace(weight=outcomes.weight * (1 + 2 * outcomes.is_stranger))


def calibrate(linker: Linker, dev: Sequence[Document]) -> Linker:
    """Fit the probabilities to `dev`, which knows best how common strangers are."""
    ranker, kb = linker.scorer, linker.kb
    assert isinstance(ranker, Ranker)
    encodes = ranker.exit_confidence > _NEVER_ENCODE
    thorough = replace(ranker, exit_confidence=np.array(_ALWAYS_ENCODE)) if encodes else ranker
    columns, gold_rows = [], []
    is_labelled: list[bool] = []
    for documents in batched(dev, lambda document: document):
        batch = Batch.of(documents)
        candidates, judgements = thorough.judge(batch, kb, linker.observer)
        mention = candidates.mention + len(is_labelled)
        columns.append((mention, candidates.row, judgements[0].logits, judgements[-1].logits))
        gold_rows.append(kb.find([m.entity or "" for m in batch.mentions]))
        is_labelled += [bool(m.entity) for m in batch.mentions]
    mention, row, lexical_logits, full_logits = map(np.concatenate, zip(*columns, strict=True))
    gold, weight = np.concatenate(gold_rows), np.array(is_labelled, float)

    is_right = row == gold[mention]
    unknown = (np.bincount(mention, minlength=len(gold)) == 0) & (weight > 0)
    strangers = int((gold[unknown] < 0).sum())
    calibrated = replace(
        ranker,
        lexical=recalibrated(ranker.lexical, lexical_logits, mention, is_right, weight),
        full=recalibrated(ranker.full, full_logits, mention, is_right, weight),
        unknown_is_nil=_blend(float(ranker.unknown_is_nil), strangers, int(unknown.sum())),
    )
    return replace(linker, scorer=calibrated)


def _sample_lessons(observer: Observer, rng: np.random.Generator) -> tuple[Teacher, Lessons]:
    """From KBs of every size that a user may start with, down to a bare list of names."""
    part, entities = sample_part(), sample_entities()
    teacher = Teacher(observer.observe(part.batch, part.observed), observer, rng)
    described = observer.listed_rows([replace(entity, aliases=()) for entity in entities])
    named = observer.listed_rows([replace(entity, description="") for entity in entities])
    rounds = [
        (None, _SAMPLE_PLAN),
        (None, replace(_SAMPLE_PLAN, examples=4)),
        (None, replace(_SAMPLE_PLAN, examples=1)),
        (described, replace(_SAMPLE_PLAN, examples=2, weight=0.5)),
        (described, replace(_SAMPLE_PLAN, examples=0)),
        # With no context to go by, a name that has one bearer is the best evidence there is.
        (named, replace(_SAMPLE_PLAN, examples=0, weight=0.5, lone_weight=0, stranger_share=0.1)),
    ]
    lessons = [
        some for listed, plan in rounds for some in teacher.lessons(part.examples, listed, plan)
    ]
    return teacher, concat(lessons)


def _train(
    general: Lessons,
    own: Lessons,
    batch: Batch,
    features: Sequence[tuple[str, str]],
    rng: np.random.Generator,
) -> Network:
    """Fit on the sample's lessons, then on the user's, which were made from `batch`."""
    scales = notable_changes(features)
    inputs, own_inputs = (ls.choices.values.inputs[:, : len(features)] for ls in (general, own))
    expected = linear_network(inputs.mean(axis=0), expected_weights(features))
    limits = allowed_steps(features)
    prior = fit_network(
        general, inputs, expected, scales=scales, penalty=_SAMPLE_PENALTY, rng=rng, limits=limits
    )
    # Long or specialised texts are all more alike than the sample's, so measure from their level.
    level = _level_above(general, own, features.index(DOCUMENTS))[: len(features)]
    labels = {mention.entity for mention in batch.mentions if mention.entity}
    level *= _LEVEL_SHARE if len(labels) > 1 else 1
    prior = replace(prior, centre=prior.centre + level * np.array([*map(is_likeness, features)]))

    # The lessons of a single entity have no stranger, and would teach it to link everything.
    lessons = own.weight[~own.is_altered].sum()
    if len(labels) < 2 or lessons < _FEWEST_TO_TEACH:
        return prior
    # Counts leak, as a held-out mention leaves its entity one short, and they vary only from name
    # to name. Noise hides the leak, and trusts them less when names are few.
    is_count = np.array([kind in (POPULARITY, RIVALS) for kind, _ in features])
    noise = (is_count * (0.2 + 2 / np.sqrt(len(set(batch.names)) + 1))).astype(np.float32)
    networks = [
        fit_network(
            own,
            own_inputs + noise * rng.standard_normal(own_inputs.shape, np.float32),
            widened(prior),
            scales=scales,
            penalty=float(np.interp(lessons, _OWN_LESSONS, _OWN_PENALTIES)),
            rng=rng,
        )
        for _ in range(_NETWORKS)
    ]
    return averaged(networks, own_inputs.mean(axis=0))


def _level_above(general: Lessons, own: Lessons, size: int) -> Array:
    """How far each feature of the user's right choices is above the sample's of like `size`.

    `size` is the column that says how many documents an entity has.
    """
    usual, seen = (
        ls.choices.values.inputs[ls.choices.values.is_right & ~ls.is_altered[ls.choices.owners]]
        for ls in (general, own)
    )
    if not len(seen):
        return np.zeros(seen.shape[1], np.float32)
    nearness = softmax(-4 * (usual[:, size] - seen[:, size].mean()) ** 2)
    return (seen - nearness @ usual).sum(axis=0) / (len(seen) + 1)


def _logits(network: Network, lessons: Lessons) -> Array:
    return network.logits(lessons.choices.values.inputs[:, : len(network.centre)])


def _outcomes(network: Network, lessons: Lessons) -> Outcomes:
    """A row a lesson. One that is taken for a stranger has the score 0."""
    mention, is_right = lessons.choices.owners, lessons.choices.values.is_right
    scores, nil = softmax_with_nil(_logits(network, lessons), mention, len(lessons))
    best = group_ranks(mention, -scores) == 0
    is_stranger = ~group_max(mention, is_right, len(lessons))
    contending = scores[best] * (scores[best] >= STRANGER_COST * nil)
    return Outcomes(contending, is_right[best], is_stranger, lessons.weight)


def _exit_confidence(lexical: Network, full: Network, lessons: Lessons, cost: float) -> float:
    """The lowest confidence at which stopping early spoils at most `cost` of held-out answers."""
    choices = lessons.choices
    confidence = chain_confidence(
        _logits(lexical, lessons), choices.owners, lessons.chain[choices.owners]
    )
    confidence = confidence[choices.offsets[:-1]]
    early, late = (_outcomes(network, lessons) for network in (lexical, full))
    right_early, right_late = (
        np.where(o.score > 0, o.is_right, o.is_stranger) for o in (early, late)
    )
    order = np.argsort(-confidence)
    spoilt = np.cumsum(((right_late.astype(float) - right_early) * lessons.weight)[order])
    too_costly = np.flatnonzero(spoilt > cost * lessons.weight.sum())
    return float(confidence[order[too_costly]].max(initial=_LOWEST_EXIT))


def _blend(prior: float, hits: int, trials: int) -> Array:
    return np.array((hits + prior * _UNKNOWN_PRIOR_WEIGHT) / (trials + _UNKNOWN_PRIOR_WEIGHT))
