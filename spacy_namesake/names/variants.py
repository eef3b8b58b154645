"""Keys by which a name is known again without being stored.

The KB keeps no name that it met only in unlabelled text. When it gains or loses a name, it hashes
the ways in which a text could write that one, and so finds the mentions that were written so.
"""

from collections.abc import Iterator
from itertools import product

from . import vocabulary
from .parsing import Name
from .shortening import short_form

# A longer name is only tried whole and word by word, as each word triples the variants.
_MOST_VARIED_WORDS = 5


def variants(name: Name) -> dict[str, str]:
    """The name with any parts left out or cut to initials: each one's `core`, and its text."""
    numerals = sorted(filter(str.isdigit, name.numbers))
    found = {word.plain: word.written for word in name.words if not word.is_initial}
    found[name.core] = " ".join(word.written for word in name.spoken)
    if len(name.words) > _MOST_VARIED_WORDS:
        return found
    choices = (
        [(word.plain, word.written)]
        + [(word.plain[0], f"{word.written[0]}."), ("", "")] * (word is not name.surnames[0])
        for word in name.words
    )
    for words, numbers in product(product(*choices), [numerals, []]):
        core = " ".join(sorted(plain for plain, _ in words if plain) + numbers)
        found.setdefault(core, " ".join([text for _, text in words if text] + numbers))
    return found


def outline(name: Name) -> str:
    """The sounds of the first word and the surname, and whether there are words between."""
    return _outline(name.words[0].sound, name, len(name.words) > 2)


def outlines(name: Name) -> Iterator[str]:
    """The `outline`s of the names that differ only by spelling, a nickname or a middle name."""
    first = name.words[0]
    for sound in (first.sound, *vocabulary.nicknames_of(first)) if name.is_full else ():
        yield _outline(sound, name, False)
        if len(name.words) == 2:  # Else the two middle names might disagree.
            yield _outline(sound, name, True)


def affixes(written: str, fullest: Name) -> str:
    """What a mention has around the words of its name, which go in the place of `{}`."""
    titles = short_form(written).rpartition(" ")[0]
    generation = sorted(number.title() for number in fullest.numbers if not number.isdigit())
    return " ".join(filter(None, (titles, "{}", *generation, fullest.legal_form)))


def _outline(first: str, name: Name, has_middle: bool) -> str:
    other = name.words[-1] if name.surnames[0] is name.words[0] else name.surnames[0]
    return f"{first}{'+' if has_middle else ' '}{other.sound}"
