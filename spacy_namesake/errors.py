"""The one error type for problems that a user can fix, and text that is safe to print."""

import re
from collections.abc import Iterable

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BREAKS_AND_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


class NamesakeError(ValueError):
    """Bad input, settings or stored files. The message gives the cause and the remedy."""

    def __str__(self) -> str:
        """A file's name, a heading or an id in the message cannot steer a terminal."""
        return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], super().__str__())


def printable(lines: Iterable[str]) -> str:
    """Join lines for a terminal. The user's text in them can neither break one nor steer it."""
    return "\n".join(_BREAKS_AND_CONTROLS.sub(" ", line) for line in lines)
