"""Tables with a row a mention."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..records import NIL, Document
from .files import InvalidRow, Record, Source
from .spans import as_offset
from .tables import Layout, read_table, write_table
from .validation import LIST_SEPARATOR, list_cell, plain_key, read_origin, write_origin

PLACE_COLUMNS = ("mention", "start", "end")

_DOCUMENT_COLUMNS = ("id", "text", "date", "involves", "origin", "linked_origin")
_USUAL_COLUMNS = ("id", "text", *PLACE_COLUMNS, "entity")
_COLUMNS = (*_USUAL_COLUMNS, "candidates", "label", "asked", "date", "involves", "origin")

LABELLED_TABLE = Layout(
    {**{column: column for column in _COLUMNS}, "kb_id": "entity"}, required=("text", "entity")
)
UNLABELLED_TABLE = Layout(
    {column: column for column in ("id", "text", *PLACE_COLUMNS, "candidates")}, required=("text",)
)


def read_labelled_table(source: Source) -> Iterator[Record]:
    """A record a row. A row with no mention is a text alone."""
    for record in read_table(source, LABELLED_TABLE):
        fields = record.fields
        if fields["entity"].strip() in ("null", "NULL"):
            fields["entity"] = NIL
        origin = read_origin(fields.get("linked_origin") or fields.get("origin"))
        try:
            is_mention = gives_span(fields) or fields["entity"].strip()
            spans = [in_excerpt(span_of(fields), origin)] if is_mention else []
        except InvalidRow as cause:
            source.reject(record.line, cause)
        else:
            yield Record(record.line, {**fields, "mentions": spans})


def gives_span(cells: Mapping[str, str]) -> bool:
    """Whether a row says where a mention is."""
    return any(cells.get(key, "").strip() for key in PLACE_COLUMNS)


def span_of(cells: Mapping[str, str]) -> dict[str, str]:
    """The cells of a row that belong to its mention, and not to its document."""
    return {key: cell for key, cell in cells.items() if plain_key(key) not in _DOCUMENT_COLUMNS}


def in_excerpt(span: dict[str, Any], origin: tuple[int, int] | None) -> dict[str, Any]:
    """In a table, offsets count in the whole text, also where `text` is only an excerpt of it."""
    if origin is None:
        return span
    offsets = {key: as_offset(span.get(key), key) for key in ("start", "end")}
    return span | {key: value - origin[1] for key, value in offsets.items() if value is not None}


def write_labelled_table(path: str | Path, documents: Iterable[Document]) -> None:
    """Write a row a mention, and a row for each document that has none."""
    rows = [row for document in documents for row in _rows(document)]
    header = [key for key in _COLUMNS if key in _USUAL_COLUMNS or any(r.get(key) for r in rows)]
    write_table(path, header, (map(row.get, header) for row in rows))


def _rows(document: Document) -> Iterator[dict[str, object]]:
    origin = document.origin and write_origin(document.origin)
    values = (document.id, document.text, document.date, list_cell(document.involves), origin)
    shared: dict[str, object] = dict(zip(_DOCUMENT_COLUMNS, values, strict=False))
    offset = document.origin[1] if document.origin else 0
    if not document.mentions:
        yield shared
    for mention in document.mentions:
        # A lone separator tells an empty list from an empty cell, which gives no list.
        listed = mention.candidates
        yield shared | {
            "mention": document.name(mention),
            "start": offset + mention.start,
            "end": offset + mention.end,
            "entity": mention.entity,
            "candidates": None if listed is None else list_cell(listed) or LIST_SEPARATOR,
            "label": mention.label,
            "asked": mention.asked,
        }
