"""The noisy-text paper's scorer: its classifier, alone or under its boosted trees."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from ...base.columns import Array, flatten, unflatten
from ...encoding.base import unit
from ...kb.profiles import Profiles
from ...kb.store import KnowledgeBase
from ...reading.observation import Observation
from ...scoring.base import Scorer, Scores
from ...scoring.candidates.retrieval import Pairs
from ...settings import Settings
from ...text.batch import Batch
from .encoder import ArnnEncoder
from .features import candidates, tree_inputs
from .trees import Trees


@dataclass(frozen=True)
class Boosting:
    trees: Trees
    all_mentions: Array
    """What priors are shares of. It is fixed, so that an edit moves no other entity's. A scalar."""


@dataclass(frozen=True)
class ArnnScorer(Scorer):
    """Each candidate is judged by itself, so a mention's scores need not add up to 1."""

    boosting: Boosting | None = None

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings) -> Self:
        has_trees = "scorer.trees.roots" in arrays
        return cls(unflatten(Boosting, "scorer", arrays) if has_trees else None)

    def arrays(self) -> Iterator[tuple[str, Array]]:
        return flatten(self.boosting, "scorer") if self.boosting else iter(())

    def score(self, seen: Observation, kb: KnowledgeBase, *, held_out: bool = False) -> Scores:
        pairs, _, log_odds = self._judge(seen, kb)
        return Scores(*pairs, expit(log_odds.astype(np.float64)))

    def factors(self, seen: Observation, kb: KnowledgeBase) -> Mapping[str, Array]:
        _, of_network, log_odds = self._judge(seen, kb)
        return {"nearby words": of_network, "name and popularity": log_odds - of_network}

    def _judge(self, seen: Observation, kb: KnowledgeBase) -> tuple[Pairs, Array, Array]:
        """The pairs, and their log odds before the trees and after."""
        batch, encoder = seen.batch, seen.observer.encoder
        assert isinstance(encoder, ArnnEncoder)
        pairs = candidates(batch, kb)
        log_odds = classify(batch, pairs, kb, encoder)
        if self.boosting is None:
            return pairs, log_odds, log_odds
        inputs = tree_inputs(batch, pairs, kb, log_odds, float(self.boosting.all_mentions))
        return pairs, log_odds, self.boosting.trees.log_odds(inputs)


def classify(batch: Batch, pairs: Pairs, kb: KnowledgeBase, encoder: ArnnEncoder) -> Array:
    """The classifier's log odds. An entity with no embedding ties with its rivals and with NIL."""
    mention, row = pairs
    rows, entity = np.unique(row, return_inverse=True)
    embeddings = Profiles.of(kb, rows).vectors("context")
    log_odds = encoder.log_odds(batch, mention, unit(embeddings), entity)
    has_embedding = embeddings[entity].any(axis=1)
    return np.where(has_embedding, log_odds, -np.log(np.bincount(mention)[mention]))
