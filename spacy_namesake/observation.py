"""Turn labelled mentions and entity lists into rows for the KB."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .columns import Array, Ragged, Strings, unique_pairs
from .encoding.base import Encoder, Vectors
from .kb.entities import (
    UNADJUSTED,
    Embeddings,
    Entities,
    Examples,
    SurfaceNames,
    Terms,
    id_keys,
    no_similar,
)
from .records import Document, Entity, Mention
from .settings import Settings
from .text.batch import Batch
from .text.terms import VIEWS, Bag, Lexicon, own_terms, sketches

_SNIPPET_REACH = 80


@dataclass(frozen=True)
class Observation:
    """What was seen around some of a batch's mentions. The others have zeros."""

    batch: Batch
    rows: Array
    """The mentions that were observed, in order."""
    vectors: Vectors
    bags: Mapping[str, Bag]
    """Empty for a linker with no lexicon."""


@dataclass(frozen=True)
class Observer:
    """The fitted stages that read text. An edit uses them, and never changes them."""

    settings: Settings
    encoder: Encoder
    lexicon: Lexicon | None

    def observe(self, batch: Batch, rows: Array) -> Observation:
        vectors = self.encoder.encode(batch, rows).spread(rows, len(batch))
        return Observation(batch, rows, vectors, self.bags(batch, rows))

    def bags(self, batch: Batch, rows: Array) -> Mapping[str, Bag]:
        if self.lexicon is None:
            return {}
        return self.lexicon.bags(batch, rows, use_document=self.settings.scorer.use_document)

    def mention_rows(self, seen: Observation, mentions: Array) -> Entities:
        """A row for each of these labelled mentions, for `merge_rows` to fold into entities."""
        batch = seen.batch
        ids = Strings.of(batch.mentions[row].entity or "" for row in mentions)
        keys = id_keys(ids)
        # Mentions in one document repeat each other, so each counts for less.
        fellows = unique_pairs(batch.document[mentions], np.unique(keys, return_inverse=True)[1])[2]
        share = 1 / np.bincount(fellows)[fellows]
        is_seen = np.isin(mentions, seen.rows)
        weights = np.sqrt(share) * is_seen
        blank, ones = Strings.of([""] * len(mentions)), np.ones(len(mentions), np.int32)
        names = SurfaceNames(Strings.of(batch.names[row] for row in mentions), ones)
        return Entities(
            key=keys,
            id=ids,
            name=blank,
            description=blank,
            url=blank,
            mentions=ones,
            documents=share.astype(np.float32),
            names=Ragged.from_lengths(ones, names),
            examples=Ragged.from_lengths(is_seen, self._examples(seen, mentions[is_seen])),
            threshold=ones.astype(np.float32),
            similar=no_similar(len(mentions)),
            context=Embeddings.of(seen.vectors.context[mentions] * weights[:, None]),
            **{view: _profiles(seen, view, mentions, weights) for view in VIEWS},
        )

    def listed_rows(self, entities: Sequence[Entity]) -> Entities:
        """A row for each listed entity. Its description is read as a text about it."""
        batch = Batch.of([as_document(entity) for entity in entities])
        described = np.flatnonzero([bool(entity.description) for entity in entities])
        rows = self.mention_rows(self.observe(batch, described), np.arange(len(entities)))
        names = [[name for name in (e.name, *e.aliases) if name] for e in entities]
        texts = Strings.of(name for listed in names for name in listed)
        return rows.replace(
            name=Strings.of(entity.name for entity in entities),
            description=Strings.of(entity.description for entity in entities),
            url=Strings.of(entity.url for entity in entities),
            mentions=np.zeros_like(rows.mentions),
            documents=np.zeros_like(rows.documents),
            names=Ragged.from_lengths(
                np.array([len(listed) for listed in names], np.int64),
                SurfaceNames(texts, np.zeros(len(texts), np.int32)),
            ),
        )

    def _examples(self, seen: Observation, rows: Array) -> Examples:
        batch = seen.batch
        sources = [(batch.documents[batch.document[row]], batch.mentions[row]) for row in rows]
        keep_text = self.settings.kb.snippets
        return Examples(
            embedding=Embeddings.of(seen.vectors.first[rows]),
            threshold=np.full(len(rows), UNADJUSTED, np.float32),
            sketch=sketches(batch, rows),
            document=Strings.of(document.id for document, _ in sources),
            span=np.array([(m.start, m.end) for _, m in sources], np.int32).reshape(-1, 2),
            snippet=Strings.of(_snippet(*source) if keep_text else "" for source in sources),
        )


def as_document(entity: Entity) -> Document:
    """An entity's name and description, as a text that mentions it."""
    name = entity.name or next(iter(entity.aliases), "")
    return Document("", f"{name}, {entity.description}", (Mention(0, len(name), entity.id),))


def _snippet(document: Document, mention: Mention) -> str:
    return document.text[max(mention.start - _SNIPPET_REACH, 0) : mention.end + _SNIPPET_REACH]


def _profiles(seen: Observation, view: str, mentions: Array, weights: Array) -> Ragged[Terms]:
    """The mentions' weighted bags, without the words of their own names."""
    if view not in seen.bags:
        nothing = Terms(np.zeros(0, np.int32), np.zeros(0, np.float16))
        return Ragged(np.zeros(len(mentions) + 1, np.int64), nothing)
    bag, counted = seen.bags[view], np.flatnonzero(weights)
    vectors = bag.terms[bag.row[mentions[counted]]]
    owners = counted[Ragged(vectors.indptr, vectors.data).owners]
    name_owners, name_terms = own_terms(seen.batch, mentions)
    keep = ~np.isin(owners << 32 | vectors.indices, name_owners << 32 | name_terms)
    terms = Terms(vectors.indices[keep], (vectors.data * weights[owners])[keep].astype(np.float16))
    return Ragged.from_owners(owners[keep], terms, len(mentions))
