"""What the text around a name says of it: its language, a title, a telling neighbour."""

import re
from collections import Counter
from enum import IntFlag

from . import rules
from .spelling import read_word

_SAMPLE = 400  # Characters, which hold some thirty frequent words.
_REACH = 40
_HEADLINE_REACH = 80
_MOST_TITLES = 3
_CLAUSE_ENDS = frozenset(".!?…:;\"'“‘«„([—–―•*\n")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_SMALL_IN_HEADLINES = frozenset(rules.CONNECTORS) | rules.PARTICLES
_LANGUAGES_OF = {
    word: [code for code, other in rules.LANGUAGES.items() if word in other.frequent]
    for language in rules.LANGUAGES.values()
    for word in language.frequent
}


class Cue(IntFlag):
    """The bits of `Namings.cues`, which are stored: keep their values."""

    FREE_CAPITAL = 1
    """It opens a sentence or stands in a headline, so that any word would have a capital."""
    LOCATIVE = 2
    """It follows "in" or "until"."""
    SPEAKER = 4
    """It stands beside "said"."""
    CONTESTED = 8
    """Besides its leader, another full name nearby has the same short form."""


def guess_language(text: str) -> str:
    """The language whose frequent words the text begins with, or an empty string if in doubt."""
    words = _LANGUAGES_OF.keys() & text[:_SAMPLE].lower().split()
    votes = Counter([code for word in words for code in _LANGUAGES_OF[word]])
    most = max(votes.values(), default=0)
    best = [code for code, count in votes.items() if count == most]
    return best[0] if len(best) == 1 else ""


def titles_before(text: str, start: int) -> str:
    """As they are written."""
    titles: list[str] = []
    for word in reversed(text[max(start - _REACH, 0) : start].rsplit(None, _MOST_TITLES)):
        # A full stop may end a sentence: "He met the President. Smith was late."
        title = read_word(word.lstrip("(\"“„«'‘"))
        if title.plain not in rules.TITLES or (word.endswith(".") and len(title.plain) > 4):
            break
        titles.insert(0, title.written)
    return " ".join(titles)


def read_cues(text: str, start: int, end: int, language: str) -> int:
    """The `Cue` bits that the neighbouring words give."""
    own = rules.language_rules(language)
    before = "".join(text[max(start - _REACH, 0) : start].lower().rsplit(None, 1)[-1:])
    after = "".join(text[end : end + _REACH].split(None, 1)[:1]).rstrip(".,:")
    is_free = opens_clause(text, start) or (not after.islower() and is_headline(text, start, end))
    return (
        is_free * Cue.FREE_CAPITAL.value
        | (before in own.locative) * Cue.LOCATIVE.value
        | (after in own.speech or before in own.speech) * Cue.SPEAKER.value
    )


def opens_clause(text: str, start: int) -> bool:
    before = text[max(start - _REACH, 0) : start].rstrip(" \t\u00a0")
    return not before or before[-1] in _CLAUSE_ENDS


def is_headline(text: str, start: int, end: int) -> bool:
    """Whether the line has other words, and all that count are capitalised."""
    before = text[max(start - _HEADLINE_REACH, 0) : start].rpartition("\n")[2]
    after = text[end : end + _HEADLINE_REACH].partition("\n")[0]
    if len(before) == _HEADLINE_REACH:  # Its first word may be cut.
        before = before.partition(" ")[2]
    words = [w for w in _LETTERS.findall(f"{before} {after}") if w not in _SMALL_IN_HEADLINES]
    return len(words) > 1 and not any(map(str.islower, words))
