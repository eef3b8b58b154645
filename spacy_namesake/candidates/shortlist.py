"""The ranker's candidates, with what their names say for and against them."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from ..columns import Array, Ragged, Table, group_max, group_ranks, unique_pairs
from ..kb.store import KnowledgeBase
from ..names import Namings
from ..text.batch import stems_of
from ..text.names import Names, parse_names
from ..text.terms import Bag
from .comparison import Comparison, compare
from .crowds import BEST_KNOWN, likest_bearers
from .retrieval import Pairs, bearers, resembling, union, with_given

_H = TypeVar("_H", bound=Hashable)
_Given = tuple[str, ...] | None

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
    name_stems: Ragged[Array]
    """The words of all the entity's names, as terms."""
    is_full_name: Array
    is_abbreviated: Array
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
    name_stems: Ragged[Array]


@dataclass(frozen=True)
class _Queries:
    """The distinct questions that mentions ask, so that each is answered once."""

    name: Array
    leader: Array
    lists: Sequence[_Given]

    @classmethod
    def of(
        cls, name: Array, leader: Array, lists: Sequence[_Given], *, apart: Array
    ) -> tuple[Self, Array]:
        """The queries, and each mention's. The mentions in `apart` share theirs with no other."""
        own = np.full(len(name), -1)
        own[apart] = apart
        questions = zip(name.tolist(), leader.tolist(), lists, own.tolist(), strict=True)
        query_of = _numbered(questions)[1]
        firsts = np.unique(query_of, return_index=True)[1]
        return cls(name[firsts], leader[firsts], [lists[i] for i in firsts.tolist()]), query_of


def shortlist(
    namings: Namings,
    kb: KnowledgeBase,
    *,
    given: Sequence[_Given] | None = None,
    held_out: Array | None = None,
    nearby: Callable[[Array], Bag] | None = None,
) -> Candidates:
    """The candidates for mentions with these namings.

    `held_out` has a document's key for each mention, or 0. Names that only it uses are hidden.
    With `nearby`, the words around mentions, a very common name brings only some of its bearers.
    """
    texts = namings.name.tolist()
    distinct, numbers = _numbered([*texts, *namings.leader.tolist()])
    names = parse_names(distinct)
    name = numbers[: len(texts)]
    leader = np.where(namings.leader.lengths > 0, numbers[len(texts) :], -1)
    likest = np.arange(0), np.arange(0)
    if nearby:
        asking, asked = np.tile(np.arange(len(name)), 2), np.r_[name, leader]
        likest = likest_bearers(asking[asked >= 0], names.core[asked[asked >= 0]], kb, nearby)
    queries, query_of = _Queries.of(name, leader, given or [None] * len(texts), apart=likest[0])
    found = _retrieve(queries, names, kb, BEST_KNOWN if nearby else None)
    query, row = with_given(union(found, (query_of[likest[0]], likest[1])), queries.lists, kb)
    match, agreement = _match_with_leaders(
        names, queries.name[query], queries.leader[query], kb, row
    )

    is_given = np.array([ids is not None for ids in queries.lists], bool)[query]
    kept = np.flatnonzero(_is_close(match.comparison, query, row, kb) | (agreement > 0) | is_given)
    mention, place = Ragged.from_owners(query[kept], kept, len(queries.name)).expand(query_of)
    pair = kept[place]
    return Candidates(
        mention=mention,
        row=row[pair],
        chain=mention,
        comparison=match.comparison[pair],
        name_count=match.name_count[pair],
        compatible_share=match.compatible_share[pair],
        name_stems=match.name_stems[pair],
        is_full_name=names.words.lengths[name[mention]] > 1,
        is_abbreviated=names.is_abbreviated[name[mention]],
        leader=agreement[pair],
    )


def _numbered(items: Iterable[_H]) -> tuple[list[_H], Array]:
    """The distinct items, and each item's place among them."""
    places: dict[_H, int] = {}
    numbers = [places.setdefault(item, len(places)) for item in items]
    return list(places), np.array(numbers, np.int64)


def _retrieve(queries: _Queries, names: Names, kb: KnowledgeBase, limit: int | None) -> Pairs:
    followers = np.flatnonzero(queries.leader >= 0)
    place, inherited = bearers(names[queries.leader[followers]], kb, limit)
    return union(resembling(names[queries.name], kb, limit), (followers[place], inherited))


def _match_with_leaders(
    names: Names, name: Array, leader: Array, kb: KnowledgeBase, row: Array
) -> tuple[_Match, Array]:
    """How each name matches its entity, and `Candidates.leader`. One pass compares both."""
    following = np.flatnonzero(leader >= 0)
    matches = _match(names, np.r_[name, leader[following]], kb, np.r_[row, row[following]])
    leaders = matches.comparison[np.arange(len(row), len(matches))]
    agreement = np.zeros(len(row), np.int8)
    agreement[following] = np.where(leaders.extra_word | ~leaders.is_related, -1, 1)
    return matches[np.arange(len(row))], agreement


def _match(names: Names, name: Array, kb: KnowledgeBase, row: Array) -> _Match:
    """Compare each name with all the names of the entity beside it."""
    rows, entity = np.unique(row, return_inverse=True)
    stored = kb.select(lambda entities: entities.names, rows)
    pair, other = stored.expand(entity)
    parsed = parse_names(stored.values.text.tolist())
    comparison = compare(names, name[pair], parsed, other)
    letters = parsed.words.values.letters
    words = np.flatnonzero(letters.lengths > 1)
    owner, stem, _ = unique_pairs(
        stored.owners[parsed.words.owners[words]], stems_of(letters)[words]
    )

    def total(counts: Array) -> Array:
        return np.bincount(pair, counts, len(row))

    counts = stored.values.count[other]
    weights = counts + 0.5  # A listed alias has no mentions yet.
    return _Match(
        comparison=comparison[np.flatnonzero(group_ranks(pair, -comparison.closeness) == 0)],
        name_count=total(counts * (comparison.same_name & ~comparison.other_title)),
        compatible_share=1
        - total(weights * (comparison.conflict & comparison.is_related)) / total(weights),
        name_stems=Ragged.from_owners(owner, stem, len(rows))[entity],
    )


def _is_close(comparison: Comparison, query: Array, row: Array, kb: KnowledgeBase) -> Array:
    closeness = comparison.closeness
    mentions = kb.select(lambda entities: entities.mentions, row)
    ranks = group_ranks(query, -closeness, -mentions, kb.select(lambda entities: entities.key, row))
    best = group_max(query, closeness, query.max(initial=0) + 1, empty=-1000)
    in_range = (closeness >= best[query] - _CLOSENESS_RANGE) | (ranks < 2)
    return comparison.same_name | comparison.is_related & in_range & (ranks < _LENGTH)
