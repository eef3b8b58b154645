"""What a mention's name suggests by itself, whoever the candidates are."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from ...base.columns import Array, Table
from ...names import Naming, vocabulary
from ...names.spelling import CACHED


@dataclass(frozen=True)
class Traits(Table):
    """Each column is true or false."""

    is_full_name: Array
    is_abbreviated: Array
    is_acronym: Array
    is_lower_case: Array
    is_titled: Array
    is_female: Array
    """By its title, as is the next."""
    is_male: Array
    is_common_word: Array
    """Its only word is one, as "Field" is. The same goes for the next two."""
    is_place: Array
    is_date: Array

    @classmethod
    def of(cls, namings: Iterable[Naming]) -> Self:
        rows = np.array([*map(_traits, namings)], bool)
        return cls(*rows.reshape(-1, len(cls.__dataclass_fields__)).T)


@lru_cache(CACHED)
def _traits(naming: Naming) -> tuple[bool, ...]:
    name, titled, language = naming.name, naming.titled, naming.language
    word, is_alone = name.words[0], len(name.spoken) == 1 and not name.words[0].is_short
    return (
        name.is_full,
        name.is_abbreviated,
        bool(name.acronym),
        name.text.islower(),
        any(title != "the" for title in titled.titles),
        titled.sex == "f",
        titled.sex == "m",
        is_alone and vocabulary.is_common_word(word, language),
        is_alone and vocabulary.is_place(word),
        is_alone and vocabulary.is_date(word, language),
    )
