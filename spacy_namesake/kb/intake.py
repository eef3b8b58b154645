"""Labelled data on its way into a KB: checked, counted, and cut into parts that fit in memory."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ..base.columns import Array, Ragged, Strings, concat, group_ranks, unique_pairs
from ..errors import NamesakeError
from ..reading.contexts import Places, id_keys
from ..records import NIL, Document, Entity, Mention
from ..settings import KBSettings
from ..text.batch import Batch, check_document
from .examples import Source
from .labels import Found
from .rows import Part
from .store import KnowledgeBase
from .summary import Summary

_PART_MENTIONS = 20_000
_PART_CHARACTERS = 8_000_000


class Intake:
    """Labelled documents and listed entities, checked and counted before any long work.

    Of several labels for one mention the last counts, and one that `kb` has already is passed over.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        entities: Sequence[Entity],
        settings: KBSettings,
        kb: KnowledgeBase | None = None,
        *,
        answered: bool = False,
    ) -> None:
        for document in documents:
            check_document(document)
        self.documents, self._settings = documents, settings
        self.entities = list({entity.id: entity for entity in entities}.values())
        labels = np.array([m.entity or "" for d in documents for m in d.mentions], object)
        self._labels = Counter(labels.tolist())
        self._strangers, self._unlabelled = self._labels.pop(NIL, 0), self._labels.pop("", 0)
        listed = {entity.id for entity in entities}
        fewest = 1 if answered else settings.min_mentions
        rare = [id for id, count in self._labels.items() if count < fewest and id not in listed]
        self.too_rare = set(_unknown(rare, kb))
        self._check_entities(kb)
        self.new_ids = _unknown(
            [*self._labels, *(e.id for e in self.entities)] if kb is not None else [], kb
        )
        if kb is None and listed:
            self.new_ids = [id for id in self._labels if id not in listed]

        places, labelled = Places.of(documents), np.flatnonzero(labels != "")[::-1]
        _, lasts, mention = np.unique(places.key[labelled], return_index=True, return_inverse=True)
        self._relabelled = int((labels[labelled] != labels[labelled[lasts]][mention]).sum())
        self._repeated = len(labelled) - len(lasts) - self._relabelled
        taken = labelled[lasts]
        self.labelled = places[taken]
        self._source = np.full(len(labels), Source.ANSWERED if answered else Source.LABELLED)
        self._is_taken = np.zeros(len(labels), bool)
        self._is_taken[taken] = [label not in self.too_rare for label in labels[taken]]
        self.superseded = None
        """The examples of `kb` that these labels replace."""
        if kb is not None:
            again = self._compare(kb, places, labels, answered)
            self.superseded = concat([again, self._moved(kb, places, labels)])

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
            repeated=self._repeated,
            relabelled=self._relabelled,
        )

    def parts(self, *, whole: bool = False) -> Iterator[Part]:
        """The documents, with namesakes close together so that any part is a fair sample."""
        counts = np.array([len(document.mentions) for document in self.documents], np.int64)
        mentions = Ragged.from_lengths(counts, np.arange(counts.sum()))
        labelled = np.unique(mentions.owners[self._is_taken]).tolist()
        labelled.sort(key=lambda number: _surname_order(self.documents[number]))
        start, observed, characters = 0, 0.0, 0
        for end, number in enumerate(labelled, 1):
            observed += sum(map(self._observed_share, self.documents[number].mentions))
            characters += len(self.documents[number].text)
            is_full = observed >= _PART_MENTIONS or characters >= _PART_CHARACTERS
            if (is_full and not whole) or end == len(labelled):
                batch = Batch.of([self.documents[number] for number in labelled[start:end]])
                yield self._part(batch, mentions[np.array(labelled[start:end])].values)
                start, observed, characters = end, 0, 0

    def _check_entities(self, kb: KnowledgeBase | None) -> None:
        for entity in self.entities:
            if entity.id in ("", NIL):
                raise NamesakeError(f"{entity.id!r} cannot be an entity's id. Choose another.")
            if entity.name or any(entity.aliases) or entity.id in self._labels:
                continue
            row = kb.find([entity.id]) if kb is not None else np.array([-1])
            if not (kb and row[0] >= 0 and kb.select(lambda e: e.mentions, row)[0]):
                raise NamesakeError(
                    f"The entity {entity.id!r} has no name and no mention. Name it."
                )

    def _compare(self, kb: KnowledgeBase, places: Places, labels: Array, answered: bool) -> Found:
        taken = np.flatnonzero(self._is_taken)
        held, found = Found.labels_at(kb, places[taken])
        held = taken[held]
        is_same = labels[held] == np.array(found.labels(kb), object)
        self._relabelled += int((~is_same).sum())
        self._repeated += int(is_same.sum())
        # An answer stays one, whatever corrects it.
        self._source[held] = np.minimum(self._source[held], found.source)
        stays = is_same & (self._source[held] == found.source)
        if answered:  # The KB may have had only an excerpt of the answer's text.
            stays &= np.array([bool(d.origin) for d in self.documents for _ in d.mentions], bool)[
                held
            ]
        self._is_taken[held[stays]] = False
        return found[np.flatnonzero(~stays)]

    def _moved(self, kb: KnowledgeBase, places: Places, labels: Array) -> Found:
        """The answers that one of these labels gives again, with other bounds."""
        found = Found.in_documents(kb, places.document[self._is_taken])
        found = found[(found.source == Source.ANSWERED) & ~np.isin(found.place.key, places.key)]
        is_moved = np.zeros(len(found), bool)
        for number, label in enumerate(found.labels(kb)):
            document, (start, end) = found.place.document[number], found.place.span[number]
            near = np.flatnonzero(self._is_taken & (places.document == document))
            near = near[(places.span[near, 0] < end) & (start < places.span[near, 1])]
            # Two strangers may be nested, and two names of one entity are not.
            near = near[(labels[near] == label) & (label != NIL)]
            self._source[near], is_moved[number] = Source.ANSWERED, len(near)
        self._relabelled += int(is_moved.sum())
        return found[is_moved]

    def _observed_share(self, mention: Mention) -> float:
        return min(1, self._settings.max_examples / self._labels.get(mention.entity, 1))

    def _part(self, batch: Batch, numbers: Array) -> Part:
        """`numbers` are those of the batch's mentions among all."""
        rows = np.flatnonzero(self._is_taken[numbers])
        mentions = [batch.mentions[row] for row in rows.tolist()]
        keys = id_keys(Strings.of(mention.entity or "" for mention in mentions))
        _, entity, counts = np.unique(keys, return_inverse=True, return_counts=True)
        allowed = counts[entity] * np.array([*map(self._observed_share, mentions)])
        # One mention of each document goes before a second of any.
        chance = np.random.default_rng(0).random(len(rows))
        turn = group_ranks(unique_pairs(entity, batch.document[rows])[2], chance)
        is_read = group_ranks(entity, turn, chance) < allowed - 1e-6
        is_example = np.array([mention.is_example for mention in mentions], bool)
        return Part(batch, rows[is_example], rows[is_read], self._source[numbers])


def _unknown(ids: list[str], kb: KnowledgeBase | None) -> list[str]:
    ids = list(dict.fromkeys(ids))
    return (
        [id for id, row in zip(ids, kb.find(ids), strict=True) if row < 0]
        if kb is not None
        else ids
    )


def _surname_order(document: Document) -> tuple[int, str]:
    mention = next(mention for mention in document.mentions if mention.entity)
    surname = document.name(mention).casefold().rpartition(" ")[2]
    return zlib.crc32(surname.encode("utf8", "replace")), mention.entity or ""
