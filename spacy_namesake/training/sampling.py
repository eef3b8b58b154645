"""A sample of a collection of any size, which keeps the documents of the rarest names."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..base.columns import Array, Strings, concat
from ..kb.store import KnowledgeBase
from ..kb.texts import Involvements
from ..linker import batched
from ..names import Namings, parse_names, short_form
from ..reading.contexts import id_keys
from ..records import Document, text_key
from ..scoring.pairs import fitting_names
from ..text.batch import check_document

# The sample is pruned to these, whenever it has grown to twice one of them.
_MOST_CHARACTERS, _MOST_MENTIONS = 12_000_000, 40_000


@dataclass(frozen=True)
class Sample:
    documents: list[Document]
    """Each names somebody who could be in the KB. None has a label."""
    weights: dict[int, float]
    """For a surname's hash, how many documents of the collection one of the sample stands for."""
    keys: Array
    """Of every document that was read."""
    involvements: Involvements
    """Whom those involve."""


def draw_sample(documents: Iterable[Document], kb: KnowledgeBase) -> Sample:
    """Read the documents once. The sample does not depend on their order, and has none twice."""
    kept: dict[int, tuple[Document, frozenset[int]]] = {}
    seen: Counter[int] = Counter()
    keys, load = [np.zeros(0, np.uint64)], 0.0
    involvements = [Involvements(keys[0], keys[0])]
    for group in batched(documents, lambda document: document):
        keys.append(np.array([document.place[0] for document in group], np.uint64))
        ids = id_keys(Strings.of(id for document in group for id in document.involves))
        involvements.append(Involvements(keys[-1].repeat([len(d.involves) for d in group]), ids))
        surnames = _surnames({d.name(m) for d in group for m in d.mentions}, kb)
        for document in group:
            check_document(document)
            names = (document.name(mention) for mention in document.mentions)
            own = frozenset(surnames[name] for name in names if name in surnames)
            if own and (key := text_key(document.text)) not in kept:
                mentions = tuple(replace(mention, entity=None) for mention in document.mentions)
                kept[key] = replace(document, mentions=mentions), own
                seen.update(own)
                load += _load(document)
        if load > 2:
            kept, load = _pruned(kept), 1
    kept = _pruned(kept)
    sampled = Counter(surname for _, own in kept.values() for surname in own)
    weights = {surname: seen[surname] / count for surname, count in sampled.items()}
    chosen = [kept[key][0] for key in sorted(kept)]
    return Sample(chosen, weights, np.concatenate(keys), concat(involvements))


def _surnames(names: set[str], kb: KnowledgeBase) -> dict[str, int]:
    """For the names that could mean an entity, or whose short forms could."""
    texts = sorted(names)
    fitting = fitting_names(Namings.of([*texts, *map(short_form, texts)]), kb)[0]
    texts = [texts[place] for place in set((fitting % max(len(texts), 1)).tolist())]
    return dict(zip(texts, parse_names(texts).surname.tolist(), strict=True))


def _pruned(
    kept: dict[int, tuple[Document, frozenset[int]]],
) -> dict[int, tuple[Document, frozenset[int]]]:
    """Each surname's first document by key, then its second, and so on while there is room."""
    turns, counts = {}, Counter[int]()
    for key in sorted(kept):
        counts.update(kept[key][1])
        turns[key] = min(counts[surname] for surname in kept[key][1])
    pruned, load = {}, 0.0
    for key in sorted(turns, key=turns.__getitem__):
        if load > 1:
            break
        pruned[key] = kept[key]
        load += _load(kept[key][0])
    return pruned


def _load(document: Document) -> float:
    """The share of the sample's room that a document takes."""
    return max(len(document.text) / _MOST_CHARACTERS, len(document.mentions) / _MOST_MENTIONS)
