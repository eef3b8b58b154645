"""Tables with a row a mention."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..records import NIL, Document
from .files import Record, Source
from .tables import Layout, read_table, write_table
from .validation import LIST_SEPARATOR

_COLUMNS = ("id", "text", "mention", "start", "end", "entity", "candidates")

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
    return {key: cell for key, cell in cells.items() if key not in ("id", "text")}


def write_labelled_table(path: str | Path, documents: Iterable[Document]) -> None:
    """Write a row a mention, and a row for each document that has none."""
    documents = list(documents)
    listed = any(m.candidates is not None for document in documents for m in document.mentions)
    header = _COLUMNS if listed else _COLUMNS[:-1]
    rows = (row[: len(header)] for document in documents for row in _rows(document))
    write_table(path, header, rows)


def _rows(document: Document) -> Iterator[list[object]]:
    if not document.mentions:
        yield [document.id, document.text, *[""] * (len(_COLUMNS) - 2)]
    for mention in document.mentions:
        # A lone separator tells an empty list from an empty cell, which gives no list.
        candidates = mention.candidates
        listed = "" if candidates is None else LIST_SEPARATOR.join(candidates) or LIST_SEPARATOR
        place = [document.name(mention), mention.start, mention.end]
        yield [document.id, document.text, *place, mention.entity, listed]
