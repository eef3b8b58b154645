"""The ranker's candidates, with what their names say for and against them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ...base.columns import Array, Ragged, Table, group_max, group_ranks, numbered
from ...kb.store import KnowledgeBase
from ...names import Names, Naming
from ...names.comparison import Comparison
from ...names.surroundings import with_titles_spelled_out
from .crowds import BEST_KNOWN, similar_bearers
from .retrieval import NO_PAIRS, Pairs, resembling, union, with_given
from .stored import Closest, StoredNames
from .traits import Traits

_Given = tuple[str, ...] | None

# All bearers of the exact name, or of a bare surname, are kept. Others fill the list up to this.
_LENGTH = 8
_CLOSENESS_RANGE = 24


@dataclass(frozen=True)
class AntecedentMatch(Table):
    """How a mention's antecedent, the full name that it is short for, fits the entity's names."""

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
    is_main_name: Array
    """The closest name is the one that the list gives first, and no alias."""
    named_sex: Array
    """1 where the entity's names are a woman's, -1 a man's, or else 0."""
    name_stems: Ragged[Array]
    """The words of all the entity's names, as terms."""
    antecedent: AntecedentMatch
    traits: Traits
    is_shared: Array
    """Several entities have a name that fits. It stays true when training hides some of them."""
    is_given: Array
    """The mention came with its own list of candidates."""

    @property
    def is_look_alike(self) -> Array:
        """Jane Smith beside John Smith: a word is new, and one of the entity's names disagrees."""
        closest = self.comparison
        holds_a_full_name = closest.words_shared & ~closest.missing_word
        return closest.extra_word & self.has_conflicting_name & ~holds_a_full_name


@dataclass(frozen=True)
class _Queries:
    """Mentions that must get the same candidates share a query, so that those are found once."""

    name: Array
    antecedent: Array
    held_out: Array
    lists: Sequence[_Given]

    @classmethod
    def of(
        cls,
        name: Array,
        antecedent: Array,
        held_out: Array,
        lists: Sequence[_Given],
        *,
        apart: Array,
    ) -> tuple[Self, Array]:
        """The queries, and each mention's. The mentions in `apart` share theirs with no other."""
        own = np.full(len(name), -1)
        own[apart] = apart
        columns = (column.tolist() for column in (name, antecedent, held_out, own))
        query_of = numbered(zip(*columns, lists, strict=True))[1]
        firsts = np.unique(query_of, return_index=True)[1]
        own_lists = [lists[first] for first in firsts.tolist()]
        return cls(name[firsts], antecedent[firsts], held_out[firsts], own_lists), query_of


def shortlist(
    namings: Sequence[Naming],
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
    distinct, name, antecedent = _distinct(namings)
    by_context = _by_context(distinct, name, antecedent, kb, nearby) if nearby else NO_PAIRS
    held_out = np.zeros(len(name), np.uint64) if held_out is None else held_out
    lists = given or [None] * len(name)
    queries, query_of = _Queries.of(name, antecedent, held_out, lists, apart=by_context[0])
    found = _retrieve(queries, distinct, kb, BEST_KNOWN if nearby else None)
    query, row = with_given(
        union(found, (query_of[by_context[0]], by_context[1])), queries.lists, kb
    )

    stored = StoredNames(kb, row, queries.held_out[query])
    pairs = np.flatnonzero(stored.visible.lengths)
    query, row = query[pairs], row[pairs]
    by_antecedent = _match_antecedents(stored, distinct, queries.antecedent[query], pairs)
    closest = stored.closest(distinct, queries.name[query], pairs)
    traits = Traits.of(distinct)[queries.name[query]]
    is_given = np.array([ids is not None for ids in queries.lists], bool)[query]
    kept = np.flatnonzero(
        _is_close(closest, traits, query, row, kb) | (by_antecedent.side > 0) | is_given
    )

    fits = closest.comparison.same_name | (by_antecedent.side > 0)
    mention, place = Ragged.from_owners(query[kept], kept, len(queries.name)).expand(query_of)
    pair = kept[place]
    return Candidates(
        mention=mention,
        row=row[pair],
        comparison=closest.comparison[pair],
        has_conflicting_name=closest.has_conflicting_name[pair],
        is_main_name=closest.is_main_name[pair],
        named_sex=stored.sexes(pairs[kept])[place],
        name_stems=stored.stems(pairs[kept])[place],
        antecedent=by_antecedent[pair],
        traits=traits[pair],
        is_shared=(np.bincount(query, fits)[query] > 1)[pair],
        is_given=is_given[pair],
    )


def _distinct(namings: Sequence[Naming]) -> tuple[list[Naming], Array, Array]:
    """The names to look up, each mention's place among them, and its antecedent's or -1."""
    anaphors = [row for row, naming in enumerate(namings) if naming.antecedent]
    keys = [(naming.name, naming.title, naming.language) for naming in namings]
    keys += [(namings[row].fullest, "", namings[row].language) for row in anaphors]
    keys, numbers = numbered(keys)
    distinct = [Naming(with_titles_spelled_out(name, own), title, own) for name, title, own in keys]
    antecedent = np.full(len(namings), -1)
    antecedent[anaphors] = numbers[len(namings) :]
    return distinct, numbers[: len(namings)], antecedent


def _by_context(
    distinct: Sequence[Naming],
    name: Array,
    antecedent: Array,
    kb: KnowledgeBase,
    nearby: Callable[[Array], csr_array],
) -> Pairs:
    cores = Names.of(naming.name for naming in distinct).core
    mentions, names = np.tile(np.arange(len(name)), 2), np.r_[name, antecedent]
    return similar_bearers(mentions[names >= 0], cores[names[names >= 0]], kb, nearby)


def _retrieve(
    queries: _Queries, distinct: Sequence[Naming], kb: KnowledgeBase, limit: int | None
) -> Pairs:
    """Those that resemble the name, or its antecedent."""
    owners, rows = resembling(distinct, kb, limit)
    found = Ragged.from_owners(owners, rows, len(distinct))
    anaphors = np.flatnonzero(queries.antecedent >= 0)
    query, place = found.expand(np.r_[queries.name, queries.antecedent[anaphors]])
    return np.r_[np.arange(len(queries.name)), anaphors][query], rows[place]


def _match_antecedents(
    stored: StoredNames, distinct: Sequence[Naming], antecedent: Array, pairs: Array
) -> AntecedentMatch:
    anaphors = np.flatnonzero(antecedent >= 0)
    if not len(anaphors):
        none = np.zeros(len(pairs), bool)
        return AntecedentMatch(none.astype(np.int8), none, none, none.astype(np.float32))
    match = stored.closest(distinct, antecedent[anaphors], pairs[anaphors]).comparison

    def spread(column: Array) -> Array:
        whole = np.zeros(len(pairs), column.dtype)
        whole[anaphors] = column
        return whole

    has_surname = match.is_related & ~match.extra_last_word & ~match.missing_last_word
    return AntecedentMatch(
        side=spread(np.where(match.is_another, -1, 1).astype(np.int8)),
        is_namesake=spread(has_surname & (match.conflict | match.other_number)),
        adds_given_name=spread(has_surname & match.extra_first_word & ~match.missing_word),
        rarity=spread(match.rarity),
    )


def _is_close(
    closest: Closest, traits: Traits, query: Array, row: Array, kb: KnowledgeBase
) -> Array:
    match, closeness = closest.comparison, closest.closeness
    prominence = kb.select(lambda entities: entities.prominence, row)
    ranks = group_ranks(
        query, -closeness, -prominence, kb.select(lambda entities: entities.key, row)
    )
    best = group_max(query, closeness, query.max(initial=0) + 1, empty=-1000)
    in_range = (closeness >= best[query] - _CLOSENESS_RANGE) | (ranks < 2)
    has_surname = ~traits.is_full_name & ~match.no_word_shared & ~match.missing_last_word
    has_surname &= ~match.part_of_a_thing
    return match.same_name | has_surname | (match.is_related & in_range & (ranks < _LENGTH))
