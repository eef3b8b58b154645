"""Check the values of a row, whatever format it came from."""

import ast
import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ..base.attributes import UnclearDate, as_date
from ..errors import NamesakeError
from ..records import MAX_DOCUMENT_LENGTH, Document
from .files import InvalidRow, Record, Source

LIST_SEPARATOR = "|"

_SHOWN_LENGTH = 100
_DOCUMENT_KEYS = frozenset(("id", "text", "date", "involves", "origin"))
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_KEY_WORD = re.compile(r"[^\W_]+")
_ORIGIN = re.compile(r"x([0-9a-f]{16})@(\d{1,9})")
_SLASHED_DATE = re.compile(r"\s*(\d\d?)[/-](\d\d?)[/-]\d{4}")
_WHOLE_FLOAT = re.compile(r"(0|-?[1-9]\d*)\.0")
_ROUNDED = re.compile(r"\d[.,]\d+[Ee]\+\d\d")
_OTHER_SEPARATORS = re.compile(r"[;\r\n]")
_PRINTED_LIST = re.compile(r"""\[\s*(?:['"\d].*)?\]""", re.DOTALL)


def show(value: object) -> str:
    """A value, short enough for a message."""
    shown = repr(value[:_SHOWN_LENGTH] if isinstance(value, str) else value)
    return shown if len(shown) <= _SHOWN_LENGTH else f"{shown[:_SHOWN_LENGTH]}..."


@lru_cache(maxsize=1024)
def plain_key(heading: str) -> str:
    """One spelling for `Birth Date`, `birthDate` and `birth_date`."""
    return "_".join(_KEY_WORD.findall(_CAMEL_HUMP.sub(" ", heading).lower()))


def respelt(fields: Mapping[str, Any], keys: frozenset[str]) -> Mapping[str, Any]:
    """The fields, with `Entity` or `KB ID` also under its spelling in `keys`."""
    if keys.issuperset(fields):
        return fields
    others = {plain_key(key): value for key, value in fields.items() if key not in keys}
    return fields if keys.isdisjoint(others) else {**others, **fields}


def require(fields: Any, keys: Collection[str]) -> None:
    """Check that `fields` is an object that has all of `keys`."""
    if not isinstance(fields, dict):
        raise InvalidRow(f"expected an object with the keys {list(keys)}, found {show(fields)}")
    if not all(key in fields for key in keys):
        raise InvalidRow(f"expected the keys {list(keys)}, found {show(list(fields))}")


def as_text(value: Any, key: str) -> str:
    """A string that can be encoded, and that is within the limit."""
    if not isinstance(value, str):
        raise InvalidRow(f"{key} is {show(value)}, not a string")
    if len(value) > MAX_DOCUMENT_LENGTH:
        raise InvalidRow(f"{key} is over the limit of {MAX_DOCUMENT_LENGTH:,} characters")
    try:
        value.isascii() or value.encode()
    except UnicodeEncodeError as error:
        raise InvalidRow(f"{key} has half of a UTF-16 pair at offset {error.start}") from None
    return value


def as_string(value: Any, key: str) -> str:
    """A short value, which is empty for none: `12` equals `"12"`, and `"007"` stays."""
    if value is None:
        return ""
    if isinstance(value, str):
        return as_text(value, key).strip()
    # Above 2**53, a float has lost digits of the id.
    if type(value) is int or (type(value) is float and value.is_integer() and abs(value) < 2**53):
        return str(int(value))
    raise InvalidRow(f"{key} is {show(value)}, not a string or a whole number")


def as_id(value: Any, key: str) -> str:
    """An entity's id. pandas writes 12 as `12.0` in a column that has gaps."""
    id = as_string(value, key)
    if _ROUNDED.fullmatch(id):
        raise InvalidRow(
            f"{key} is {show(id)}, a long number that a spreadsheet has rounded; "
            "format the column as text, and put the ids back"
        )
    return id[:-2] if _WHOLE_FLOAT.fullmatch(id) else id


def as_strings(value: Any, key: str) -> list[str]:
    """The distinct items of a list, or of a cell that holds one. A single value is one item."""
    items = _split(value.strip()) if isinstance(value, str) else value
    items = items if isinstance(items, (list, tuple, set)) else [items]
    return list(dict.fromkeys(filter(None, (as_string(item, f"one of {key}") for item in items))))


def as_ids(value: Any, key: str) -> list[str]:
    """The distinct ids of a list, or of a cell that holds one."""
    return list(dict.fromkeys(as_id(item, f"one of {key}") for item in as_strings(value, key)))


def list_cell(items: Sequence[str]) -> str:
    """A list in one cell, from which `as_strings` gets it back."""
    joined = LIST_SEPARATOR.join(items)
    is_clear = not items or _split(joined) == list(items)
    return joined if is_clear else json.dumps(items, ensure_ascii=False)


def _split(cell: str) -> list[Any]:
    """A comma parts nothing, as it is inside many names."""
    if _PRINTED_LIST.fullmatch(cell):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return list(parse(cell))
    return cell.split(LIST_SEPARATOR) if LIST_SEPARATOR in cell else _OTHER_SEPARATORS.split(cell)


def read_document(source: Source, record: Record) -> Document:
    """A row's document, without its mentions. With no id, it is known by its line."""
    fields = respelt(record.fields, _DOCUMENT_KEYS)
    require(fields, ("text",))
    line = f"{source.title}:{record.line}" if source.in_folder else str(record.line)
    return Document(
        as_string(fields.get("id"), "id") or line,
        as_text(fields["text"], "text"),
        (),
        *circumstances(source, record.line, fields),
        read_origin(fields.get("linked_origin") or fields.get("origin")),
    )


def noting_date_order(
    source: Source, read: Callable[[Source], Iterable[Record]]
) -> Iterator[Record]:
    """Read a file. At the first date with slashes, look at them all to see if days come first.

    A spreadsheet saves dates in that form, whatever they were when it opened the file.
    """
    records = iter(read(source))
    for record in records:
        if has_slashes := _slashed_date(record) and source.path.is_file():
            again = read(source.quietly())
            dates = filter(None, map(_slashed_date, again))
            orders = {first > 12 for first, second in dates if max(first, second) > 12}
            source.day_first = orders.pop() if len(orders) == 1 else None
        yield record
        if has_slashes:
            break
    yield from records


def _slashed_date(record: Record) -> tuple[int, int] | None:
    date = respelt(record.fields, _DOCUMENT_KEYS).get("date")
    parts = _SLASHED_DATE.match(date) if isinstance(date, str) else None
    return parts and (int(parts[1]), int(parts[2]))


def circumstances(
    source: Source, line: int, fields: Mapping[str, Any]
) -> tuple[str, tuple[str, ...]]:
    """A document's `date` and `involves`. A row is of use without them, so it is never refused."""
    if isinstance(meta := fields.get("meta"), dict):  # Where Prodigy keeps all but the text.
        fields = {**meta, **fields}
    date, involves = "", list[str]()
    try:
        if "date" in fields:
            date = as_date(fields["date"], source.day_first)
    except UnclearDate as doubt:
        date = doubt.year
        source.warn(line, doubt, "Only the year of such dates is used")
    except NamesakeError as cause:
        source.warn(line, cause, "Such dates are not used")
    try:
        if "involves" in fields:
            involves = as_ids(fields["involves"], "involves")
    except InvalidRow as cause:
        source.warn(line, cause, "Such values of involves are not used")
    return date, tuple(involves)


def as_list(value: Any, key: str) -> list[Any]:
    """A list, which is empty for null."""
    if value is not None and not isinstance(value, list):
        raise InvalidRow(f"{key} is {show(value)}, not a list")
    return value or []


def as_spans(value: Any, key: str) -> list[dict[str, Any]]:
    """A list of objects."""
    spans = as_list(value, key)
    for span in spans:
        if not isinstance(span, dict):
            raise InvalidRow(f"one of {key} is {show(span)}, not an object with start and end")
    return spans


def write_origin(origin: tuple[int, int]) -> str:
    """`Document.origin`, in a form that no spreadsheet takes for a number."""
    return "x{:016x}@{}".format(*origin)


def read_origin(value: Any) -> tuple[int, int] | None:
    """None for any other value, as users have an `origin` of their own."""
    parts = _ORIGIN.fullmatch(value.strip()) if isinstance(value, str) else None
    return parts and (int(parts[1], 16), int(parts[2]))
