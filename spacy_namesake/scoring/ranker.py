"""The default scorer: words first, and the encoder only for the mentions that they leave open."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base.columns import Array, flatten, group_max, unflatten
from ..kb.store import KnowledgeBase
from ..records import SURE
from ..settings import Settings
from . import features
from .base import Scorer, Scores
from .features.names import UNIQUE
from .network import Network, softmax_with_nil
from .pairs import Pairs, is_no_name
from .queries import Queries

NEVER_ENCODE, ALWAYS_ENCODE = 0.0, 2.0
# How often a mention that no candidate fits is a stranger's, before any is seen: a name, and not.
_UNKNOWN_PRIOR = 0.95, 0.7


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
    """How often a mention that no candidate fits is a stranger's. Shape (2,): see `is_no_name`."""
    calibration: Array
    """What a dev set says to multiply the log odds by, and to add to an entity's. Shape (2,)."""
    calendar: Array
    """The dates of a sample of the documents that were learned from, as years."""

    @classmethod
    def untrained(cls, settings: Settings) -> Self:
        return cls(
            lexical=Network.starting(features.LEXICAL),
            full=Network.starting(features.ALL),
            exit_confidence=np.array(ALWAYS_ENCODE if settings.encoder.context else NEVER_ENCODE),
            unknown_is_nil=np.array(_UNKNOWN_PRIOR),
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
        judgement = self.judge(seen, kb, held_out=held_out)
        evidence = judgement.pairs.evidence
        mention, is_entity = evidence.mention, ~evidence.is_stranger
        logits = self.calibrated(judgement.logits, evidence.is_stranger)
        scores, nil = answer_probabilities(logits, mention, evidence.is_stranger, len(seen))
        unknown = judgement.pairs.unknown
        nil[unknown] *= self.unknown_is_nil[is_no_name(seen.namings[i] for i in unknown)]
        return Scores(mention[is_entity], evidence.row[is_entity], scores[is_entity], nil)

    def factors(self, seen: Queries, kb: KnowledgeBase) -> Mapping[str, Array]:
        """How far the log odds would fall without each kind of evidence."""
        judgement = self.judge(seen, kb)
        pairs, kinds = judgement.pairs, np.array([feature.kind for feature in features.ALL])
        factors = {}
        for kind in dict.fromkeys(kinds.tolist()):
            without = self.lexical.without(pairs.inputs, kinds == kind)
            without[judgement.encoded] = self.full.without(judgement.encoded_inputs, kinds == kind)
            effects = (judgement.logits - without) * self.calibration[0]
            factors[kind] = effects[~pairs.evidence.is_stranger]
        return factors

    def judge(self, seen: Queries, kb: KnowledgeBase, *, held_out: bool = False) -> Judgement:
        """The lexical network's log odds, and the full one's for the chains that it leaves open."""
        pairs = Pairs.of(seen, kb, self.calendar, held_out=held_out)
        evidence, logits = pairs.evidence, self.lexical.logits(pairs.inputs)
        sureness = self.sureness(
            logits, pairs.inputs, evidence.mention, evidence.is_stranger, evidence.chain
        )
        encoded = np.flatnonzero(sureness < self.exit_confidence)
        inputs = np.zeros((0, len(features.ALL)), np.float32)
        if len(encoded):
            inputs = pairs.encoded(encoded)
            logits[encoded] = self.full.logits(inputs)
        return Judgement(pairs, logits, encoded, inputs)

    def sureness(
        self, logits: Array, inputs: Array, mention: Array, is_stranger: Array, chain: Array
    ) -> Array:
        """For each pair, how sure the lexical `logits` are of the least certain in its chain."""
        mentions, logits = mention.max(initial=0) + 1, self.calibrated(logits, is_stranger)
        scores, nil = answer_probabilities(logits, mention, is_stranger, mentions)
        confidence = np.maximum(group_max(mention, scores, mentions), nil)[mention]
        least = -group_max(chain, -confidence, chain.max(initial=0) + 1, empty=-1)[chain]
        # Such a name carries a link by itself, and only the encoder sees a contradiction.
        unique = chain[inputs[:, features.LEXICAL.index(UNIQUE)] > 0]
        return np.where(np.isin(chain, unique) & (least < SURE), 0, least)

    def calibrated(self, logits: Array, is_stranger: Array) -> Array:
        stretch, shift = self.calibration
        return logits * stretch + shift * ~is_stranger


def answer_probabilities(
    logits: Array, mention: Array, is_stranger: Array, mentions: int
) -> tuple[Array, Array]:
    """Of each pair, and of NIL for each mention: of a known stranger, or of a new one."""
    scores, nil = softmax_with_nil(logits, mention, mentions)
    return scores * ~is_stranger, nil + np.bincount(mention, scores * is_stranger, mentions)
