"""How a word of a mention stands to a word of a stored name."""

from enum import IntEnum
from functools import lru_cache

from rapidfuzz.distance import OSA

from . import rules, vocabulary
from .spelling import CACHED, Word, consonants, plain_forms

_SHORTEST_MISSPELT = 4
_STEM = 3
# From this length on, a word is still itself after two slips.
_LONG_WORD = 10
# Greg is short for Gregory, but Paul is not for Paula, nor Jo for Johannes.
_SHORTEST_CLIPPED, _FEWEST_CLIPPED_OFF = 3, 3


class Likeness(IntEnum):
    """From the weakest to the strongest."""

    UNLIKE = 0
    OTHER_WORD = 1
    """Nearly the same letters, but a word or a name in its own right: Prince and Price."""
    SHORTENED = 2
    MISSPELT = 3
    HOMOPHONE = 4
    """Two surnames that sound alike: Meyer and Meier."""
    NICKNAME = 5
    RESPELT = 6
    """Another spelling, script or grammatical case."""
    SAME = 7


@lru_cache(CACHED)
def likeness(word: Word, stored: Word, language: str, are_given_names: bool) -> Likeness:
    if word.plain == stored.plain or word.written_out == stored.written_out:
        return Likeness.SAME
    if word.is_code or stored.is_code or (word.is_ideographic and stored.is_ideographic):
        return Likeness.UNLIKE
    if _abbreviates(word, stored) or _abbreviates(stored, word):
        return Likeness.SHORTENED
    if word.is_initial or stored.is_initial:
        initials = {word.plain[0], stored.plain[0]}
        are_alike = initials == rules.language_rules(language).alike_initials
        return Likeness.SHORTENED if are_alike else Likeness.UNLIKE
    if word.lacks_vowels != stored.lacks_vowels:
        is_same = consonants(word.sound) == consonants(stored.sound)
        return Likeness.RESPELT if is_same else Likeness.UNLIKE
    if word.latin == stored.written_out or word.written_out == stored.latin:
        return Likeness.RESPELT
    if word.sound == stored.sound:
        is_sure = are_given_names or not _are_two_names(word, stored, language)
        return Likeness.RESPELT if is_sure else Likeness.HOMOPHONE
    if are_given_names and _is_nickname(word, stored):
        return Likeness.NICKNAME
    # Neither an ending nor a slip of the finger changes the first letter.
    if word.sound[:1] != stored.sound[:1] and word.latin[0] != stored.latin[0]:
        return Likeness.UNLIKE
    inflects = bool(rules.language_rules(language).endings)
    if _is_form_of(word, stored, language) or (inflects and _is_form_of(stored, word, language)):
        is_sure = inflects or not vocabulary.is_known(word, language)
        return Likeness.RESPELT if is_sure else Likeness.OTHER_WORD
    if not _is_near(word, stored):
        return Likeness.UNLIKE
    if word.is_latin != stored.is_latin and not _differ_in_ending(word, stored):
        return Likeness.MISSPELT
    is_other = vocabulary.is_known(word, language) or _differ_in_ending(word, stored)
    return Likeness.OTHER_WORD if is_other else Likeness.MISSPELT


def _abbreviates(short: Word, long: Word) -> bool:
    if not short.is_short:
        return False
    if short.is_initial and short.is_latin == long.is_latin:
        return long.plain.startswith(short.plain)
    return long.latin.startswith(short.latin) or long.sound.startswith(short.sound)


def _are_two_names(word: Word, stored: Word, language: str) -> bool:
    """Whether spellings that sound alike are each established."""
    if not (word.is_latin and stored.is_latin) or word.latin in rules.VARIANTS:
        return False
    are_known = vocabulary.is_known(word, language) and vocabulary.is_known(stored, language)
    return are_known or vocabulary.is_common_word(word, language)


def _is_form_of(word: Word, plain: Word, language: str) -> bool:
    """Another ending and another spelling together would make too many words alike."""
    stems = ({w.latin[:_STEM], w.written_out[:_STEM]} for w in (word, plain))
    begin_alike = word.is_latin != plain.is_latin or bool(set.intersection(*stems))
    return begin_alike and plain.sound in plain_forms(word, language)


def _is_nickname(word: Word, stored: Word) -> bool:
    if stored.sound in vocabulary.nicknames_of(word):
        return True
    short, long = sorted((word.latin, stored.latin), key=len)
    is_clipped = len(short) >= _SHORTEST_CLIPPED and len(long) - len(short) >= _FEWEST_CLIPPED_OFF
    sexes = {vocabulary.sex_of(word), vocabulary.sex_of(stored)}
    return is_clipped and long.startswith(short) and sexes != {"f", "m"}


def _is_near(word: Word, stored: Word) -> bool:
    length = max(len(word.latin), len(stored.latin))
    if length < _SHORTEST_MISSPELT:
        return False
    slips = min(OSA.distance(word.latin, stored.latin), OSA.distance(word.sound, stored.sound))
    return slips <= 1 + (length >= _LONG_WORD)


def _differ_in_ending(word: Word, stored: Word) -> bool:
    """As Ivanova and Ivanov do."""
    ends = word.latin[-1], stored.latin[-1]
    is_swap = word.latin[-2:] == stored.latin[:-3:-1]
    return ends[0] != ends[1] and not is_swap and any(end in rules.TELLING_ENDINGS for end in ends)
