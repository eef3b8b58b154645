"""What a label stands for, where a person typed it and may have meant something else."""

import re
from collections.abc import Callable, Mapping

from ..errors import NamesakeError
from ..records import NIL
from .files import InvalidRow, Source
from .tables import unescaped
from .validation import as_id, show

HOW_TO_ANSWER = "a candidate's mark, NIL for a stranger, 'id: ID' for another entity, or 'new: ID'"
DIGITS, LETTERS = "123", "ABC"
"""The two ways in which a sheet marks its candidates."""

_PLACEHOLDER = re.compile(r"none|null|nan|n/a|<na>|#[a-z/0]+[!?]|#n/a|#nv|[-–—?]+", re.IGNORECASE)
_NAMIBIA = "NA"
_COUNTRY_CODE = re.compile(r"[A-Z]{2}")
_TWINS = dict(zip(DIGITS + LETTERS, LETTERS + DIGITS, strict=True))
_WORDS = {
    **dict.fromkeys((NIL, "NULL", "NONE", "STRANGER"), NIL),
    **dict.fromkeys(("", "?", "SKIP"), ""),
}
_EXPLICIT = re.compile(r"(id|new)\s*:\s*(.*)|new", re.IGNORECASE)


class TypedLabels:
    """Reads the labels of one table or JSON file. `NA` is an id only among country codes."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._namibia: int | None = None
        self._has_country_codes = False

    def read(self, line: int, label: str) -> str:
        if label.upper() == NIL:
            return NIL
        if _PLACEHOLDER.fullmatch(label):
            raise InvalidRow(_unclear(label))
        if label == _NAMIBIA:
            self._namibia = self._namibia or line
        elif _COUNTRY_CODE.fullmatch(label):
            self._has_country_codes = True
        return label

    def finish(self) -> None:
        if self._namibia is not None and not self._has_country_codes:
            raise self._source.error(self._namibia, f"{_unclear(_NAMIBIA)}.")


def is_plain_id(id: str) -> bool:
    """Whether a table, JSON and a sheet all give this very id back when it is typed as a label."""
    labels, others = TypedLabels(Source("")), dict.fromkeys(DIGITS, f"not {id}")
    try:
        readings = [labels.read(1, as_id(id, "the id")), unescaped(id), read_answer(id, others)]
        labels.finish()
    except (InvalidRow, NamesakeError):
        return False
    return id not in ("", NIL) and all(reading == id for reading in readings)


def new_id(answer: str) -> str:
    """The id that a sheet's answer declares as new, or an empty string."""
    explicit = _EXPLICIT.fullmatch(answer.strip())
    return explicit[2] if explicit and (explicit[1] or "").lower() == "new" else ""


def read_answer(
    answer: str, offered: Mapping[str, str], is_id: Callable[[str], bool] | None = None
) -> str:
    """The id or NIL that a sheet's answer stands for, or an empty string for no answer.

    `offered` has the id under each of the sheet's marks, or an empty string.
    """

    def is_known(id: str) -> bool:
        return bool(id) and (id in offered.values() or bool(is_id and is_id(id)))

    answer = answer.strip()
    if not is_known(answer):
        if explicit := _EXPLICIT.fullmatch(answer):
            if explicit[2] in (None, "", NIL):
                raise InvalidRow(f"{show(answer)} names no id; write 'id: ID' or 'new: ID'")
            return explicit[2]
        answer = as_id(answer, "the answer")
    key = answer.upper()
    if offered.get(key) or (key == "0" and "1" in offered):
        meant, could_be_id = offered.get(key, NIL), is_known(answer)
    elif offered.get(_TWINS.get(key, "")) or key == "0":  # People use the page's keys by habit.
        meant, could_be_id = offered.get(_TWINS.get(key, ""), NIL), True
    elif answer and answer in offered.values():
        return answer
    elif key in offered:
        raise InvalidRow(f"the row has no candidate {answer}; answer with {HOW_TO_ANSWER}")
    else:
        meant, could_be_id = _WORDS.get(key, answer), is_known(answer)
    if meant == answer or not could_be_id:
        return meant
    other, form = ("a stranger", NIL) if meant else ("no answer", "nothing")
    if meant not in (NIL, ""):
        mark = key if key in offered else _TWINS[key]
        other, form = f"candidate {mark}", show(f"id: {meant}" if is_known(mark) else mark)
    raise InvalidRow(
        f"{show(answer)} could mean {other} or the id {show(answer)}; "
        f"write {form} for the one, or {show(f'id: {answer}')} for the other"
    )


def _unclear(label: str) -> str:
    return (
        f"the label {show(label)} could mean a stranger or no label; "
        "write NIL for a stranger, and nothing for no label"
    )
