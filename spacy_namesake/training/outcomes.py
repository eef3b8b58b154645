"""Choose a threshold from the answers on held-out mentions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..columns import Array, Table
from ..errors import NamesakeError
from ..linker import Linker
from ..records import NIL, Document

# Precision has to hold with 90% confidence, on one side.
_Z = 1.28


@dataclass(frozen=True)
class Outcomes(Table):
    """A row for each held-out mention that a threshold can link."""

    score: Array
    """Of the best candidate."""
    is_right: Array
    is_stranger: Array
    weight: Array

    @classmethod
    def on(cls, linker: Linker, documents: Sequence[Document]) -> Self:
        judged = [
            (*link.contender, mention.entity or NIL)
            for document, links in zip(documents, linker.link(documents), strict=True)
            for mention, link in zip(document.mentions, links, strict=True)
            if mention.entity and link.contender
        ]
        return cls(
            score=np.array([score for _, score, _ in judged]),
            is_right=np.array([best == gold for best, _, gold in judged], bool),
            is_stranger=linker.kb.find([gold for _, _, gold in judged]) < 0,
            weight=np.ones(len(judged)),
        )

    def threshold_for_fewest_errors(self) -> float:
        """The threshold with the fewest wrong links, missed links and linked strangers."""
        thresholds, gains = self._totals(self.is_right.astype(float) - self.is_stranger)
        return float(thresholds[gains.argmax()])

    def threshold_for_precision(self, precision: float, lowest: float) -> float:
        """The lowest threshold from `lowest` up at which that share of the links is right."""
        linked = self[self.score >= lowest]
        thresholds, links = linked._totals(np.ones(len(linked)))
        share, slack = linked._totals(linked.is_right)[1] / links, _Z**2 / links
        # Wilson's lower bound.
        assured = (share + slack / 2 - np.sqrt(slack * share * (1 - share) + slack**2 / 4)) / (
            1 + slack
        )
        enough = np.flatnonzero(assured >= precision)
        if not len(enough):
            raise NamesakeError(
                f"The data cannot support a precision of {precision:.1%}: the most that its "
                f"{len(linked):,} held-out links assure is {assured.max(initial=0):.1%}. Ask for "
                "less, or give more labelled mentions, best of all as a dev set."
            )
        return lowest if enough[-1] == len(thresholds) - 1 else float(thresholds[enough[-1]])

    def _totals(self, values: Array) -> tuple[Array, Array]:
        """Each score from the highest down, and the weighted sum of the values that reach it."""
        scores, level = np.unique(-self.score, return_inverse=True)
        return -scores, np.cumsum(np.bincount(level, values * self.weight))
