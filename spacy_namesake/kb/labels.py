"""Find the labels that a KB has for given documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base.columns import Array, Table
from ..reading.contexts import Places
from ..records import NIL
from .examples import is_labelled
from .index import document_keys
from .store import KnowledgeBase


@dataclass(frozen=True)
class Found(Table):
    """Labelled examples, each with its entity's row."""

    example: Array
    row: Array
    source: Array
    place: Places

    @classmethod
    def in_documents(cls, kb: KnowledgeBase, documents: Array) -> Self:
        """All the labelled examples from the documents with these keys."""
        documents = np.unique(documents)
        rows = kb.rows_of(document_keys(documents))
        examples = kb.examples_of(rows)
        keys = kb.of_examples(lambda each: each.occurrence.document, examples.values)
        source = kb.of_examples(lambda each: each.source, examples.values)
        is_theirs = np.isin(keys, documents) & is_labelled(source)
        found = examples.values[is_theirs]
        return cls(
            example=found,
            row=rows[examples.owners[is_theirs]],
            source=source[is_theirs],
            place=Places(keys[is_theirs], kb.of_examples(lambda each: each.span, found)),
        )

    @classmethod
    def labels_at(cls, kb: KnowledgeBase, places: Places) -> tuple[Array, Self]:
        """Which of these mentions the user has labelled, and the example of each."""
        found = cls.in_documents(kb, places.document)
        found = found[np.argsort(found.place.key)]
        mentions = np.flatnonzero(np.isin(places.key, found.place.key))
        return mentions, found[np.searchsorted(found.place.key, places.key[mentions])]

    def labels(self, kb: KnowledgeBase) -> list[str]:
        return [id or NIL for id in kb.ids(self.row)]


def are_superseded(kb: KnowledgeBase, places: Places, chain: Array) -> Array:
    """Whether a label stands in for each of these mentions: its own, or one of its chain."""
    found = Found.in_documents(kb, places.document)
    chains = kb.of_examples(lambda each: each.occurrence.chain, found.example).astype(np.uint64)
    in_chain = np.isin(places.document + chain.astype(np.uint64), found.place.document + chains)
    return in_chain | np.isin(places.key, found.place.key)
