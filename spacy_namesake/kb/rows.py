"""Mentions and listed entities as rows for the KB, which `merge_rows` folds into entities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.columns import Array, Ragged, Strings, empty_rows
from ..encoding.base import DESCRIPTION, Vectors
from ..names import Namings
from ..reading.contexts import Contexts, Occurrences, id_keys
from ..reading.observation import Observation, Observer, name_hashes
from ..reading.regions import Regions
from ..records import NIL, Document, Entity, Mention
from ..text.batch import Batch
from . import listing
from .entities import Sources
from .examples import Examples, Source
from .index import stranger_keys

_SNIPPET_REACH = 80


@dataclass(frozen=True)
class Part:
    """As much labelled data as is held in memory at once."""

    batch: Batch
    examples: Array
    """The mentions that go into the KB as an entity's."""
    observed: Array
    """The labelled mentions, strangers too, whose context is read."""
    source: Array | None = None
    """For each mention its `Source`, if that is not always `LABELLED`."""


def labelled_rows(part: Part, observer: Observer, vectors: Vectors | None = None) -> Sources:
    """A row for each labelled mention. `vectors` are those of `part.observed`, if they exist."""
    seen, rows = observer.observe(part.batch), np.union1d(part.examples, part.observed)
    source = Source.LABELLED if part.source is None else part.source[rows]
    examples = as_examples(seen, rows, part.observed, source, vectors)
    labels = (part.batch.mentions[row].entity or NIL for row in rows.tolist())
    ids = Strings.of("" if label == NIL else label for label in labels)
    keys = np.where(ids.lengths, id_keys(ids), stranger_keys(examples.occurrence.identity))
    return listing.unlisted(ids, keys, Ragged(np.arange(len(rows) + 1), examples))


def listed_rows(
    entities: Sequence[Entity], observer: Observer, *, read: Array | None = None
) -> Sources:
    """A row for each entity. Its description, unless it is not to be `read`, is an example."""
    is_read = np.array([bool(entity.about) for entity in entities], bool)
    is_read &= True if read is None else read
    batch = Batch.of([as_document(entities[i]) for i in np.flatnonzero(is_read).tolist()])
    rows = np.arange(len(batch))
    examples = as_examples(observer.observe(batch), rows, rows, Source.DESCRIPTION)
    nothing = np.zeros(len(rows), np.float32)
    # A description is no document, and its words are in the list's row already.
    occurrence = examples.occurrence.replace(
        naming=Namings.of([""] * len(rows)), document=nothing.astype(np.uint64)
    )
    examples = examples.replace(occurrence=occurrence, count=nothing, documents=nothing)
    return listing.listed(entities, Ragged.from_lengths(is_read, examples))


def as_examples(
    seen: Observation,
    rows: Array,
    read: Array,
    source: Array | Source,
    vectors: Vectors | None = None,
) -> Examples:
    """The sorted `rows` as examples. Those in `read` get contexts, of `vectors` if given."""
    batch, ones = seen.batch, np.ones(len(rows), np.float32)
    places = [(batch.documents[batch.document[row]], batch.mentions[row]) for row in rows]
    keeps_text, contexts = seen.observer.settings.kb.snippets, seen.contexts(read, vectors)
    return Examples(
        source=np.full(len(rows), source, np.uint8),
        occurrence=seen.occurrences[rows],
        span=seen.places.span[rows],
        is_nested=_are_nested(batch)[rows],
        document_id=Strings.of(document.id for document, _ in places),
        snippet=Strings.of(_snippet(*place) if keeps_text else "" for place in places),
        count=ones,
        documents=ones,
        weight=ones,
        contexts=Ragged.from_lengths(np.isin(rows, read), contexts),
        spare_contexts=empty_rows(len(rows), contexts),
    )


def blank_examples(names: Sequence[str], source: Source, like: Contexts) -> Examples:
    """Examples from no text, which count for nothing. `like` gives the widths of vectors."""
    size, naming = len(names), Namings.of(names)
    form, identity, _ = name_hashes(naming)
    nothing, blank = np.zeros(size, np.float32), Strings.of([""] * size)
    no_keys = empty_rows(size, np.zeros(0, np.uint64))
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
        region=Regions.blank(size),
    )
    return Examples(
        source=np.full(size, source, np.uint8),
        occurrence=occurrence,
        span=np.zeros((size, 2), np.int32),
        is_nested=np.zeros(size, bool),
        document_id=blank,
        snippet=blank,
        count=nothing,
        documents=nothing,
        weight=nothing,
        contexts=empty_rows(size, like),
        spare_contexts=empty_rows(size, like),
    )


def as_document(entity: Entity) -> Document:
    """An entity's name and description, as a text that mentions it."""
    name = entity.name or next(iter(entity.aliases), "")
    mention = Mention(0, len(name), entity.id, label=DESCRIPTION)
    return Document("", f"{name}, {entity.about}", (mention,))


def _are_nested(batch: Batch) -> Array:
    begun = np.searchsorted(np.sort(batch.start), batch.end)
    ended = np.searchsorted(np.sort(batch.end), batch.start, "right")
    return begun - ended > 1


def _snippet(document: Document, mention: Mention) -> str:
    if mention.label == DESCRIPTION:
        return ""
    return document.text[max(mention.start - _SNIPPET_REACH, 0) : mention.end + _SNIPPET_REACH]
