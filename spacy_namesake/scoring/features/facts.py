"""The document's date and people, against what is known of a candidate."""

from operator import attrgetter

import numpy as np

from ...base.attributes import PERSON
from ...base.columns import Array
from ...names.offices import offices_in, offices_of
from ..evidence import Evidence
from .declaration import Feature

DATES, COMPANY, DESCRIPTION = "dates", "people of the document", "description"

# Few are written about by name as children, and more and more up to their prime.
_CHILDS_AGE, _PRIME_AGE = 10, 35
# The dead are still written about, so that evidence grows by the log of such spans, and stops.
_MOURNING_YEARS, _LONG_DEAD_YEARS = 3, 20
# An entity's own dates outweigh the collection's once it has more documents than this.
_PRIOR_DOCUMENTS = 1.5
_LEAST_DENSITY = 0.003
_SEASON_YEARS = 2


def _year(evidence: Evidence) -> Array:
    return evidence.occurrences.year[evidence.mention]


def _age(evidence: Evidence) -> Array:
    """NaN if it is unknown, which compares as false."""
    return _year(evidence) - evidence.listed("born")


def _youth(evidence: Evidence) -> Array:
    # Only people have a youth, and an entity with no type is most likely a person.
    youth = np.nan_to_num((_PRIME_AGE - _age(evidence)) / (_PRIME_AGE - _CHILDS_AGE)).clip(0, 1)
    young = np.flatnonzero(youth)
    types = evidence.kb.select(attrgetter("type"), evidence.row[young]).tolist()
    youth[young] *= [type in ("", PERSON) for type in types]
    return youth**2


def _beyond(years: Array) -> Array:
    """The log of a span of years that is positive, or else 0."""
    return np.log1p(np.nan_to_num(years).clip(0))


def _dead(evidence: Evidence) -> Array:
    years = np.minimum(_year(evidence) - evidence.listed("died"), _LONG_DEAD_YEARS)
    return _beyond(years / _MOURNING_YEARS)


def _before_its_years(evidence: Evidence) -> Array:
    return _beyond(evidence.listed("described_years")[:, 0] - _year(evidence))


def _is_in_its_years(evidence: Evidence) -> Array:
    """From the first year that the description gives to the last."""
    first, last = evidence.listed("described_years").T
    return (first <= _year(evidence)) & (_year(evidence) < last + 1)


def _in_season(evidence: Evidence) -> Array:
    """The log of how much likelier the entity is about this date than at any."""
    year = _year(evidence)
    if not len(evidence.calendar) or np.isnan(year).all():
        return np.zeros(len(evidence))
    dates, date = np.unique(np.nan_to_num(year), return_inverse=True)
    usual = np.exp(-np.abs(dates[:, None] - evidence.calendar) / _SEASON_YEARS).mean(axis=1)
    usual = usual.clip(_LEAST_DENSITY)[date]
    pair, member = evidence.read
    gaps = np.abs(evidence.profiles.column(lambda each: each.occurrence.year)[member] - year[pair])
    weights = evidence.profiles.column(attrgetter("documents"))[member] * ~np.isnan(gaps)
    near = np.bincount(pair, weights * np.exp(-np.nan_to_num(gaps) / _SEASON_YEARS), len(evidence))
    dated = np.bincount(pair, weights, len(evidence))
    return np.log((near / usual + _PRIOR_DOCUMENTS) / (dated + _PRIOR_DOCUMENTS))


def _office(evidence: Evidence) -> Array:
    """1 where the description gives the office of the mention's title, and -1 where it does not."""
    offices = [
        offices_of(naming.titled) if (naming.title or naming.name.titles) and not given else None
        for naming, given in zip(evidence.queries.namings, evidence.queries.given, strict=True)
    ]
    agreement = np.zeros(len(evidence))
    pairs = np.flatnonzero(np.array([*map(bool, offices)], bool)[evidence.mention])
    texts, types = (
        evidence.kb.select(attrgetter(column), evidence.row[pairs]).tolist()
        for column in ("description", "type")
    )
    for pair, description, type in zip(pairs.tolist(), texts, types, strict=True):
        if description and type in ("", PERSON):
            own, (held, deputised) = offices[evidence.mention[pair]], offices_in(description)
            agreement[pair] = 1 if own & held else -own.isdisjoint(deputised)
    return agreement


def _is_involved(evidence: Evidence) -> Array:
    involves = evidence.occurrences.involves
    pair, place = involves.expand(evidence.mention)
    is_own = involves.values[place] == evidence.listed("key")[pair]
    return np.bincount(pair, is_own, len(evidence)) > 0


FEATURES: tuple[Feature[Evidence], ...] = (
    # A year of grace allows for dates that give only the year.
    Feature("unborn", DATES, lambda e: _age(e) < -1, -12.0, -1),
    Feature("young", DATES, _youth, -3.5, -1),
    Feature("dead", DATES, _dead, -1.0, -1),
    Feature("before its years", DATES, _before_its_years, -0.15, -1),
    Feature("in its years", DATES, _is_in_its_years, 0.8, 1),
    Feature("named in those years", DATES, _in_season, 1.0, 1),
    Feature("office", DESCRIPTION, _office, 1.8, 1),
    Feature("involved", COMPANY, _is_involved, 1.2),
)
