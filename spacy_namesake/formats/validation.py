"""Check the values of a row, whatever format it came from."""

import ast
import json
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..attributes import UnclearDate, as_date
from ..errors import NamesakeError
from ..records import ASKED, MAX_DOCUMENT_LENGTH, NIL, Mention
from .files import InvalidRow, Record, Source

LIST_SEPARATOR = "|"

_SHOWN_LENGTH = 100
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_KEY_WORD = re.compile(r"[^\W_]+")
_ORIGIN = re.compile(r"x([0-9a-f]{16})@(\d{1,9})")
_WHOLE_FLOAT = re.compile(r"(0|-?[1-9]\d*)\.0")
_ROUNDED = re.compile(r"\d[.,]\d+[Ee]\+\d\d")
_OTHER_SEPARATORS = re.compile(r"[;\r\n]")
_PRINTED_LIST = re.compile(r"""\[\s*(?:['"\d].*)?\]""", re.DOTALL)


def show(value: object) -> str:
    """A value, short enough for a message."""
    shown = repr(value[:_SHOWN_LENGTH] if isinstance(value, str) else value)
    return shown if len(shown) <= _SHOWN_LENGTH else f"{shown[:_SHOWN_LENGTH]}..."


def plain_key(heading: str) -> str:
    """One spelling for `Birth Date`, `birthDate` and `birth_date`."""
    return "_".join(_KEY_WORD.findall(_CAMEL_HUMP.sub(" ", heading).lower()))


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
    items = items if isinstance(items, list | tuple | set) else [items]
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


def circumstances(source: Source, record: Record) -> tuple[str, tuple[str, ...]]:
    """A document's `date` and `involves`. A row is of use without them, so it is never refused."""
    fields = record.fields
    if isinstance(meta := fields.get("meta"), dict):  # Where Prodigy keeps all but the text.
        fields = meta | fields
    date, involves = "", list[str]()
    try:
        if "date" in fields:
            date = as_date(fields["date"])
    except UnclearDate as doubt:
        date = doubt.year
        source.warn(record.line, doubt, "Only the year of such dates is used")
    except NamesakeError as cause:
        source.warn(record.line, cause, "Such dates are not used")
    try:
        if "involves" in fields:
            involves = as_ids(fields["involves"], "involves")
    except InvalidRow as cause:
        source.warn(record.line, cause, "Such values of involves are not used")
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


def given_spans(fields: Mapping[str, Any]) -> list[dict[str, Any]] | None:
    """A row's `mentions`, or spaCy's and Prodigy's `spans`. None if it has neither."""
    if (mentions := fields.get("mentions")) is not None:
        return as_spans(mentions, "mentions")
    spans = fields.get("spans")
    if isinstance(spans, dict):  # Doc.to_json keeps the span groups apart.
        return [span for group in spans.values() for span in as_spans(group, "spans")]
    return None if spans is None else as_spans(spans, "spans")


def label_of(span: Mapping[str, Any]) -> str | None:
    """The entity of a span: an id, `NIL`, or None where it is unlabelled."""
    for key in ("entity", "kb_id"):
        if key in span:
            return NIL if span[key] is None else as_id(span[key], key) or None
    return None


def to_mention(text: str, span: Mapping[str, Any], entity: str | None = None) -> Mention:
    """Place a span in its text, by its offsets or else by its name."""
    name = span.get("mention", span.get("text"))
    name = as_string(name, "the mention") if name else ""
    start, end = _offset(span.get("start"), "start"), _offset(span.get("end"), "end")
    if start is None and end is None and name:
        start, end = _find(text, name)
    elif start is None or end is None:
        given = [key for key, value in span.items() if value not in (None, "")]
        raise InvalidRow(f"expected start and end, or a mention alone, found {show(given)}")
    elif not 0 <= start < end <= len(text) or (name and not _same(text[start:end], name)):
        raise InvalidRow(_misplaced(text, start, end, name))
    elif not name and _is_shifted(text, start, end):
        raise InvalidRow(
            f"offsets {start} to {end} hold {show(text[start:end])}, which is a name shifted; "
            "count in this very text, with its line ends, and an emoji as one character"
        )

    label, asked, candidates = span.get("label"), span.get("asked"), span.get("candidates")
    # Sorted, because published candidate lists put the right answer first.
    listed = None if candidates in (None, "") else tuple(sorted(as_ids(candidates, "candidates")))
    label = label.strip() if isinstance(label, str) else ""
    return Mention(start, end, entity, listed, label, asked if asked in ASKED else "")


def write_origin(origin: tuple[int, int]) -> str:
    """`Document.origin`, in a form that no spreadsheet takes for a number."""
    return "x{:016x}@{}".format(*origin)


def read_origin(value: Any) -> tuple[int, int] | None:
    """None for any other value, as users have an `origin` of their own."""
    parts = _ORIGIN.fullmatch(value.strip()) if isinstance(value, str) else None
    return parts and (int(parts[1], 16), int(parts[2]))


def _offset(value: Any, key: str) -> int | None:
    if type(value) is int or value is None:
        return value
    if isinstance(value, str) and not value.strip():
        return None
    try:
        if type(value) is not bool and float(value).is_integer():
            return int(float(value))
    except (TypeError, ValueError):
        pass
    raise InvalidRow(f"{key} is {show(value)}, not an offset in characters")


def _same(found: str, name: str) -> bool:
    return found == name or _plain(found) == _plain(name)


def _plain(name: str) -> list[str]:
    return unicodedata.normalize("NFC", name).split()


def _is_shifted(text: str, start: int, end: int) -> bool:
    """A span may cut a word, or take in a space. One that does both was counted in another text."""

    def cuts_word(place: int) -> bool:
        return _joins_word(text[place - 1 : place]) and _joins_word(text[place : place + 1])

    return (text[start].isspace() and cuts_word(end)) or (
        text[end - 1].isspace() and cuts_word(start)
    )


def _misplaced(text: str, start: int, end: int, name: str) -> str:
    offsets = f"offsets {start} to {end}"
    as_utf16 = text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le", "replace")
    if name and start >= 0 and _same(as_utf16, name):
        return f"{offsets} of {show(name)} count UTF-16 units; count an emoji as one character"
    if start >= end:
        return f"{offsets} hold no text; end is exclusive, and must be above start"
    if start < 0 or end > len(text):
        return f"{offsets} are outside the text, which has {len(text)} characters"
    return f"{offsets} hold {show(text[start:end])}, not the mention {show(name)}"


def _find(text: str, name: str) -> tuple[int, int]:
    spellings = sorted({name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))})
    pattern = "|".join(r"\s+".join(map(re.escape, each.split())) for each in spellings)
    places = [match.span() for match in re.finditer(pattern, text)]
    words = [
        (start, end)
        for start, end in places
        if not _joins_word(text[start - 1 : start]) and not _joins_word(text[end : end + 1])
    ]
    places = words or places
    if not places:
        raise InvalidRow(f"the mention {show(name)} is not in the text {show(text)}")
    if len(places) > 1:
        raise InvalidRow(f"the mention {show(name)} occurs {len(places)} times; give start and end")
    return places[0]


def _joins_word(character: str) -> bool:
    # Not isalnum: in scripts without spaces, such as Chinese, a whole name touches other letters.
    return character.islower() or character.isupper() or character.isdigit()
