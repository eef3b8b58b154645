"""Read documents, with all that the user gave with them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from ..records import Document
from .files import SKIP_REMEDY, Record, Source, raise_faults
from .mention_tables import split_cells
from .readers import Reader, texts_among
from .spans import SpanReader, given_spans
from .validation import noting_date_order, read_document

_NO_RECORD = Record(0, {})


@dataclass(frozen=True, slots=True)
class Row:
    """A document, and what the user gave with it."""

    document: Document
    """Its mentions are in the user's order, and unlabelled unless labels were asked for."""
    fields: Mapping[str, Any]
    """The user's keys and values for the document, without its spans."""
    spans: Sequence[Mapping[str, Any]] | None = None
    """The user's keys and values for each mention. None where the input gave no spans."""
    columns: tuple[str, ...] = ()
    """The order of the user's columns, if the row is from a table."""
    record: Record = field(default=_NO_RECORD, compare=False, repr=False)
    """What it was made from."""

    @property
    def has_mentions(self) -> bool:
        """Whether to keep the document's mentions, even if there are none, or to find some."""
        return self.spans is not None


def read_rows(
    path: str | Path,
    *,
    encoding: str = "utf-8",
    on_invalid: Callable[[str], None] | None = None,
    shards: bool = False,
    quiet: bool = False,
) -> Iterator[Row]:
    """Stream JSON, a table, a DocBin, TEI, a text file, a folder, or `-` for standard input.

    `on_invalid` gets a message for each bad row. Without it, one error at the end lists them.
    A folder gives its text and TEI files, and its others with `shards` or if it has none.
    """
    source, reader = Source(path, encoding, on_invalid, quiet=quiet), Reader()
    yield from source.read_each(
        lambda folder: texts_among(source, reader.files(folder), shards=shards),
        lambda file: _join(checked_rows(file, reader.records, labelled=False)),
    )
    raise_faults(source.faults, SKIP_REMEDY)


def checked_rows(
    source: Source, read: Callable[[Source], Iterable[Record]], *, labelled: bool
) -> Iterator[Row]:
    """A row for each good record of a file, whatever its format."""
    span_reader = SpanReader(source, labelled=labelled)

    def checked(record: Record) -> Row:
        document = read_document(source, record)
        if record.is_from_table:
            fields, spans, columns = split_cells(record.fields, document.origin, labelled=labelled)
        else:
            fields, spans, columns = record.fields, given_spans(record.fields), ()
            if fields.pop("mentions", None) is None:
                fields.pop("spans", None)
        mentions = [span_reader.mention(record, document.text, span) for span in spans or ()]
        return Row(document.with_mentions(mentions), fields, spans, columns, record)

    yield from source.accepted(noting_date_order(source, read), checked)
    span_reader.finish()


def _join(rows: Iterable[Row]) -> Iterator[Row]:
    """Make one document of a table's neighbouring rows that give mentions in the same text."""
    for fields, run in groupby(rows, lambda row: row.fields if row.columns and row.spans else None):
        if fields is None:
            yield from run
            continue
        group = list(run)
        mentions = (mention for row in group for mention in row.document.mentions)
        spans = [span for row in group for span in row.spans or ()]
        yield replace(group[0], document=group[0].document.with_mentions(mentions), spans=spans)
