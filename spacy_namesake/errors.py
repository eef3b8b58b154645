"""The one error type that the package raises for problems that a user can fix."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class NamesakeError(ValueError):
    """Bad input, settings or stored files. The message gives the cause and the remedy."""

    def __str__(self) -> str:
        """A file's name, a heading or an id in the message cannot steer a terminal."""
        return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], super().__str__())
