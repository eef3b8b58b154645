"""Training data for the ranker, from the KB's own examples.

Each mention is scored against a KB that was built without its document. Hiding its entity makes it
a stranger. Hiding rivals too keeps the length of a candidate list from giving the answer away.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..candidates.coreference import read_namings
from ..candidates.shortlist import Candidates, shortlist
from ..columns import Array, Ragged, Strings, Table, concat, group_ranks
from ..kb.entities import Entities, id_keys
from ..kb.merging import merge_rows
from ..kb.store import KnowledgeBase
from ..names import Namings
from ..observation import Observation, Observer
from ..scoring.evidence import (
    as_inputs,
    context_evidence,
    name_evidence,
    term_evidence,
    vector_evidence,
)
from .respelling import respell

# An entity's mentions weigh at most this much together, so that a few famous ones teach no more.
_ENTITY_WEIGHT = 60
_MOST_PAIRS = 100_000
_IMPOSTOR_WEIGHT = 0.5


@dataclass(frozen=True)
class Plan:
    folds: int
    stranger_share: float
    hidden_rivals: float
    respelt_weight: float
    lone_weight: float = 0.0
    """Of lessons with one candidate, which is right in half of them."""
    examples: int | None = None
    """How many examples an entity keeps in a fold's KB, if not all."""
    weight: float = 1.0


@dataclass(frozen=True)
class Choices(Table):
    inputs: Array
    is_right: Array


@dataclass(frozen=True)
class Lessons(Table):
    """A row a mention. A stranger has no right choice."""

    choices: Ragged[Choices]
    weight: Array
    chain: Array
    is_altered: Array
    """Whether its name was changed. Such a lesson says nothing of real error rates."""


class Teacher:
    """Makes lessons from one observation, and counts what becomes of names with no candidate."""

    def __init__(self, seen: Observation, observer: Observer, rng: np.random.Generator) -> None:
        self._seen, self._observer, self._rng = seen, observer, rng
        self._keys = id_keys(Strings.of(m.entity or "" for m in seen.batch.mentions))
        _, entity, counts = np.unique(
            self._keys[seen.rows], return_inverse=True, return_counts=True
        )
        self._weights = np.zeros(len(seen.batch))
        self._weights[seen.rows] = np.minimum(1, _ENTITY_WEIGHT / counts[entity])
        self._weights[[not mention.is_example for mention in seen.batch.mentions]] = 1
        self._chains = 0
        use_document = observer.settings.scorer.use_document
        self._namings, self._chain = read_namings(seen.batch, use_document=use_document)
        self.features: list[tuple[str, str]] = []
        self.lexical_features = 0
        """How many of the features come first, and need no vectors."""
        self.unknown_names = self.unknown_strangers = 0

    def lessons(self, examples: Array, listed: Entities | None, plan: Plan) -> Iterator[Lessons]:
        batch, rng = self._seen.batch, self._rng
        rows = self._observer.mention_rows(self._seen, examples)
        fold_of = (rng.permutation(len(batch.documents)) % plan.folds)[batch.document]
        for fold in range(plan.folds):
            queries = self._seen.rows[fold_of[self._seen.rows] == fold]
            kept = np.flatnonzero(fold_of[examples] != fold)
            if plan.examples is not None:
                kept = kept[group_ranks(rows.key[kept], rng.random(len(kept))) < plan.examples]
            known = concat([rows[kept], listed]) if listed else rows[kept]
            if len(known) and len(queries):
                embeddings = self._observer.settings.kb.embeddings
                kb = KnowledgeBase.of(merge_rows(known, embeddings=embeddings))
                yield from self._fold(kb, queries, plan)

    def _fold(self, kb: KnowledgeBase, queries: Array, plan: Plan) -> Iterator[Lessons]:
        batch, rng = self._seen.batch, self._rng
        queries = self._affordable(kb, queries, _MOST_PAIRS // plan.folds)
        names = [batch.names[row] for row in queries]
        found = shortlist(self._namings[queries], kb)
        found = found.replace(chain=self._chain[queries[found.mention]])
        trial = self._trial(kb, queries, found, self._keys[queries])
        unknown = np.setdiff1d(queries, trial.candidates.mention)
        self.unknown_names += len(unknown)
        self.unknown_strangers += int((kb.find_keys(self._keys[unknown]) < 0).sum())

        for is_stranger, share in ((False, 1 - plan.stranger_share), (True, plan.stranger_share)):
            shown = rng.random(len(trial.is_right)) >= plan.hidden_rivals
            shown = np.where(trial.is_right, not is_stranger, shown)
            yield self._lessons(trial, shown, plan.weight * share, is_altered=False)

        if plan.lone_weight:
            for side in (trial.is_right, ~trial.is_right):
                ranks = group_ranks(
                    trial.candidates.mention, ~side, -trial.candidates.comparison.closeness
                )
                weight = plan.weight * plan.lone_weight / 2
                yield self._lessons(trial, side & (ranks == 0), weight, is_altered=True)

        changed, means_the_same = zip(*(respell(n, batch.names, rng) for n in names), strict=True)
        keys = self._keys[queries] * np.array(means_the_same)
        respelt = self._trial(kb, queries, shortlist(Namings.of(changed), kb), keys)
        yield self._lessons(respelt, None, plan.weight * plan.respelt_weight, is_altered=True)

        # A name with one bearer leaves no stranger when that is hidden, so lend it another's text.
        alone = np.bincount(trial.candidates.mention, minlength=len(batch))[queries] == 1
        # That matters only where nearly all names are so: else, hiding shows how strangers look.
        weight = plan.weight * _IMPOSTOR_WEIGHT * alone.mean() ** 4
        lent = rng.permutation(len(queries))
        takers = np.flatnonzero(alone[lent] & (self._keys[queries[lent]] != self._keys[queries]))
        if len(takers):
            candidates = shortlist(Namings.of([names[i] for i in lent[takers]]), kb)
            impostors = self._trial(kb, queries[takers], candidates, self._keys[queries[takers]])
            yield self._lessons(impostors, None, weight, is_altered=True)

    def _affordable(self, kb: KnowledgeBase, queries: Array, budget: int) -> Array:
        """Fewer queries, where names have so many bearers that all would take too long."""
        probe = queries[:: max(len(queries) // 50, 1)]
        pairs = len(shortlist(Namings.of([self._seen.batch.names[row] for row in probe]), kb))
        limit = max(budget * len(probe) // max(pairs, 1), 1)
        return np.sort(self._rng.permutation(queries)[:limit])

    def _trial(self, kb: KnowledgeBase, rows: Array, found: Candidates, keys: Array) -> "_Trial":
        candidates = found.replace(mention=rows[found.mention])
        has_vectors = self._seen.vectors.context.shape[1] > 0
        return _Trial(
            kb=kb,
            candidates=candidates,
            is_right=kb.select(lambda entities: entities.key, found.row) == keys[found.mention],
            terms=term_evidence(candidates, self._seen.bags, kb),
            vectors=vector_evidence(candidates, self._seen.vectors, kb) if has_vectors else {},
        )

    def _lessons(
        self, trial: "_Trial", shown: Array | None, weight: float, *, is_altered: bool
    ) -> Lessons:
        pairs = np.arange(len(trial.is_right)) if shown is None else np.flatnonzero(shown)
        candidates = trial.candidates[pairs]
        features = name_evidence(candidates, trial.kb)
        features |= context_evidence(candidates, {v: c[pairs] for v, c in trial.terms.items()})
        self.lexical_features = len(features)
        features |= context_evidence(candidates, {v: c[pairs] for v, c in trial.vectors.items()})
        self.features = list(features)

        mentions, firsts = np.unique(candidates.mention, return_index=True)
        chains = candidates.chain[firsts] + self._chains
        self._chains = chains.max(initial=self._chains) + 1
        return Lessons(
            choices=Ragged(
                np.append(firsts, len(pairs)), Choices(as_inputs(features), trial.is_right[pairs])
            ),
            weight=self._weights[mentions] * weight,
            chain=chains,
            is_altered=np.full(len(mentions), is_altered),
        )


@dataclass(frozen=True)
class _Trial:
    kb: KnowledgeBase
    candidates: Candidates
    is_right: Array
    terms: dict[str, Array]
    vectors: dict[str, Array]
