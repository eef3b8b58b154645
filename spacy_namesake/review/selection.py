"""Which mentions to ask about."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from ..base.columns import Array, group_max, unique_pairs
from ..records import NIL, Link
from .pool import Pool

RANDOM_EVERY = 4
"""Every fourth question is drawn at random, to estimate the quality from."""

_UNTRIED = 0.15
"""More doubt for a name that has no answer yet: the linker may be sure of it, and wrong."""
_SAME_NAME, _SAME_CANDIDATE, _SAME_DOCUMENT = 0.2, 0.5, 0.7
"""How much of a question's worth is left, once another that has this in common is chosen."""

Turn = tuple[int, str]
"""A mention's number in the pool, and whether it is asked as `random` or as `chosen`."""


@dataclass(frozen=True)
class Selector:
    """What a linker makes of each mention of a pool."""

    pool: Pool
    links: Sequence[Link]
    doubt: Array
    """The chance that the link is wrong."""
    coverage: Array
    """1 with a candidate. Without, the share of the mentions with its NER label that have one."""
    candidate: Array
    """A number for the best candidate. Without one, for the name."""

    @classmethod
    def of(cls, pool: Pool, links: Sequence[Link]) -> Self:
        best = np.array(
            [link.candidates[0][0] if link.candidates else "" for link in links], object
        )
        candidate = np.where(best == "", ~pool.name, np.unique(best, return_inverse=True)[1])
        doubt, is_unknown = np.array([_doubt(link) for link in links]), best == ""
        # A name with no candidate can only be missed if the KB has its kind. NER finds all kinds.
        coverage = np.bincount(pool.kind, ~is_unknown) / np.bincount(pool.kind)
        coverage = np.where(is_unknown, coverage[pool.kind], 1)
        return cls(pool, links, doubt * coverage, coverage, candidate)

    def turns(self, done: Collection[int], limit: int) -> list[Turn]:
        """The most useful questions, with the random ones among them."""
        drawn = list(islice(self.pool.drawn(done), limit // RANDOM_EVERY))
        chosen = islice(self.useful({*done, *drawn}), limit - len(drawn))
        turns = [(number, "chosen") for number in chosen]
        for count, number in enumerate(drawn, 1):
            turns.insert(count * RANDOM_EVERY - 1, (number, "random"))
        return turns

    def useful(self, done: Collection[int]) -> Iterator[int]:
        """The mentions that are not done, each the most useful after those before it.

        A question is worth its own doubt, times that of all the mentions of its name.
        """
        pool = self.pool
        is_open = np.ones(len(pool), bool)
        is_open[list(done)] = False
        is_untried = np.bincount(pool.name, ~is_open)[pool.name] == 0
        # The mentions of a name in one document stand or fall together, and count once.
        names, _, chain = unique_pairs(pool.name, pool.document)

        def log_worth(doubt: Array) -> Array:
            settled = np.bincount(names, group_max(chain, doubt * is_open, len(names)))
            return np.log(doubt * settled[pool.name] + 1e-9)

        worth = log_worth(self.doubt)
        bonus = log_worth(self.doubt + _UNTRIED * is_untried * self.coverage) - worth
        worth[~is_open] = -np.inf
        for _ in range(is_open.sum()):
            number = int((worth + bonus).argmax())
            yield number
            worth[number], bonus[pool.name == pool.name[number]] = -np.inf, 0
            for groups, share in (
                (pool.name, _SAME_NAME),
                (self.candidate, _SAME_CANDIDATE),
                (pool.document, _SAME_DOCUMENT),
            ):
                worth[groups == groups[number]] += np.log(share)

    def alike(self, number: int, done: Collection[int]) -> list[int]:
        """The other open mentions of the name: first its document's, then those linked as it is."""
        pool = self.pool
        others = np.flatnonzero(pool.name == pool.name[number])
        apart = (groups[others] != groups[number] for groups in (self.candidate, pool.document))
        ordered = others[np.lexsort((-self.doubt[others], *apart))].tolist()
        return [other for other in ordered if other != number and other not in done]


def _doubt(link: Link) -> float:
    """The paper's scorer gives no chance of NIL, and 0 where it has no candidate."""
    if link.entity == NIL and not link.score:
        return 0.0
    return 1 - (link.score or 0)
