"""Tables with a row a mention."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..records import NIL, Document
from .files import Record, Source
from .tables import Layout, read_table, write_table
from .validation import LIST_SEPARATOR, list_cell, write_origin

_DOCUMENT_COLUMNS = ("id", "text", "date", "involves", "origin")
_USUAL_COLUMNS = ("id", "text", "mention", "start", "end", "entity")
_COLUMNS = (*_USUAL_COLUMNS, "candidates", "label", "asked", "date", "involves", "origin")

LABELLED_TABLE = Layout(
    {**{column: column for column in _COLUMNS}, "kb_id": "entity"}, required=("text", "entity")
)
UNLABELLED_TABLE = Layout(
    {column: column for column in _COLUMNS if column != "entity"}, required=("text",)
)


def read_labelled_table(source: Source) -> Iterator[Record]:
    """A record a row. A row with no mention is a text alone."""
    for record in read_table(source, LABELLED_TABLE):
        fields = record.fields
        if fields["entity"].strip() in ("null", "NULL"):
            fields["entity"] = NIL
        span = span_of(fields)
        is_mention = gives_span(fields) or fields["entity"].strip()
        yield Record(record.line, {**fields, "mentions": [span] if is_mention else []})


def gives_span(cells: dict[str, str]) -> bool:
    """Whether a row says where a mention is."""
    return any(cells.get(key, "").strip() for key in ("mention", "start", "end"))


def span_of(cells: dict[str, str]) -> dict[str, str]:
    """The cells of a row that belong to its mention, and not to its document."""
    return {key: cell for key, cell in cells.items() if key not in _DOCUMENT_COLUMNS}


def write_labelled_table(path: str | Path, documents: Iterable[Document]) -> None:
    """Write a row a mention, and a row for each document that has none."""
    rows = [row for document in documents for row in _rows(document)]
    header = [key for key in _COLUMNS if key in _USUAL_COLUMNS or any(r.get(key) for r in rows)]
    write_table(path, header, (map(row.get, header) for row in rows))


def _rows(document: Document) -> Iterator[dict[str, object]]:
    origin = document.origin and write_origin(document.origin)
    values = (document.id, document.text, document.date, list_cell(document.involves), origin)
    shared: dict[str, object] = dict(zip(_DOCUMENT_COLUMNS, values, strict=True))
    if not document.mentions:
        yield shared
    for mention in document.mentions:
        # A lone separator tells an empty list from an empty cell, which gives no list.
        listed = mention.candidates
        yield shared | {
            "mention": document.name(mention),
            "start": mention.start,
            "end": mention.end,
            "entity": mention.entity,
            "candidates": None if listed is None else list_cell(listed) or LIST_SEPARATOR,
            "label": mention.label,
            "asked": mention.asked,
        }
