"""Labelled data on its way into a KB: checked, counted, and cut into parts that fit in memory."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .columns import Array, Strings, group_ranks
from .errors import NamesakeError
from .kb.entities import id_keys
from .kb.store import KnowledgeBase
from .records import NIL, Document, Entity, Mention
from .settings import KBSettings
from .text.batch import Batch, check_document

_PART_MENTIONS = 20_000
_PART_CHARACTERS = 8_000_000


@dataclass(frozen=True)
class Summary:
    """What became of the labelled data."""

    entities: int
    """In the KB afterwards."""
    examples: int
    strangers: int
    unlabelled: int
    listed: int
    too_rare: tuple[str, ...]
    """The ids that were left out for having fewer mentions than `kb.min_mentions`."""

    def __str__(self) -> str:
        text = (
            f"The KB has {self.entities:,} entities. Read {self.examples:,} examples, "
            f"{self.listed:,} listed entities, {self.strangers:,} strangers and "
            f"{self.unlabelled:,} unlabelled mentions (context only)."
        )
        if self.too_rare:
            shown = ", ".join(self.too_rare[:5]) + (", ..." if len(self.too_rare) > 5 else "")
            text += f" Left out {len(self.too_rare):,} with too few mentions: {shown}"
        return text


@dataclass(frozen=True)
class Part:
    """As much labelled data as is held in memory at once."""

    batch: Batch
    examples: Array
    """The mentions that go into the KB."""
    observed: Array
    """The labelled mentions, strangers too, whose context is read."""


class Intake:
    """Labelled documents and listed entities, checked and counted before any long work."""

    def __init__(
        self,
        documents: Sequence[Document],
        entities: Sequence[Entity],
        settings: KBSettings,
        kb: KnowledgeBase | None = None,
    ) -> None:
        for document in documents:
            check_document(document)
        self.documents, self.entities, self._settings = documents, entities, settings
        self._labels = Counter(m.entity for document in documents for m in document.mentions)
        self._strangers = self._labels.pop(NIL, 0)
        self._unlabelled = self._labels.pop(None, 0) + self._labels.pop("", 0)
        listed = {entity.id for entity in entities}
        for id in (*self._labels, *listed):
            if not isinstance(id, str):
                raise NamesakeError(f"The id {id!r} is no string. Write it as {str(id)!r}.")
        rare = (e for e, n in self._labels.items() if e and n < settings.min_mentions)
        unlisted = [id for id in rare if id not in listed]
        rows = kb.find(unlisted) if kb else np.full(len(unlisted), -1)
        self.too_rare = {id for id, row in zip(unlisted, rows, strict=True) if row < 0}
        for entity in entities:
            if entity.id in ("", NIL):
                raise NamesakeError(f"{entity.id!r} cannot be an entity's id. Choose another.")
            is_named = entity.name or any(entity.aliases) or entity.id in self._labels
            if not is_named and not (kb and entity.id in kb):
                raise NamesakeError(
                    f"The entity {entity.id!r} has no name and no mention. Name it."
                )

    @property
    def is_empty(self) -> bool:
        return len(self._labels) == len(self.too_rare) and not self.entities

    def summary(self, kb: KnowledgeBase) -> Summary:
        return Summary(
            entities=len(kb),
            examples=self._labels.total(),
            strangers=self._strangers,
            unlabelled=self._unlabelled,
            listed=len(self.entities),
            too_rare=tuple(sorted(self.too_rare)),
        )

    def parts(self, *, whole: bool = False) -> Iterator[Part]:
        """The documents, with namesakes close together so that any part is a fair sample."""
        labelled = [d for d in self.documents if any(m.entity for m in d.mentions)]
        labelled.sort(key=_surname_order)
        start, mentions, characters = 0, 0.0, 0
        for end, document in enumerate(labelled, 1):
            mentions += sum(map(self._observed_share, document.mentions))
            characters += len(document.text)
            is_full = mentions >= _PART_MENTIONS or characters >= _PART_CHARACTERS
            if (is_full and not whole) or end == len(labelled):
                yield self._part(Batch.of(labelled[start:end]))
                start, mentions, characters = end, 0, 0

    def _observed_share(self, mention: Mention) -> float:
        return min(1, self._settings.max_examples / self._labels.get(mention.entity, 1))

    def _part(self, batch: Batch) -> Part:
        labels = [mention.entity for mention in batch.mentions]
        rows = np.flatnonzero([bool(label) and label not in self.too_rare for label in labels])
        keys = id_keys(Strings.of(labels[row] or "" for row in rows.tolist()))
        _, entity, counts = np.unique(keys, return_inverse=True, return_counts=True)
        allowed = counts[entity] * np.array(
            [self._observed_share(batch.mentions[r]) for r in rows.tolist()]
        )
        ranks = group_ranks(entity, np.random.default_rng(0).random(len(rows)))
        is_example = np.array([labels[row] != NIL for row in rows.tolist()], bool)
        return Part(batch, rows[is_example], rows[ranks < allowed - 1e-6])


def _surname_order(document: Document) -> tuple[int, str]:
    mention = next(mention for mention in document.mentions if mention.entity)
    surname = document.name(mention).casefold().rpartition(" ")[2]
    return zlib.crc32(surname.encode("utf8", "replace")), mention.entity or ""
