"""Compare names word by word, many pairs at a time."""

from dataclasses import dataclass

import numpy as np

from ..columns import Array, Ragged, Table, group_max
from ..text.names import Names

_UNLIKE, _SHORTENED, _MISSPELT, _SAME = range(4)
_LETTERS_COMPARED = 16


@dataclass(frozen=True)
class Comparison(Table):
    """How a mention's name stands to a name in the KB. Each column is true or false."""

    same_name: Array
    """But for case, accents, punctuation, a possessive, word order and titles."""
    other_title: Array
    extra_word: Array
    """The mention has a word that the KB's name lacks."""
    missing_word: Array
    conflict: Array
    """Both: John Smith and Jane Smith."""
    extra_last_word: Array
    missing_last_word: Array
    misspelt: Array
    shortened: Array
    """A word is the initial or the beginning of another."""
    no_word_shared: Array
    words_shared: Array
    """More than one."""
    acronym: Array
    other_case: Array

    @property
    def is_related(self) -> Array:
        return ~self.no_word_shared | self.misspelt | self.acronym

    @property
    def closeness(self) -> Array:
        """Orders an entity's names, and the candidates for a shortlist. It decides no link."""
        gains = 8 * self.same_name + 2 * self.words_shared
        losses = 3 * self.extra_word + 2 * self.missing_word + 3 * self.conflict + 2 * self.misspelt
        slips = 2 * self.other_title + self.other_case + self.shortened + self.no_word_shared
        return 2 * (gains - losses) - slips - self.missing_last_word - 100 * ~self.is_related


def compare(mentioned: Names, left: Array, stored: Names, right: Array) -> Comparison:
    """Compare `mentioned[left[i]]` with `stored[right[i]]` for each `i`."""
    pairs = len(left)
    left_pair, left_word = mentioned.words.expand(left)
    right_pair, right_word = stored.words.expand(right)
    right_slots = Ragged.from_owners(right_pair, right_word, pairs)
    left_slot, right_slot = right_slots.expand(left_pair)
    likeness = _likeness(mentioned, left_word[left_slot], stored, right_word[right_slot])
    left_best = group_max(left_slot, likeness, len(left_word))
    right_best = group_max(right_slot, likeness, len(right_word))

    def count(level: int) -> Array:
        return np.bincount(left_pair[left_best == level], minlength=pairs)

    same_name = mentioned.core[left] == stored.core[right]
    acronym = ~same_name & _is_acronym(mentioned, left, stored, right)
    spelled_out = ~same_name & ~acronym
    extra = spelled_out & (count(_UNLIKE) > 0)
    missing = spelled_out & (np.bincount(right_pair[right_best == _UNLIKE], minlength=pairs) > 0)
    left_last = np.cumsum(mentioned.words.lengths[left]) - 1
    capitalised = mentioned.words.values.is_capitalised[mentioned.first[left]]
    return Comparison(
        same_name=same_name,
        other_title=same_name & (mentioned.whole[left] != stored.whole[right]),
        extra_word=extra,
        missing_word=missing,
        conflict=extra & missing,
        extra_last_word=extra & (left_best[left_last] == _UNLIKE),
        missing_last_word=missing & (right_best[right_slots.offsets[1:] - 1] == _UNLIKE),
        misspelt=spelled_out & (count(_MISSPELT) > 0),
        shortened=spelled_out & (count(_SHORTENED) > 0),
        no_word_shared=~same_name & (count(_SAME) == 0),
        words_shared=count(_SAME) > 1,
        acronym=acronym,
        other_case=capitalised != stored.words.values.is_capitalised[stored.first[right]],
    )


def _is_acronym(mentioned: Names, left: Array, stored: Names, right: Array) -> Array:
    def stands_for(short: Array, long: Array) -> Array:
        return (short != 0) & (short == long)

    return stands_for(mentioned.acronym[left], stored.initials[right]) | stands_for(
        stored.acronym[right], mentioned.initials[left]
    )


def _likeness(mentioned: Names, left: Array, stored: Names, right: Array) -> Array:
    """How alike each pair of words is, from their common beginning and their common end."""
    words, other_words = mentioned.words.values, stored.words.values
    length, other_length = words.letters.lengths[left], other_words.letters.lengths[right]
    shorter, longer = np.minimum(length, other_length), np.maximum(length, other_length)
    ends, other_ends = _both_ends(words.letters), _both_ends(other_words.letters)
    differs = ends[left] != other_ends[right]
    differs[:, :, -1] = True
    prefix, suffix = np.minimum(differs.argmax(axis=2), shorter[:, None]).T

    changed = longer - np.minimum(prefix + suffix, shorter)
    same_letters = ends[:, 0].sum(axis=1)[left] == other_ends[:, 0].sum(axis=1)[right]
    swapped = (changed == 2) & (shorter == longer) & same_letters
    misspelt = (longer > 3) & ((changed <= 1) | swapped)
    same = words.hash[left] == other_words.hash[right]
    # One shared letter is an initial, unless it is an ideograph.
    same &= (longer > 1) | (words.letters.values[words.letters.offsets[left]] > 0x2E80)
    return np.select([same, misspelt, prefix == shorter], [_SAME, _MISSPELT, _SHORTENED], _UNLIKE)


def _both_ends(letters: Ragged[Array]) -> Array:
    """Each word forwards and backwards, padded with zeros. Shape (words, 2, letters)."""
    steps = np.arange(_LETTERS_COMPARED)
    places = np.stack(
        [letters.offsets[:-1, None] + steps, letters.offsets[1:, None] - 1 - steps], 1
    )
    codes = letters.values.astype(np.uint16).take(places, mode="clip")
    return codes * (steps < letters.lengths[:, None, None])
