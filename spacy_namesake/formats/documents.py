"""Read the documents to link, with all that the user gave with them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from ..errors import NamesakeError
from ..records import MAX_DOCUMENT_LENGTH, Document
from .docbin import read_docbin
from .files import SKIP_REMEDY, InvalidRow, Record, Source, extension, raise_faults
from .json_layouts import read_unlabelled_json
from .mention_tables import PLACE_COLUMNS, UNLABELLED_TABLE, gives_span, in_excerpt, span_of
from .recognition import (
    DATA_EXTENSIONS,
    TEXT_EXTENSIONS,
    XML_EXTENSIONS,
    files_below,
    is_about_texts,
    recognise_format,
)
from .spans import SpanReader, given_spans
from .tables import TABLE_EXTENSIONS, read_table
from .tei import read_tei
from .validation import noting_date_order, read_document, show

_LONGEST_HEADER = 4096

_Reader = Callable[[Source], Iterable[Record]]


@dataclass(frozen=True, slots=True)
class Row:
    """A document to link, and what the user gave with it."""

    document: Document
    """Its mentions are unlabelled, and in the user's order."""
    fields: Mapping[str, Any]
    """The user's keys and values for the document, without its spans."""
    spans: Sequence[Mapping[str, Any]] | None = None
    """The user's keys and values for each mention. None where the input gave no spans."""
    columns: tuple[str, ...] = ()
    """The order of the user's columns, if the row is from a table."""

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
    source = Source(path, encoding, on_invalid, quiet=quiet)
    if source.is_folder:
        yield from source.read_each(_document_files(source, shards), _file_rows)
    else:
        yield from _file_rows(source)
    raise_faults(source.faults, SKIP_REMEDY)


def find_shards(folder: Path) -> dict[Path, Path]:
    """The files below a folder that `read_rows` takes, each with its output's relative path."""
    kept = (".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", *XML_EXTENSIONS)
    shards = {}
    for file in _readable_files(folder):
        name = file.relative_to(folder)
        shards[file] = name if extension(name) in kept else name.with_name(f"{name.name}.jsonl")
    if twice := [name for name, count in Counter(shards.values()).items() if count > 1]:
        raise NamesakeError(f"Two files in {folder} would be linked to {twice[0]}. Rename one.")
    return shards


def _readable_files(folder: Path) -> list[Path]:
    if files := files_below(folder, (*DATA_EXTENSIONS, *TEXT_EXTENSIONS)):
        return files
    raise NamesakeError(
        f"{folder} holds no text files, TEI, JSON lines, tables or DocBins. Name one that does."
    )


def _document_files(source: Source, shards: bool) -> list[Path]:
    files = _readable_files(source.path)
    read = {file for file in files if extension(file) in (*TEXT_EXTENSIONS, *XML_EXTENSIONS)}
    if shards or not read:
        read |= {file for file in set(files) - read if _may_hold_texts(source.below(file))}
    if read and (others := [file.name for file in files if file not in read]):
        source.warn(0, f"{show(others)} are not among its texts", "They are not read")
    return sorted(read) or files


def _may_hold_texts(source: Source) -> bool:
    try:
        return is_about_texts(source)
    except NamesakeError:  # Reading it will give the cause.
        return True


def _file_rows(source: Source) -> Iterator[Row]:
    suffix = extension(source.path)
    if suffix in TABLE_EXTENSIONS or (suffix == ".txt" and _is_unicode_text(source)):
        return _join(_to_rows(source, partial(read_table, layout=UNLABELLED_TABLE), _table_row))
    if suffix in TEXT_EXTENSIONS:
        return _to_rows(source, _read_text, _json_row)
    if (format := recognise_format(source)) == "mediawiki":
        raise NamesakeError(f"{source.name} is not TEI. For a dump, run `namesake convert` first.")
    readers: dict[str, _Reader] = {"docbin": read_docbin, "tei": read_tei}
    return _to_rows(source, readers.get(format or "", read_unlabelled_json), _json_row)


def _is_unicode_text(source: Source) -> bool:
    """Excel's "Unicode Text" is a table with tabs, in a file that is named like a text."""
    if not source.path.is_file():
        return False
    with source.open_text() as stream:
        headings = stream.readline(_LONGEST_HEADER).split("\t")
    return len(headings) > 1 and bool(UNLABELLED_TABLE.required_columns(headings))


def _read_text(source: Source) -> Iterator[Record]:
    with source.open_text() as stream:
        yield Record(1, {"id": source.title, "text": stream.read(MAX_DOCUMENT_LENGTH + 1)})


def _to_rows(
    source: Source, read: _Reader, to_row: Callable[[Record, Document], Row]
) -> Iterator[Row]:
    reader = SpanReader(source)
    for record in noting_date_order(source, read):
        try:
            document = read_document(source, record)
            row = to_row(record, document)
            mentions = [
                reader.mention(record, document.text, span, labelled=False)
                for span in row.spans or ()
            ]
        except InvalidRow as cause:
            source.reject(record.line, cause)
        else:
            yield Row(document.with_mentions(mentions), row.fields, row.spans, row.columns)
    reader.finish()


def _json_row(record: Record, document: Document) -> Row:
    fields = record.fields
    spans = given_spans(fields)
    if fields.pop("mentions", None) is None:
        fields.pop("spans", None)
    return Row(document, fields, spans)


def _table_row(record: Record, document: Document) -> Row:
    cells = record.fields
    columns = tuple(key for key in cells if key not in PLACE_COLUMNS)
    if not gives_span(cells):
        return Row(document, {key: cells[key] for key in columns}, None, columns)
    span = in_excerpt(span_of(cells), document.origin)
    return Row(document, {key: cells[key] for key in cells if key not in span}, [span], columns)


def _join(rows: Iterable[Row]) -> Iterator[Row]:
    """Make one document of neighbouring rows that give mentions in the same text."""
    for fields, run in groupby(rows, lambda row: row.fields if row.has_mentions else None):
        if fields is None:
            yield from run
            continue
        group = list(run)
        mentions = tuple(mention for row in group for mention in row.document.mentions)
        spans = [span for row in group for span in row.spans or ()]
        first = group[0]
        yield Row(first.document.with_mentions(mentions), fields, spans, first.columns)
