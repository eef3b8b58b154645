"""The one error type that the package raises for problems that a user can fix."""


class NamesakeError(ValueError):
    """Bad input, settings or stored files. The message gives the cause and the remedy."""
