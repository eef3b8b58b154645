"""How names compare, as columns."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import chain, starmap

import numpy as np

from ..base.columns import Array, Table
from .matching import match
from .namings import Naming
from .parsing import Name

_CACHED_PAIRS = 1 << 17


@dataclass(frozen=True)
class Comparison(Table):
    """How a mention's name stands to a name in the KB. All but `rarity` are true or false."""

    same_name: Array
    """But for case, accents, punctuation, spaces, word order, titles and legal forms."""
    missing_title: Array
    """The stored name has a title, and the mention none."""
    same_title: Array
    other_title: Array
    conflicting_title: Array
    """Mrs Brooke and Miss Brooke."""
    other_legal_form: Array
    other_case: Array
    fewer_capitals: Array
    """Who and WHO, or apple and Apple."""
    reordered: Array
    """Henry James and James Henry."""
    extra_word: Array
    """The mention has a word that the KB's name lacks."""
    extra_first_word: Array
    """And it is no middle name: West Virginia and Virginia."""
    extra_last_word: Array
    missing_word: Array
    missing_first_word: Array
    """Dean Rusk and David Dean Rusk."""
    missing_last_word: Array
    """The mention lacks the surname."""
    other_surname: Array
    """It has only the less usual half of a double surname."""
    part_of_a_thing: Array
    """It is a part of a name that has no surname: York and New York."""
    conflict: Array
    """Each has what the other lacks: John Smith and Jane Smith."""
    other_number: Array
    """Henry VI and Henry VII, or a Jr. that the KB's name lacks."""
    missing_number: Array
    respelt: Array
    """This and the next five are the kinds of `Likeness`."""
    nickname: Array
    homophone: Array
    misspelt: Array
    shortened: Array
    other_word: Array
    no_word_shared: Array
    words_shared: Array
    """More than one."""
    acronym: Array
    rarity: Array
    """One name in ten to this power has the words that the two share."""

    @property
    def is_related(self) -> Array:
        is_alike = self.misspelt | self.other_word | self.acronym
        return ~self.no_word_shared | is_alike | (self.shortened & ~self.extra_word)

    @property
    def is_another(self) -> Array:
        """Whether the mention has something that makes it somebody else's name."""
        has_more = self.extra_first_word | self.extra_last_word
        return has_more | self.conflict | self.other_number | self.other_word | ~self.is_related

    @property
    def closeness(self) -> Array:
        """Orders an entity's names, and the candidates for a shortlist. It decides no link."""
        gains = 8 * self.same_name + 2 * self.words_shared
        losses = 3 * (self.extra_word + 0 + self.conflict + self.other_number + self.other_word)
        losses += 2 * (self.missing_word + 0 + self.misspelt + self.homophone + self.missing_number)
        slips = 2 * self.other_title + self.other_case + self.shortened + self.no_word_shared
        slips -= self.same_title
        slips += self.missing_last_word + 0 + self.respelt + self.nickname + self.conflicting_title
        return 2 * (gains - losses) - slips - 100 * ~self.is_related


_BITS = {field.name: 1 << place for place, field in enumerate(fields(Comparison)[:-1])}
_MASKS = np.array([*_BITS.values()])[:, None]


def compare_names(pairs: Iterable[tuple[Naming, Name]]) -> Comparison:
    """A row for each pair of a mention's naming and a stored name."""
    results = np.fromiter(chain.from_iterable(starmap(_compare, pairs)), np.float64)
    flags = results[::2].astype(np.int64) & _MASKS > 0
    columns = dict(zip(_BITS, flags, strict=True))
    return Comparison(**columns, rarity=results[1::2].astype(np.float32))


def is_same_bearer(name: Name, other: Name) -> bool:
    """Whether one person could have both names."""
    return name is other or not _compare(Naming(name), other)[0] & _BITS["conflict"]


@lru_cache(_CACHED_PAIRS)
def _compare(naming: Naming, stored: Name) -> tuple[int, float]:
    # Whether spans take in titles is a habit of whoever marked them, so go by the stored name.
    traits, rarity = match(naming.titled if stored.titles else naming.name, stored, naming.language)
    return sum(map(_BITS.__getitem__, traits)), rarity
