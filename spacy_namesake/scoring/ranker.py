"""The default scorer: words first, and the encoder only for the mentions that they leave open."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit

from ..base.columns import Array, flatten, group_max, unflatten, unique_pairs
from ..kb.store import KnowledgeBase
from ..settings import Settings
from . import features
from .base import Scorer, Scores
from .features.counts import OPEN_TO_STRANGERS
from .network import Network
from .pairs import Pairs
from .probabilities import answer_probabilities
from .queries import Queries
from .unknown import suggestions, wordings

NEVER_ENCODE, ALWAYS_ENCODE = 0.0, 2.0
UNKNOWN_STRANGER_RATE = 0.5
"""How often a short form is a stranger's, while nothing shows it."""
# For each `Wording`: how many times as likely a stranger is to fit no candidate as an entity is.
_UNFITTING = 40, 8, 1
# However common strangers are, "your mother" may be on the list.
_SUREST_UNFITTING = 1, 1, 0.8


@dataclass(frozen=True)
class Judgement:
    """The ranker's view of a batch's pairs."""

    pairs: Pairs
    logits: Array
    encoded: Array
    """The pairs that the full network judged."""
    encoded_inputs: Array
    """Shape (encoded, len(features.ALL))."""


@dataclass(frozen=True)
class Ranker(Scorer):
    lexical: Network
    full: Network
    """Reads the encoder's vectors as well."""
    exit_confidence: Array
    """A mention is encoded if the lexical network is less sure of it than this. A scalar."""
    unknown_is_nil: Array
    """How often a mention that no candidate fits is a stranger's. A value a `Wording`."""
    calibration: Array
    """What a dev set says to multiply the log odds by, and to add to an entity's. Shape (2,)."""
    calendar: Array
    """The dates of a sample of the documents that were learned from, as years."""

    @classmethod
    def untrained(cls, settings: Settings, stranger_rate: float = UNKNOWN_STRANGER_RATE) -> Self:
        """The starting weights, for a collection in which strangers are so common."""
        level = -logit(stranger_rate)
        return cls(
            lexical=Network.starting(features.LEXICAL).shifted(OPEN_TO_STRANGERS, level),
            full=Network.starting(features.ALL).shifted(OPEN_TO_STRANGERS, level),
            exit_confidence=np.array(ALWAYS_ENCODE if settings.encoder.context else NEVER_ENCODE),
            unknown_is_nil=expit(np.log(_UNFITTING) - level).clip(max=_SUREST_UNFITTING),
            calibration=np.array([1.0, 0.0]),
            calendar=np.zeros(0, np.float32),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings) -> Self:
        saved = unflatten(cls, "scorer", arrays)
        lexical, full = saved.lexical.reading(features.LEXICAL), saved.full.reading(features.ALL)
        return replace(saved, lexical=lexical, full=full)

    def arrays(self) -> Iterator[tuple[str, Array]]:
        return flatten(self, "scorer")

    def score(self, seen: Queries, kb: KnowledgeBase, *, held_out: bool = False) -> Scores:
        return self._scores(self.judge(seen, kb, held_out=held_out))[0]

    def factors(self, seen: Queries, kb: KnowledgeBase) -> Mapping[str, Array]:
        """How far the log odds would fall without each kind of evidence."""
        judgement = self.judge(seen, kb)
        pairs, kinds = judgement.pairs, np.array([feature.kind for feature in features.ALL])
        judged, factors = self._scores(judgement)[1], {}
        for kind in dict.fromkeys(kinds.tolist()):
            without = self.lexical.without(pairs.inputs, kinds == kind)
            without[judgement.encoded] = self.full.without(judgement.encoded_inputs, kinds == kind)
            effects = (judgement.logits - without) * self.calibration[0]
            factors[kind] = np.append(effects, 0)[judged]
        return factors

    def judge(self, seen: Queries, kb: KnowledgeBase, *, held_out: bool = False) -> Judgement:
        """The lexical network's log odds, and the full one's for the chains that it leaves open."""
        pairs = Pairs.of(seen, kb, self.calendar, held_out=held_out)
        evidence, logits = pairs.evidence, self.lexical.logits(pairs.inputs)
        sureness = self.sureness(logits, evidence.mention, evidence.is_stranger, evidence.chain)
        encoded = np.flatnonzero(sureness < self.exit_confidence)
        inputs = np.zeros((0, len(features.ALL)), np.float32)
        if len(encoded):
            inputs = pairs.encoded(encoded)
            logits[encoded] = self.full.logits(inputs)
        return Judgement(pairs, logits, encoded, inputs)

    def sureness(self, logits: Array, mention: Array, is_stranger: Array, chain: Array) -> Array:
        """For each pair, how sure the lexical `logits` are of the least certain in its chain."""
        mentions, logits = mention.max(initial=0) + 1, self.calibrated(logits, is_stranger)
        scores, nil = answer_probabilities(logits, mention, is_stranger, mentions)
        confidence = np.maximum(group_max(mention, scores, mentions), nil)[mention]
        return -group_max(chain, -confidence, chain.max(initial=0) + 1, empty=-1)[chain]

    def _scores(self, judgement: Judgement) -> tuple[Scores, Array]:
        """With each pair's place in the judgement, or -1 if its candidate is only suggested."""
        evidence, unknown = judgement.pairs.evidence, judgement.pairs.unknown
        seen, named = evidence.queries, np.flatnonzero(~evidence.is_stranger)
        logits = self.calibrated(judgement.logits, evidence.is_stranger)
        score, nil = answer_probabilities(logits, evidence.mention, evidence.is_stranger, len(seen))
        scores = Scores(evidence.mention[named], evidence.row[named], score[named], nil)
        if not len(unknown):
            return scores, named
        wording = wordings(seen.namings[mention] for mention in unknown.tolist())
        unlisted = np.zeros(len(seen))
        unlisted[unknown] = nil[unknown] * (1 - self.unknown_is_nil[wording])
        more = suggestions(seen, evidence.kb, scores, unknown, wording)
        mention, row, pair = unique_pairs(
            np.r_[scores.mention, more.mention], np.r_[scores.row, more.row]
        )
        score = np.bincount(pair, np.r_[scores.score, more.score * unlisted[more.mention]])
        judged = group_max(pair[: len(named)], named, len(mention), empty=-1)
        return Scores(mention, row, score, nil - unlisted, is_suggested=judged < 0), judged

    def calibrated(self, logits: Array, is_stranger: Array) -> Array:
        stretch, shift = self.calibration
        return logits * stretch + shift * ~is_stranger
