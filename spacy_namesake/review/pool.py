"""The mentions of a collection, in one numbering, and what a linker makes of them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..base.columns import Array
from ..base.progress import progress
from ..kb.examples import Source
from ..kb.labels import Found
from ..linker import Linker
from ..reading.contexts import Places
from ..records import Document, Link, Mention, text_key


@dataclass(frozen=True)
class Pool:
    """Every mention that can be asked about. Arrays have a row for each."""

    documents: Sequence[Document]

    @classmethod
    def of(cls, documents: Iterable[Document]) -> Self:
        """An answer belongs to a text and a span, so copies count once. Labels are dropped."""
        found: dict[str, tuple[Document, dict[tuple[int, int], Mention]]] = {}
        for document in documents:
            for m in document.mentions:
                mentions = found.setdefault(document.text, (document, {}))[1]
                mentions.setdefault(m.span, replace(m, entity=None, asked=""))
        return cls(
            [
                replace(document, mentions=tuple(mentions[span] for span in sorted(mentions)))
                for document, mentions in found.values()
            ]
        )

    def __len__(self) -> int:
        return len(self.document)

    def __getitem__(self, number: int) -> tuple[Document, Mention]:
        document = self.documents[self.document[number]]
        return document, document.mentions[self.place(number)]

    def place(self, number: int) -> int:
        """Where a mention is among those of its document."""
        return int(number - self.firsts[self.document[number]])

    def mentions_of(self, text: str) -> Iterable[tuple[int, Mention]]:
        """The mentions of a text, each with its number."""
        row = self._rows.get(text)
        return () if row is None else enumerate(self.documents[row].mentions, int(self.firsts[row]))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {document.text: row for row, document in enumerate(self.documents)}

    @cached_property
    def document(self) -> Array:
        return np.repeat(np.arange(len(self.documents)), np.diff(self.firsts))

    @cached_property
    def firsts(self) -> Array:
        """The number of each document's first mention. Shape (documents + 1,)."""
        return np.cumsum([0, *(len(document.mentions) for document in self.documents)])

    @cached_property
    def name(self) -> Array:
        """A number for each name, whatever its case and spacing."""
        names = [
            " ".join(document.name(mention).casefold().split())
            for document in self.documents
            for mention in document.mentions
        ]
        return np.unique(np.array(names, object), return_inverse=True)[1]

    @cached_property
    def kind(self) -> Array:
        """A number for each NER label."""
        labels = [mention.label for document in self.documents for mention in document.mentions]
        return np.unique(np.array(labels, object), return_inverse=True)[1]

    @cached_property
    def shuffled(self) -> Array:
        """The mentions in a random order that is the same in every run.

        So the first of them are a random sample however many rounds it took to answer them.
        """
        keys = (text_key(document.text) for document in self.documents)
        draws = [
            text_key(f"{key} {mention.start} {mention.end}")
            for key, document in zip(keys, self.documents, strict=True)
            for mention in document.mentions
        ]
        return np.argsort(np.array(draws, np.uint64))

    def drawn(self, done: Collection[int]) -> Iterator[int]:
        """The mentions that are not done, in the shuffled order."""
        return (number for number in map(int, self.shuffled) if number not in done)

    def links(self, linker: Linker, threshold: float | None = None) -> list[Link]:
        linked = linker.link(self.documents, threshold=threshold)
        return [link for own in progress(linked, "Linking", len(self.documents)) for link in own]

    def held(self, linker: Linker) -> dict[int, str | None]:
        """The mentions that the KB has a label for, each with its answer if it was given as one.

        Other labels say nothing of the quality: whoever made them may have kept to the easy names.
        """
        numbers, found = Found.labels_at(linker.kb, self._places)
        labels = zip(found.labels(linker.kb), found.source == Source.ANSWERED, strict=True)
        answers = (label if is_answer else None for label, is_answer in labels)
        return dict(zip(numbers.tolist(), answers, strict=True))

    @cached_property
    def _places(self) -> Places:
        return Places.of(self.documents)

    def labelled(self, labels: Mapping[int, str]) -> list[Document]:
        """The documents of these mentions, with these labels."""
        documents = []
        for row in np.unique(self.document[list(labels)]).tolist():
            numbers = enumerate(self.documents[row].mentions, self.firsts[row])
            mentions = tuple(replace(mention, entity=labels.get(n)) for n, mention in numbers)
            documents.append(replace(self.documents[row], mentions=mentions))
        return documents
