"""The names of some candidates, and which of each one's is closest to a mention's."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np

from ...base.columns import Array, Ragged, Table, group_max, group_ranks, unique_pairs
from ...kb.store import KnowledgeBase
from ...names import parse_name
from ...names.comparison import Comparison, compare_texts
from ...names.spelling import CACHED
from ...names.table import letters_of
from ...text.batch import stems_of
from .readings import named_sex

_H = TypeVar("_H", bound=Hashable)
Asked = tuple[str, str, str]
"""A name, the titles before it, and its language."""


@dataclass(frozen=True)
class Closest(Table):
    comparison: Comparison
    closeness: Array
    has_conflicting_name: Array


class StoredNames:
    """For pairs of a query and an entity, the names of the entity that the query may see."""

    def __init__(self, kb: KnowledgeBase, row: Array, held_out: Array) -> None:
        rows, entity = np.unique(row, return_inverse=True)
        stored = kb.select(lambda entities: entities.names, rows)
        self._texts, text = numbered(stored.values.text.tolist())
        self._letters = np.fromiter(map(_first_letters, self._texts), np.int64)
        pair, place = stored.expand(entity)
        only_in = stored.values.only_in[place]
        is_visible = (only_in == 0) | (only_in != held_out[pair])
        self.visible = Ragged.from_owners(pair[is_visible], text[place[is_visible]], len(row))
        """The numbers of the names, with a row a pair."""

    def closest(self, asked: Sequence[Asked], name: Array, pairs: Array) -> Closest:
        """Compare `asked[name]` with the names of these pairs, each of which must have some."""
        own = self.visible[pairs]
        worth = self._worth_comparing(asked, name, own)
        owners = own.owners[worth]
        left, right, trial = unique_pairs(name[owners], own.values[worth])
        comparison = compare_texts(
            (*asked[one], self._texts[other])
            for one, other in zip(left.tolist(), right.tolist(), strict=True)
        )
        closeness = comparison.closeness[trial]
        best = np.flatnonzero(group_ranks(owners, -closeness) == 0)
        conflicts = (comparison.conflict & comparison.is_related)[trial]
        has_conflict = group_max(owners, conflicts, len(pairs))
        return Closest(comparison[trial[best]], closeness[best], has_conflict)

    def sexes(self, pairs: Array) -> Array:
        """What most of each pair's names say, as `named_sex` does."""
        own = self.visible[pairs]
        sexes = np.fromiter(map(named_sex, self._texts), np.int8)[own.values]
        return np.sign(np.bincount(own.owners, sexes, len(own))).astype(np.int8)

    def stems(self, pairs: Array) -> Ragged[Array]:
        """The words of each pair's names, as terms."""
        words = [_spelled_out(text) for text in self._texts]
        stems = stems_of(letters_of([word for some in words for word in some]))
        by_text = Ragged.from_lengths(np.fromiter(map(len, words), np.int64, len(words)), stems)
        own = self.visible[pairs]
        name, place = by_text.expand(own.values)
        owner, stem, _ = unique_pairs(own.owners[name], stems[place])
        return Ragged.from_owners(owner, stem, len(own))

    def _worth_comparing(self, asked: Sequence[Asked], name: Array, own: Ragged[Array]) -> Array:
        """Of each pair's names: the mention's very own, or else all that may be related, or any.

        Comparing is the one step that is not done on whole arrays, so it pays to spare it.
        """
        numbers = {text: number for number, text in enumerate(self._texts)}
        # With a title before it, the mention may be closer to a name that has the title.
        same = np.array([-1 if title else numbers.get(text, -1) for text, title, _ in asked], int)
        letters = np.array([_first_letters(text) for text, _, _ in asked], np.int64)
        owners = own.owners
        promise = 2 * (same[name[owners]] == own.values)
        promise += letters[name[owners]] & self._letters[own.values] != 0
        best = group_max(owners, promise, len(own))[owners]
        is_first = np.arange(len(owners)) == own.offsets[owners]
        return np.flatnonzero(np.where(best > 0, promise == best, is_first))


def numbered(items: Iterable[_H]) -> tuple[list[_H], Array]:
    """The distinct items, and each item's place among them."""
    places: dict[_H, int] = {}
    numbers = [places.setdefault(item, len(places)) for item in items]
    return list(places), np.array(numbers, np.int64)


@lru_cache(CACHED)
def _first_letters(text: str) -> int:
    """A bit for the first letter of each word. Related names have one in common."""
    words = parse_name(text).spoken
    return sum({1 << ord(form[0]) % 32 for w in words for form in (w.sound, w.latin) if form})


@lru_cache(CACHED)
def _spelled_out(text: str) -> tuple[str, ...]:
    return tuple([word.plain for word in parse_name(text).words if not word.is_initial])
