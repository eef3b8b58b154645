"""The names of some candidates, and which of each one's is closest to a mention's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.columns import Array, Ragged, Table, group_max, group_ranks, numbered, unique_pairs
from ...kb.store import KnowledgeBase
from ...names import Naming, parse_name
from ...names.comparison import Comparison, compare_names
from ...names.matching import named_sex
from ...names.table import letters_of
from ...text.batch import stems_of


@dataclass(frozen=True)
class Closest(Table):
    comparison: Comparison
    closeness: Array
    has_conflicting_name: Array
    is_main_name: Array


class StoredNames:
    """For pairs of a query and an entity, the names of the entity that the query may see."""

    def __init__(self, kb: KnowledgeBase, row: Array, held_out: Array) -> None:
        rows, entity = np.unique(row, return_inverse=True)
        stored = kb.select(lambda entities: entities.names, rows)
        texts, text = numbered(stored.values.text.tolist())
        self._names = [*map(parse_name, texts)]
        self._numbers = {text: number for number, text in enumerate(texts)}
        self._letters = np.array([name.first_letters for name in self._names], np.int64)
        pair, place = stored.expand(entity)
        only_in = stored.values.only_in[place]
        is_visible = (only_in == 0) | (only_in != held_out[pair])
        main = [self._numbers.get(name, -1) for name in kb.select(lambda e: e.name, rows).tolist()]
        self._main = np.array(main, np.int64)[entity]
        self.visible = Ragged.from_owners(pair[is_visible], text[place[is_visible]], len(row))
        """The numbers of the names, with a row a pair."""

    def closest(self, namings: Sequence[Naming], name: Array, pairs: Array) -> Closest:
        """Compare `namings[name]` with the names of these pairs, each of which must have some."""
        own = self.visible[pairs]
        worth = self._worth_comparing(namings, name, own)
        owners = own.owners[worth]
        left, right, trial = unique_pairs(name[owners], own.values[worth])
        comparison = compare_names(
            (namings[one], self._names[other])
            for one, other in zip(left.tolist(), right.tolist(), strict=True)
        )
        closeness = comparison.closeness[trial]
        is_main = own.values[worth] == self._main[pairs][owners]
        best = np.flatnonzero(group_ranks(owners, -closeness, ~is_main) == 0)
        conflicts = (comparison.conflict & comparison.is_related)[trial]
        has_conflict = group_max(owners, conflicts, len(pairs))
        return Closest(comparison[trial[best]], closeness[best], has_conflict, is_main[best])

    def sexes(self, pairs: Array) -> Array:
        """What most of each pair's names say, as `named_sex` does."""
        own = self.visible[pairs]
        sexes = np.fromiter(map(named_sex, self._names), np.int8)[own.values]
        return np.sign(np.bincount(own.owners, sexes, len(own))).astype(np.int8)

    def stems(self, pairs: Array) -> Ragged[Array]:
        """The words of each pair's names, as terms."""
        words = [name.spelled_out for name in self._names]
        stems = stems_of(letters_of([word for some in words for word in some]))
        by_name = Ragged.from_lengths(np.fromiter(map(len, words), np.int64, len(words)), stems)
        own = self.visible[pairs]
        name, place = by_name.expand(own.values)
        owner, stem, _ = unique_pairs(own.owners[name], stems[place])
        return Ragged.from_owners(owner, stem, len(own))

    def _worth_comparing(self, namings: Sequence[Naming], name: Array, own: Ragged[Array]) -> Array:
        """Of each pair's names: the mention's exact one, or else all that may be related, or any.

        Comparing is slow, as it is the one step that is not done on whole arrays.
        """
        # With a title before it, the mention may be closer to a name that has the title.
        same = np.array(
            [-1 if n.title else self._numbers.get(n.name.text, -1) for n in namings], int
        )
        letters = np.array([naming.name.first_letters for naming in namings], np.int64)
        owners = own.owners
        priority = 2 * (same[name[owners]] == own.values)
        priority += letters[name[owners]] & self._letters[own.values] != 0
        best = group_max(owners, priority, len(own))[owners]
        is_first = np.arange(len(owners)) == own.offsets[owners]
        return np.flatnonzero(np.where(best > 0, priority == best, is_first))
