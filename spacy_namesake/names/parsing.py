"""Take a name apart. The index is filed by the result, so no outside word list has a say in it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from . import rules
from .affixes import generation_of, roman_value, take_endings, take_titles
from .spelling import CACHED, Word, read_word
from .tokens import split_name, tidy

_LONGEST_NAME = 300  # Characters. A longer span is no name, and would only cost time.
_MOST_WORDS = 24
_LONGEST_ACRONYM = 8

_MINOR = rules.PARTICLES | set(rules.CONNECTORS)
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th|er|e)?")
_INITIALS = re.compile(r"[A-Z]{2}\.?|[B-DF-HJ-NP-TV-XZ]{3}")


@dataclass(frozen=True, slots=True, eq=False)
class Name:
    """Names compare and hash by identity, which makes them cheap keys. Compare `text` instead."""

    text: str
    """As written."""
    titles: tuple[str, ...]
    """Each in its first spelling."""
    words: tuple[Word, ...]
    """Those that identify the bearer, with "Smith, John" turned round. There is at least one."""
    spoken: tuple[Word, ...]
    """The same, with the particles, connectors and numbers between them."""
    surnames: tuple[Word, ...]
    """The words that a short form may use, the likeliest first."""
    numbers: frozenset[str]
    """Numerals as digits, and jr or sr."""
    legal_form: str
    is_thing: bool
    """It has a part that no person's name has."""
    is_inverted: bool
    core: str
    """Equal but for case, accents, punctuation, word order, titles, Jr. and legal forms."""
    whole: str
    """The same, but only case, accents, punctuation and word order are ignored."""
    joined: str
    """The spoken words with nothing between them."""
    acronym: str
    """What "IBM" or "I.B.M." spells, or else an empty string."""
    is_full: bool
    """There is more to it than one word."""
    is_short_form: bool
    """It may be short for another name, as "Tolland" and "G. Tolland" may."""
    spelled_out: tuple[str, ...]
    """The plain words that are more than an initial."""
    first_letters: int
    """A bit for the first letter of each word. Related names have one in common."""

    @property
    def is_abbreviated(self) -> bool:
        """One word that is cut short: "B" or "Schw."."""
        return len(self.words) == 1 and self.words[0].is_short

    @property
    def sex(self) -> str:
        """As the titles tell it."""
        return next((rules.SEX_OF_TITLE[t] for t in self.titles if t in rules.SEX_OF_TITLE), "")

    @property
    def initials(self) -> set[str]:
        """The acronyms that could stand for it: BE and BOE for the Bank of England."""
        if not self.is_full:
            return set()
        return {"".join([word.plain[0] for word in words]) for words in (self.words, self.spoken)}


@lru_cache(CACHED)
def parse_name(text: str) -> Name:
    tidied, remark = tidy(text[:_LONGEST_NAME])
    tokens = split_name(tidied)
    legal_form, endings = take_endings(tokens)
    inverted = _turn_round(tokens)
    titles = take_titles(tokens)
    spoken, hyphenated, joined = _read_words(tokens[:_MOST_WORDS], tidied)
    words, numbers, minor = _sort_words(spoken)
    numbers.update(ending for ending in endings if ending not in rules.HONOURS)
    numerals = sorted(filter(str.isdigit, numbers))

    plain = [word.plain for word in words]
    is_thing = bool(legal_form) or (
        len(spoken) > 1
        and (plain[0] in rules.QUALIFIERS or not rules.INSTITUTIONS.isdisjoint(plain))
    )
    if joined and not inverted and len(words) == 2:  # Kim Jae-won, but Jae-won Kim.
        surnames = tuple(word for word in words if word is not joined)[:1] or (words[0],)
    else:
        surnames = _surnames(words, spoken, hyphenated, inverted)
    core = " ".join(sorted(plain) + numerals)
    extras = [*titles, *minor, *sorted(numbers.union(endings) - {*numerals}), legal_form, remark]
    acronym = "" if numerals or (minor and len(words) == 1) else _acronym(words)
    is_full = len(words) > 1 and not acronym
    return Name(
        text=text,
        titles=titles,
        words=tuple(words),
        spoken=tuple(spoken),
        surnames=surnames,
        numbers=frozenset(numbers),
        legal_form=legal_form,
        is_thing=is_thing,
        is_inverted=bool(inverted),
        core=core,
        whole=" ".join([core, *filter(None, extras)]),
        joined="".join([word.plain for word in spoken] + list(filter(str.isdigit, endings))),
        acronym=acronym,
        is_full=is_full,
        is_short_form=not is_full or all(word.is_initial for word in words[:-1]),
        spelled_out=tuple([word.plain for word in words if not word.is_initial]),
        first_letters=_first_letters(spoken),
    )


def _turn_round(tokens: list[str]) -> list[str]:
    """Turn "Berg, Willem van der" round, and give what came before the comma."""
    if "," not in tokens:
        return []
    comma = tokens.index(",")
    before, after = tokens[:comma], tokens[comma + 1 :]
    if "," in after or "&" in after or not after:
        tokens[:] = [token for token in tokens if token != ","]
        return []
    tokens[:] = after + before
    return before


def _read_words(tokens: list[str], text: str) -> tuple[list[Word], list[Word], Word | None]:
    """The words, those that a hyphen follows, and the one that was joined over a hyphen."""
    words: list[Word] = []
    hyphenated, joined = [], None
    splits_initials = len(tokens) > 1 and not text.isupper()
    for place, token in enumerate(tokens):
        if token == "-":
            hyphenated += words[-1:]
        elif words and tokens[place - 1] == "-" and _is_syllable(words[-1], token):
            words[-1] = joined = read_word(words[-1].written + token)
        elif splits_initials and _INITIALS.fullmatch(token) and not roman_value(token.rstrip(".")):
            words += map(read_word, token.rstrip("."))
        else:
            words.append(read_word(rules.CONNECTORS.get(token, token)))
    # Even a blank name has a word, which equals only its like.
    return words or [read_word(f"{text.strip()}\0")], hyphenated, joined


def _is_syllable(before: Word, token: str) -> bool:
    """As the end of "Jae-won" is, and no part of "Stratford-upon-Avon"."""
    is_minor = token in _MINOR or before.plain in _MINOR
    return token.islower() and before.written.istitle() and not is_minor


def _sort_words(spoken: list[Word]) -> tuple[list[Word], set[str], list[str]]:
    """Those that identify, the numbers, and the particles and connectors."""
    words, numbers, minor = [], set(), []
    last = len(spoken) - 1
    for place, word in enumerate(spoken):
        plain = word.plain
        if plain in _MINOR and place < last and not _is_name_too(spoken, place):
            minor.append(rules.CONNECTORS.get(plain, plain))
        elif last and (number := _number(word, place, last)):
            numbers.add(number)
        else:
            words.append(word)
    return (words, numbers, minor) if words else (spoken, set(), [])


def _is_name_too(spoken: list[Word], place: int) -> bool:
    """As in Al Gore, al gore and John Y. Simon, but not in al-Sharif."""
    word = spoken[place]
    if word.is_initial:
        return word.written.isupper()
    has_case = not word.written.islower() or spoken[-1].written.islower()
    return not place and has_case and word.plain in rules.PARTICLES_OR_NAMES


def _number(word: Word, place: int, last: int) -> str:
    if word.is_code:
        ordinal = _ORDINAL.fullmatch(word.plain)
        return ordinal[1] if ordinal else ""
    if place and word.written[0] in "IVX":
        # In the middle of a name, or with a full stop, one letter is an initial.
        numeral = word.written.rstrip(".")
        is_initial = len(numeral) == 1 and (place < last or numeral != word.written)
        if not is_initial and (value := roman_value(numeral)):
            return str(value)
    if place == last and (generation := generation_of(word.written, follows_full_name=False)):
        return generation  # Ford Jr., Gerald.
    return rules.NUMBERS.get(word.plain, "")


def _surnames(
    words: list[Word], spoken: list[Word], hyphenated: list[Word], inverted: list[str]
) -> tuple[Word, ...]:
    spelled_out = [word for word in words if not word.is_initial] or words
    if len(spelled_out) == 1:
        return (spelled_out[0],)
    if listed := [word for word in spelled_out if word.written in inverted]:
        return tuple(dict.fromkeys(listed))
    place = spoken.index(spelled_out[-1])
    surnames = [spoken[place]]
    while place and (spoken[place - 1] in hyphenated or _is_minor(spoken[place - 1], words)):
        place -= 1
        if spoken[place] in words:
            surnames.insert(0, spoken[place])
    # The word before may be a first surname: García Márquez, Peyer im Hof.
    if place > 1 and spoken[place - 1] in spelled_out[1:]:
        surnames.append(spoken[place - 1])
    if words[0].plain in rules.SURNAMES_FIRST:
        surnames.append(words[0])
    return tuple(dict.fromkeys(surnames))


def _is_minor(word: Word, words: list[Word]) -> bool:
    return word.plain in _MINOR and word not in words


def _acronym(words: list[Word]) -> str:
    if len(words) > 1:
        return "".join([w.plain for w in words]) if all(w.is_initial for w in words) else ""
    word = words[0]
    is_acronym = word.written.isupper() and 1 < len(word.plain) <= _LONGEST_ACRONYM
    return word.plain if is_acronym and not word.is_code else ""


def _first_letters(words: list[Word]) -> int:
    bits = 0
    for word in words:
        for letter in word.sound[:1] + word.latin[:1]:
            bits |= 1 << ord(letter) % 32
    return bits
