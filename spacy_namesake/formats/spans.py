"""Place a row's spans in its text, read their labels, and notice when they were miscounted."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from typing import Any

from ..records import ASKED, NIL, Mention
from .files import InvalidRow, Record, Source
from .labels import TypedLabels
from .validation import as_id, as_ids, as_spans, as_string, respelt, show

_ENTITY_KEYS = ("entity", "kb_id", "entity_id", "qid")
_KEYS = frozenset(("start", "end", "mention", "text", "label", "candidates", *_ENTITY_KEYS))
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_HABITS = {
    (0, 1): "the ends are inclusive. Add 1 to each end",
    (-1, 0): "the starts count from 1. Take 1 from each start",
    (-1, -1): "the offsets count from 1. Take 1 from each",
}
"""What the offsets of a whole file may need, and why."""
_HABITUAL = 2 / 3
"""The share of spans that shows a habit. Not all do: `Inc.` still ends a word without its stop."""


class SpanReader:
    """Reads the spans of one file. Some faults only show in all of them together."""

    def __init__(self, source: Source, *, labelled: bool) -> None:
        self._source = source
        self._labelled = labelled
        self._unnamed = 0
        self._mended: Counter[tuple[int, int]] = Counter()
        self._examples: dict[tuple[int, int], tuple[int, str]] = {}
        self._labels = TypedLabels(source)
        self._plain: set[str] = set()
        """The labels that have proved to be ids as they stand. Most come again and again."""

    def mention(self, record: Record, text: str, span: Mapping[str, Any]) -> Mention:
        """Place a span by its offsets, or else by its name."""
        span = respelt(span, _KEYS)
        name = span.get("mention", span.get("text"))
        name = as_string(name, "the mention") if name else ""
        start, end = _place(text, span, name)
        if not fits(text, start, end, name):
            if cause := _misplaced(text, start, end, name):
                raise InvalidRow(f"offsets {start} to {end} {cause}")
            self._count(record.line, text, start, end)
        self._unnamed += not name
        entity = self._entity(record, span, text[start:end]) if self._labelled else None
        label, asked, listed = span.get("label"), span.get("asked"), span.get("candidates")
        # Sorted, because published candidate lists put the right answer first.
        candidates = None if listed in (None, "") else tuple(sorted(as_ids(listed, "candidates")))
        label = label.strip() if isinstance(label, str) else ""
        return Mention(start, end, entity, candidates, label, asked if asked in ASKED else "")

    def finish(self) -> None:
        """Refuse a file that is miscounted or mislabelled throughout."""
        for shift, count in self._mended.most_common(1):
            if count >= _HABITUAL * self._unnamed and shift in self._examples:
                line, name = self._examples[shift]
                raise self._source.error(
                    line,
                    f"{count:,} of {self._unnamed:,} spans cut a word, as {show(name)} does: it "
                    f"seems that {_HABITS[shift]}. If they are right, give each span's text too.",
                )
        self._labels.finish()

    def _count(self, line: int, text: str, start: int, end: int) -> None:
        if not (_cuts_word(text, start) or _cuts_word(text, end)):
            return
        for shift in _HABITS:
            if is_whole(text, start + shift[0], end + shift[1]):
                self._mended[shift] += 1
                # "Escher" in "Eschers" is a name without its ending.
                if end - start > 2 and not (shift == (0, 1) and text[end] == "s"):
                    self._examples.setdefault(shift, (line, text[start:end]))

    def _entity(self, record: Record, span: Mapping[str, Any], name: str) -> str | None:
        for key in _ENTITY_KEYS:
            if key in span:
                break
        else:
            return None
        if (label := span[key]) is None:
            return NIL
        if type(label) is str and label in self._plain:
            return label
        id = (as_string if record.is_literal else as_id)(label, key)
        # Programs write the formats that come whole, and the Nile is "Nil" in German.
        if not id or record.is_literal or record.whole or id.casefold() == name.casefold():
            return id or None
        self._plain.add(id := self._labels.read(record.line, id))
        return id


def given_spans(fields: Mapping[str, Any]) -> list[dict[str, Any]] | None:
    """A row's `mentions`, or spaCy's and Prodigy's `spans`. None if it has neither."""
    if (mentions := fields.get("mentions")) is not None:
        return as_spans(mentions, "mentions")
    spans = fields.get("spans")
    if isinstance(spans, dict):  # Doc.to_json keeps the span groups apart.
        return [span for group in spans.values() for span in as_spans(group, "spans")]
    return None if spans is None else as_spans(spans, "spans")


def as_offset(value: Any, key: str) -> int | None:
    """A whole number however it is written, or None for none."""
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


def from_utf16(text: str, start: int, end: int) -> tuple[int, int]:
    """Offsets that count an emoji as two, as JavaScript does, counted in characters."""
    units = [match.start() + n for n, match in enumerate(_ASTRAL.finditer(text, 0, end))]
    return start - bisect_left(units, start), end - bisect_left(units, end)


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether a span is in the text, cuts no word, and has no space at its ends."""
    return (
        0 <= start < end <= len(text)
        and not (text[start].isspace() or text[end - 1].isspace())
        and not (_cuts_word(text, start) or _cuts_word(text, end))
    )


def fits(text: str, start: int, end: int, name: str) -> bool:
    """Whether a span holds its name, whatever the spaces and the normal form, or else is whole."""
    if not name:
        return is_whole(text, start, end)
    found = text[start:end] if 0 <= start < end <= len(text) else ""
    return found == name or _plain(found) == _plain(name)


def place_fields(text: str, start: int, end: int) -> dict[str, Any]:
    """A span's offsets, with its text where it would be taken for a miscount without."""
    place = {"start": start, "end": end}
    return place if is_whole(text, start, end) else {**place, "text": text[start:end]}


def _place(text: str, span: Mapping[str, Any], name: str) -> tuple[int, int]:
    start, end = span.get("start"), span.get("end")
    if type(start) is not int or type(end) is not int:
        start, end = as_offset(start, "start"), as_offset(end, "end")
    if start is None and end is None and name:
        return _find(text, name)
    if start is None or end is None:
        given = [key for key, value in span.items() if value not in (None, "")]
        raise InvalidRow(f"expected start and end, or a mention alone, found {show(given)}")
    return start, end


def _misplaced(text: str, start: int, end: int, name: str) -> str | None:
    if start >= end:
        return "hold no text; end is exclusive, and must be above start"
    if not text.isascii():
        if fits(text, *from_utf16(text, start, end), name):
            return "count UTF-16 units; count an emoji as one character"
        if fits(unicodedata.normalize("NFC", text), start, end, name):
            return "count a letter with its accent as one, but in this text they are two"
    if start < 0 or end > len(text):
        return f"are outside the text, which has {len(text)} characters"
    if name:
        shifts = (shift for shift in _HABITS if text[start + shift[0] : end + shift[1]] == name)
        habit = next((f": {_HABITS[shift]}" for shift in shifts), "")
        return f"hold {show(text[start:end])}, not the mention {show(name)}{habit}"
    # A span may cut a word, or take in a space. One that does both was counted in another text.
    if (text[start].isspace() and _cuts_word(text, end)) or (
        text[end - 1].isspace() and _cuts_word(text, start)
    ):
        return (
            f"hold {show(text[start:end])}, which is a name shifted; "
            "count in this very text, with its line ends, and an emoji as one character"
        )
    return None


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


def _plain(name: str) -> list[str]:
    return unicodedata.normalize("NFC", name).split()


def _cuts_word(text: str, place: int) -> bool:
    pair = text[place - 1 : place + 1]
    return pair.isalnum() and len(pair) == 2 and all(map(_joins_word, pair))


def _joins_word(character: str) -> bool:
    # Not isalnum: in scripts without spaces, such as Chinese, a whole name touches other letters.
    return character.islower() or character.isupper() or character.isdigit()
