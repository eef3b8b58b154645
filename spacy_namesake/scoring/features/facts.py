"""The document's date and people, against what is known of a candidate."""

from operator import attrgetter

import numpy as np

from ...base.columns import Array, Ragged
from ...names import parse_names
from ...reading.terms import View, in_view
from ...text.hashing import as_terms
from ..evidence import Evidence
from .declaration import Feature

DATES, PEOPLE = "dates", "people of the document"

# Few are written about by name before this age.
_CHILDHOOD_YEARS = 16
# The dead are still written about, so that evidence grows by the log of such spans, and stops.
_MOURNING_YEARS, _LONG_DEAD_YEARS = 3, 20
# An entity's own dates outweigh the collection's once it has more documents than this.
_PRIOR_DOCUMENTS = 1.5
_LEAST_DENSITY = 0.003


def _year(evidence: Evidence) -> Array:
    return evidence.occurrences.year[evidence.mention]


def _age(evidence: Evidence) -> Array:
    """NaN if it is unknown, which compares as false."""
    return _year(evidence) - evidence.listed("born")


def _is_child(evidence: Evidence) -> Array:
    # Only people have a childhood, and an entity with no type is most likely a person.
    types = evidence.kb.select(attrgetter("type"), evidence.row)
    is_young = (_age(evidence) >= -1) & (_age(evidence) < _CHILDHOOD_YEARS)
    young = np.flatnonzero(is_young)
    is_young[young] = [type in ("", "person") for type in types[young].tolist()]
    return is_young


def _beyond(years: Array) -> Array:
    """The log of a span of years that is positive, or else 0."""
    return np.log1p(np.nan_to_num(years).clip(0))


def _dead(evidence: Evidence) -> Array:
    years = np.minimum(_year(evidence) - evidence.listed("died"), _LONG_DEAD_YEARS)
    return _beyond(years / _MOURNING_YEARS)


def _described_years(evidence: Evidence) -> tuple[Array, Array]:
    """How long the document is before the description's first year, and after its last."""
    first, last = evidence.listed("described_years").T
    return first - _year(evidence), _year(evidence) - last - 1


def _in_season(evidence: Evidence, years: float) -> Array:
    """The log of how much likelier the entity is about this date than at any."""
    year = _year(evidence)
    if not len(evidence.calendar) or np.isnan(year).all():
        return np.zeros(len(evidence))
    dates, date = np.unique(np.nan_to_num(year), return_inverse=True)
    usual = np.exp(-np.abs(dates[:, None] - evidence.calendar) / years).mean(axis=1)
    usual = usual.clip(_LEAST_DENSITY)[date]
    pair, member = evidence.read
    gaps = np.abs(evidence.profiles.column(lambda each: each.occurrence.year)[member] - year[pair])
    weights = evidence.profiles.column(attrgetter("documents"))[member] * ~np.isnan(gaps)
    near = np.bincount(pair, weights * np.exp(-np.nan_to_num(gaps) / years), len(evidence))
    dated = np.bincount(pair, weights, len(evidence))
    return np.log((near / usual + _PRIOR_DOCUMENTS) / (dated + _PRIOR_DOCUMENTS))


def _involved(evidence: Evidence, pair: Array, keys: Array) -> Array:
    """Whether the document of each of these pairs involves the entity whose key is beside it."""
    involves = evidence.occurrences.involves
    owner, place = involves.expand(evidence.mention[pair])
    return np.bincount(owner, involves.values[place] == keys[owner], len(pair)) > 0


def _related(evidence: Evidence) -> Array:
    """How many of the entity's relations the document involves or names, as a log."""
    kb, related = evidence.kb, evidence.kb.select(attrgetter("related"), evidence.row)
    if not len(related.values):
        return np.zeros(len(evidence))
    rows = kb.find_keys(related.values)
    pair, known = related.owners, np.flatnonzero(rows >= 0)
    distinct, place = np.unique(rows[known], return_inverse=True)
    stored = kb.select(attrgetter("names"), distinct)
    names = parse_names(stored.values.text.tolist())
    terms = in_view(View.COMPANY, as_terms(np.c_[names.core, names.surname].ravel()))
    owner, term = Ragged(2 * stored.offsets, terms).expand(place)
    is_there = _involved(evidence, pair, related.values)
    if len(owner):
        is_named = evidence.bags[evidence.mention[pair[known[owner]]], terms[term]] > 0
        is_there[known[owner[is_named]]] = True
    return np.log1p(np.bincount(pair, is_there, len(evidence)))


FEATURES: tuple[Feature[Evidence], ...] = (
    # A year of grace allows for dates that give only the year.
    Feature("unborn", DATES, lambda e: _age(e) < -1, -12.0, -1),
    Feature("a child", DATES, _is_child, -2.5, -1),
    Feature("dead", DATES, _dead, -1.0, -1),
    Feature("before its years", DATES, lambda e: _beyond(_described_years(e)[0]), -0.7, -1),
    Feature("after its years", DATES, lambda e: _beyond(_described_years(e)[1]), -0.2, -1),
    Feature("named that season", DATES, lambda e: _in_season(e, 0.2), 0.5, 1),
    Feature("named in those years", DATES, lambda e: _in_season(e, 2.0), 0.7, 1),
    Feature("involved", PEOPLE, lambda e: _involved(e, np.arange(len(e)), e.listed("key")), 2.0),
    Feature("related", PEOPLE, _related, 2.5, 1),
)
