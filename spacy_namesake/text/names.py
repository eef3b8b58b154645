"""Take names apart into the words that identify their bearer."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..columns import Array, Ragged, Table, group_max
from .hashing import hash_rows, mix, sum_rows
from .words import Words, split_texts

_MAX_WORDS = 24

# Words that come and go without making it another name. The ranker learns what they are worth.
_TITLES = """
    the mr mrs ms miss mx dr doctor prof professor sir dame lord lady rev reverend hon
    president senator sen governor gov mayor judge justice minister chancellor ambassador
    general gen colonel col captain capt lieutenant lt sergeant sgt admiral bishop
    jr sr esq phd inc ltd llc plc corp co gmbh ag
    herr hr frau fr fraulein frl monsieur madame mme mlle senor senora sra signor signora
"""
_POSSESSIVE = re.compile(r"(?<=[\w.])['’][sS]\s*$")
_INVERTED = re.compile(r"([^,]+),\s*([^,]+)")
_LIGATURES = str.maketrans({"ß": "ss", "ẞ": "SS", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"})


@dataclass(frozen=True)
class NameWords(Table):
    hash: Array
    letters: Ragged[Array]
    is_capitalised: Array


@dataclass(frozen=True)
class Names(Table):
    """Parsed names. Hashes ignore case, accents, punctuation, possessives and word order."""

    words: Ragged[NameWords]
    """Without titles, and with "Smith, John" turned round."""
    core: Array
    """A hash of those words."""
    whole: Array
    """A hash of those words and the titles."""
    initials: Array
    """The hash of the word that a longer name's initials spell, or 0."""
    acronym: Array
    """The hash of the word that a name such as "IBM" or "I.B.M." spells, or 0."""
    is_abbreviated: Array
    """One word that is cut short: "B" or "Schw."."""

    @property
    def first(self) -> Array:
        """Where each name's first word is in `words.values`. Every name has one."""
        return self.words.offsets[:-1]

    @property
    def last(self) -> Array:
        return self.words.offsets[1:] - 1

    @property
    def surname(self) -> Array:
        """The hash of the word that a short form would use."""
        return self.words.values.hash[self.last]

    @property
    def is_full(self) -> Array:
        """Whether there is more to the name than that word."""
        return self.words.lengths > 1


def parse_names(names: Sequence[str]) -> Names:
    tokens, _ = split_texts([_tidy(name) for name in names])
    owners, hashes = tokens.owners, hash_rows(tokens.values.letters)
    counts = _unless_all(tokens.values.is_punctuation, np.ones(len(owners), bool), owners)
    identifies = _unless_all(np.isin(hashes, _title_hashes()), counts, owners)
    kept = np.flatnonzero(identifies)
    kept = kept[np.arange(len(kept)) - np.searchsorted(owners[kept], owners[kept]) < _MAX_WORDS]

    chosen = tokens.values[kept]
    values = NameWords(hashes[kept], chosen.letters, chosen.is_capitalised)
    words = Ragged.from_owners(owners[kept], values, len(names))
    first, last = words.offsets[:-1], words.offsets[1:] - 1
    initials = _initials(Ragged(words.offsets, chosen))
    lengths = chosen.letters.lengths
    in_capitals = (first == last) & chosen.ends_in_capital[first] & (lengths[first] > 1)
    dotted = group_max(words.owners, lengths, len(names)) == 1
    letters = tokens.values.letters
    ends_in_a_stop = letters.values[letters.offsets[tokens.offsets[1:]] - 1] == ord(".")
    return Names(
        words=words,
        core=mix(sum_rows(tokens.offsets, hashes * identifies), 1),
        whole=mix(sum_rows(tokens.offsets, hashes * counts), 1),
        initials=initials,
        acronym=np.where(dotted, initials, values.hash[first] * in_capitals),
        is_abbreviated=(first == last) & (dotted | ends_in_a_stop),
    )


def _tidy(name: str) -> str:
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_LIGATURES)
        name = "".join(c for c in name if unicodedata.category(c) != "Cf")
    name = _POSSESSIVE.sub("", name)
    if "," in name and (parts := _INVERTED.fullmatch(name)):
        name = f"{parts[2]} {parts[1]}"
    # The null character is a token, so that even a blank name has a word.
    return name if any(map(str.isalnum, name)) else name + "\0"


def _unless_all(unwanted: Array, among: Array, owners: Array) -> Array:
    """Drop the unwanted tokens, but not from a name that has no others."""
    wanted = among & ~unwanted
    return wanted | among & (np.bincount(owners, wanted) == 0)[owners]


def _initials(words: Ragged[Words]) -> Array:
    """Of the capitalised words, where there are some: "Bank of England" spells BE."""
    owners, letters = words.owners, words.values.letters
    capitalised = words.values.is_capitalised
    counts = capitalised | ~group_max(owners, capitalised, len(words))[owners]
    spelled = Ragged.from_owners(
        owners[counts], letters.values[letters.offsets[:-1][counts]], len(words)
    )
    return hash_rows(spelled) * (spelled.lengths > 1)


@cache
def _title_hashes() -> Array:
    return hash_rows(split_texts([_TITLES])[0].values.letters)
