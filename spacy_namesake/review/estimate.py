"""How right the links are, going by the answers to the random questions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..evaluation.intervals import interval
from ..linker import Linker
from ..records import NIL
from .pool import Pool

CONFIDENCE = 0.9
FEWEST = 5
"""Below this many answers, an interval is too wide to be worth showing."""

_GAP_COST = 3
"""The sample goes on past a question that was left open only if three answers follow for it."""


@dataclass(frozen=True)
class Share:
    """How many of a random sample are right."""

    right: int
    size: int

    @property
    def share(self) -> float:
        return self.right / max(self.size, 1)

    @property
    def bounds(self) -> tuple[float, float]:
        return interval(self.share, self.size, CONFIDENCE)

    def __str__(self) -> str:
        low, high = self.bounds
        return f"{self.share:.0%} ({low:.0%} to {high:.0%})"


@dataclass(frozen=True)
class Estimate:
    mentions: Share
    """Those that get the right entity, or rightly NIL."""
    links: Share
    """The same, of only those that get an entity: the precision."""

    @classmethod
    def of(
        cls,
        pool: Pool,
        linker: Linker,
        done: Mapping[int, str | None],
        threshold: float | None = None,
    ) -> Self:
        """Each mention of the sample is linked as if the KB had nothing from its document.

        Those that are `done` without an answer, such as by a skip, are left out.
        """
        labels = {number: label for number, label in done.items() if label}
        order = pool.shuffled[~np.isin(pool.shuffled, list(done.keys() - labels.keys()))]
        is_answered = np.isin(order, list(labels))
        length = np.cumsum(np.r_[0, np.where(is_answered, 1, -_GAP_COST)]).argmax()
        sample = order[:length][is_answered[:length]].tolist()
        documents = pool.labelled({number: labels[number] for number in sample})
        linked = zip(
            documents, linker.link(documents, threshold=threshold, held_out=True), strict=True
        )
        judged = [
            (link.entity, mention.entity if mention.entity in linker.kb else NIL)
            for document, links in linked
            for mention, link in zip(document.mentions, links, strict=True)
            if mention.entity
        ]
        everything = [given == true for given, true in judged]
        links = [given == true for given, true in judged if given != NIL]
        return cls(Share(sum(everything), len(everything)), Share(sum(links), len(links)))

    def __str__(self) -> str:
        if self.mentions.size < FEWEST:
            return (
                f"How right the links are is estimated once {FEWEST} random questions have answers."
            )
        links = f", and {self.links} of the links" if self.links.size >= FEWEST else ""
        return (
            f"Going by {self.mentions.size:,} random answers, {self.mentions} of the mentions are "
            f"right{links}. The intervals hold with {CONFIDENCE:.0%} confidence."
        )
