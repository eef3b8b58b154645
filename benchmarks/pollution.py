"""The Namesakes paper's pollution: wrong mentions that have the right name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacy_namesake import Document, Mention

SHARE = 0.2
"""Of the entities, and of a polluted entity's own mentions."""


def pollution(
    train: Sequence[Document], source: Sequence[Document], seed: int = 0
) -> list[Document]:
    """Documents to add to `train`: those of `source`, in which every label that is left is wrong.

    A fifth of the entities get a fifth more mentions, and at least one. Only those can be drawn
    whose name means something else in `source`.
    """
    rng = np.random.default_rng(seed)
    sizes: Counter[str] = Counter()
    bearers = defaultdict(set)
    for document in train:
        for mention in filter(lambda m: m.is_example, document.mentions):
            sizes[mention.entity] += 1
            bearers[document.name(mention).casefold()].add(mention.entity)
    impostors = defaultdict(list)
    for document in source:
        for mention in filter(lambda m: m.entity, document.mentions):
            for id in bearers[document.name(mention).casefold()] - {mention.entity}:
                impostors[id].append((document.id, mention))

    labels: dict[tuple[str, Mention], str] = {}
    for id in rng.permutation(sorted(impostors))[: round(SHARE * len(sizes))].tolist():
        free = [impostor for impostor in impostors[id] if impostor not in labels]
        for place in rng.permutation(len(free))[: max(round(SHARE * sizes[id]), 1)]:
            labels[free[place]] = id
    polluted = []
    for document in source:
        mentions = tuple(replace(m, entity=labels.get((document.id, m))) for m in document.mentions)
        if any(mention.entity for mention in mentions):
            polluted.append(Document(f"polluted-{document.id}", document.text, mentions))
    return polluted
