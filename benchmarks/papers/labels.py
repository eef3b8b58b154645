"""Training data with fewer labels, or with careless ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacy_namesake import Document, Mention

from ..corpora import relabelled

Documents = Sequence[Document]


def sizes(documents: Documents) -> Counter[str | None]:
    return Counter(m.entity for document in documents for m in document.mentions if m.is_example)


def at_least(documents: Documents, mentions: int, *, counted_in: Documents = ()) -> list[Document]:
    """Only the entities that have this many mentions, here or else in `counted_in`."""
    counts = sizes(counted_in or documents)
    return relabelled(documents, lambda _, m: m.entity if counts[m.entity] >= mentions else None)


def at_most(documents: Documents, mentions: int) -> list[Document]:
    """Only each entity's first mentions."""
    seen: Counter[str | None] = Counter()

    def label(_: Document, mention: Mention) -> str | None:
        seen[mention.entity] += 1
        return mention.entity if seen[mention.entity] <= mentions else None

    return relabelled(documents, label)


def not_in(documents: Documents, train: Documents) -> list[Document]:
    """Only the mentions that `train` does not have. One vector in two entities is too easy."""
    taken = {(document.text, m) for document in train for m in document.mentions}
    return relabelled(documents, lambda d, m: None if (d.text, m) in taken else m.entity)


def every_match(document: Document) -> Document:
    """Section 4.3: whatever is written like a labelled mention of the text gets its label."""
    labels = {document.name(m): m.entity for m in document.mentions if m.is_example}
    if not labels:
        return document
    mentions = [
        replace(m, entity=m.entity or labels.get(document.name(m))) for m in document.mentions
    ]
    names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    for match in re.finditer(rf"(?<!\w)(?:{names})(?!\w)", document.text):
        if not any(m.start < match.end() and match.start() < m.end for m in document.mentions):
            mentions.append(Mention(*match.span(), labels[match[0]]))
    return replace(document, mentions=tuple(sorted(mentions, key=lambda m: (m.start, m.end))))


def any_bearer(documents: Documents, train: Documents) -> list[Document]:
    """Each labelled mention given to one of its name's bearers in `train`, by chance."""
    bearers = defaultdict(set)
    for document in train:
        for mention in filter(lambda m: m.is_example, document.mentions):
            bearers[document.name(mention)].add(mention.entity)
    rng = np.random.default_rng(0)

    def label(document: Document, mention: Mention) -> str | None:
        ids = sorted(bearers[document.name(mention)])
        return ids[rng.integers(len(ids))] if ids and mention.entity else None

    return relabelled(documents, label)
