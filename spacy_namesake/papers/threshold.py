"""The Namesakes paper's scorer: a mention's embedding against each entity's own thresholds."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np

from ..base.columns import Array, group_max
from ..encoding.base import unit
from ..kb.embeddings import row_dots
from ..kb.entities import Entities
from ..kb.store import KnowledgeBase
from ..names import parse_names
from ..reading.observation import Observation
from ..scoring.base import Scorer, Scores
from ..scoring.candidates.retrieval import sharing_a_word, with_given
from ..settings import Settings
from .adjustment import adjust, readjust


def similarity(products: Array, entity_threshold: Array, thresholds: Array) -> Array:
    """Equation 1 before its maximum over i: (e · e_i) / max(T, t_i)."""
    return products / np.maximum(entity_threshold, thresholds)


class ThresholdScorer(Scorer):
    """It learns nothing: the thresholds are in the KB."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings) -> Self:
        return cls()

    def arrays(self) -> Iterator[tuple[str, Array]]:
        return iter(())

    def score(self, seen: Observation, kb: KnowledgeBase, *, held_out: bool = False) -> Scores:
        return self._score(seen, kb)[0]

    def factors(self, seen: Observation, kb: KnowledgeBase) -> Mapping[str, Array]:
        scores, cosines = self._score(seen, kb)
        return {"mention vector": cosines, "entity's thresholds": scores.score - cosines}

    def adjusted(self, kb: KnowledgeBase, changed: Entities | None = None) -> KnowledgeBase:
        return adjust(kb) if changed is None else readjust(kb, changed)

    def _score(self, seen: Observation, kb: KnowledgeBase) -> tuple[Scores, Array]:
        found = sharing_a_word(parse_names(seen.batch.names), kb)
        mention, row = with_given(found, seen.given, kb)
        encoded, vector = np.unique(mention, return_inverse=True)
        vectors = unit(seen.observer.encoder.encode(seen.batch, encoded).first)

        rows, entity = np.unique(row, return_inverse=True)
        centres = kb.select(lambda entities: entities.centres, rows)
        pair, centre = centres.expand(entity)
        products = row_dots(vectors, vector[pair], centres.values.embedding.unit(), centre)
        entity_threshold = kb.select(lambda entities: entities.threshold, row)
        ratios = similarity(products, entity_threshold[pair], centres.values.threshold[centre])
        scores = Scores(mention, row, group_max(pair, ratios, len(row)))
        return scores, group_max(pair, products, len(row))
