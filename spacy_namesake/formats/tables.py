"""Tables, as people and spreadsheets save them: CSV, TSV and Excel workbooks."""

import codecs
import csv
import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import NamesakeError
from .files import MAX_LINE_LENGTH, Record, Source, extension, open_output
from .validation import plain_key, show
from .workbooks import Rows, read_sheets, write_workbook

WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm")
TABLE_EXTENSIONS = (".csv", ".tsv", *WORKBOOK_EXTENSIONS)

_SEPARATORS = "\t;,"
_HEADER_LINES = 20
_FORMULA = re.compile(r"'*(?![+-]?[\d.]+\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NEEDS_QUOTES = re.compile(r'["\r\n\t;,]')
_field_limit_lock = threading.Lock()


@dataclass(frozen=True)
class Layout:
    """The columns that a reader looks for."""

    columns: Mapping[str, str]
    """From each heading that is understood, as `plain_key` spells it, to the key that it gets."""
    required: tuple[str, ...]
    headerless: tuple[str, ...] = ()
    """The order of the columns where a file may come without a header."""

    def keys(self, headings: Sequence[str]) -> list[str]:
        """The keys of a row's fields. A heading that is not understood is its own key."""
        return [self.columns.get(plain_key(heading), heading.strip()) for heading in headings]

    def required_columns(self, headings: Sequence[str]) -> list[int]:
        """Where the required columns are. Empty if these cells are not the header."""
        keys = self.keys(headings)
        return list(map(keys.index, self.required)) if set(self.required) <= set(keys) else []


@dataclass(frozen=True)
class _Table:
    """A file or a sheet, whose first rows have been looked at for a header."""

    top: list[tuple[int, list[str]]]
    header: tuple[int, list[str]] | None
    rows: Rows
    """Those below the header, or all if there is none."""
    separator: str = ""
    sheet: str = ""


def read_table(source: Source, layout: Layout) -> Iterator[Record]:
    """Stream the rows below the header, without the blank ones. Every value is a string.

    Of a workbook, each sheet that has the header is read.
    """
    unread: list[_Table] = []
    has_read = False
    for table in _tables(source, layout):
        if table.header or (table.separator and table.top):
            has_read = True
            yield from _records(source, table, layout)
        elif table.top:
            unread.append(table)
    if unread and not has_read:
        yield from _records(source, unread.pop(0), layout)
    if unread:
        titles = show([table.sheet for table in unread])
        source.warn(0, f"the sheets {titles} lack the header", "They are not read")


def has_header(source: Source, layout: Layout) -> bool:
    """Whether a table has the columns that `layout` requires."""
    return any(table.header for table in _tables(source.quietly(), layout))


def write_table(
    path: str | Path,
    header: Sequence[str],
    rows: Iterable[Iterable[Any]],
    *,
    widths: Mapping[str, int] | None = None,
) -> None:
    """Write a table in which no cell would run as a formula.

    In a workbook, `widths` gives columns their width in characters, and makes text wrap.
    """
    if extension(path) == ".xlsm":
        raise NamesakeError(f"Cannot write {path}, a workbook with macros. Name a .xlsx file.")
    if extension(path) == ".xlsx":
        # A text cell needs no escape. But one that looks escaped does, as a workbook may have been
        # a CSV file, and the reader takes an escape off both.
        cells = (
            [f"'{c}" if isinstance(c, str) and unescaped(c) != c else c for c in r] for r in rows
        )
        write_workbook(path, header, cells, widths or {})
        return
    separator = b"\t" if extension(path) == ".tsv" else b","
    # A text comes again with each of its mentions, and `csv.writer` would quote it every time.
    encoded = lru_cache(maxsize=32, typed=True)(_encoded)
    with open_output(path) as stream:
        stream.write(codecs.BOM_UTF8)  # Or Excel would read the file in the local code page.
        for row in chain([header], rows):
            stream.write(separator.join(map(encoded, row)) + b"\r\n")


def unescaped(cell: str) -> str:
    """A cell without the `'` that keeps it from running as a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def _encoded(value: object) -> bytes:
    cell = "" if value is None else str(value)
    if isinstance(value, str) and _FORMULA.match(cell):
        cell = f"'{cell}"
    if _NEEDS_QUOTES.search(cell):
        cell = '"' + cell.replace('"', '""') + '"'
    return cell.encode(errors="backslashreplace")


def _records(source: Source, table: _Table, layout: Layout) -> Iterator[Record]:
    source.unit = f"sheet {show(table.sheet)}, row " if table.sheet else ""
    source.is_headerless = table.header is None
    keys, fewest = _columns(source, table, layout)
    names = [key or f"column {column}" for column, key in enumerate(keys, 1)]
    for line, cells in table.rows:
        if table.header and cells == table.header[1]:  # Files that were joined repeat it.
            continue
        if not table.separator:  # A sheet's cells cannot slip, so a note beside them is harmless.
            keys += [""] * (len(cells) - len(keys))
            names += [f"column {column + 1}" for column in range(len(names), len(keys))]
        elif len(cells) < fewest or any(cell.strip() for cell in cells[len(keys) :]):
            source.reject(
                line,
                f"expected the columns {show(list(filter(None, keys)))}, found {show(cells)}; "
                f"a value that holds {table.separator!r} needs double quotes"
                + ("" if table.header else ", and other columns need a header"),
            )
            continue
        cells += [""] * (len(keys) - len(cells))
        fields = {
            name: unescaped(cell)
            for key, name, cell in zip(keys, names, cells, strict=False)
            if key or cell
        }
        yield Record(line, fields, is_from_table=True)


def _columns(source: Source, table: _Table, layout: Layout) -> tuple[list[str], int]:
    """The key of each column, and the fewest cells that a row may have."""
    if table.header:
        line, headings = table.header
        keys = layout.keys(headings)
        for column, key in enumerate(keys):
            if key and key in keys[:column]:
                raise source.error(line, f"two columns are named {show(key)}. Rename one.")
        return keys, 1 + max(layout.required_columns(headings))
    line, found = max(table.top, key=lambda row: len(row[1]))
    if not layout.headerless or any(plain_key(cell) in layout.columns for cell in found):
        raise source.error(
            line,
            f"expected a header with the columns {', '.join(layout.required)}, "
            f"found {show(found)}. Add the header, or rename the columns.",
        )
    return list(layout.headerless), 2


def _tables(source: Source, layout: Layout) -> Iterator[_Table]:
    if extension(source.path) in WORKBOOK_EXTENSIONS:
        for title, rows in read_sheets(source):
            top = list(islice(rows, _HEADER_LINES))
            header = _find_header(top, layout)
            below = [row for row in top if not header or row[0] > header[0]]
            yield _Table(top, header, chain(below, rows), sheet=title)
    else:
        with source.open_text() as stream:
            yield _text_table(source, source.lines(stream), layout)


def _find_header(top: list[tuple[int, list[str]]], layout: Layout) -> tuple[int, list[str]] | None:
    found = [row for row in top if layout.required_columns(row[1])]
    # A title such as "Customers by ID" may pass for the header of one column.
    return next((row for row in found if sum(map(bool, row[1])) > 1), found[0] if found else None)


def _text_table(source: Source, lines: Iterator[str], layout: Layout) -> _Table:
    first = list(islice(lines, _HEADER_LINES))
    filled = {number: line for number, line in enumerate(first, 1) if line.strip()}
    # In a table of one column, only the file's name tells what would need quotes.
    usual = "\t" if extension(source.path) == ".tsv" else ","
    separators = {
        number: max(usual + _SEPARATORS, key=lambda each: len(_cells(line, each)))
        for number, line in filled.items()
    }
    top = [(number, _cells(line, separators[number])) for number, line in filled.items()]
    if header := _find_header(top, layout):
        skipped, separator = header[0], separators[header[0]]
        # Unless the header has a space after each separator, one is text, and offsets count it.
        padded = f"{separator} " in filled[skipped]
    else:
        skipped, padded = 0, True
        separator = max(
            _SEPARATORS, key=lambda each: sum(len(_cells(x, each)) > 1 for x in filled.values())
        )
    reader = csv.reader(
        chain(first[skipped:], lines), delimiter=separator, skipinitialspace=padded, strict=True
    )
    return _Table(top, header, _split(source, reader, skipped), separator)


def _cells(line: str, separator: str) -> list[str]:
    """Split one line loosely, to see what it is. Its start is enough for that."""
    return next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))


def _split(source: Source, reader: Any, skipped: int) -> Rows:
    while True:
        line = skipped + reader.line_num + 1
        try:
            cells = _next_row(reader)
        except csv.Error as error:
            source.reject(
                line,
                f"bad quoting ({error}); put a value that holds double quotes "
                "in double quotes, and double those inside it",
            )
            continue
        if cells is None:
            return
        if any(map(str.strip, cells)):
            yield line, cells


def _next_row(reader: Iterator[list[str]]) -> list[str] | None:
    # The csv module's limit on a cell is too low for a document, and belongs to the whole process.
    with _field_limit_lock:
        previous = csv.field_size_limit(MAX_LINE_LENGTH)
        try:
            return next(reader, None)
        finally:
            csv.field_size_limit(previous)
