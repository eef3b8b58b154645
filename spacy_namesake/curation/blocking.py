"""Sort chains of mentions into blocks: small sets whose names could be one entity's.

Contexts are compared only within a block, which keeps discovery linear in the mentions.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.columns import Array
from ..names import Name, Naming
from ..names.comparison import compare_names

# What two names add to the likeness of their contexts. Chains join if the mean is above 0,
# so for a short form or another title the contexts decide.
_SAME_NAME, _CONFLICT = 3, -1e7
# Up to this many names are all compared with each other. Among more, a short form is ambiguous.
_MOST_NAMES = 24


@dataclass(frozen=True)
class Block:
    chains: Array
    name: Array
    """Each chain's row of `affinity`."""
    affinity: Array
    """Shape (names, names)."""

    def between(self, left: Array, right: Array) -> Array:
        """The affinity of the names at these places in `chains`. Shape (left, right)."""
        return self.affinity[np.ix_(self.name[left], self.name[right])]


def find_blocks(chain_names: Iterable[Name]) -> Iterator[Block]:
    """From the fullest name of each chain."""
    chains_of: dict[Name, list[int]] = defaultdict(list)
    spelling: dict[str, Name] = {}
    for chain, name in enumerate(chain_names):
        chains_of[spelling.setdefault(name.whole, name)].append(chain)
    for same_surname in _by(chains_of, lambda name: name.surnames[0].sound):
        if len(same_surname) == 1:  # This is the usual case, and needs no comparison.
            chains = np.array(chains_of[same_surname[0]])
            yield Block(chains, np.zeros_like(chains), np.full((1, 1), _SAME_NAME))
            continue
        for names in _small_sets(same_surname):
            affinity = _affinity(names)
            for rows in _connected(affinity >= 0):
                own = [chains_of[names[row]] for row in rows]
                chains = np.concatenate(own)
                owner = np.repeat(np.arange(len(own)), [len(each) for each in own])
                order = np.argsort(chains)
                yield Block(chains[order], owner[order], affinity[np.ix_(rows, rows)])


def _small_sets(names: list[Name], letters: int = 1) -> Iterator[list[Name]]:
    """The more names have one surname, the more of their first letters have to agree."""
    if len(names) <= _MOST_NAMES:
        yield names
    elif all(len(name.joined) < letters for name in names):  # Only titles differ.
        yield from (names[at : at + _MOST_NAMES] for at in range(0, len(names), _MOST_NAMES))
    else:
        for part in _by(names, lambda name: name.joined[:letters]):
            yield from _small_sets(part, letters + 1)


def _by(names: Iterable[Name], key: Callable[[Name], str]) -> Iterable[list[Name]]:
    parts = defaultdict(list)
    for name in names:
        parts[key(name)].append(name)
    return parts.values()


def _affinity(names: Sequence[Name]) -> Array:
    affinity = np.eye(len(names)) * _SAME_NAME
    if len(names) > 1:
        left, right = np.nonzero(affinity == 0)
        pairs = compare_names(
            (Naming(names[i]), names[j]) for i, j in zip(left.tolist(), right.tolist(), strict=True)
        )
        is_other = (
            pairs.conflict | pairs.conflicting_title | (pairs.other_number & pairs.words_shared)
        )
        affinity[left, right] = np.where(
            is_other, _CONFLICT, _SAME_NAME * (pairs.same_name & ~pairs.other_title)
        )
    return np.minimum(affinity, affinity.T)


def _connected(is_linked: Array) -> Iterator[Array]:
    """The rows of each connected part of a small graph in which every row has its own link."""
    while ((reach := is_linked @ is_linked) != is_linked).any():
        is_linked = reach
    for first in sorted(set(is_linked.argmax(axis=1).tolist())):
        yield np.flatnonzero(is_linked[first])
