"""The places that everybody knows, and how the name of a region is abbreviated."""

import re
from functools import cache
from importlib import import_module

from . import rules
from .spelling import fold

CAPITALISED = r"[A-ZÀ-ÖØ-Þ][\w'’]*(?:[ -](?:of )?[A-ZÀ-ÖØ-Þ][\w'’]*){0,3}"
"""A pattern for the name of a region."""

_UNITED_STATES = "united states"


@cache
def well_known() -> frozenset[str]:
    """Countries, their capitals, US states, and places that are surnames too. All are folded."""
    capitals = (fold(country.capital) for country in _countries())
    return rules.PLACES.union(capitals, _regions())


def is_region(name: str) -> bool:
    """Whether it is a country or a US state."""
    return fold(name) in _regions()


def abbreviates_a_region(letters: str) -> bool:
    return any(abbreviates(letters, region) for region in _regions())


def abbreviates(letters: str, name: str) -> bool:
    """As `tx`, `wva` and `calif` do: they are in the name in order, with each word's first."""
    if not name or letters[0] != name[0].lower():
        return False
    words = (word for word in re.findall(r"\w+", fold(name)) if word not in rules.CONNECTORS)
    pattern = "".join(word[0] + "".join(f"{letter}?" for letter in word[1:]) for word in words)
    return re.fullmatch(pattern, letters) is not None


def countries_of(name: str) -> frozenset[str]:
    """The names of the country that a region is, or is in."""
    return _regions().get(fold(name), frozenset())


@cache
def _regions() -> dict[str, frozenset[str]]:
    regions = {fold(country.name): frozenset[str]() for country in _countries()}
    regions |= {name: names for names in rules.COUNTRIES for name in names}
    states = import_module("faker.providers.address.en_US").Provider.states
    return regions | dict.fromkeys(map(fold, states), regions[_UNITED_STATES])


def _countries() -> list:
    return import_module("faker.providers.date_time").Provider.countries
