"""Read labelled mentions from any format, and write them in the package's own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import NamesakeError
from ..records import NIL, Document, Entity, Mention
from .aida import read_aida
from .docbin import read_docbin, write_docbin
from .files import SKIP_REMEDY, InvalidRow, Record, Source, extension, raise_faults
from .json_layouts import JSON_LAYOUTS, read_labelled_json
from .jsonl import write_json
from .mediawiki import read_mediawiki
from .mention_tables import read_labelled_table, write_labelled_table
from .recognition import DATA_EXTENSIONS, XML_EXTENSIONS, files_below, recognise_format
from .sheet import is_sheet, read_sheet
from .spans import SpanReader, given_spans, is_whole
from .tables import TABLE_EXTENSIONS
from .tei import read_tei
from .validation import noting_date_order, read_document, show, write_origin

_READERS: dict[str, Callable[[Source], Iterator[Record]]] = {
    "csv": read_labelled_table,
    "docbin": read_docbin,
    "mediawiki": read_mediawiki,
    "tei": partial(read_tei, with_entities=True),
}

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
    has_register: bool = False
    """Whether those are the user's own list, as in TEI, which belongs in a KB with the labels."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A document, and the first row that it came from."""

    document: Document
    record: Record
    entities: tuple[Entity, ...] = ()
    """What its rows say about entities."""

    @property
    def is_blank(self) -> bool:
        """Whether it has no text, and only brings entities."""
        return bool(self.entities) and not self.document.text


def read_labelled(
    path: str | Path,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    candidates: str | Path | None = None,
    part: str | None = None,
) -> Labelled:
    """Read a file or a folder of labelled documents, each with sorted, distinct mentions.

    Bad rows are listed together in one error, unless `skip_invalid` leaves them out.
    For AIDA, `candidates` is the PPRforNED folder, and `part` is train, testa or testb.
    """
    source = Source(path, encoding)
    entries = read_entries(source, format, candidates, part, skip_invalid=skip_invalid)
    entities: dict[str, Entity] = {}
    documents, has_register = [], False
    for entry in noting_entities(entries, entities):
        documents += [] if entry.is_blank else [entry.document]
        has_register |= entry.record.is_register and bool(entry.entities)
    return Labelled(documents, source.faults, list(entities.values()), has_register)


def write_labelled(path: str | Path, documents: Iterable[Document]) -> None:
    """Write a table, a DocBin or JSON lines, by extension, which `read_labelled` reads back."""
    if extension(path) in TABLE_EXTENSIONS:
        write_labelled_table(path, documents)
    elif extension(path) == ".spacy":
        write_docbin(path, documents)
    elif extension(path) in XML_EXTENSIONS:
        raise NamesakeError(f"Cannot write {path}: only `link` writes TEI. Name a .jsonl file.")
    else:
        write_json(path, map(document_fields, documents))


def read_entries(
    source: Source,
    format: str | None,
    candidates: str | Path | None,
    part: str | None,
    *,
    skip_invalid: bool,
) -> Iterator[Entry]:
    """Stream the documents of a file or a folder, each with an id that no other text has."""
    if format not in (None, *FORMATS):
        raise NamesakeError(f"Unknown format {format!r}. Choose one of {', '.join(FORMATS)}.")

    def read(file: Source) -> Iterator[Entry]:
        records = partial(_records, format=format, candidates=candidates, part=part)
        return _entries(file, noting_date_order(file, records))

    # A KB refers to its examples by document id. Only the excerpts of one text may share one.
    owners: dict[str, int | None] = {}
    for entry in source.read_each(_files(source), read) if source.is_folder else read(source):
        document = entry.document
        id, text = document.id, document.origin[0] if document.origin else None
        while id in owners and (text is None or owners[id] != text):
            id += f"#{entry.record.line}"
        owners[id] = text
        yield entry if id == document.id else replace(entry, document=replace(document, id=id))
    if not skip_invalid:
        raise_faults(source.faults, SKIP_REMEDY)


def noting_entities(entries: Iterable[Entry], entities: dict[str, Entity]) -> Iterator[Entry]:
    """Pass entries on, and put each entity's first description in `entities`, with all its ties."""
    for entry in entries:
        for entity in entry.entities:
            first = entities.setdefault(entity.id, entity)
            if first is not entity and (entity.related or entity.popularity is not None):
                related = tuple(dict.fromkeys((*first.related, *entity.related)))
                popularity = entity.popularity if first.popularity is None else first.popularity
                entities[entity.id] = replace(first, related=related, popularity=popularity)
        yield entry


def _files(folder: Source) -> list[Path]:
    """The files of WikilinksNED have no extension."""
    if files := files_below(folder.path, DATA_EXTENSIONS) or files_below(folder.path, ("",)):
        return files
    raise NamesakeError(
        f"{folder.name} holds no TEI, JSON, tables or DocBins. Name a file to read."
    )


def _records(
    source: Source, format: str | None, candidates: str | Path | None, part: str | None
) -> Iterator[Record]:
    format = format or recognise_format(source)
    if format == "aida":
        return read_aida(source, part=part, candidates=Path(candidates) if candidates else None)
    if candidates is not None or part is not None:
        raise NamesakeError(
            f"--candidates and --part are for AIDA, which {source.name} is not. Leave them out."
        )
    if format == "csv" and is_sheet(source):
        answers = enumerate(map(document_fields, read_sheet(source)), 1)
        return (Record(number, fields, whole=True, is_literal=True) for number, fields in answers)
    if format in _READERS:
        return _READERS[format](source)
    return read_labelled_json(source, format)


def _entries(source: Source, records: Iterable[Record]) -> Iterator[Entry]:
    """Validate records, and join those that have the same id and text into one document."""
    reader = SpanReader(source)
    drafts: dict[tuple[object, ...], _Draft] = {}
    for record in records:
        try:
            document = read_document(source, record)
            given = record.fields.get("id") not in (None, "")
            key = given and document.id, document.text, document.origin
            draft = drafts.get(key) or _Draft(document, record)
            draft.add(record, document, reader)
        except InvalidRow as cause:
            source.reject(record.line, cause)
            continue
        if record.whole:
            yield draft.finish()
        else:
            drafts[key] = draft
    reader.finish()
    yield from (draft.finish() for draft in drafts.values())


@dataclass(slots=True)
class _Draft:
    """A document to which more rows may add mentions."""

    document: Document
    first: Record
    mentions: dict[tuple[int, int], Mention] = field(default_factory=dict)
    entities: list[Entity] = field(default_factory=list)

    def add(self, record: Record, document: Document, reader: SpanReader) -> None:
        """Take all of a row's mentions, or none if one is bad."""
        added: dict[tuple[int, int], Mention] = {}
        for span in given_spans(record.fields) or ():
            mention = reader.mention(record, document.text, span, labelled=True)
            place = start, end = mention.start, mention.end
            earlier = added.get(place) or self.mentions.get(place)
            if earlier is None or earlier.entity is None:
                added[place] = mention
            elif mention.entity not in (None, earlier.entity):
                raise InvalidRow(
                    f"{show(document.name(mention))} at {start} to {end} has two labels, "
                    f"{show(earlier.entity)} and {show(mention.entity)}"
                )
        self.mentions |= added
        self.entities += record.entities
        own = self.document
        if document is not own and (document.date or document.involves):  # Maybe in one row alone.
            self.document = replace(
                own, date=own.date or document.date, involves=own.involves or document.involves
            )

    def finish(self) -> Entry:
        mentions = tuple(self.mentions[place] for place in sorted(self.mentions))
        return Entry(self.document.with_mentions(mentions), self.first, tuple(self.entities))


def document_fields(document: Document) -> dict[str, Any]:
    """A document as a row of the package's own JSON layout."""
    spans = []
    for mention in document.mentions:
        span: dict[str, Any] = {"start": mention.start, "end": mention.end}
        if not is_whole(document.text, mention.start, mention.end):
            span["text"] = document.name(mention)  # Or it would be taken for a miscount.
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
