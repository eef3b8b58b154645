"""The keys under which names are filed and looked up. Each function gives names and their keys.

Most keys are made of sounds, so that a name's other spellings have the same.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeVar

import numpy as np

from ..base.columns import Array, slices
from ..names import Name, Names, parse_names
from ..names.spelling import consonants
from ..names.table import letters_of
from ..text.hashing import hash_deletions, hash_rows, mix
from ..text.words import split_texts

Keys = tuple[Array, Array]
_T = TypeVar("_T")

_MOST_PHRASE_TOKENS = 12
_NAMES_AT_ONCE = 20_000
_SHORTEST_MISSPELT, _LONGEST_MISSPELT = 4, 20
_MOST_GIVEN_NAMES = 3
_PHRASE, _WHOLE_PHRASE = 6, 7


def filing_keys(texts: Sequence[str]) -> Iterator[Keys]:
    """Every key under which the bearers of these names can be found."""
    for part in slices(len(texts), _NAMES_AT_ONCE):
        names = parse_names(texts[part])
        owners, shortened = deletions([name.surnames[0].sound for name in names])
        for places, keys in (
            exact_keys(names),
            keys_of(names, _filing_strings),
            (owners, mix(shortened)),
            *_phrase_keys(names),
        ):
            yield places + part.start, keys


def keys_of(names: Iterable[_T], strings: Callable[[_T], Iterable[str]]) -> Keys:
    """The keys for the strings that a function gives for each name."""
    own = [*map(set, map(strings, names))]
    owners = np.repeat(np.arange(len(own)), np.fromiter(map(len, own), np.int64, len(own)))
    return owners, hash_keys([*chain.from_iterable(own)])


def hash_keys(strings: Sequence[str]) -> Array:
    return hash_rows(letters_of(strings))


def exact_keys(names: Names) -> Keys:
    return np.arange(len(names)), names.core


def word_keys(names: Names) -> Keys:
    """The Namesakes paper's equation 5: an entity is filed under each word of its names."""
    return keys_of(names, _plain_words)


def initial_keys(names: Names) -> Keys:
    """What "John F. Smith" and "J. Smith" have in common."""
    return keys_of(names, with_initials)


# The strings of the other keys. A mark, which no word begins with, keeps the kinds apart.


def as_whole(*sounds: str) -> str:
    """A name that has just these words, in any order."""
    return "=" + " ".join(sorted(sounds))


def as_surname(sound: str) -> str:
    return "^" + sound


def as_word(sound: str) -> str:
    return "~" + sound


def as_initials(letters: str) -> str:
    """The name that an acronym stands for."""
    return "*" + letters


def with_initial(initial: str, surname: str) -> str:
    return f"{initial} {surname}"


def with_initials(name: Name) -> list[str]:
    givens = [word.sound[:1] for word in name.words if word is not name.surnames[0]]
    surnames = [word.sound for word in name.surnames]
    if len(name.spoken) > 2:  # Al Mansouri may be written as one word.
        surnames.append(name.spoken[-2].sound + name.spoken[-1].sound)
    return [with_initial(given, word) for given in givens[:_MOST_GIVEN_NAMES] for word in surnames]


def as_letters(latin: str) -> str:
    """A name with these letters, whatever its script, and wherever its spaces are."""
    return "_" + latin


def as_joined(name: Name) -> str:
    return as_letters("".join([word.latin for word in name.spoken]))


def as_outline(name: Name) -> str:
    """Its consonants, for the scripts that write no others."""
    return "%" + consonants("".join([word.sound for word in name.words]))


def as_beginning(name: Name) -> str:
    """What a slip or an ending in the surname leaves alone."""
    return f"{name.words[0].sound}/{name.surnames[0].sound[:2]}"


def deletions(sounds: Sequence[str]) -> Keys:
    """Each surname less each of its letters in turn, where those that are a slip apart meet."""
    fit = [i for i, s in enumerate(sounds) if _SHORTEST_MISSPELT <= len(s) <= _LONGEST_MISSPELT]
    letters = letters_of([as_surname(sounds[place]) for place in fit])
    # The mark and the first letter stay.
    is_deleted = np.arange(len(letters.values)) - letters.offsets[letters.owners] > 1
    return np.array(fit, np.int64)[letters.owners[is_deleted]], hash_deletions(letters)[is_deleted]


def extend_phrases(keys: Array, words: Array) -> Array:
    """The keys of phrases with one more word. An empty phrase's is whether it is capitalised."""
    return mix(keys.astype(np.uint64) + words, _PHRASE)


def finished_phrases(keys: Array) -> Array:
    """The keys under which whole names are filed. Their beginnings are filed under `keys`."""
    return mix(keys, _WHOLE_PHRASE)


def _plain_words(name: Name) -> list[str]:
    return [word.plain for word in name.words]


def _filing_strings(name: Name) -> list[str]:
    sounds = [word.sound for word in name.words]
    strings = [*_plain_words(name), as_whole(*sounds), as_joined(name)]
    strings += [as_surname(word.sound) for word in name.surnames]
    strings += [as_word(word.sound) for word in name.words if not word.is_initial]
    if name.is_full:
        strings += [as_outline(name), as_beginning(name), *with_initials(name)]
        strings += map(as_initials, name.initials)
    return strings


def _phrase_keys(names: Names) -> Iterator[Keys]:
    """Names token by token, as running text would have them."""
    forms = [(place, form) for place, name in enumerate(names) for form in _forms(name)]
    places = np.array([place for place, _ in forms], np.int64)
    tokens, _ = split_texts([form for _, form in forms])
    lengths, words, hashes = tokens.lengths, tokens.values, hash_rows(tokens.values.letters)
    owners = np.flatnonzero((lengths > 0) & (lengths <= _MOST_PHRASE_TOKENS))
    keys = words.is_capitalised[tokens.offsets[owners]]
    for place in range(lengths[owners].max(initial=0)):
        keys = extend_phrases(keys, hashes[tokens.offsets[owners] + place])
        is_last = lengths[owners] == place + 1
        yield places[owners], np.where(is_last, finished_phrases(keys), keys)
        owners, keys = owners[~is_last], keys[~is_last]


def _forms(name: Name) -> set[str]:
    text = name.text
    forms = {text, text.replace(" & ", " and "), text.replace(" and ", " & ")}
    if name.acronym:
        forms |= {name.acronym.upper(), ".".join(name.acronym.upper()) + "."}
    elif name.legal_form or name.whole != name.core:
        numerals = [number for number in name.numbers if number.isdigit()]
        if not numerals and (name.is_full or name.legal_form):
            forms.add(" ".join([word.written for word in name.spoken]))
    return forms
