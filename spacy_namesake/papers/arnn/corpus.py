"""Labelled mentions and descriptions, as the arrays that the network is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS

from ...base.columns import Array, Ragged, concat, unique_pairs
from ...encoding.base import NoEncoder, Vectors
from ...kb.merging import merge_rows
from ...kb.rows import Part, as_document, labelled_rows, listed_rows
from ...kb.store import KnowledgeBase
from ...reading.observation import Observer
from ...reading.terms import Lexicon
from ...records import Document, Entity
from ...settings import Settings
from ...text.batch import Batch
from .features import candidates
from .vocabulary import Vocabulary, surrounding, word_hashes

# A long text has many subjects, so only this many words each side are an entity's article.
_ARTICLE_REACH = 50


@dataclass(frozen=True)
class Corpus:
    """Entities are numbered by their rows in `kb`, which has their names and no vectors."""

    batch: Batch
    kb: KnowledgeBase
    examples: Array
    """Mentions of `batch`. The next two have a row for each."""
    gold: Array
    rivals: Ragged[Array]
    article_words: Array
    """The hash of each word of each entity's article. The next has the entity."""
    article_entities: Array

    @classmethod
    def of(cls, part: Part, entities: Sequence[Entity], settings: Settings) -> Self:
        """A description is an article about its entity, and one more example."""
        described = [as_document(entity) for entity in entities if entity.about]
        batch = Batch.of([*part.batch.documents, *described])
        examples = np.r_[part.examples, len(part.batch) : len(batch)]
        observer = Observer(settings, NoEncoder(), Lexicon.flat())
        kb = knowledge_base(observer, Part(part.batch, part.examples, np.arange(0)), entities)
        gold = kb.find([mention.entity or "" for mention in batch.mentions])
        mention, row = candidates(batch, kb)
        is_rival = row != gold[mention]
        rivals = Ragged.from_owners(mention[is_rival], row[is_rival], len(batch))

        hashes = word_hashes(batch)
        is_content = ~batch.words.values.is_punctuation & ~np.isin(hashes, _stop_words())
        places = surrounding(batch, examples, np.flatnonzero(is_content), _ARTICLE_REACH)
        owners = np.broadcast_to(gold[examples, None, None], places.shape)
        owners, words, _ = unique_pairs(owners[places >= 0], places[places >= 0])
        # A description is an article from end to end.
        is_described = batch.words.owners >= len(part.batch.documents)
        rest = np.setdiff1d(np.flatnonzero(is_content & is_described), words)
        subjects = gold[len(part.batch) + batch.words.owners[rest] - len(part.batch.documents)]
        words, owners = np.r_[words, rest], np.r_[owners, subjects]
        return cls(batch, kb, examples, gold[examples], rivals[examples], hashes[words], owners)

    def vocabulary(self, min_count: int) -> Vocabulary:
        hashes, counts = np.unique(self.article_words, return_counts=True)
        return Vocabulary(hashes[counts >= min_count])

    def word_entity_pairs(self, vocabulary: Vocabulary) -> Array:
        """Shape (pairs, 2)."""
        words = vocabulary.ids(self.article_words)
        return np.c_[words, self.article_entities][words > 0]


def knowledge_base(
    observer: Observer, part: Part, entities: Sequence[Entity], vectors: Vectors | None = None
) -> KnowledgeBase:
    rows = concat([labelled_rows(part, observer, vectors), listed_rows(entities, observer)])
    return KnowledgeBase.of(merge_rows(rows, observer.settings))


def _stop_words() -> Array:
    return word_hashes(Batch.of([Document("", " ".join(STOP_WORDS))]))
