"""Join labelled rows into documents, and write those in the package's own formats."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import starmap
from pathlib import Path
from typing import Any

from ..errors import NamesakeError
from ..records import NIL, Document, Entity, Mention
from .docbin import write_docbin
from .documents import Row, checked_rows
from .files import SKIP_REMEDY, InvalidRow, Record, Source, extension, raise_faults
from .jsonl import write_json
from .mention_tables import write_labelled_table
from .readers import Reader
from .recognition import XML_EXTENSIONS
from .sheet import is_sheet, read_sheet
from .spans import place_fields
from .tables import TABLE_EXTENSIONS
from .validation import show, write_origin

_Mentions = dict[tuple[int, int], Mention]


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
    reader = Reader(labelled=True, format=format, candidates=candidates, part=part)
    entities: dict[str, Entity] = {}
    documents, has_register = [], False
    for row in noting_entities(labelled_rows(source, reader, skip_invalid=skip_invalid), entities):
        documents += [] if is_blank(row) else [row.document]
        has_register |= row.record.is_register and bool(row.record.entities)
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


def labelled_rows(source: Source, reader: Reader, *, skip_invalid: bool) -> Iterator[Row]:
    """Stream a row for each document of a file or a folder, with an id that no other text has."""

    def records(file: Source) -> Iterator[Record]:
        if reader.format not in (None, "csv") or not is_sheet(file):
            return reader.records(file)
        answered = enumerate(map(document_fields, read_sheet(file)), 1)
        return (Record(number, fields, whole=True, is_literal=True) for number, fields in answered)

    def read(file: Source) -> Iterator[Row]:
        return _join(file, checked_rows(file, records, labelled=True))

    # A KB refers to its examples by document id. Only the excerpts of one text may share one.
    owners: dict[str, int | None] = {}
    for row in source.read_each(reader.files, read):
        document = row.document
        id, text = document.id, document.origin[0] if document.origin else None
        while id in owners and (text is None or owners[id] != text):
            id += f"#{row.record.line}"
        owners[id] = text
        yield row if id == document.id else replace(row, document=replace(document, id=id))
    if not skip_invalid:
        raise_faults(source.faults, SKIP_REMEDY)


def noting_entities(rows: Iterable[Row], entities: dict[str, Entity]) -> Iterator[Row]:
    """Pass rows on, and put each entity's first description in `entities`, with all its ties."""
    for row in rows:
        for entity in row.record.entities:
            first = entities.setdefault(entity.id, entity)
            if first is not entity and (entity.related or entity.popularity is not None):
                related = tuple(dict.fromkeys((*first.related, *entity.related)))
                popularity = entity.popularity if first.popularity is None else first.popularity
                entities[entity.id] = replace(first, related=related, popularity=popularity)
        yield row


def is_blank(row: Row) -> bool:
    """Whether a row has no text, and only brings entities."""
    return bool(row.record.entities) and not row.document.text


def _join(source: Source, rows: Iterable[Row]) -> Iterator[Row]:
    """Make one document of the rows that have the same id and text, wherever they are."""
    joined: dict[tuple[object, ...], tuple[Row, _Mentions]] = {}
    for row in rows:
        document, record = row.document, row.record
        has_id = record.fields.get("id") not in (None, "")
        key = has_id and document.id, document.text, document.origin
        first, mentions = joined.get(key) or (row, {})
        try:
            mentions |= _new_mentions(document, mentions)
        except InvalidRow as cause:
            source.reject(record.line, cause)
            continue
        if first is not row and (document.date or document.involves or record.entities):
            first = _completed(first, row)
        if record.whole:
            yield _with_mentions(first, mentions)
        else:
            joined[key] = first, mentions
    yield from starmap(_with_mentions, joined.values())


def _new_mentions(document: Document, others: _Mentions) -> _Mentions:
    """A label takes the place of none, and may not contradict another."""
    added: _Mentions = {}
    for mention in document.mentions:
        place = start, end = mention.start, mention.end
        earlier = added.get(place) or others.get(place)
        if earlier is None or earlier.entity is None:
            added[place] = mention
        elif mention.entity not in (None, earlier.entity):
            raise InvalidRow(
                f"{show(document.name(mention))} at {start} to {end} has two labels, "
                f"{show(earlier.entity)} and {show(mention.entity)}"
            )
    return added


def _completed(first: Row, later: Row) -> Row:
    """Any one row of a document may give its date, `involves` or entities."""
    own, other = first.document, later.document
    document = replace(own, date=own.date or other.date, involves=own.involves or other.involves)
    record = replace(first.record, entities=first.record.entities + later.record.entities)
    return Row(document, first.fields, record=record)


def _with_mentions(row: Row, by_place: _Mentions) -> Row:
    mentions = tuple(by_place[place] for place in sorted(by_place))
    if mentions == row.document.mentions:
        return row
    return Row(row.document.with_mentions(mentions), row.fields, record=row.record)


def document_fields(document: Document) -> dict[str, Any]:
    """A document as a row of the package's own JSON layout."""
    spans = []
    for mention in document.mentions:
        span = place_fields(document.text, mention.start, mention.end)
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
