"""Format 1's KB. It summed an entity's examples, so each sum becomes one example of its own.

Its names become examples with their counts, and its chosen vectors examples with no weight.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...base.columns import Array, Ragged, Strings, concat, empty_rows, flatten, unflatten
from ...kb import listing
from ...kb.entities import Centres, Similar, Sources
from ...kb.examples import Examples, Source
from ...kb.journal import Journal, Subject, id_digest
from ...kb.merging import merge_rows
from ...kb.rows import blank_examples
from ...kb.store import KnowledgeBase
from ...reading.contexts import Contexts, Embeddings, Terms, stored_terms
from ...reading.terms import Lexicon, View, as_matrix, in_view
from ...records import Entity
from ...settings import Settings

_VIEWS = View.TOUCHING, View.NEARBY, View.CAPITALISED, View.YEARS, View.PASSAGE

_Read = Callable[[Any, str], Any]
"""A column of format 1, by its type and its name."""


def upgraded(arrays: Mapping[str, Array], settings: Settings) -> dict[str, Array]:
    def read(kind: Any, name: str) -> Any:
        return unflatten(kind, f"kb.{name}", arrays)

    ids, keys = read(Strings, "id"), read(Array, "key")
    parts = [listing.unlisted(ids, keys, part(read)) for part in (_names, _vectors, _sums)]
    entities = merge_rows(concat([*parts, _listed(read, parts[0])]), settings)
    order = np.argsort(keys)
    if settings.scorer.reads_centres:
        centres = Centres(*(read(k, f"examples.values.{n}") for n, k in _CENTRES))
        entities = entities.replace(
            centres=Ragged(read(Array, "examples.offsets"), centres)[order],
            threshold=read(Array, "threshold")[order],
            similar=read(Ragged[Similar], "similar")[order],
        )
    lexicon = {} if "lexicon.rarity" in arrays else dict(flatten(Lexicon.flat(), "lexicon"))
    # No edits were recorded, so all that it holds has to count as one.
    journal = Journal.of(Subject.SUMMED, map(id_digest, ids.tolist()))
    return dict(replace(KnowledgeBase.of(entities), journal=journal).arrays()) | lexicon


_CENTRES = ("embedding", Embeddings), ("threshold", Array)


def _listed(read: _Read, like: Sources) -> Sources:
    """A name that no mention had is an alias."""
    texts, counts = read(Strings, "names.values.text").tolist(), read(Array, "names.values.count")
    columns = (read(Strings, name).tolist() for name in ("id", "name", "description", "url"))
    entities = []
    for (start, end), id, name, description, url in zip(
        pairwise(read(Array, "names.offsets").tolist()), *columns, strict=True
    ):
        aliases = tuple(texts[i] for i in range(start, end) if not counts[i] and texts[i] != name)
        if name or aliases or description or url:
            entities.append(Entity(id, name, aliases, description, url))
    none = empty_rows(len(entities), like.examples.values)
    return listing.listed(entities, none)


def _names(read: _Read) -> Ragged[Examples]:
    names = Ragged(read(Array, "names.offsets"), read(Array, "names.values.count"))
    used = np.flatnonzero(names.values)
    owners, counts = names.owners[used], names.values[used].astype(np.float32)
    share = (read(Array, "documents") / read(Array, "mentions").clip(1)).astype(np.float32)
    texts = read(Strings, "names.values.text")[used].tolist()
    examples = blank_examples(texts, Source.SUMMED, _no_contexts(read, 0))
    examples = examples.replace(count=counts, documents=counts * share[owners])
    return Ragged.from_owners(owners, examples, len(names))


def _vectors(read: _Read) -> Ragged[Examples]:
    first, document = (
        read(Embeddings, "examples.values.embedding"),
        read(Strings, "examples.values.document"),
    )
    vectors = Ragged(read(Array, "examples.offsets"), first)
    examples = _blank(read, len(first))
    examples = examples.replace(
        source=_sources(read)[vectors.owners],
        span=read(Array, "examples.values.span"),
        document_id=document,
        snippet=read(Strings, "examples.values.snippet"),
        contexts=Ragged(examples.contexts.offsets, examples.contexts.values.replace(first=first)),
    )
    return Ragged(vectors.offsets, examples)


def _sums(read: _Read) -> Ragged[Examples]:
    views = [(view, read(Ragged[Terms], view.name.lower())) for view in _VIEWS]
    first, *others = (
        as_matrix(Ragged(bag.offsets, in_view(view, bag.values.term)), bag.values.weight)
        for view, bag in views
    )
    has_sum = np.diff(read(Array, "examples.offsets")) > 0
    rows = np.flatnonzero(has_sum)
    contexts = _no_contexts(read, len(rows)).replace(
        terms=stored_terms(sum(others, first)[rows]), context=read(Embeddings, "context")[rows]
    )
    examples = _blank(read, len(rows)).replace(
        source=_sources(read)[rows],
        weight=np.ones(len(rows), np.float32),
        contexts=Ragged(np.arange(len(rows) + 1), contexts),
    )
    return Ragged.from_lengths(has_sum, examples)


def _sources(read: _Read) -> Array:
    """For each entity. What one with no mention has is its description's, and can be replaced."""
    return np.where(read(Array, "mentions"), Source.SUMMED, Source.DESCRIPTION).astype(np.uint8)


def _blank(read: _Read, size: int) -> Examples:
    """Examples that count for nothing, each with an empty context."""
    contexts = _no_contexts(read, size)
    examples = blank_examples([""] * size, Source.SUMMED, contexts)
    return examples.replace(contexts=Ragged(np.arange(size + 1), contexts))


def _no_contexts(read: _Read, size: int) -> Contexts:
    def zeros(width: int) -> Embeddings:
        return Embeddings(np.zeros((size, width), np.int8), np.zeros(size, np.float32))

    terms = Terms(np.zeros(0, np.int32), np.zeros(0, np.float16))
    return Contexts(
        terms=empty_rows(size, terms),
        static=zeros(0),
        context=zeros(read(Embeddings, "context").width),
        first=zeros(read(Embeddings, "examples.values.embedding").width),
    )
