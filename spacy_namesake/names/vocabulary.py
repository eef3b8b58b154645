"""What is commonly known of a word: whether it is an ordinary word, a name or a place.

The lists are those of pyspellchecker, nicknames and `frequencies`. Each is read when first needed.
"""

import gzip
import json
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

from . import frequencies, places, rules
from .spelling import CACHED, Word, sound_of

_DICTIONARIES = ("de", "en", "es", "fr", "it", "nl", "pt", "ru")

# Shares of running text. The dictionaries hold many names too, with counts below these.
_UNCOMMON, _COMMON, _COMMON_THOUGH_A_NAME = 4e-7, 2e-6, 1e-5
_FUNCTION_WORD = 4e-4

_UNLISTED_SHARE = 1e-5
_INITIAL_SHARE = 0.06
# A name is one sex's if the lists give it to that sex this many times as often.
_SEX_RATIO = 20
_MOSTLY = 2


def word_frequency(word: str, language: str = "en") -> float:
    """A word's share of running text as an ordinary word, or 0. Names count for little."""
    counts, total = _dictionary(language if language in _DICTIONARIES else "en")
    return counts.get(word.lower(), 0) / total


def has_dictionary(language: str) -> bool:
    return language in _DICTIONARIES


def is_given_name(word: Word) -> bool:
    people = frequencies.people()
    return word.latin in people.female or word.latin in people.male


def is_mostly_given(word: Word) -> bool:
    """As John is, and Collins is not, though some have it for a given name."""
    people = frequencies.people()
    given = people.female.get(word.latin, 0) + people.male.get(word.latin, 0)
    return given > _MOSTLY * people.surnames.get(word.latin, 0)


def is_usual_given_name(word: Word) -> bool:
    """As Mark and Bill are, and not As or Said, which only a list without counts has."""
    people = frequencies.people()
    share = max(people.female.get(word.latin, 0), people.male.get(word.latin, 0))
    is_usual = share > frequencies.UNCOUNTED or (share > 0 and bool(nicknames_of(word)))
    return is_usual and len(word.latin) > 2


def is_name(word: Word) -> bool:
    return is_given_name(word) or word.latin in frequencies.people().surnames


def is_place(word: Word) -> bool:
    return word.plain in places.well_known() or word.latin in places.well_known()


def is_date(word: Word, language: str) -> bool:
    return word.lower in rules.language_rules(language).dates


def is_place_or_date(word: Word, language: str) -> bool:
    return is_place(word) or is_date(word, language)


def is_word(word: Word, language: str) -> bool:
    """Whether it is in the dictionary, and not merely as a name."""
    return word_frequency(word.lower, language) > (_COMMON_THOUGH_A_NAME if is_name(word) else 0)


def is_noun(word: Word) -> bool:
    """Whether English uses it too often for a famous name: Cranes, but not Nehru."""
    return word_frequency(word.lower) > (_COMMON_THOUGH_A_NAME if is_name(word) else _UNCOMMON)


def is_capitalised_noun(word: Word, language: str) -> bool:
    """As Mann and Wahl are in German, where a capital does not tell a name."""
    own = rules.language_rules(language)
    if not (own.capitalises_nouns and word_frequency(word.lower, language)):
        return False
    declines = any(word_frequency(word.lower + ending, language) for ending in own.noun_endings)
    return declines or is_common_word(word, language)


def is_common_word(word: Word, language: str) -> bool:
    frequency = word_frequency(word.lower, language)
    return frequency > _COMMON_THOUGH_A_NAME or (frequency > _COMMON and not is_name(word))


def is_function_word(word: Word, language: str) -> bool:
    """As "will", "who" and "it" are."""
    is_frequent = word.lower in rules.language_rules(language).frequent
    return is_frequent or word_frequency(word.lower, language) > _FUNCTION_WORD


def is_known(word: Word, language: str) -> bool:
    """Whether it is a word or a name in its own right."""
    return is_name(word) or is_place(word) or word_frequency(word.lower, language) > 0


def sex_of(given_name: Word) -> str:
    """`f`, `m`, or an empty string."""
    people = frequencies.people()
    female, male = people.female.get(given_name.latin, 0), people.male.get(given_name.latin, 0)
    return "f" if female > _SEX_RATIO * male else "m" if male > _SEX_RATIO * female else ""


@lru_cache(CACHED)
def rarity(word: Word) -> float:
    """One name in ten to this power has the word: 2 for Smith, and 5 for a word on no list."""
    if word.is_initial:
        return -math.log10(_INITIAL_SHARE)
    bearers = frequencies.given_share(word), frequencies.surname_share(word)
    share = max(*bearers, word_frequency(word.lower), _UNLISTED_SHARE)
    return -math.log10(max(share, _INITIAL_SHARE ** (len(word.plain) / 2) * word.is_short))


def joint_rarity(words: Sequence[Word]) -> float:
    """The sum of the words'. Given names alone are ten times as rare: one serves as a surname."""
    are_given = len(words) > 1 and all(map(frequencies.given_share, words))
    return sum(map(rarity, words)) + (are_given and not any(map(frequencies.surname_share, words)))


def nicknames_of(word: Word) -> frozenset[str]:
    """The sounds of its nicknames, and of the names that it is a nickname of."""
    return _nicknames().get(word.sound, frozenset())


@cache
def _dictionary(language: str) -> tuple[dict[str, int], int]:
    # Its SpellChecker class takes several times as long to read the same file.
    file = files("spellchecker") / "resources" / f"{language}.json.gz"
    counts = json.loads(gzip.decompress(file.read_bytes()))
    return counts, sum(counts.values())


@cache
def _nicknames() -> dict[str, frozenset[str]]:
    from nicknames import NickNamer

    listed = {(name, short) for name, own in NickNamer.default_lookup().items() for short in own}
    denied = {pair for one in rules.NOT_NICKNAMES for pair in (one, one[::-1])}
    pairs = listed.difference(denied).union(rules.NICKNAMES)
    sounds = {name: sound_of(name) for name in {name for pair in pairs for name in pair}}
    related: dict[str, set[str]] = {}
    for name, short in pairs:
        related.setdefault(sounds[name], set()).add(sounds[short])
        related.setdefault(sounds[short], set()).add(sounds[name])
    return {sound: frozenset(others) for sound, others in related.items()}
