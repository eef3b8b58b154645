"""The ranker's candidates, with what their names say for and against them."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..columns import Array, Ragged, Table, group_max, group_ranks
from ..kb.store import KnowledgeBase
from ..text.names import Names, parse_names
from ..text.terms import Bag
from .comparison import Comparison, compare
from .coreference import find_chains, find_leaders
from .crowds import BEST_KNOWN, likest_bearers
from .retrieval import bearers, resembling, union, with_given

_H = TypeVar("_H", bound=Hashable)

# The bearers of the very name are all kept. Others make the list up to this length.
_LENGTH = 8
_CLOSENESS_RANGE = 24


@dataclass(frozen=True)
class Candidates(Table):
    """Pairs of a mention and an entity, sorted by mention."""

    mention: Array
    row: Array
    chain: Array
    """Equal for the mentions of one document that are likely to mean the same."""
    comparison: Comparison
    """With the entity's closest name."""
    name_count: Array
    """How often the entity was called by this name."""
    compatible_share: Array
    """The share of the entity's mentions whose names do not conflict with this one."""
    is_full_name: Array
    leader: Array
    """1 where the mention is short for a name of this entity, -1 for another name, or else 0."""

    @property
    def is_look_alike(self) -> Array:
        """Jane Smith beside John Smith: a word is new, and one of the entity's names disagrees."""
        closest = self.comparison
        holds_a_full_name = closest.words_shared & ~closest.missing_word
        return closest.extra_word & (self.compatible_share < 1) & ~holds_a_full_name


@dataclass(frozen=True)
class _Match(Table):
    comparison: Comparison
    name_count: Array
    compatible_share: Array


def shortlist(
    texts: Sequence[str],
    document: Array,
    kb: KnowledgeBase,
    *,
    given: Sequence[tuple[str, ...] | None] | None = None,
    nearby: Callable[[Array], Bag] | None = None,
) -> Candidates:
    """The candidates for mentions with these names. Those in one `document` inform each other.

    With `nearby`, the words around mentions, a very common name brings only some of its bearers.
    """
    distinct, name = _numbered(texts)
    names = parse_names(distinct)
    leader = find_leaders(names, name, document)
    lists = given or [None] * len(texts)
    limit, likest = None, (np.arange(0), np.arange(0))
    if nearby:
        asking, asked = np.tile(np.arange(len(name)), 2), np.r_[name, leader]
        limit = BEST_KNOWN
        likest = likest_bearers(asking[asked >= 0], names.core[asked[asked >= 0]], kb, nearby)
    own = np.full(len(name), -1)  # A mention with candidates of its own shares no query.
    own[likest[0]] = likest[0]
    queries, query_of = _numbered(
        zip(name.tolist(), leader.tolist(), lists, own.tolist(), strict=True)
    )
    asked, led = (np.array([query[part] for query in queries], np.int64) for part in (0, 1))
    lists = [query[2] for query in queries]

    followers = np.flatnonzero(led >= 0)
    place, inherited = bearers(names[led[followers]], kb, limit)
    found = union(
        resembling(names[asked], kb, limit),
        (followers[place], inherited),
        (query_of[likest[0]], likest[1]),
    )
    query, row = with_given(found, lists, kb)

    # One pass compares the mentions' own names, and then their leaders'.
    following = np.flatnonzero(led[query] >= 0)
    matches = _match(
        names, np.r_[asked[query], led[query[following]]], kb, np.r_[row, row[following]]
    )
    match, leaders = (
        matches[np.arange(len(row))],
        matches.comparison[len(row) + np.arange(len(following))],
    )
    agreement = np.zeros(len(row), np.int8)
    agreement[following] = np.where(leaders.extra_word | ~leaders.is_related, -1, 1)

    is_given = np.array([ids is not None for ids in lists], bool)[query]
    kept = np.flatnonzero(_is_close(match.comparison, query, row, kb) | (agreement > 0) | is_given)
    mention, place = Ragged.from_owners(query[kept], kept, len(queries)).expand(query_of)
    pair = kept[place]
    return Candidates(
        mention=mention,
        row=row[pair],
        chain=find_chains(names, name, leader, document)[mention],
        comparison=match.comparison[pair],
        name_count=match.name_count[pair],
        compatible_share=match.compatible_share[pair],
        is_full_name=names.words.lengths[name[mention]] > 1,
        leader=agreement[pair],
    )


def _numbered(items: Iterable[_H]) -> tuple[list[_H], Array]:
    """The distinct items, and each item's place among them."""
    places: dict[_H, int] = {}
    numbers = [places.setdefault(item, len(places)) for item in items]
    return list(places), np.array(numbers, np.int64)


def _match(names: Names, name: Array, kb: KnowledgeBase, row: Array) -> _Match:
    """Compare each name with all the names of the entity beside it."""
    rows, entity = np.unique(row, return_inverse=True)
    stored = kb.select(lambda entities: entities.names, rows)
    pair, other = stored.expand(entity)
    comparison = compare(names, name[pair], parse_names(stored.values.text.tolist()), other)

    def total(counts: Array) -> Array:
        return np.bincount(pair, counts, len(row))

    counts = stored.values.count[other]
    weights = counts + 0.5  # A listed alias has no mentions yet.
    return _Match(
        comparison=comparison[np.flatnonzero(group_ranks(pair, -comparison.closeness) == 0)],
        name_count=total(counts * (comparison.same_name & ~comparison.other_title)),
        compatible_share=1
        - total(weights * (comparison.conflict & comparison.is_related)) / total(weights),
    )


def _is_close(comparison: Comparison, query: Array, row: Array, kb: KnowledgeBase) -> Array:
    closeness = comparison.closeness
    mentions = kb.select(lambda entities: entities.mentions, row)
    ranks = group_ranks(query, -closeness, -mentions, kb.select(lambda entities: entities.key, row))
    best = group_max(query, closeness, query.max(initial=0) + 1, empty=-1000)
    in_range = (closeness >= best[query] - _CLOSENESS_RANGE) | (ranks < 2)
    return comparison.same_name | comparison.is_related & in_range & (ranks < _LENGTH)
