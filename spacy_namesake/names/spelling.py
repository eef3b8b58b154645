"""One word of a name, in the forms under which its spellings agree."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

from anyascii import anyascii

from . import rules

CACHED = 1 << 16
"""How many words, or names, are remembered. A text's names repeat, and this many take 30 MB."""

_SHORTEST_STEM = 3
_ACCENTS = re.compile("[\u0300-\u036f'’‘ʼʻ`]")
_NOT_DECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ð": "d"}
)
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj"})
_NOT_LETTERS = re.compile(r"[^a-z0-9+#.]")
_DOUBLED = re.compile(r"(\D)(?=\1)")
_VOWELS = re.compile("[aeiouv]")  # Arabic and Hebrew write u and v with one letter.


@dataclass(frozen=True, slots=True, eq=False)
class Word:
    written: str
    """With its full stop, if it has one."""
    lower: str
    """As a dictionary would list it."""
    plain: str
    """In its own script, without case or accents, and with St. written out."""
    written_out: str
    """The same, but with ue for ü."""
    latin: str
    sound: str
    """What spellings and transliterations have in common: Meier and Mayer, Yuri and Юрий."""
    is_short: bool
    """An initial, or cut off with a full stop."""
    is_code: bool
    """It has a digit or a symbol, so that no other spelling will do: UA123, C++."""
    is_initial: bool

    @property
    def is_latin(self) -> bool:
        return self.plain.isascii()

    @property
    def is_ideographic(self) -> bool:
        return "\u3400" <= self.plain[0] <= "\u9fff"

    @property
    def lacks_vowels(self) -> bool:
        """Hebrew and Arabic do."""
        return "\u0590" <= self.plain[0] <= "\u06ff"


@lru_cache(CACHED)
def read_word(written: str) -> Word:
    lower = written.rstrip(".").lower()
    if lower.isascii():
        plain = written_out = latin = lower.replace("'", "")
    else:
        plain, written_out = fold(lower), fold(lower.translate(_WRITTEN_OUT))
        latin = plain if plain.isascii() else to_latin(lower)
    # Marks alone leave no letters, and other code relies on one.
    plain, latin = plain or "\0", latin or plain or "\0"
    is_short = written.endswith(".") or (len(plain) == 1 and plain != plain.upper())
    if plain in rules.ABBREVIATIONS:
        plain = written_out = latin = rules.ABBREVIATIONS[plain]
        is_short = False
    is_code = not latin.isalpha()
    sound = plain if is_code else sound_of(latin)
    is_short = is_short and not is_code
    is_initial = is_short and len(plain) == 1
    return Word(written, lower, plain, written_out, latin, sound, is_short, is_code, is_initial)


def to_latin(lower: str) -> str:
    """A word of any script in the letters a to z."""
    bare = lower.translate(_GREEK_ACCENTS)
    return "".join(map(_latin_letters, rules.fix_script(bare)))


def sound_of(latin: str) -> str:
    sound = _reduced(latin)
    return _VARIANTS.get(sound, sound)


def consonants(sound: str) -> str:
    """What is left of a word in a script that writes no vowels."""
    return _DOUBLED.sub("", _VOWELS.sub("", sound))


@lru_cache(CACHED)
def plain_forms(word: Word, language: str) -> frozenset[str]:
    """The sounds of the words that this may be an inflection of.

    If the language is not known, the endings of all are tried.
    """
    own = rules.LANGUAGES.get(language)
    endings = (own.endings or _PLURAL) if own else _ALL_ENDINGS
    latin = word.latin
    cuts = range(max(len(latin) - _LONGEST_ENDING, _SHORTEST_STEM - 1), len(latin) + 1)
    forms = (latin[:cut] + plain for cut in cuts for plain in endings.get(latin[cut:], ()))
    return frozenset(sound_of(form) for form in forms if len(form) >= _SHORTEST_STEM)


def fold(word: str) -> str:
    """Without case, accents or apostrophes."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_NOT_DECOMPOSED)


@cache
def _latin_letters(character: str) -> str:
    return _NOT_LETTERS.sub("", anyascii(character).lower())


def _reduced(latin: str) -> str:
    return _DOUBLED.sub("", rules.reduce_to_sound(latin))


_GREEK_ACCENTS = str.maketrans("άέήίόύώ", "αεηιουω")
_VARIANTS = {_reduced(variant): _reduced(first) for variant, first in rules.VARIANTS.items()}
_PLURAL = {"s": frozenset({""})}
_ALL_ENDINGS = {
    ending: frozenset().union(
        *(other.endings.get(ending, ()) for other in rules.LANGUAGES.values())
    )
    for language in rules.LANGUAGES.values()
    for ending in language.endings
    if ending  # Or every word would be an inflection.
}
_LONGEST_ENDING = max(map(len, _ALL_ENDINGS))
