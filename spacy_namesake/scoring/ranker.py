"""The default scorer: words first, and the encoder only for the mentions that they leave open."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..candidates.coreference import read_namings
from ..candidates.shortlist import Candidates, shortlist
from ..columns import Array, flatten, group_max, unflatten
from ..kb.store import KnowledgeBase
from ..observation import Observer
from ..settings import Settings
from ..text.batch import Batch
from .base import Scores
from .evidence import (
    DESCRIPTION_ONLY,
    NAME_ONLY,
    Features,
    as_inputs,
    context_evidence,
    name_evidence,
    term_evidence,
    vector_evidence,
)
from .network import Network, softmax_with_nil

_LOOK_ALIKE_LOGIT, _NAME_ONLY_LOGIT = -2.5, 1.0


@dataclass(frozen=True)
class Judgement:
    """One network's view of some of a batch's pairs."""

    network: Network
    pairs: Array
    features: Features
    logits: Array


@dataclass(frozen=True)
class Ranker:
    lexical: Network
    full: Network
    """Reads the vectors as well."""
    exit_confidence: Array
    """A mention is encoded if the lexical network is less sure of it than this. A scalar."""
    unknown_is_nil: Array
    """How often a name that has no candidate is a stranger. A scalar."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], settings: Settings) -> Self:
        return unflatten(cls, "scorer", arrays)

    def arrays(self) -> Iterator[tuple[str, Array]]:
        return flatten(self, "scorer")

    def score(self, batch: Batch, kb: KnowledgeBase, observer: Observer) -> Scores:
        candidates, judgements = self.judge(batch, kb, observer)
        logits = np.zeros(len(candidates))
        for judgement in judgements:
            logits[judgement.pairs] = judgement.logits
        scores, nil = softmax_with_nil(logits, candidates.mention, len(batch))
        nil[np.bincount(candidates.mention, minlength=len(batch)) == 0] = self.unknown_is_nil
        return Scores(candidates.mention, candidates.row, scores, nil)

    def factors(self, batch: Batch, kb: KnowledgeBase, observer: Observer) -> Mapping[str, Array]:
        """How the log odds would fall if each kind of evidence were merely typical."""
        candidates, judgements = self.judge(batch, kb, observer)
        factors: dict[str, Array] = {}
        for judgement in judgements:
            kinds = np.array([kind for kind, _ in judgement.features])
            inputs, network = as_inputs(judgement.features), judgement.network
            for kind in dict.fromkeys(kinds.tolist()):
                without = network.logits(np.where(kinds == kind, network.centre, inputs))
                effects = factors.setdefault(kind, np.zeros(len(candidates)))
                effects[judgement.pairs] = judgement.logits - without
        return factors

    def judge(
        self, batch: Batch, kb: KnowledgeBase, observer: Observer
    ) -> tuple[Candidates, list[Judgement]]:
        """The lexical network's judgement of all pairs, then the full one's of those left open."""
        given = [mention.candidates for mention in batch.mentions]
        namings, chains = read_namings(batch, use_document=observer.settings.scorer.use_document)
        candidates = shortlist(
            namings,
            kb,
            given=given,
            nearby=lambda rows: observer.bags(batch, rows)["nearby"],
        )
        candidates = candidates.replace(chain=chains[candidates.mention])
        bags = observer.bags(batch, np.unique(candidates.mention))
        features = name_evidence(candidates, kb)
        features |= context_evidence(candidates, term_evidence(candidates, bags, kb))
        logits = _logits(self.lexical, features, candidates)
        judgements = [Judgement(self.lexical, np.arange(len(candidates)), features, logits)]

        sureness = chain_confidence(logits, candidates.mention, candidates.chain)
        # The exit was earned on entities that have mentions, and a description has few words.
        described = candidates.chain[features[DESCRIPTION_ONLY]]
        sureness[np.isin(candidates.chain, described)] = 0
        pairs = np.flatnonzero(sureness < self.exit_confidence)
        if len(pairs):
            unsettled = candidates[pairs]
            rows = np.unique(unsettled.mention)
            vectors = observer.encoder.encode(batch, rows).spread(rows, len(batch))
            features = {name: column[pairs] for name, column in features.items()}
            features |= context_evidence(unsettled, vector_evidence(unsettled, vectors, kb))
            logits = _logits(self.full, features, unsettled)
            judgements.append(Judgement(self.full, pairs, features, logits))
        return candidates, judgements


def _logits(network: Network, features: Features, candidates: Candidates) -> Array:
    """The network's log odds, but for the two cases that the name alone settles.

    No context outweighs a name that is plainly somebody else's, and none speaks against the only
    bearer of a name if nothing else is known of that entity.
    """
    logits, mention = network.logits(as_inputs(features)), candidates.mention
    bears = candidates.comparison.same_name | (candidates.leader > 0)
    is_unopposed = bears & (np.bincount(mention, bears)[mention] == 1) & (candidates.leader >= 0)
    logits = np.where(is_unopposed & features[NAME_ONLY], logits.clip(_NAME_ONLY_LOGIT), logits)
    return np.where(candidates.is_look_alike, np.minimum(logits, _LOOK_ALIKE_LOGIT), logits)


def scopes(batch: Batch, settings: Settings) -> Array:
    """Number the mentions so that only those with one number inform each other."""
    return batch.document if settings.scorer.use_document else np.arange(len(batch))


def chain_confidence(logits: Array, mention: Array, chain: Array) -> Array:
    """For each pair, the probability of the least certain answer in its chain."""
    mentions = mention.max(initial=0) + 1
    scores, nil = softmax_with_nil(logits, mention, mentions)
    confidence = np.maximum(group_max(mention, scores, mentions), nil)[mention]
    return -group_max(chain, -confidence, chain.max(initial=0) + 1, empty=-1)[chain]
