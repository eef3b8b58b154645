"""What a KB holds, and where it is weak."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.columns import Array, group_max, unique_pairs
from ..kb.examples import Source
from ..kb.store import KnowledgeBase
from ..linker import Linker
from ..names import parse_names

ENOUGH_EXAMPLES = 5


@dataclass(frozen=True)
class ContestedName:
    name: str
    bearers: tuple[tuple[str, int], ...]
    """Ids, each with how often it was called by this name. The most frequent first."""


@dataclass(frozen=True)
class ThinEntity:
    id: str
    name: str
    mentions: int
    rivals: int
    """How many others have a name that ends in the same word."""


@dataclass(frozen=True)
class Overview:
    entities: int
    names: int
    mentions: int
    """The labelled mentions that went into the KB."""
    self_labelled: int
    """How many entities have examples from unlabelled texts."""
    description_only: int
    name_only: int
    shared_names: int
    contested: Sequence[ContestedName]
    """The names with the most bearers."""
    thin: int
    """How many entities have fewer than `ENOUGH_EXAMPLES` labelled mentions."""
    neediest: Sequence[ThinEntity]
    """Of those, the ones that have rivals come first, and then the ones with the fewest."""


def describe(linker: Linker, *, top: int = 10) -> Overview:
    """Count what the KB holds, and list the `top` contested names and needy entities."""
    kb = linker.kb
    rows = kb.rows
    mentions, keys = kb.select(lambda e: e.mentions, rows), kb.select(lambda e: e.key, rows)
    has_examples = kb.context_counts(rows) > 0
    is_met = kb.select(lambda e: e.documents, rows) > 0
    examples = kb.examples_of(rows)
    sources = kb.of_examples(lambda each: each.source, examples.values)
    guessed = examples.owners[np.isin(sources, (Source.NAMED, Source.INFERRED))]
    names = _NameUse(kb, rows)
    rivals = names.rivals()
    order = np.lexsort((keys, -rivals, mentions, rivals == 0))
    thin = order[mentions[order] < ENOUGH_EXAMPLES]
    shown = thin[:top]
    columns = kb.ids(rows[shown]), kb.titles(rows[shown]), mentions[shown], rivals[shown]
    return Overview(
        entities=len(kb),
        names=len(names.bearer_counts),
        mentions=int(mentions.sum()),
        self_labelled=len(np.unique(guessed)),
        description_only=int((has_examples & ~is_met).sum()),
        name_only=int((~has_examples).sum()),
        shared_names=int((names.bearer_counts > 1).sum()),
        contested=[names.contest(name) for name in names.most_contested()[:top]],
        thin=len(thin),
        neediest=[ThinEntity(i, n, int(m), int(r)) for i, n, m, r in zip(*columns, strict=True)],
    )


class _NameUse:
    """Each pair of a name and a bearer. Spellings that the linker takes for one name are one."""

    def __init__(self, kb: KnowledgeBase, rows: Array) -> None:
        self._kb, self._rows = kb, rows
        stored = kb.select(lambda entities: entities.names, rows)
        self._spellings, self._owners = stored.values, stored.owners
        self._parsed = parse_names(stored.values.text.tolist())
        self._name_of_spelling = np.unique(self._parsed.core, return_inverse=True)[1]
        self._name, self._bearer, pair = unique_pairs(self._name_of_spelling, stored.owners)
        self._uses = np.bincount(pair, stored.values.count).astype(int)
        self.bearer_counts = np.bincount(self._name)

    def rivals(self) -> Array:
        last_words = self._parsed.surname
        word, bearer, _ = unique_pairs(np.unique(last_words, return_inverse=True)[1], self._owners)
        return group_max(bearer, np.bincount(word)[word] - 1, len(self._rows))

    def most_contested(self) -> Array:
        order = np.lexsort((-np.bincount(self._name, self._uses), -self.bearer_counts))
        return order[self.bearer_counts[order] > 1]

    def contest(self, name: int) -> ContestedName:
        spellings = self._spellings[np.flatnonzero(self._name_of_spelling == name)]
        pairs = np.flatnonzero(self._name == name)
        ids = self._kb.ids(self._rows[self._bearer[pairs]])
        bearers = zip(ids, self._uses[pairs].tolist(), strict=True)
        return ContestedName(
            spellings.text.tolist()[spellings.count.argmax()],
            tuple(sorted(bearers, key=lambda bearer: (-bearer[1], bearer[0]))),
        )
