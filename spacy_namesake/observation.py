"""Read mentions in their texts: for the ranker to score, and for the KB to keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from .attributes import as_year
from .candidates.coreference import read_namings
from .columns import Array, Ragged, Strings, concat, ranges
from .encoding.base import DESCRIPTION, Encoder, Vectors, are_descriptions
from .kb import listing
from .kb.entities import Sources, id_keys
from .kb.examples import Contexts, Embeddings, Examples, Occurrences, Source, stored_terms
from .kb.index import stranger_keys
from .kb.labels import Places
from .names import Namings, parse_names
from .records import NIL, Document, Entity, Mention
from .settings import Settings
from .text.batch import Batch
from .text.hashing import as_terms
from .text.terms import Lexicon, without_words

_SNIPPET_REACH = 80


@dataclass(frozen=True)
class Observer:
    """The fitted stages that read text. An edit uses them, and never changes them."""

    settings: Settings
    encoder: Encoder
    lexicon: Lexicon

    def observe(self, batch: Batch) -> "Observation":
        return Observation(self, batch)

    def listed_rows(self, entities: Sequence[Entity], *, read: Array | None = None) -> Sources:
        """A row for each entity. Its description, unless it is not to be `read`, is an example."""
        is_read = np.array([bool(entity.about) for entity in entities], bool)
        is_read &= True if read is None else read
        batch = Batch.of([as_document(entities[i]) for i in np.flatnonzero(is_read).tolist()])
        rows = np.arange(len(batch))
        examples = self.observe(batch).examples(rows, rows, Source.DESCRIPTION)
        nothing = np.zeros(len(rows), np.float32)
        # A description is no document, and its words are in the list's row already.
        occurrence = examples.occurrence.replace(
            naming=Namings.of([""] * len(rows)), document=nothing.astype(np.uint64)
        )
        examples = examples.replace(occurrence=occurrence, count=nothing, documents=nothing)
        return listing.listed(entities, Ragged.from_lengths(is_read, examples))


@dataclass(frozen=True)
class Observation:
    """A batch's mentions. Each result has a row for all of them, but only `rows` are read."""

    observer: Observer
    batch: Batch

    def __len__(self) -> int:
        return len(self.batch)

    @property
    def chain(self) -> Array:
        return self._namings[1]

    @property
    def given(self) -> list[tuple[str, ...] | None]:
        return [mention.candidates for mention in self.batch.mentions]

    @cached_property
    def places(self) -> Places:
        return Places.of(self.batch.documents)

    @cached_property
    def occurrences(self) -> Occurrences:
        batch, (naming, chain) = self.batch, self._namings
        _, firsts, chain, sizes = np.unique(
            chain, return_index=True, return_inverse=True, return_counts=True
        )
        years = np.array([as_year(document.date) for document in batch.documents], np.float32)
        form, identity, _ = self._hashes
        return Occurrences(
            naming=naming,
            form=form,
            identity=identity,
            document=self.places.document,
            chain=self.places.span[firsts[chain], 0],
            repeats=sizes[chain].astype(np.int32),
            year=years[batch.document],
            involves=_keys([document.involves for document in batch.documents])[batch.document],
            given=_keys([ids or () for ids in self.given]),
        )

    def terms(self, rows: Array) -> csr_array:
        """Without the words of each mention's own name: a stranger has them too."""
        batch, lexicon = self.batch, self.observer.lexicon
        is_description = are_descriptions(batch, np.arange(len(batch)))
        bags = lexicon.near(batch, rows, is_description=is_description)
        if self.observer.settings.scorer.use_document:
            bags += lexicon.far(batch, rows, as_terms(np.stack(self._hashes[1:], axis=1)))
        owners, words = ranges(batch.first_word, batch.end_word)
        return without_words(bags, Ragged.from_owners(owners, batch.stems[words], len(batch)))

    def glance(self, rows: Array) -> Array:
        some = self.observer.encoder.glance(self.batch, rows)
        glances = np.zeros((len(self), some.shape[1]), np.float32)
        glances[rows] = some
        return glances

    def vectors(self, rows: Array) -> Vectors:
        return self.observer.encoder.encode(self.batch, rows).spread(rows, len(self))

    def examples(
        self, rows: Array, read: Array, source: Array | Source, vectors: Vectors | None = None
    ) -> Examples:
        """The sorted `rows` as examples. Those in `read` get contexts, of `vectors` if given."""
        batch, encoder = self.batch, self.observer.encoder
        vectors = encoder.encode(batch, read) if vectors is None else vectors
        contexts = Contexts(
            terms=stored_terms(self.terms(read)[read]),
            glance=Embeddings.of(encoder.glance(batch, read)),
            context=Embeddings.of(vectors.context),
            first=Embeddings.of(vectors.first),
        )
        places = [(batch.documents[batch.document[row]], batch.mentions[row]) for row in rows]
        keeps_text, ones = self.observer.settings.kb.snippets, np.ones(len(rows), np.float32)
        return Examples(
            source=np.full(len(rows), source, np.uint8),
            occurrence=self.occurrences[rows],
            span=self.places.span[rows],
            document_id=Strings.of(document.id for document, _ in places),
            snippet=Strings.of(_snippet(*place) if keeps_text else "" for place in places),
            count=ones,
            documents=ones,
            weight=ones,
            contexts=Ragged.from_lengths(np.isin(rows, read), contexts),
        )

    def labelled_rows(self, rows: Array, examples: Examples) -> Sources:
        """A row for each of these labelled mentions, for `merge_rows` to fold into entities."""
        labels = (self.batch.mentions[row].entity or NIL for row in rows.tolist())
        ids = Strings.of("" if label == NIL else label for label in labels)
        keys = np.where(ids.lengths, id_keys(ids), stranger_keys(examples.occurrence.identity))
        return listing.unlisted(ids, keys, Ragged(np.arange(len(rows) + 1), examples))

    @cached_property
    def _namings(self) -> tuple[Namings, Array]:
        return read_namings(self.batch, use_document=self.observer.settings.scorer.use_document)

    @cached_property
    def _hashes(self) -> tuple[Array, Array, Array]:
        return name_hashes(self._namings[0])


def name_hashes(namings: Namings) -> tuple[Array, Array, Array]:
    """`Occurrences.form`, `Occurrences.identity`, and the surname."""
    numbers: dict[str, int] = {}
    texts = concat([namings.name, namings.leader]).tolist()
    places = np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.int64)
    names, (name, leader) = parse_names(list(numbers)), places.reshape(2, -1)
    fullest = np.where(namings.leader.lengths, leader, name)
    return names.whole[name], names.core[fullest], names.surname[fullest]


def blank_examples(names: Sequence[str], source: Source, like: Contexts) -> Examples:
    """Examples from no text, which count for nothing. `like` gives the widths of vectors."""
    size, naming = len(names), Namings.of(names)
    form, identity, _ = name_hashes(naming)
    nothing, blank = np.zeros(size, np.float32), Strings.of([""] * size)
    no_keys = Ragged(np.zeros(size + 1, np.int64), np.zeros(0, np.uint64))
    occurrence = Occurrences(
        naming=naming,
        form=form,
        identity=identity,
        document=np.zeros(size, np.uint64),
        chain=np.zeros(size, np.int32),
        repeats=np.ones(size, np.int32),
        year=nothing + np.nan,
        involves=no_keys,
        given=no_keys,
    )
    return Examples(
        source=np.full(size, source, np.uint8),
        occurrence=occurrence,
        span=np.zeros((size, 2), np.int32),
        document_id=blank,
        snippet=blank,
        count=nothing,
        documents=nothing,
        weight=nothing,
        contexts=Ragged(np.zeros(size + 1, np.int64), like[np.arange(0)]),
    )


def as_document(entity: Entity) -> Document:
    """An entity's name and description, as a text that mentions it."""
    name = entity.name or next(iter(entity.aliases), "")
    mention = Mention(0, len(name), entity.id, label=DESCRIPTION)
    return Document("", f"{name}, {entity.about}", (mention,))


def _snippet(document: Document, mention: Mention) -> str:
    if mention.label == DESCRIPTION:
        return ""
    return document.text[max(mention.start - _SNIPPET_REACH, 0) : mention.end + _SNIPPET_REACH]


def _keys(lists: Sequence[Sequence[str]]) -> Ragged[Array]:
    keys = id_keys(Strings.of(id for ids in lists for id in ids))
    return Ragged.from_lengths(np.fromiter(map(len, lists), np.int64), keys)
