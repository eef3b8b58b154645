"""What the rest of the package asks of a scorer."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from ..base.columns import Array, group_ranks
from ..kb.entities import Entities
from ..kb.store import KnowledgeBase
from ..reading.observation import Observation
from ..settings import Settings


@dataclass(frozen=True)
class Scores:
    """A score for each pair of a mention and a candidate. The pairs are sorted by mention."""

    mention: Array
    row: Array
    score: Array
    nil: Array | None = None
    """For each mention, the probability that it is a stranger, where scores are probabilities."""
    is_suggested: Array | None = None
    """For each pair, whether something other than the name brought the candidate."""

    def ranks(self, kb: KnowledgeBase) -> Array:
        """Each pair's place among its mention's, from 0. Ties fall the same way in any KB."""
        return group_ranks(self.mention, -self.score, kb.select(lambda e: e.key, self.row))

    def best(self, kb: KnowledgeBase) -> Array:
        """The top pair of each mention that has candidates."""
        return np.flatnonzero(self.ranks(kb) == 0)


class Scorer(Protocol):
    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings) -> Self:
        """Restore what `arrays` gave."""

    def arrays(self) -> Iterator[tuple[str, Array]]:
        """All learned state, under names that start with `scorer.`."""

    def score(self, seen: Observation, kb: KnowledgeBase, *, held_out: bool = False) -> Scores:
        """Find and score the candidates of every mention.

        With `held_out`, a scorer that can do so ignores the labels of the mention's own document.
        """

    def factors(self, seen: Observation, kb: KnowledgeBase) -> Mapping[str, Array]:
        """What each kind of evidence adds to or takes from each of the pairs of `score`."""

    def adjusted(self, kb: KnowledgeBase, changed: Entities | None = None) -> KnowledgeBase:
        """With any thresholds that this scorer reads set anew: all, or those near `changed`."""
        return kb
