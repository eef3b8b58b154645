"""Tables with a row a mention."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..records import NIL, Document
from .spans import as_offset
from .tables import Layout, write_table
from .validation import LIST_SEPARATOR, list_cell, plain_key, write_origin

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


def split_cells(
    cells: dict[str, Any], origin: tuple[int, int] | None, *, labelled: bool
) -> tuple[dict[str, Any], list[dict[str, Any]] | None, tuple[str, ...]]:
    """A row's cells for its document, those for its mention if it has one, and its own headings."""
    columns = tuple(key for key in cells if key not in PLACE_COLUMNS)
    label = cells["entity"].strip() if labelled else ""
    if not (label or any(cells.get(key, "").strip() for key in PLACE_COLUMNS)):
        return {key: cells[key] for key in columns}, None, columns
    span = {key: cell for key, cell in cells.items() if plain_key(key) not in _DOCUMENT_COLUMNS}
    if label in ("null", "NULL"):
        span["entity"] = NIL
    if origin:  # Offsets count in the whole text, also where `text` is only an excerpt of it.
        offsets = {key: as_offset(span.get(key), key) for key in ("start", "end")}
        span |= {key: value - origin[1] for key, value in offsets.items() if value is not None}
    return {key: cells[key] for key in cells if key not in span}, [span], columns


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
