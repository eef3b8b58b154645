"""Find the examples that a KB has from given documents."""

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
    """Examples, each with its entity's row."""

    example: Array
    row: Array
    source: Array
    place: Places

    @classmethod
    def in_documents(cls, kb: KnowledgeBase, documents: Array) -> Self:
        """All the examples from the documents with these keys."""
        documents = np.unique(documents)
        rows = np.unique(kb.look_up(document_keys(documents))[1])
        examples = kb.examples_of(rows)
        keys = kb.of_examples(lambda each: each.occurrence.document, examples.values)
        is_theirs = np.isin(keys, documents)
        found = examples.values[is_theirs]
        return cls(
            example=found,
            row=rows[examples.owners[is_theirs]],
            source=kb.of_examples(lambda each: each.source, found),
            place=Places(keys[is_theirs], kb.of_examples(lambda each: each.span, found)),
        )

    @classmethod
    def labels_at(cls, kb: KnowledgeBase, places: Places) -> tuple[Array, Self]:
        """Which of these mentions the user has labelled, and the example of each."""
        found = cls.in_documents(kb, places.document)
        found = found[np.flatnonzero(is_labelled(found.source))]
        found = found[np.argsort(found.place.key)]
        mentions = np.flatnonzero(np.isin(places.key, found.place.key))
        return mentions, found[np.searchsorted(found.place.key, places.key[mentions])]

    def labels(self, kb: KnowledgeBase) -> list[str]:
        return [id or NIL for id in kb.ids(self.row)]
