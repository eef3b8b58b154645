"""The short form of a full name."""

from itertools import takewhile

from . import rules
from .parsing import parse_name
from .spelling import read_word


def short_form(text: str) -> str:
    """What a text would call the bearer later on: "Mr Lodge" for "Mr Henry Cabot Lodge, Jr."."""
    name = parse_name(text)
    first = text.split()[: len(name.titles)]
    titles = takewhile(lambda word: read_word(word).plain in rules.TITLES, first)
    return " ".join([*titles, name.surnames[0].written.rstrip(".\0")])
