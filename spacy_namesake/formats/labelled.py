"""Read labelled mentions from any format, and write them in the package's own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import NamesakeError
from ..records import NIL, Document, Entity, Mention
from .aida import DOCUMENT_MARK, read_aida
from .docbin import read_docbin, write_docbin
from .files import SKIP_REMEDY, InvalidRow, Record, Source, extension, raise_faults
from .json_layouts import JSON_LAYOUTS, read_labelled_json
from .jsonl import write_json
from .mediawiki import read_mediawiki
from .mention_tables import read_labelled_table, write_labelled_table
from .tables import TABLE_EXTENSIONS
from .validation import (
    as_string,
    as_text,
    circumstances,
    given_spans,
    label_of,
    read_origin,
    require,
    show,
    to_mention,
    write_origin,
)

_READERS = {"csv": read_labelled_table, "docbin": read_docbin, "mediawiki": read_mediawiki}
_EXTENSIONS = {**dict.fromkeys(TABLE_EXTENSIONS, "csv"), ".spacy": "docbin", ".xml": "mediawiki"}

FORMATS = tuple(sorted([*JSON_LAYOUTS, *_READERS, "aida"]))
"""The values of `format`."""


@dataclass(frozen=True)
class Labelled:
    """The contents of a labelled file."""

    documents: list[Document]
    skipped: list[str] = field(default_factory=list)
    """A "file:line: cause" message for each row that was left out."""
    entities: list[Entity] = field(default_factory=list)
    """Only from the formats that describe their entities."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A document, and the first row that it came from."""

    document: Document
    record: Record
    entities: tuple[Entity, ...] = ()
    """What its rows say about entities."""


def read_labelled(
    path: str | Path,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    candidates: str | Path | None = None,
    part: str | None = None,
) -> Labelled:
    """Read labelled documents, each with an id of its own and sorted, distinct mentions.

    Bad rows are listed together in one error, unless `skip_invalid` leaves them out.
    For AIDA, `candidates` is the PPRforNED folder, and `part` is train, testa or testb.
    """
    source = Source(path, encoding)
    records = read_records(source, format=format, candidates=candidates, part=part)
    entries = to_entries(source, records, skip_invalid=skip_invalid)
    entities: dict[str, Entity] = {}
    documents = [entry.document for entry in noting_entities(entries, entities)]
    return Labelled(documents, source.faults, list(entities.values()))


def write_labelled(path: str | Path, documents: Iterable[Document]) -> None:
    """Write a table, a DocBin or JSON lines, by extension, which `read_labelled` reads back."""
    if extension(path) in TABLE_EXTENSIONS:
        write_labelled_table(path, documents)
    elif extension(path) == ".spacy":
        write_docbin(path, documents)
    else:
        write_json(path, map(document_fields, documents))


def recognise_format(source: Source) -> str | None:
    """The format that a file's name suggests. None is JSON, whose rows tell their own layout."""
    suffix = extension(source.path)
    if suffix in (".tsv", ".txt", ".conll") and source.path.is_file():
        with source.open_text() as stream:
            if stream.read(len(DOCUMENT_MARK)) == DOCUMENT_MARK:
                return "aida"
    # Wikimedia names the pieces of a large dump like pages-articles1.xml-p1p41242.bz2.
    return _EXTENSIONS.get(suffix.partition("-")[0])


def read_records(
    source: Source, *, format: str | None, candidates: str | Path | None, part: str | None
) -> Iterator[Record]:
    """Start the reader for a format."""
    if format not in (None, *FORMATS):
        raise NamesakeError(f"Unknown format {format!r}. Choose one of {', '.join(FORMATS)}.")
    format = format or recognise_format(source)
    if format == "aida":
        return read_aida(source, part=part, candidates=Path(candidates) if candidates else None)
    if candidates is not None or part is not None:
        raise NamesakeError(
            f"--candidates and --part are for AIDA, which {source.name} is not. Leave them out."
        )
    if format in _READERS:
        return _READERS[format](source)
    return read_labelled_json(source, format)


def to_entries(source: Source, records: Iterable[Record], *, skip_invalid: bool) -> Iterator[Entry]:
    """Validate records, and join those that have the same id and text into one document."""
    drafts: dict[tuple[str, str], _Draft] = {}
    taken: set[str] = set()
    for record in records:
        try:
            require(record.fields, ("text",))
            key = as_string(record.fields.get("id"), "id"), as_text(record.fields["text"], "text")
            draft = drafts.get(key) or _Draft(key[0] or str(record.line), key[1], record)
            draft.add(record)
            draft.place(*circumstances(source, record))
        except InvalidRow as cause:
            source.reject(record.line, cause)
            continue
        if record.whole:
            yield draft.finish(taken)
        else:
            drafts[key] = draft
    if not skip_invalid:
        raise_faults(source.faults, SKIP_REMEDY)
    for draft in drafts.values():
        yield draft.finish(taken)


def noting_entities(entries: Iterable[Entry], entities: dict[str, Entity]) -> Iterator[Entry]:
    """Pass entries on, and put the first description of each entity in `entities`."""
    for entry in entries:
        for entity in entry.entities:
            entities.setdefault(entity.id, entity)
        yield entry


@dataclass(slots=True)
class _Draft:
    """A document to which more rows may add mentions."""

    id: str
    text: str
    first: Record
    mentions: dict[tuple[int, int], Mention] = field(default_factory=dict)
    date: str = ""
    involves: tuple[str, ...] = ()
    entities: list[Entity] = field(default_factory=list)

    def place(self, date: str, involves: tuple[str, ...]) -> None:
        """In a table, often only one of a document's rows has these."""
        self.date, self.involves = self.date or date, self.involves or involves

    def add(self, record: Record) -> None:
        """Take all of a row's mentions, or none if one is bad."""
        added: dict[tuple[int, int], Mention] = {}
        for span in given_spans(record.fields) or ():
            mention = to_mention(self.text, span, label_of(span))
            place = start, end = mention.start, mention.end
            earlier = added.get(place) or self.mentions.get(place)
            if earlier is None or earlier.entity is None:
                added[place] = mention
            elif mention.entity not in (None, earlier.entity):
                raise InvalidRow(
                    f"{show(self.text[start:end])} at {start} to {end} has two labels, "
                    f"{show(earlier.entity)} and {show(mention.entity)}"
                )
        self.mentions |= added
        self.entities += record.entities

    def finish(self, taken: set[str]) -> Entry:
        # A KB refers to its examples by document id, so two texts cannot share one.
        id = self.id
        while id in taken:
            id += f"#{self.first.line}"
        taken.add(id)
        mentions = tuple(self.mentions[place] for place in sorted(self.mentions))
        origin = read_origin(self.first.fields.get("origin"))
        document = Document(id, self.text, mentions, self.date, self.involves, origin)
        return Entry(document, self.first, tuple(self.entities))


def document_fields(document: Document) -> dict[str, Any]:
    """A document as a row of the package's own JSON layout."""
    spans = []
    for mention in document.mentions:
        span: dict[str, Any] = {"start": mention.start, "end": mention.end}
        if mention.entity is not None:
            span["entity"] = None if mention.entity == NIL else mention.entity
        if mention.candidates is not None:
            span["candidates"] = mention.candidates
        if mention.label:
            span["label"] = mention.label
        if mention.asked:
            span["asked"] = mention.asked
        spans.append(span)
    given = {key: value for key in ("date", "involves") if (value := getattr(document, key))}
    if document.origin:
        given["origin"] = write_origin(document.origin)
    return {"id": document.id, **given, "text": document.text, "mentions": spans}
