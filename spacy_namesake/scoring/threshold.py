"""The Namesakes paper's scorer: a mention's embedding against each entity's own thresholds."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np

from ..candidates.retrieval import sharing_a_word, with_given
from ..columns import Array, group_max
from ..kb.embeddings import row_dots
from ..kb.entities import unit
from ..kb.store import KnowledgeBase
from ..observation import Observer
from ..settings import Settings
from ..text.batch import Batch
from ..text.names import parse_names
from .base import Scores


def similarity(products: Array, entity_threshold: Array, thresholds: Array) -> Array:
    """Equation 1 before its maximum over i: (e · e_i) / max(T, t_i)."""
    return products / np.maximum(entity_threshold, thresholds)


class ThresholdScorer:
    """It learns nothing: the thresholds are in the KB."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings) -> Self:
        return cls()

    def arrays(self) -> Iterator[tuple[str, Array]]:
        return iter(())

    def score(self, batch: Batch, kb: KnowledgeBase, observer: Observer) -> Scores:
        return self._score(batch, kb, observer)[0]

    def factors(self, batch: Batch, kb: KnowledgeBase, observer: Observer) -> Mapping[str, Array]:
        scores, cosines = self._score(batch, kb, observer)
        return {"mention vector": cosines, "entity's thresholds": scores.score - cosines}

    def _score(self, batch: Batch, kb: KnowledgeBase, observer: Observer) -> tuple[Scores, Array]:
        found = sharing_a_word(parse_names(batch.names), kb)
        mention, row = with_given(found, [m.candidates for m in batch.mentions], kb)
        encoded, vector = np.unique(mention, return_inverse=True)
        vectors = unit(observer.encoder.encode(batch, encoded).first)

        rows, entity = np.unique(row, return_inverse=True)
        examples = kb.select(lambda entities: entities.examples, rows)
        pair, example = examples.expand(entity)
        products = row_dots(vectors, vector[pair], examples.values.embedding.unit(), example)
        entity_threshold = kb.select(lambda entities: entities.threshold, row)
        ratios = similarity(products, entity_threshold[pair], examples.values.threshold[example])
        scores = Scores(mention, row, group_max(pair, ratios, len(row)))
        return scores, group_max(pair, products, len(row))
