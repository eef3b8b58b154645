"""What a label stands for, where a person typed it and may have meant something else."""

import re
from collections.abc import Callable, Mapping

from ..records import NIL
from .files import InvalidRow
from .validation import as_id, show

HOW_TO_ANSWER = "a candidate's mark, NIL for a stranger, 'id: ID' for another entity, or 'new: ID'"
DIGITS, LETTERS = "123", "ABC"
"""The two ways in which a sheet marks its candidates."""

_TWINS = dict(zip(DIGITS + LETTERS, LETTERS + DIGITS, strict=True))
_WORDS = {
    **dict.fromkeys((NIL, "NULL", "NONE", "STRANGER"), NIL),
    **dict.fromkeys(("", "?", "SKIP"), ""),
}
_EXPLICIT = re.compile(r"(id|new)\s*:\s*(.*)|new", re.IGNORECASE)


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
