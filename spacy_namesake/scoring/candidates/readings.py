"""What a mention's name suggests by itself, whoever the candidates are."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from ...base.columns import Array, Table
from ...names import parse_name, vocabulary
from ...names.spelling import CACHED


@dataclass(frozen=True)
class Readings(Table):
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
    def of(cls, names: Iterable[tuple[str, str, str]]) -> Self:
        """From names, each with the titles before it and its language."""
        rows = np.array([_read(*name) for name in names], bool)
        return cls(*rows.reshape(-1, len(cls.__dataclass_fields__)).T)


@lru_cache(CACHED)
def named_sex(text: str) -> int:
    """1 if a stored name's title or given name is a woman's, -1 if a man's, or else 0."""
    name = parse_name(text)
    first = name.words[0]
    has_given_name = name.is_full and not name.is_thing and first not in name.surnames
    sex = name.sex or (vocabulary.sex_of(first) if has_given_name else "")
    return (sex == "f") - (sex == "m")


@lru_cache(CACHED)
def _read(text: str, title: str, language: str) -> tuple[bool, ...]:
    name = parse_name(text)
    titled = parse_name(f"{title} {text}") if title else name
    word, is_alone = name.words[0], len(name.spoken) == 1 and not name.words[0].is_short
    return (
        name.is_full,
        name.is_abbreviated,
        bool(name.acronym),
        text.islower(),
        any(title != "the" for title in titled.titles),
        titled.sex == "f",
        titled.sex == "m",
        is_alone and vocabulary.is_common_word(word, language),
        is_alone and vocabulary.is_place(word),
        is_alone and vocabulary.is_date(word, language),
    )
