"""Excel workbooks, as rows of strings. openpyxl is slow to import, so that waits for a file."""

import datetime
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from ..errors import NamesakeError
from .files import Source, open_output

LONGEST_CELL = 32_767
_MOST_ROWS = 1_048_576
_TEXT_FORMAT = "@"
# XML cannot hold these, or would change them, so Excel writes _x000D_ for a carriage return.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")

Rows = Iterator[tuple[int, list[str]]]
"""The number and the cells of each row that is not blank."""


def read_sheets(source: Source) -> Iterator[tuple[str, Rows]]:
    """The title and the rows of each sheet that is not hidden."""
    from openpyxl import load_workbook

    with source.open_binary() as stream:
        data = io.BytesIO(stream.read())
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and validations.
            book = load_workbook(data, read_only=True, data_only=True, keep_links=False)
    except Exception as error:  # openpyxl raises errors of any type for a damaged file.
        raise _unreadable(source) from error
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # Some programs state a size that leaves rows out.
            yield sheet.title, _rows(source, sheet)


def write_workbook(
    path: str | Path,
    header: Sequence[str],
    rows: Iterable[Iterable[Any]],
    widths: Mapping[str, int],
) -> None:
    """Write one sheet, with a header that stays in view and filters. Strings are text cells."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font, NamedStyle
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    wrapped = Alignment(wrap_text=bool(widths), vertical="top")
    for style, bold in (("Column", True), ("Text", False)):
        font = Font(name="Calibri", size=11, bold=bold)
        book.add_named_style(NamedStyle(style, font, alignment=wrapped, number_format=_TEXT_FORMAT))
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    for column, heading in enumerate(header, 1):
        width = widths.get(heading, len(heading) + 6)
        sheet.column_dimensions[get_column_letter(column)].width = width

    def cell(value: Any, number: int) -> Any:
        if not isinstance(value, str):
            return value
        text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
        if len(text) > LONGEST_CELL:
            raise _too_large(path, f"a cell of over {LONGEST_CELL:,} characters, in row {number}")
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # Or a leading = would make it a formula.
        written.style = "Text" if number > 1 else "Column"
        return written

    try:
        for number, row in enumerate(chain([header], rows), 1):
            if number > _MOST_ROWS:
                raise _too_large(path, f"over {_MOST_ROWS:,} rows")
            sheet.append([cell(value, number) for value in row])
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{number}"
    finally:  # Only saving removes openpyxl's scratch file, which holds the user's text.
        book.save(data := io.BytesIO())
    with open_output(path) as stream:
        stream.write(data.getbuffer())


def _rows(source: Source, sheet: Any) -> Rows:
    try:
        for number, row in enumerate(sheet.iter_rows(), 1):
            cells = list(map(_shown, row))
            if any(map(str.strip, cells)):
                yield number, cells
    except Exception as error:
        raise _unreadable(source) from error


def _shown(cell: Any) -> str:
    """A cell's value as it was typed."""
    match value := cell.value:
        case None:
            return ""
        case str():
            return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case int() | float() if type(value) is not bool and float(value).is_integer():
            if abs(value) >= 1e15:  # A spreadsheet keeps 15 digits, and shows such a number so.
                return f"{value:.5E}"
            zeros = cell.number_format
            return str(int(value)).zfill(0 if zeros.strip("0") else len(zeros))
    return str(value)


def _unreadable(source: Source) -> NamesakeError:
    return NamesakeError(
        f"{source.name} is not a whole Excel workbook, or it has a password. "
        "Save it again as .xlsx, with no password."
    )


def _too_large(path: str | Path, cause: str) -> NamesakeError:
    return NamesakeError(f"Cannot write {path}: Excel cannot hold {cause}. Name a .jsonl file.")
