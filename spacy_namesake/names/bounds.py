"""Where a name begins and ends, judged by capitals and word lists.

Cutting "Phil Collins" down to a "Collins" that the KB knows invites a wrong link, while a word too
many costs at worst a NIL. So a capitalised neighbour joins unless it is plainly something else.
"""

import re

from . import rules, vocabulary
from .affixes import generation_of, legal_form_of, roman_value
from .spelling import Word, read_word
from .surroundings import is_headline, opens_clause

_MOST_ADDED = 4
_REACH = 48
# Where nouns have capitals, an unknown word that is longer than this is a compound noun.
_LONGEST_UNKNOWN_NAME = 9

_WORD = r"[^\W\d_][\w\u00ad\u0300-\u036f]*(?:['’](?![sS]\b)\w+)*"
_GAP = r"[ \t\u00a0]+"
# This one reads the text backwards, from the start of the name.
_BEFORE = re.compile(r"(?P<gap>[-'’]|\n\r?-|\s{0,3})(?P<word>\.?[\w\u00ad\u0300-\u036f'’]+)")
_AFTER = re.compile(rf"(?P<gap>-(?:\r?\n)?|,?{_GAP}|\.{_GAP}|\.)(?P<word>{_WORD})(?P<stop>\.?)")
_SYMBOLS = re.compile(r"[+#]+(?!\w)")


def whole_name(text: str, start: int, end: int, language: str) -> tuple[int, int]:
    """The offsets of the name that `text[start:end]` is a part of."""
    if symbols := _SYMBOLS.match(text, end):
        return start, symbols.end()
    if not any(map(str.isupper, text[start:end])):
        return start, end
    return _first(text, start, end, language), _last(text, start, end, language)


def word_before(text: str, start: int) -> tuple[int, str, str]:
    """Where the word before `start` begins, the word, and what lies between. Or no word."""
    found = _BEFORE.match(text[max(start - _REACH, 0) : start][::-1])
    if not found:
        return start, "", ""
    word = found["word"][::-1].lstrip("'’")
    return start - len(found["gap"]) - len(word), word, found["gap"][::-1]


def _first(text: str, start: int, end: int, language: str) -> int:
    """Take in given names, initials, particles, and the first half of a double name."""
    is_full, in_capitals = " " in text[start:end], text[start:end].isupper()
    place = start
    for _ in range(_MOST_ADDED):
        place, written, gap = word_before(text, place)
        if not written or gap.count("\n") > 1:
            break
        word = read_word(written)
        if gap[:1] in ("-", "'", "’") and not word.is_short:
            if written.islower() and word.plain not in rules.PARTICLES:
                break  # anti-Collins
        elif word.lower in rules.PARTICLES and written.islower() and not word.is_short:
            continue  # It counts only if a name comes before it.
        elif word.lower == "of":
            place, written, _ = word_before(text, place)
            is_institution = written.istitle() and written.lower() in rules.INSTITUTIONS
            return place if is_institution else start
        elif written.isupper() and not (in_capitals or word.is_initial):
            break
        else:
            # Before a full name, or a particle, or on another line, only a sure word will do.
            is_doubtful = is_full or "\n" in gap or text[place + len(written) : start].strip() != ""
            if not _begins_name(text, place, word, language, is_doubtful) and (
                is_doubtful or not _qualifies(text, place, word, text[start:end], language)
            ):
                break
        start = place
    return start


def _begins_name(text: str, place: int, word: Word, language: str, is_doubtful: bool) -> bool:
    if not word.written[0].isupper() or word.is_code or word.plain in rules.TITLES:
        return False
    if word.written.endswith("."):
        is_known = word.plain in rules.QUALIFIERS or vocabulary.is_given_name(word)
        return word.is_initial or (is_known and word.lower in rules.ABBREVIATIONS)
    if word.is_initial:  # Without a full stop it may be "A" or "I".
        return not vocabulary.is_function_word(word, language)
    if word.plain in rules.QUALIFIERS:
        return True
    if word.lower in rules.PARTICLES:
        return not opens_clause(text, place) or word.plain in rules.PARTICLES_OR_NAMES
    if vocabulary.is_function_word(word, language):
        # Among lower-case words a capital means something: "met Will Collins".
        return vocabulary.is_usual_given_name(word) and word_before(text, place)[1].islower()
    if vocabulary.is_common_word(word, language) and not vocabulary.is_usual_given_name(word):
        return False
    if vocabulary.is_given_name(word):
        before = word_before(text, place)[1].lower()
        is_located = before.isdigit() or before in rules.language_rules(language).locative
        if is_located and vocabulary.is_place_or_date(word, language):
            return False  # In May Collins left.
        return not is_doubtful or vocabulary.is_mostly_given(word)
    return not is_doubtful and _is_unknown_name(text, place, word, language)


def _is_unknown_name(text: str, place: int, word: Word, language: str) -> bool:
    """A capitalised word that no list of words or places has is taken for a given name."""
    if vocabulary.is_word(word, language) or vocabulary.is_place(word):
        return False
    if not (word.written.istitle() or vocabulary.is_name(word)):  # SecDef, but McCoy.
        return False
    if rules.language_rules(language).capitalises_nouns:
        is_noun = vocabulary.word_frequency(word.lower, language) > 0
        return not is_noun and len(word.plain) <= _LONGEST_UNKNOWN_NAME
    return vocabulary.has_dictionary(language) or not opens_clause(text, place)


def _qualifies(text: str, place: int, word: Word, noun: str, language: str) -> bool:
    """Two common words with capitals are one name, in prose: Rolling Stone."""
    if not word.written.istitle() or word.is_short or word.plain in rules.TITLES:
        return False
    if rules.language_rules(language).capitalises_nouns or opens_clause(text, place):
        return False
    is_noun = vocabulary.is_common_word(read_word(noun), language)
    return is_noun and not is_headline(text, place, place + len(word.written))


def _last(text: str, start: int, end: int, language: str) -> int:
    """Take in surnames, numerals, Jr., a legal form, and the "of York" of a bank."""
    place = end
    for _ in range(_MOST_ADDED):
        found = _AFTER.match(text, place)
        if not found:
            break
        last = read_word(word_before(text, end)[1] or text[start:end])
        gap, written = found["gap"], found["word"]
        word, place = read_word(written), found.end("word")
        if "." in gap and not (last.is_initial and end > start + 1 and _is_name(word, language)):
            break
        is_full = " " in text[start:end] and "," not in gap
        if gap[0] in " ," and generation_of(written + found["stop"], follows_full_name=is_full):
            if written.istitle() or found["stop"]:
                return place if written.lower() in rules.GENERATIONS_OR_NAMES else found.end()
            break
        if not written.islower() and legal_form_of(written):
            end = place
        elif "," in gap:
            break
        elif gap[0] == "-":
            if written.islower() and "\n" not in gap:
                break  # London-based
            end = place
        elif written.islower():
            is_link = written in rules.PARTICLES and (
                vocabulary.is_mostly_given(last) or not vocabulary.is_function_word(word, language)
            )
            if not (is_link or (written == "of" and last.plain in rules.INSTITUTIONS)):
                break
        elif _continues_name(found, last, language):
            end = place
        else:
            break
    return end


def _continues_name(found: re.Match[str], last: Word, language: str) -> bool:
    own, written = rules.language_rules(language), found["word"]
    word = read_word(written)
    if not written[0].isupper() or word.lower in own.dates:
        return False
    if word.is_initial:
        return bool(found["stop"]) or written != "I"
    if word.is_code or roman_value(written) or word.plain in rules.INSTITUTIONS:
        return True
    is_title = word.plain in rules.TITLES and not vocabulary.is_name(word)
    if is_title or vocabulary.is_function_word(word, language):
        return False
    if own.capitalises_nouns:
        is_surname = vocabulary.is_name(word) or not vocabulary.is_word(word, language)
        return is_surname and vocabulary.is_mostly_given(last)
    if is_headline(found.string, *found.span("word")):
        return not vocabulary.is_word(word, language)
    return not written.isupper()


def _is_name(word: Word, language: str) -> bool:
    return word.written[0].isupper() and not vocabulary.is_common_word(word, language)
