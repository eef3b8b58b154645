"""What the text around a name says of it: its language, a title, a telling neighbour."""

import re
from enum import IntFlag
from functools import lru_cache
from itertools import takewhile

from . import rules
from .parsing import Name, parse_name
from .spelling import CACHED, fold

_SAMPLE = 200  # Characters, which hold about ten frequent words.
_REACH = 40
_HEADLINE_REACH = 80
_MOST_TITLES = 3
_LONGEST_ABBREVIATION = 4
_CLAUSE_ENDS = frozenset(".!?…:;\"'“‘«„([—–―•*\n")
_DASHES = re.compile("[—–]|--")
_LETTERS = re.compile(r"[^\W\d_]{3,}")
_DEFINITION = re.compile(r" (\w{2,3}) (\w{1,4}) ([\w'’ -]{3,80})")
_SMALL_IN_HEADLINES = frozenset(rules.CONNECTORS) | rules.PARTICLES
_FREQUENT = frozenset().union(*(language.frequent for language in rules.LANGUAGES.values()))
_THINGS = frozenset().union(*(language.things for language in rules.LANGUAGES.values()))
_CODES = tuple(rules.LANGUAGES)
_USED_IN = {
    word: [place for place, code in enumerate(_CODES) if word in rules.LANGUAGES[code].frequent]
    for word in _FREQUENT
}


class Cue(IntFlag):
    """The bits of `Naming.cues`, which are stored: keep their values."""

    FREE_CAPITAL = 1
    """It opens a sentence or stands in a headline, so that any word would have a capital."""
    LOCATIVE = 2
    """It follows "in" or "until"."""
    SPEAKER = 4
    """It stands beside "said"."""
    CONTESTED = 8
    """Besides its antecedent, another full name nearby has the same short form."""
    THING = 16
    """The text defines it as a thing: "is a 1987 album"."""


_FREE_CAPITAL, _LOCATIVE, _SPEAKER = Cue.FREE_CAPITAL.value, Cue.LOCATIVE.value, Cue.SPEAKER.value


def guess_language(text: str) -> str:
    """The language whose frequent words the text begins with, or an empty string if in doubt."""
    votes = [0] * len(_CODES)
    for word in _FREQUENT.intersection(text[:_SAMPLE].lower().split()):
        for language in _USED_IN[word]:
            votes[language] += 1
    most = max(votes)
    return _CODES[votes.index(most)] if votes.count(most) == 1 else ""


def titles_before(text: str, start: int) -> str:
    """As they are written."""
    titles = ""
    for word in text[max(start - _REACH, 0) : start].rsplit(None, _MOST_TITLES)[::-1]:
        if not (title := _as_title(word)):
            break
        titles = f"{title} {titles}" if titles else title
        if _DASHES.search(word):
            break
    return titles


def with_titles_spelled_out(name: Name, language: str) -> Name:
    """In French, the M. of "M. Favre" is no initial."""
    first, _, rest = name.text.partition(" ")
    title = rules.language_rules(language).short_titles.get(first)
    return parse_name(f"{title} {rest}") if title and rest else name


def read_cues(text: str, start: int, end: int, language: str) -> int:
    """The `Cue` bits that the neighbouring words give."""
    own = rules.language_rules(language)
    before = ["", *text[max(start - _REACH, 0) : start].rsplit(None, 1)][-1]
    rest = text[end : end + _REACH]
    after = [*rest.split(None, 1), ""][0].rstrip(".,:")
    cues = _SPEAKER if after in own.speech or before in own.speech else 0
    if before.lower() in own.locative and not rest.startswith(("'", "’")):
        cues |= _LOCATIVE
    # A word that stands alone, as in a signature or a list, is a name.
    if rest.startswith(" ") and opens_clause(text, start):
        return cues | _FREE_CAPITAL
    is_bracketed = before.endswith("(") and rest.startswith(")")
    is_amid_capitals = not (before.islower() or after.islower() or is_bracketed)
    return cues | _FREE_CAPITAL if is_amid_capitals and is_headline(text, start, end) else cues


def is_defined_as_a_thing(text: str, end: int, language: str) -> bool:
    """By the noun that ends the definition, so not in "is a film director"."""
    match, own = _DEFINITION.match(text, end), rules.language_rules(language)
    if not match or f"{match[1]}-{match[2]}" not in own.defining:
        return False
    words = match[3].lower().split()
    # The definition ends before a preposition or a clause, and before a participle that opens one.
    phrase = [*takewhile(lambda word: word not in own.frequent and word not in own.clausal, words)]
    if any(rules.CONNECTORS.get(word) == "and" for word in words[len(phrase) : len(phrase) + 1]):
        return False
    if phrase and (phrase[-1].endswith("ed") or phrase[-1] in own.participles):
        phrase.pop()
    return bool(phrase) and phrase[-1] in own.things


def names_a_thing(description: str) -> bool:
    return not _THINGS.isdisjoint(_LETTERS.findall(description.lower()))


def opens_clause(text: str, start: int) -> bool:
    before = text[max(start - _REACH, 0) : start].rstrip(" \t\u00a0")
    return not before or before[-1] in _CLAUSE_ENDS


def is_headline(text: str, start: int, end: int) -> bool:
    """Whether the line has other words, and all that count are capitalised."""
    before = text[max(start - _HEADLINE_REACH, 0) : start].rpartition("\n")[2]
    after = text[end : end + _HEADLINE_REACH].partition("\n")[0]
    if len(before) == _HEADLINE_REACH:  # Its first word may be cut.
        before = before.partition(" ")[2]
    capitalised = 0
    for word in _LETTERS.finditer(f"{before} {after}"):
        if word[0] not in _SMALL_IN_HEADLINES:
            if word[0].islower():
                return False
            capitalised += 1
    return capitalised > 1


@lru_cache(CACHED)
def _as_title(word: str) -> str:
    word = _DASHES.split(word)[-1].lstrip("(\"“„«'‘")
    plain = fold(word.rstrip("."))
    # A full stop may end a sentence: "He met the President. Smith was late."
    ends_sentence = word.endswith(".") and len(plain) > _LONGEST_ABBREVIATION
    return word if plain in rules.TITLES and not ends_sentence else ""
