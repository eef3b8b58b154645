"""Read mentions in their texts: for the ranker to score, and for the KB to keep."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..base.attributes import as_year
from ..base.columns import Array, Ragged, Strings, numbered, ranges
from ..encoding.base import Encoder, Vectors, are_descriptions
from ..names import Names, Naming, Namings
from ..settings import Settings
from ..text.batch import Batch
from ..text.hashing import as_terms
from .contexts import Contexts, Embeddings, Occurrences, Places, id_keys, stored_terms
from .coreference import read_namings
from .regions import Regions
from .terms import Lexicon, without_words


@dataclass(frozen=True)
class Observer:
    """The fitted stages that read text. An edit uses them, and never changes them."""

    settings: Settings
    encoder: Encoder
    lexicon: Lexicon

    def observe(self, batch: Batch) -> "Observation":
        return Observation(self, batch)


@dataclass(frozen=True)
class Observation:
    """A batch's mentions. Each result has a row for all of them, but only `rows` are read."""

    observer: Observer
    batch: Batch

    def __len__(self) -> int:
        return len(self.batch)

    @property
    def namings(self) -> Sequence[Naming]:
        return self._coreference[0]

    @property
    def chain(self) -> Array:
        return self._coreference[1]

    @property
    def given(self) -> list[tuple[str, ...] | None]:
        return [mention.candidates for mention in self.batch.mentions]

    @cached_property
    def places(self) -> Places:
        return Places.of(self.batch.documents)

    @cached_property
    def occurrences(self) -> Occurrences:
        batch = self.batch
        _, firsts, chain, sizes = np.unique(
            self.chain, return_index=True, return_inverse=True, return_counts=True
        )
        years = np.array([as_year(document.date) for document in batch.documents], np.float32)
        form, identity, _ = self._hashes
        return Occurrences(
            naming=Namings.packed(self.namings),
            form=form,
            identity=identity,
            document=self.places.document,
            chain=self.places.span[firsts[chain], 0],
            repeats=sizes[chain].astype(np.int32),
            year=years[batch.document],
            involves=_keys([document.involves for document in batch.documents])[batch.document],
            given=_keys([ids or () for ids in self.given]),
            region=Regions.of(batch),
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

    def static_vectors(self, rows: Array) -> Array:
        some = self.observer.encoder.static_vectors(self.batch, rows)
        statics = np.zeros((len(self), some.shape[1]), np.float32)
        statics[rows] = some
        return statics

    def vectors(self, rows: Array) -> Vectors:
        return self.observer.encoder.encode(self.batch, rows).spread(rows, len(self))

    def contexts(self, rows: Array, vectors: Vectors | None = None) -> Contexts:
        """A row for each of the sorted `rows`. `vectors` are theirs, if they exist already."""
        batch, encoder = self.batch, self.observer.encoder
        vectors = encoder.encode(batch, rows) if vectors is None else vectors
        return Contexts(
            terms=stored_terms(self.terms(rows)[rows]),
            static=Embeddings.of(encoder.static_vectors(batch, rows)),
            context=Embeddings.of(vectors.context),
            first=Embeddings.of(vectors.first),
        )

    @cached_property
    def _coreference(self) -> tuple[list[Naming], Array]:
        return read_namings(self.batch, use_document=self.observer.settings.scorer.use_document)

    @cached_property
    def _hashes(self) -> tuple[Array, Array, Array]:
        return name_hashes(self.namings)


def name_hashes(namings: Iterable[Naming]) -> tuple[Array, Array, Array]:
    """`Occurrences.form`, `Occurrences.identity`, and the surname."""
    distinct, places = numbered(name for row in namings for name in (row.name, row.fullest))
    names, (written, fullest) = Names.of(distinct), places.reshape(-1, 2).T
    return names.whole[written], names.core[fullest], names.surname[fullest]


def _keys(lists: Sequence[Sequence[str]]) -> Ragged[Array]:
    keys = id_keys(Strings.of(id for ids in lists for id in ids))
    return Ragged.from_lengths(np.fromiter(map(len, lists), np.int64), keys)
