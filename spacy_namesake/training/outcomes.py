"""Choose a threshold from the answers on held-out mentions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.columns import Array
from ..errors import NamesakeError
from ..evaluation.intervals import design_effect, lower_bound
from ..linker import Linker
from ..records import NIL, Document, text_key

CONFIDENCE = 0.9
"""How sure a promise of precision is."""

_STEPS = 40
"""The thresholds that are tried: each lets in as many more links as the one before."""
_STARTS = (5, 10, 20, 40)
"""The steps at which a search begins: the surest eighth of the links, a quarter, half, and all."""
_RISK = (1 - CONFIDENCE) / (len(_STARTS) + 1)
"""A share for each search, and one held back as the scores were fitted to the same answers."""
_GROWTHS = np.geomspace(1.05, 100, 100)
"""How many times larger a dev set is imagined, to say how many answers it lacks."""


def representative(documents: Sequence[Document]) -> list[Document]:
    """Of the answers to `review`, keep the random ones. The others were chosen for being hard."""

    def sampled(document: Document) -> Document:
        mentions = (
            m if m.asked == "random" else replace(m, entity=None) for m in document.mentions
        )
        return replace(document, mentions=tuple(mentions))

    return [sampled(d) if any(m.asked for m in d.mentions) else d for d in documents]


@dataclass(frozen=True)
class _Trial:
    """The links that reach a threshold."""

    threshold: float
    share: float
    """Of them that are right."""
    units: float
    """How many independent trials they are worth."""
    surprise: float = 0.0
    """The links of one entity that the dev set lacks, as a share of these. They count as wrong."""

    def assures(self, growth: float = 1.0) -> float:
        return lower_bound(self.share / (1 + self.surprise / growth), self.units * growth, _RISK)


@dataclass(frozen=True)
class Outcomes:
    """The arrays have a row for each held-out mention that a threshold can link."""

    score: Array
    """Of the best candidate."""
    is_right: Array
    is_stranger: Array
    document: Array
    """A number for each distinct text."""
    entity: Array
    """A number for each true entity. A stranger's name stands for its entity."""
    answers: int
    """All the labelled mentions, those that no threshold would link included."""
    kb_size: int
    flaw: str = ""
    """Why these mentions cannot stand for the texts that they are from."""

    @classmethod
    def on(cls, linker: Linker, documents: Sequence[Document]) -> Self:
        documents = representative(documents)
        keys = [text_key(document.text) for document in documents]
        linked = zip(documents, keys, linker.link(documents, held_out=True), strict=True)
        judged = [
            (*link.contender, mention.entity, key, document.name(mention).casefold())
            for document, key, links in linked
            for mention, link in zip(document.mentions, links, strict=True)
            if mention.entity and link.contender
        ]
        entities = [f"{NIL} {name}" if gold == NIL else gold for _, _, gold, _, name in judged]
        return cls(
            score=np.array([score for _, score, *_ in judged]),
            is_right=np.array([best == gold for best, _, gold, *_ in judged], bool),
            is_stranger=linker.kb.find([gold for _, _, gold, *_ in judged]) < 0,
            document=np.unique(
                np.array([key for *_, key, _ in judged], np.uint64), return_inverse=True
            )[1],
            entity=np.unique(np.array(entities, object), return_inverse=True)[1],
            answers=sum(bool(m.entity) for document in documents for m in document.mentions),
            kb_size=len(linker.kb),
            flaw=_flaw(linker, documents),
        )

    def threshold_for_fewest_errors(self) -> float:
        """The threshold with the fewest wrong links, missed links and linked strangers."""
        scores, level = np.unique(-self.score, return_inverse=True)
        gains = np.cumsum(np.bincount(level, self.is_right.astype(float) - self.is_stranger))
        return float(-scores[gains.argmax()])

    def threshold_for_precision(self, precision: float, lowest: float) -> float:
        """The lowest threshold from `lowest` up at which that share of the links is surely right.

        A search goes down from its start and ends at the first threshold that fails. So it errs
        only if the first bad one passes, however many it tries.
        """
        if self.flaw:
            raise NamesakeError(
                f"The data cannot support a precision of {precision:.1%}: {self.flaw}"
            )
        trials = self._trials(lowest)
        passes = [trial.assures() >= precision for trial in trials]
        starts = [start - 1 for start in _STARTS if passes[start - 1]]
        if not starts:
            raise self._refusal(precision, [trials[start - 1] for start in _STARTS])
        return trials[[*passes, False].index(False, starts[-1]) - 1].threshold

    def _trials(self, lowest: float) -> list[_Trial]:
        """One for each step. No label has a say in where the steps are."""
        scores = self.score[self.score >= lowest]
        if not len(scores):
            return [_Trial(lowest, 0, 0)] * _STEPS
        thresholds = np.quantile(scores, 1 - np.arange(1, _STEPS) / _STEPS, method="lower")
        return [self._trial(threshold) for threshold in [*thresholds.tolist(), lowest]]

    def _trial(self, threshold: float) -> _Trial:
        linked = self.score >= threshold
        is_right = self.is_right[linked]
        document, entity = self.document[linked], self.entity[linked]
        # Errors come in clusters, and links that are all right cannot show how large those are.
        units = min(len(is_right) / design_effect(is_right, document, entity), len(set(document)))
        # Only entities that the dev set lacks can bring errors that it does not show.
        unseen = 1 - len(set(self.entity[~self.is_stranger])) / self.kb_size
        if unseen > 0:
            units = min(units, len(set(entity)) / unseen)
        # A few frequent strangers can make most of the errors, and a dev set may miss them all.
        usual_size = np.bincount(entity)[entity].mean()
        return _Trial(threshold, float(is_right.mean()), units, unseen * usual_size / len(entity))

    def _refusal(self, precision: float, starts: Sequence[_Trial]) -> NamesakeError:
        enough = (g for g in _GROWTHS if any(trial.assures(g) >= precision for trial in starts))
        if growth := next(enough, None):
            more = math.ceil(self.answers * (growth - 1))
            remedy = (
                f"It needs about {more:,} more answers, on other documents and entities, if those "
                "turn out like these. `namesake review` asks for them."
            )
        else:
            remedy = (
                f"Even of its surest links only {max(trial.share for trial in starts):.1%} are "
                "right, so a larger dev set would not do. Teach the linker with `namesake review`."
            )
        assured = math.floor(1000 * max(trial.assures() for trial in starts)) / 1000
        return NamesakeError(
            f"The data cannot support a precision of {precision:.1%}: the most that its "
            f"{self.answers:,} held-out answers assure is {assured:.1%}. {remedy} Or ask for less."
        )


def _flaw(linker: Linker, documents: Sequence[Document]) -> str:
    labelled = [m for document in documents for m in document.mentions if m.entity]
    if any(document.origin for document in documents):
        return (
            "the sheet's texts were not found, and an excerpt is not linked as its whole text is. "
            "Put them back where the sheet's column `source` says."
        )
    is_random = all(mention.asked == "random" for mention in labelled)
    if not is_random and (linker.kb.find([m.entity or NIL for m in labelled]) >= 0).all():
        return (
            "the dev set has no stranger, so their share in the texts is unknown. Label its "
            "strangers as NIL, or give the answers of `namesake review`, which has a random sample."
        )
    return ""
