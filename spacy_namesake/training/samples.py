"""Training data for the ranker, from the KB's own examples.

Each example is scored against the KB without its document. Where strangers are not labelled,
synthetic ones are made by hiding an example's entity, and by giving its name another's context.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np
from scipy.special import expit

from ..base.columns import Array, Ragged, Table, concat, group_max, whole_groups
from ..kb.examples import Source
from ..kb.store import KnowledgeBase
from ..scoring.candidates.shortlist import Candidates
from ..scoring.pairs import Pairs, find_candidates
from ..scoring.queries import StoredQueries
from ..scoring.unknown import Wording, wordings

# These bound the time and memory of a fit. More samples than this change little.
_MOST_EXAMPLES, _MOST_PAIRS, _MOST_ENTITIES = 20_000, 200_000, 20_000
_EXAMPLES_AT_ONCE = 4000
# Hiding rivals too keeps the length of a candidate list from giving the answer away.
_HIDDEN_RIVALS = 0.05
# A name with these log odds is as often a stranger's as the KB's, and a rarer one less often.
_SHARED_NAME_ODDS = 1.0
_LEAST_IMPOSTOR_WEIGHT = 0.1


@dataclass(frozen=True)
class Choices(Table):
    """A row for each candidate of a training sample."""

    inputs: Array
    """Shape (choices, features)."""
    is_stranger: Array
    is_right: Array
    """If no entity is, then NIL and every known stranger are."""

    @property
    def is_right_entity(self) -> Array:
        return self.is_right & ~self.is_stranger


@dataclass(frozen=True)
class Samples(Table):
    """Training samples. Each is a mention with its candidates."""

    choices: Ragged[Choices]
    weight: Array
    chain: Array

    @property
    def is_stranger(self) -> Array:
        return ~group_max(self.choices.owners, self.choices.values.is_right_entity, len(self))


@dataclass(frozen=True)
class TrainingSet:
    """The samples from one kind of example."""

    samples: Samples
    names: int
    """How many different names they have."""
    unknown: Array
    """The sum of `count_unknown`."""


def make_samples(
    kb: KnowledgeBase,
    calendar: Array,
    stranger_rate: float,
    sources: Sequence[Source],
    *,
    encodes: bool,
    rng: np.random.Generator,
) -> TrainingSet | None:
    """From the examples of these sources, if there are any. `encodes` adds encoder features."""
    numbers, rows = _chosen(kb, sources)
    if not len(numbers):
        return None
    occurrences = kb.of_examples(attrgetter("occurrence"), numbers)
    is_stranger = kb.select(attrgetter("is_stranger"), rows)
    # An entity that has no other source is a stranger to the KB without this document.
    is_only_here = kb.select(attrgetter("documents"), rows) < 1.5
    is_only_here &= kb.select(attrgetter("details"), rows).lengths == 0
    parts: list[Samples] = []
    unknown = np.zeros((2, len(Wording)))
    for some in whole_groups(occurrences.document, _EXAMPLES_AT_ONCE):
        queries = StoredQueries.of(kb.of_examples(lambda each: each, numbers[some]), kb)
        sampler = _Sampler(kb, calendar, queries, rows[some], encodes)
        if Source.NAMED in sources:
            made = [sampler.of_short_forms()]
        else:
            made = sampler.of_labels(max(stranger_rate - is_stranger.mean(), 0), rng)
        unknown += count_unknown(made[0][0], (is_only_here | is_stranger)[some], np.ones(len(some)))
        for _, samples in made:
            parts.append(samples.replace(chain=samples.chain + len(parts) * _MOST_EXAMPLES))
        if sum(len(part.choices.values) for part in parts) > _MOST_PAIRS:
            break
    return TrainingSet(concat(parts), len(np.unique(occurrences.form)), unknown)


def samples_of(pairs: Pairs, inputs: Array, right_rows: Array, weight: Array) -> Samples:
    """For the mentions that have candidates and weight. The last two have a row a mention."""
    evidence = pairs.evidence
    mention, is_stranger = evidence.mention, evidence.is_stranger
    is_right = (evidence.row == right_rows[mention]) & ~is_stranger
    is_right |= is_stranger & ~group_max(mention, is_right, len(right_rows))[mention]
    firsts = np.unique(mention, return_index=True)[1]
    choices = Ragged(np.append(firsts, len(pairs)), Choices(inputs, is_stranger, is_right))
    samples = Samples(choices, weight[mention[firsts]], evidence.chain[firsts])
    return samples[np.flatnonzero(samples.weight)]


def count_unknown(pairs: Pairs, is_stranger: Array, weight: Array) -> Array:
    """How many mentions no candidate fits, then how many of those are strangers.

    There is a column for each `Wording`. The arrays have a row a mention.
    """
    unknown, namings = pairs.unknown, pairs.evidence.queries.namings
    kind = wordings(namings[mention] for mention in unknown)
    return np.array(
        [np.bincount(kind, w[unknown], len(Wording)) for w in (weight, weight * is_stranger)]
    )


@dataclass(frozen=True)
class _Sampler:
    """Makes the samples of some examples, whose entities are in `rows`."""

    kb: KnowledgeBase
    calendar: Array
    queries: StoredQueries
    rows: Array
    encodes: bool

    def of_short_forms(self) -> tuple[Pairs, Samples]:
        """A short form whose entity is not among its candidates gets no weight."""
        candidates = find_candidates(self.queries, self.kb, held_out=True)
        is_right = candidates.row == self.rows[candidates.mention]
        is_found = group_max(candidates.mention, is_right, len(self.rows))
        is_stranger = self.kb.select(attrgetter("is_stranger"), self.rows)
        return self._sampled(candidates, 1.0 * (is_found | is_stranger))

    def of_labels(self, strangers: float, rng: np.random.Generator) -> list[tuple[Pairs, Samples]]:
        """The examples as they are, and synthetic strangers that have this share of the weight."""
        candidates = find_candidates(self.queries, self.kb, held_out=True)
        ones = np.ones(len(self.rows))
        if not strangers:
            return [self._sampled(candidates, ones)]
        is_right = candidates.row == self.rows[candidates.mention]
        is_shown = rng.random(len(candidates)) >= _HIDDEN_RIVALS
        real = self._sampled(candidates[np.flatnonzero(is_shown | is_right)], ones - strangers)
        hidden = self._sampled(candidates[np.flatnonzero(is_shown & ~is_right)], ones * strangers)
        return [real, hidden, *self._impostors(candidates, real[0], rng)]

    def _impostors(
        self, candidates: Candidates, real: Pairs, rng: np.random.Generator
    ) -> Iterator[tuple[Pairs, Samples]]:
        """Strangers made of one example's name and another's context.

        Hiding the only bearer of a name leaves no candidate, and so no training sample.
        """
        mention, size = real.evidence.mention, len(self.rows)
        is_alone = np.bincount(mention, real.evidence.is_contender, size) == 1
        # They are needed only where nearly every name has one bearer.
        weight = is_alone.mean() ** 4
        if weight >= _LEAST_IMPOSTOR_WEIGHT:
            donor, examples = rng.permutation(size), self.queries.examples
            swapped = replace(
                self.queries, examples=examples.replace(contexts=examples.contexts[donor])
            )
            odds = group_max(mention, real.name_odds, size, empty=-np.inf)
            weights = weight * expit(_SHARED_NAME_ODDS - odds) * (self.rows[donor] != self.rows)
            impostors = replace(self, queries=swapped, rows=np.full(size, -1))
            yield impostors._sampled(candidates, weights * is_alone)

    def _sampled(self, candidates: Candidates, weight: Array) -> tuple[Pairs, Samples]:
        pairs = Pairs.of(self.queries, self.kb, self.calendar, held_out=True, candidates=candidates)
        inputs = pairs.encoded(np.arange(len(pairs))) if self.encodes else pairs.inputs
        return pairs, samples_of(pairs, inputs, self.rows, weight)


def _chosen(kb: KnowledgeBase, sources: Sequence[Source]) -> tuple[Array, Array]:
    """Examples that have a context, and their entities' rows, in an order that edits keep."""
    rows = kb.stored_rows
    rows = rows[kb.select(attrgetter("documents"), rows) > 0]
    rows = rows[np.argsort(kb.select(attrgetter("key"), rows))[:_MOST_ENTITIES]]
    examples = kb.examples_of(rows)
    is_wanted = np.isin(kb.of_examples(attrgetter("source"), examples.values), sources)
    wanted = np.flatnonzero(is_wanted & kb.has_context(examples.values))[:_MOST_EXAMPLES]
    return examples.values[wanted], rows[examples.owners[wanted]]
