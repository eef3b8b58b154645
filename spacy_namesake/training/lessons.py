"""Training data for the ranker, from the KB's own examples.

Each example is scored against the KB without its document. Hiding its entity makes it a stranger.
Hiding rivals too keeps the length of a candidate list from giving the answer away.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from ..columns import Array, Ragged, Table, concat, group_max
from ..kb.examples import Source
from ..kb.store import KnowledgeBase
from ..scoring.pairs import Pairs, find_candidates, is_no_name
from ..scoring.queries import StoredQueries

# These bound the time and memory of a fit. More lessons than this change little.
_MOST_EXAMPLES, _MOST_PAIRS, _MOST_ENTITIES = 20_000, 100_000, 20_000
_EXAMPLES_AT_ONCE = 4000
# Where strangers go unlabelled, so many of the mentions are taken to be theirs.
_STRANGER_SHARE = 0.12
_HIDDEN_RIVALS = 0.05


@dataclass(frozen=True)
class Choices(Table):
    inputs: Array
    """Shape (choices, features)."""
    is_stranger: Array
    is_right: Array
    """If no entity is, then NIL and every known stranger are."""


@dataclass(frozen=True)
class Lessons(Table):
    """A row a mention."""

    choices: Ragged[Choices]
    weight: Array
    chain: Array

    @property
    def is_stranger(self) -> Array:
        each = self.choices.values
        return ~group_max(self.choices.owners, each.is_right & ~each.is_stranger, len(self))


@dataclass(frozen=True)
class Course:
    """The lessons from one kind of example."""

    lessons: Lessons
    names: int
    """How many different ones they have."""
    unknown: Array
    """The sum of `count_unknown`."""


def make_lessons(
    kb: KnowledgeBase,
    calendar: Array,
    sources: Sequence[Source],
    *,
    encodes: bool,
    rng: np.random.Generator,
) -> Course | None:
    """From the examples of these sources, if there are any. `encodes` adds those features."""
    numbers, rows = _chosen(kb, sources)
    if not len(numbers):
        return None
    is_stranger = kb.select(lambda entities: entities.is_stranger, rows)
    simulates = Source.NAMED not in sources
    hidden_share = max(_STRANGER_SHARE - is_stranger.mean(), 0) * simulates
    parts: list[Lessons] = []
    forms, unknown = [], np.zeros((2, 2))
    for some in whole_documents(kb.of_examples(lambda each: each.occurrence.document, numbers)):
        queries = StoredQueries.of(kb.of_examples(lambda each: each, numbers[some]), kb)
        candidates = find_candidates(queries, kb, held_out=True)
        # An entity that has no other source is a stranger to the KB without this document.
        is_gone = kb.select(attrgetter("documents"), rows[some]) < 1.5
        is_gone &= kb.select(attrgetter("details"), rows[some]).lengths == 0
        forms.append(queries.occurrences.form)

        versions = [(candidates, 1 - hidden_share)]
        if hidden_share:
            is_right = candidates.row == rows[some][candidates.mention]
            is_shown = rng.random(len(candidates)) >= _HIDDEN_RIVALS
            versions = [
                (candidates[np.flatnonzero(is_shown | is_right)], 1 - hidden_share),
                (candidates[np.flatnonzero(is_shown & ~is_right)], hidden_share),
            ]
        for number, (shown, weight) in enumerate(versions):
            pairs = Pairs.of(queries, kb, calendar, held_out=True, candidates=shown)
            if not number:
                unknown += count_unknown(pairs, is_gone | is_stranger[some], np.ones(len(queries)))
            inputs = pairs.encoded(np.arange(len(pairs))) if encodes else pairs.inputs
            lessons = lessons_of(pairs, inputs, rows[some], np.full(len(queries), weight))
            chains = lessons.chain + len(parts) * 2 * _MOST_EXAMPLES
            if not simulates:  # A short form that does not bring its entity up teaches nothing.
                mentions = np.unique(pairs.evidence.mention)
                chosen = np.flatnonzero(is_stranger[some][mentions] | ~lessons.is_stranger)
                lessons, chains = lessons[chosen], chains[chosen]
            parts.append(lessons.replace(chain=chains))
        if sum(len(part.choices.values) for part in parts) > _MOST_PAIRS * len(versions):
            break
    names = len(np.unique(np.concatenate(forms)))
    return Course(concat(parts), names, unknown)


def count_unknown(pairs: Pairs, is_stranger: Array, weight: Array) -> Array:
    """How many mentions no candidate fits, then how many of those are strangers. Shape (2, 2).

    The columns are the values of `is_no_name`. The arrays have a row a mention.
    """
    unknown = pairs.unknown
    kind = is_no_name(pairs.evidence.occurrences.naming[unknown])
    return np.array([np.bincount(kind, w[unknown], 2) for w in (weight, weight * is_stranger)])


def _chosen(kb: KnowledgeBase, sources: Sequence[Source]) -> tuple[Array, Array]:
    """Examples that have a context, and their entities' rows, in an order that edits keep."""
    rows = kb.stored_rows
    rows = rows[kb.select(lambda entities: entities.documents, rows) > 0]
    rows = rows[np.argsort(kb.select(lambda entities: entities.key, rows))[:_MOST_ENTITIES]]
    examples = kb.examples_of(rows)
    is_wanted = np.isin(kb.of_examples(lambda each: each.source, examples.values), sources)
    wanted = np.flatnonzero(is_wanted & kb.has_context(examples.values))
    wanted = wanted[:_MOST_EXAMPLES]
    return examples.values[wanted], rows[examples.owners[wanted]]


def whole_documents(documents: Array) -> Iterator[Array]:
    """Places among these keys, a few thousand at a time, without parting a document's."""
    order = np.argsort(documents, kind="stable")
    starts = np.searchsorted(documents[order], documents[order][::_EXAMPLES_AT_ONCE])
    return iter(np.split(order, np.unique(starts)[1:]))


def lessons_of(pairs: Pairs, inputs: Array, right_rows: Array, weight: Array) -> Lessons:
    """For the mentions that have candidates. The last two arrays have a row a mention."""
    evidence = pairs.evidence
    mention, is_stranger = evidence.mention, evidence.is_stranger
    is_right = (evidence.row == right_rows[mention]) & ~is_stranger
    is_right |= is_stranger & ~group_max(mention, is_right, len(right_rows))[mention]
    firsts = np.unique(mention, return_index=True)[1]
    return Lessons(
        choices=Ragged(np.append(firsts, len(pairs)), Choices(inputs, is_stranger, is_right)),
        weight=weight[mention[firsts]],
        chain=evidence.chain[firsts],
    )
