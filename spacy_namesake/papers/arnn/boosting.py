"""Section 5.2: train the boosted trees, on what the network says of mentions it has not seen."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier

from ...base.columns import Array
from ...kb.rows import Part
from ...linker import Linker
from ...reading.observation import Observer
from ...records import Entity
from ...scoring.base import Scorer
from ...settings import Settings
from ...text.batch import Batch
from ..calibration import calibrate
from . import training
from .corpus import knowledge_base
from .encoder import ArnnEncoder
from .features import candidates, tree_inputs
from .scorer import ArnnScorer, Boosting, classify
from .trees import Trees

__all__ = ["calibrate", "fit", "untrained"]

_LEARNING_RATE, _DEPTH = 0.02, 4
_FOLDS = 2
_PATIENCE = 20
_FEWEST_OF_A_KIND = 20

logger = logging.getLogger(__name__)


def untrained(settings: Settings) -> ArnnScorer:
    return ArnnScorer()


def fit(linker: Linker, part: Part | None) -> Scorer:
    """The trees need networks that were trained on texts, so a refit leaves them as they are."""
    settings = linker.settings
    if part is None or not settings.arnn.trees:
        return linker.scorer
    entities = linker.kb.listed(linker.kb.rows)
    entities = [entity for entity in entities if entity.name or entity.aliases]
    folds = list(_held_out(part, entities, linker.observer))
    is_right = np.concatenate([np.zeros(0, bool), *(labels for _, labels in folds)])
    if np.bincount(is_right, minlength=2).min() < _FEWEST_OF_A_KIND:
        logger.info("Too few mentions have rivals to train the trees. The classifier decides.")
        return ArnnScorer()
    model = GradientBoostingClassifier(
        learning_rate=_LEARNING_RATE,
        max_depth=_DEPTH,
        n_estimators=settings.arnn.trees,
        n_iter_no_change=_PATIENCE,
        init="zero",
        random_state=settings.seed,
    ).fit(np.concatenate([inputs for inputs, _ in folds]), is_right)
    return ArnnScorer(Boosting(as_trees(model), np.array(len(part.examples))))


def as_trees(model: GradientBoostingClassifier) -> Trees:
    """From a model that was fitted with `init="zero"`."""
    trees = [estimator.tree_ for estimator in model.estimators_[:, 0]]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum(sizes) - sizes
    children = np.concatenate([np.c_[tree.children_left, tree.children_right] for tree in trees])
    own = np.arange(len(children))[:, None]
    return Trees(
        roots=roots,
        feature=np.concatenate([tree.feature for tree in trees]).clip(0),
        threshold=np.concatenate([tree.threshold for tree in trees]),
        children=np.where(children < 0, own, children + np.repeat(roots, sizes)[:, None]),
        value=np.concatenate([tree.value.ravel() for tree in trees]) * model.learning_rate,
    )


def _held_out(
    part: Part, entities: Sequence[Entity], observer: Observer
) -> Iterator[tuple[Array, Array]]:
    """For each fold, the trees' inputs by a network and a KB without it, and which pairs are right.

    On its own examples the network is almost never wrong, and the trees would learn only that.
    """
    assert isinstance(observer.encoder, ArnnEncoder)
    batch, settings, runtime = part.batch, observer.settings, observer.encoder.runtime
    examples = part.examples
    rng = np.random.default_rng(settings.seed)
    fold_of = (rng.permutation(len(batch.documents)) % _FOLDS)[batch.document]
    for fold in range(_FOLDS):
        kept = examples[fold_of[examples] != fold]
        if len(kept) in (0, len(examples)):
            continue
        rest = Part(batch, kept, np.intersect1d(kept, part.observed))
        encoder, vectors = training.fit(rest, entities, settings, runtime, Batch.of([]))
        kb = knowledge_base(replace(observer, encoder=encoder), rest, entities, vectors)
        mention, row = candidates(batch, kb)
        pairs = mention, row = mention[fold_of[mention] == fold], row[fold_of[mention] == fold]
        inputs = tree_inputs(batch, pairs, kb, classify(batch, pairs, kb, encoder), len(kept))
        gold = kb.find([each.entity or "" for each in batch.mentions])
        is_example = np.isin(mention, examples)
        yield inputs[is_example], (row == gold[mention])[is_example]
