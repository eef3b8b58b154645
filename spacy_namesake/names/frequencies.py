"""How many people bear a name, in the country where most do.

The sources are Faker's lists, and the ranks in `data/commonest.toml`. Faker lists a country's
commonest names, mostly without counts, so such a name is taken to be common.
"""

import pkgutil
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module

from . import rules
from .spelling import Word, sound_of, to_latin

# A country's list holds about this share of its people.
_COVERAGE = 0.4
# Names are unevenly spread, so a bearer's own is this much commoner than the list's average.
_UNEVENNESS = 3
# The share of a country's commonest name. It falls with the root of the rank.
_COMMONEST = 0.015
UNCOUNTED = 5e-4
"""In the lists by sex and of surnames, a name without a count has no more than this share."""
_MOST_WITHOUT_A_COUNT = 5e-3

_NAME_LISTS = re.compile(r"((male|unisex)_)?(first|last)_(romanized_)?names(_(fe)?male)?")


@dataclass(frozen=True)
class People:
    """Names in Latin letters, with the largest share of any country's people that bear them."""

    female: dict[str, float] = field(default_factory=dict)
    male: dict[str, float] = field(default_factory=dict)
    surnames: dict[str, float] = field(default_factory=dict)
    any_given: dict[str, float] = field(default_factory=dict)
    """From all lists, romanised ones too, with as large a share as a name may well have."""
    any_surname: dict[str, float] = field(default_factory=dict)


def given_share(word: Word) -> float:
    return people().any_given.get(word.latin, 0)


def surname_share(word: Word) -> float:
    """Or of a very common name of either kind, in any spelling: those are often both."""
    return max(people().any_surname.get(word.latin, 0), _commonest().get(word.sound, 0))


@cache
def people() -> People:
    known = People()
    of_kind = {
        "first_names_female": known.female,
        "first_names_male": known.male,
        "last_names": known.surnames,
    }
    for attribute, shares, is_counted in _lists():
        if attribute in of_kind:
            _keep_larger(of_kind[attribute], shares, 1, 1 if is_counted else UNCOUNTED)
        caution = (1, 1) if is_counted else (_UNEVENNESS, _MOST_WITHOUT_A_COUNT)
        _keep_larger(
            known.any_surname if "last" in attribute else known.any_given, shares, *caution
        )
    return known


def _lists() -> Iterator[tuple[str, list[tuple[str, float]], bool]]:
    """Each of Faker's lists: its attribute, its names with their shares, and if it has counts."""
    package = import_module("faker.providers.person")
    for locale in pkgutil.iter_modules(package.__path__):
        lists = vars(import_module(f"{package.__name__}.{locale.name}").Provider)
        for attribute, names in lists.items():
            # Where there is a list for each sex, `first_names` only joins them.
            is_joined = attribute == "first_names" and "first_names_male" in lists
            if is_joined or not _NAME_LISTS.fullmatch(attribute):
                continue
            if isinstance(names, Mapping | list | tuple) and names:
                counts = list(names.values()) if isinstance(names, Mapping) else [1] * len(names)
                scale = _COVERAGE / sum(counts)
                shares = [(_in_latin(n), c * scale) for n, c in zip(names, counts, strict=True)]
                yield attribute, shares, isinstance(names, Mapping)


def _keep_larger(
    largest: dict[str, float], shares: list[tuple[str, float]], factor: float, most: float
) -> None:
    for name, share in shares:
        if len(name) > 1 and (share := min(share * factor, most)) > largest.get(name, 0):
            largest[name] = share


@cache
def _commonest() -> dict[str, float]:
    ranks = sorted(rules.commonest_names().items(), reverse=True)
    return {sound_of(_in_latin(n)): _COMMONEST / rank**0.5 for rank, own in ranks for n in own}


def _in_latin(name: str) -> str:
    return name.lower() if name.isascii() else to_latin(name.lower())
