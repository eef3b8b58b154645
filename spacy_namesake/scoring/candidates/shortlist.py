"""The ranker's candidates, with what their names say for and against them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ...base.columns import Array, Ragged, Table, group_max, group_ranks
from ...kb.store import KnowledgeBase
from ...names import Namings, parse_name
from ...names.comparison import Comparison
from ...names.surroundings import with_titles_spelled_out
from ...names.table import hash_cores
from .crowds import BEST_KNOWN, likest_bearers
from .readings import Readings
from .retrieval import Pairs, resembling, union, with_given
from .stored import Asked, Closest, StoredNames, numbered

_Given = tuple[str, ...] | None

# The bearers of the very name, or of a bare surname, are all kept. Others make the list up to this.
_LENGTH = 8
_CLOSENESS_RANGE = 24


@dataclass(frozen=True)
class Leads(Table):
    """How the full name that a mention is short for stands to the entity's names."""

    side: Array
    """1 where it is one of them, -1 where it is another, and 0 where there is none."""
    is_namesake: Array
    """It has the same surname, and cannot be the same person's."""
    adds_given_name: Array
    """It is Michael Jordan, and the entity is known only as Jordan."""
    rarity: Array


@dataclass(frozen=True)
class Candidates(Table):
    """Pairs of a mention and an entity, sorted by mention."""

    mention: Array
    row: Array
    comparison: Comparison
    """With the entity's closest name."""
    has_conflicting_name: Array
    """None of the entity's names is the mention's, and one that is like it disagrees with it."""
    named_sex: Array
    """1 where the entity's names are a woman's, -1 a man's, or else 0."""
    name_stems: Ragged[Array]
    """The words of all the entity's names, as terms."""
    lead: Leads
    reading: Readings
    is_shared: Array
    """Several entities have a name that fits. It stays true when training hides some of them."""
    is_given: Array
    """The mention came with its own list of candidates."""

    @property
    def is_full_name(self) -> Array:
        return self.reading.is_full_name

    @property
    def is_look_alike(self) -> Array:
        """Jane Smith beside John Smith: a word is new, and one of the entity's names disagrees."""
        closest = self.comparison
        holds_a_full_name = closest.words_shared & ~closest.missing_word
        return closest.extra_word & self.has_conflicting_name & ~holds_a_full_name


@dataclass(frozen=True)
class _Queries:
    """The distinct questions that mentions ask, so that each is answered once."""

    name: Array
    leader: Array
    held_out: Array
    lists: Sequence[_Given]

    @classmethod
    def of(
        cls, name: Array, leader: Array, held_out: Array, lists: Sequence[_Given], *, apart: Array
    ) -> tuple[Self, Array]:
        """The queries, and each mention's. The mentions in `apart` share theirs with no other."""
        own = np.full(len(name), -1)
        own[apart] = apart
        columns = (column.tolist() for column in (name, leader, held_out, own))
        query_of = numbered(zip(*columns, lists, strict=True))[1]
        firsts = np.unique(query_of, return_index=True)[1]
        own_lists = [lists[first] for first in firsts.tolist()]
        return cls(name[firsts], leader[firsts], held_out[firsts], own_lists), query_of


def shortlist(
    namings: Namings,
    kb: KnowledgeBase,
    *,
    given: Sequence[_Given] | None = None,
    held_out: Array | None = None,
    nearby: Callable[[Array], csr_array] | None = None,
) -> Candidates:
    """The candidates for mentions with these namings.

    `held_out` has a document's key for each mention, or 0. Names that only it uses are hidden.
    With `nearby`, the words around mentions, a very common name brings only some of its bearers.
    """
    asked, name, leader = _asked(namings)
    likest = _likest(asked, name, leader, kb, nearby) if nearby else (np.arange(0), np.arange(0))
    held_out = np.zeros(len(name), np.uint64) if held_out is None else held_out
    lists = given or [None] * len(name)
    queries, query_of = _Queries.of(name, leader, held_out, lists, apart=likest[0])
    found = _retrieve(queries, asked, kb, BEST_KNOWN if nearby else None)
    query, row = with_given(union(found, (query_of[likest[0]], likest[1])), queries.lists, kb)

    stored = StoredNames(kb, row, queries.held_out[query])
    pairs = np.flatnonzero(stored.visible.lengths)
    query, row = query[pairs], row[pairs]
    leads = _leads(stored, asked, queries.leader[query], pairs)
    closest = stored.closest(asked, queries.name[query], pairs)
    readings = Readings.of(asked)[queries.name[query]]
    is_given = np.array([ids is not None for ids in queries.lists], bool)[query]
    kept = np.flatnonzero(
        _is_close(closest, readings, query, row, kb) | (leads.side > 0) | is_given
    )

    fits = closest.comparison.same_name | (leads.side > 0)
    mention, place = Ragged.from_owners(query[kept], kept, len(queries.name)).expand(query_of)
    pair = kept[place]
    return Candidates(
        mention=mention,
        row=row[pair],
        comparison=closest.comparison[pair],
        has_conflicting_name=closest.has_conflicting_name[pair],
        named_sex=stored.sexes(pairs[kept])[place],
        name_stems=stored.stems(pairs[kept])[place],
        lead=leads[pair],
        reading=readings[pair],
        is_shared=(np.bincount(query, fits)[query] > 1)[pair],
        is_given=is_given[pair],
    )


def _asked(namings: Namings) -> tuple[list[Asked], Array, Array]:
    """The distinct names, each mention's place among them, and its leader's or -1."""
    languages, followers = namings.language.tolist(), np.flatnonzero(namings.leader.lengths)
    names = zip(namings.name.tolist(), namings.title.tolist(), languages, strict=True)
    leaders = zip(namings.leader[followers].tolist(), followers.tolist(), strict=True)
    asked, numbers = numbered([*names, *((text, "", languages[row]) for text, row in leaders)])
    asked = [(with_titles_spelled_out(text, own), title, own) for text, title, own in asked]
    leader = np.full(len(namings), -1)
    leader[followers] = numbers[len(namings) :]
    return asked, numbers[: len(namings)], leader


def _likest(
    asked: Sequence[Asked],
    name: Array,
    leader: Array,
    kb: KnowledgeBase,
    nearby: Callable[[Array], csr_array],
) -> Pairs:
    cores = hash_cores(parse_name(text).core for text, _, _ in asked)
    mentions, names = np.tile(np.arange(len(name)), 2), np.r_[name, leader]
    return likest_bearers(mentions[names >= 0], cores[names[names >= 0]], kb, nearby)


def _retrieve(
    queries: _Queries, asked: Sequence[Asked], kb: KnowledgeBase, limit: int | None
) -> Pairs:
    """Those that resemble the name, or its leader."""
    names, languages = [parse_name(one[0]) for one in asked], [one[2] for one in asked]
    owners, rows = resembling(names, languages, kb, limit)
    found = Ragged.from_owners(owners, rows, len(asked))
    followers = np.flatnonzero(queries.leader >= 0)
    query, place = found.expand(np.r_[queries.name, queries.leader[followers]])
    return np.r_[np.arange(len(queries.name)), followers][query], rows[place]


def _leads(stored: StoredNames, asked: Sequence[Asked], leader: Array, pairs: Array) -> Leads:
    following = np.flatnonzero(leader >= 0)
    if not len(following):
        none = np.zeros(len(pairs), bool)
        return Leads(none.astype(np.int8), none, none, none.astype(np.float32))
    match = stored.closest(asked, leader[following], pairs[following]).comparison

    def spread(column: Array) -> Array:
        whole = np.zeros(len(pairs), column.dtype)
        whole[following] = column
        return whole

    has_surname = match.is_related & ~match.extra_last_word & ~match.missing_last_word
    return Leads(
        side=spread(np.where(match.is_another, -1, 1).astype(np.int8)),
        is_namesake=spread(has_surname & (match.conflict | match.other_number)),
        adds_given_name=spread(has_surname & match.extra_first_word & ~match.missing_word),
        rarity=spread(match.rarity),
    )


def _is_close(
    closest: Closest, readings: Readings, query: Array, row: Array, kb: KnowledgeBase
) -> Array:
    match, closeness = closest.comparison, closest.closeness
    fame = kb.select(lambda entities: entities.prominence, row)
    ranks = group_ranks(query, -closeness, -fame, kb.select(lambda entities: entities.key, row))
    best = group_max(query, closeness, query.max(initial=0) + 1, empty=-1000)
    in_range = (closeness >= best[query] - _CLOSENESS_RANGE) | (ranks < 2)
    has_surname = ~readings.is_full_name & ~match.no_word_shared & ~match.missing_last_word
    has_surname &= ~match.part_of_a_thing
    return match.same_name | has_surname | (match.is_related & in_range & (ranks < _LENGTH))
