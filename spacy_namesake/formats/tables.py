"""CSV and TSV, as people and spreadsheets save them."""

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

from .files import MAX_LINE_LENGTH, Record, Source, extension, open_output
from .validation import show

TABLE_EXTENSIONS = (".csv", ".tsv")

_SEPARATORS = "\t;,"
_HEADER_LINES = 20
_FORMULA = re.compile(r"'*(?![+-]?[\d.]+\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NEEDS_QUOTES = re.compile(r'["\r\n\t;,]')
_field_limit_lock = threading.Lock()


@dataclass(frozen=True)
class Layout:
    """The columns that a reader looks for."""

    columns: Mapping[str, str]
    """From each heading that is understood, in lower case, to the key that it gets."""
    required: tuple[str, ...]
    headerless: tuple[str, ...] = ()
    """The order of the columns where a file may come without a header."""

    def key(self, heading: str) -> str:
        return self.columns.get(heading.strip().lower(), heading.strip())


@dataclass(frozen=True)
class _Header:
    keys: Sequence[str]
    line: int
    separator: str
    padded: bool
    """A space follows each separator. Otherwise such a space is text, and offsets count it."""


def read_table(source: Source, layout: Layout) -> Iterator[Record]:
    """Stream the rows below the header, without the blank ones."""
    with source.open_text() as stream:
        lines = source.lines(stream)
        top = list(islice(lines, _HEADER_LINES))
        if not any(line.strip() for line in top):
            return
        header = _find_header(source, top, layout) or _assume_header(source, top, layout)
        keys, source.is_headerless = header.keys, not header.line
        fewest = 1 + max(keys.index(key) for key in layout.required) if header.line else 2
        for line, cells in _split(source, chain(top[header.line :], lines), header):
            if len(cells) < fewest or any(cell.strip() for cell in cells[len(keys) :]):
                source.reject(
                    line,
                    f"expected the columns {', '.join(filter(None, keys))}, found {show(cells)}; "
                    f"a value that holds {header.separator!r} needs double quotes"
                    + ("" if header.line else ", and other columns need a header"),
                )
                continue
            cells += [""] * (len(keys) - len(cells))
            fields = {
                key or f"column {column}": _unescape(cell)
                for column, (key, cell) in enumerate(zip(keys, cells, strict=False), 1)
                if key or cell
            }
            yield Record(line, fields)


def has_header(source: Source, layout: Layout) -> bool:
    """Whether a table has the columns that `layout` requires."""
    with source.open_text() as stream:
        top = list(islice(source.lines(stream), _HEADER_LINES))
    return _find_header(source, top, layout) is not None


def write_table(path: str | Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a table in which no cell would run as a formula."""
    separator = b"\t" if extension(path) == ".tsv" else b","
    # A text comes again with each of its mentions, and `csv.writer` would quote it every time.
    encoded = lru_cache(maxsize=32, typed=True)(_encoded)
    with open_output(path) as stream:
        stream.write(codecs.BOM_UTF8)  # Or Excel would read the file in the local code page.
        for row in chain([header], rows):
            stream.write(separator.join(map(encoded, row)) + b"\r\n")


def _encoded(value: object) -> bytes:
    cell = "" if value is None else str(value)
    if isinstance(value, str) and _FORMULA.match(cell):
        cell = f"'{cell}"
    if _NEEDS_QUOTES.search(cell):
        cell = '"' + cell.replace('"', '""') + '"'
    return cell.encode(errors="backslashreplace")


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _cells(line: str, separator: str) -> list[str]:
    """Split one line loosely, to see what it is. Its start is enough for that."""
    return next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True))


def _find_header(source: Source, top: list[str], layout: Layout) -> _Header | None:
    for number, line in enumerate(top, 1):
        # In a table of one column, only the file's name tells what would need quotes.
        usual = "\t" if extension(source.path) == ".tsv" else ","
        separator = max(usual + _SEPARATORS, key=lambda each: len(_cells(line, each)))
        keys = [layout.key(cell) for cell in _cells(line, separator)]
        if not set(layout.required) <= set(keys):
            continue
        for column, key in enumerate(keys):
            if key and key in keys[:column]:
                raise source.error(number, f"two columns are named {key!r}. Rename one.")
        return _Header(keys, number, separator, padded=f"{separator} " in line)
    return None


def _assume_header(source: Source, top: list[str], layout: Layout) -> _Header:
    filled = [line for line in top if line.strip()]
    separator = max(
        _SEPARATORS, key=lambda each: sum(len(_cells(line, each)) > 1 for line in filled)
    )
    found = max((_cells(line, separator) for line in filled), key=len)
    if not layout.headerless or any(cell.strip().lower() in layout.columns for cell in found):
        raise source.error(
            top.index(filled[0]) + 1,
            f"expected a header with the columns {', '.join(layout.required)}, "
            f"found {show(found)}. Add the header, or rename the columns.",
        )
    return _Header(layout.headerless, 0, separator, padded=True)


def _split(
    source: Source, lines: Iterable[str], header: _Header
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        lines, delimiter=header.separator, skipinitialspace=header.padded, strict=True
    )
    while True:
        line = header.line + reader.line_num + 1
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
        if any(cell.strip() for cell in cells):
            yield line, cells


def _next_row(reader: Iterator[list[str]]) -> list[str] | None:
    # The csv module's limit on a cell is too low for a document, and belongs to the whole process.
    with _field_limit_lock:
        previous = csv.field_size_limit(MAX_LINE_LENGTH)
        try:
            return next(reader, None)
        finally:
            csv.field_size_limit(previous)
