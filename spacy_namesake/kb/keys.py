"""The keys under which names are filed and looked up. Each function gives names and their keys."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..columns import Array, Ragged
from ..text.hashing import hash_deletions, hash_rows, mix
from ..text.names import Names, parse_names
from ..text.words import split_texts

Keys = tuple[Array, Array]

MAX_PHRASE_TOKENS = 12
_SHORTEST_MISSPELT, _LONGEST_MISSPELT = 4, 20
_INITIAL_AND_SURNAME, _INITIALS, _ACRONYM, _PHRASE, _WHOLE_PHRASE = range(3, 8)


def filing_keys(texts: Sequence[str]) -> Iterator[Keys]:
    """Every key under which the bearers of these names can be found."""
    names = parse_names(texts)
    yield exact_keys(names)
    yield word_keys(names)
    yield initial_keys(names)
    yield _present(names.initials, _INITIALS)
    yield _present(names.acronym, _ACRONYM)
    owners, keys = _deletions(names)
    yield owners, mix(keys)
    yield from _phrase_keys(texts)


def exact_keys(names: Names) -> Keys:
    return np.arange(len(names)), names.core


def word_keys(names: Names) -> Keys:
    """The Namesakes paper's equation 5: an entity is filed under each word of its names."""
    return names.words.owners, names.words.values.hash


def initial_keys(names: Names) -> Keys:
    """What "John F. Smith" and "J. Smith" have in common."""
    owners = np.flatnonzero(names.words.lengths > 1)
    words = names.words.values
    initial = words.letters.values[words.letters.offsets[names.first[owners]]]
    return owners, mix(words.hash[names.last[owners]] + initial, _INITIAL_AND_SURNAME)


def respelling_keys(names: Names) -> Iterator[Keys]:
    """Find acronyms, what they stand for, and words that are one slip of the finger away."""
    yield _present(names.acronym, _INITIALS)
    yield _present(names.initials, _ACRONYM)
    owners, shortened = _deletions(names)
    yield owners, shortened
    yield owners, mix(shortened)
    yield names.words.owners, mix(names.words.values.hash)


def extend_phrases(keys: Array, words: Array) -> Array:
    """The keys of phrases with one more word. An empty phrase's is whether it is capitalised."""
    return mix(keys.astype(np.uint64) + words, _PHRASE)


def finished_phrases(keys: Array) -> Array:
    """The keys under which whole names are filed. Their beginnings are filed under `keys`."""
    return mix(keys, _WHOLE_PHRASE)


def _phrase_keys(texts: Sequence[str]) -> Iterator[Keys]:
    """Names as they are written, and the last word of a short one that is all capitalised."""
    tokens, _ = split_texts(texts)
    lengths, words, hashes = tokens.lengths, tokens.values, hash_rows(tokens.values.letters)
    owners = np.flatnonzero((lengths > 0) & (lengths <= MAX_PHRASE_TOKENS))
    keys = words.is_capitalised[tokens.offsets[owners]]
    for place in range(lengths[owners].max(initial=0)):
        keys = extend_phrases(keys, hashes[tokens.offsets[owners] + place])
        is_last = lengths[owners] == place + 1
        yield owners, np.where(is_last, finished_phrases(keys), keys)
        owners, keys = owners[~is_last], keys[~is_last]

    is_lower = ~words.is_capitalised & ~words.is_punctuation
    owners = np.flatnonzero((lengths > 1) & (lengths <= 4))
    owners = np.setdiff1d(owners, tokens.owners[is_lower])
    last = tokens.offsets[owners + 1] - 1
    is_long = words.letters.lengths[last] > 2
    surnames = extend_phrases(words.is_capitalised[last], hashes[last])
    yield owners[is_long], finished_phrases(surnames[is_long])


def _present(hashes: Array, salt: int) -> Keys:
    owners = np.flatnonzero(hashes)
    return owners, mix(hashes[owners], salt)


def _deletions(names: Names) -> Keys:
    lengths = names.words.values.letters.lengths
    words = np.flatnonzero((lengths >= _SHORTEST_MISSPELT) & (lengths <= _LONGEST_MISSPELT))
    letters: Ragged[Array] = names.words.values.letters[words]
    return names.words.owners[words[letters.owners]], hash_deletions(letters)
