"""The short forms of a full name."""


def short_form(name: str) -> str:
    """What a text would call the bearer later on: "Johnson" for "U. Alexis Johnson"."""
    return (name.split() or [name])[-1]


def initialled(name: str) -> str:
    """The first initial and the surname: "U. Johnson" for "U. Alexis Johnson"."""
    words = name.split()
    return f"{words[0][0]}. {words[-1]}" if len(words) > 1 else name
