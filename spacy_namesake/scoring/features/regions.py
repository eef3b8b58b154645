"""Whether a place lies in the region that the text puts after its name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from ...base.attributes import PLACE
from ...base.columns import Array, Ragged
from ...kb.index import relation_keys
from ...kb.store import KnowledgeBase
from ...names import parse_name, parse_names, places
from ...names.matching import is_personal
from ..evidence import Evidence
from .declaration import Feature
from .facts import COMPANY
from .name_measures import SMALL_STEP

# A capital that opens a description tells nothing.
_DESCRIBED = re.compile(rf"(?<=[ (]){places.CAPITALISED}")


@dataclass(frozen=True)
class _Whereabouts:
    """The regions that the list puts a place in."""

    names: list[str]
    cores: frozenset[int]
    """The hashes of all their names."""
    excludes_others: bool
    """One of them surely is a region, and the place is none itself."""


def _may_be_places(kb: KnowledgeBase, rows: Array) -> Array:
    """An entity with no type may be one, unless it has a person's name and no coordinates."""
    types = kb.select(attrgetter("type"), rows).tolist()
    are_placed = (~np.isnan(kb.select(attrgetter("position"), rows)[:, 0])).tolist()
    described, related = (kb.select(attrgetter(c), rows) for c in ("description", "related"))
    facts = described.lengths + related.lengths

    def may_be(type: str, is_placed: bool, title: str, has_facts: bool) -> bool:
        if not (has_facts or "," in title or "(" in title):  # Nothing says where it is.
            return False
        name = parse_name(title)
        return type == PLACE if type else is_placed or not (name.is_full and is_personal(name))

    return np.fromiter(map(may_be, types, are_placed, kb.titles(rows), facts > 0), bool)


def _agreement(evidence: Evidence) -> Array:
    """1 for a place in the region, and -1 for one that is plainly elsewhere."""
    kb, agreement = evidence.kb, np.zeros(len(evidence))
    has_region = evidence.occurrences.region.core[evidence.mention] > 0
    pairs = np.flatnonzero(has_region & ~evidence.is_stranger)
    if not len(pairs) or not len(pairs := pairs[_may_be_places(kb, evidence.row[pairs])]):
        return agreement
    regions = evidence.occurrences.region[evidence.mention[pairs]]
    rows, place = np.unique(evidence.row[pairs], return_inverse=True)
    known = list(_whereabouts(kb, rows))
    query, bearer = kb.look_up(regions.core)
    is_listed = np.bincount(query, _have_members(kb, bearer), len(pairs)) > 0
    excludes = regions.is_apposed & (regions.is_known | is_listed)
    for pair, own, core, letters, is_firm in zip(
        pairs.tolist(),
        (known[each] for each in place.tolist()),
        regions.core.tolist(),
        regions.abbreviation.tolist(),
        excludes.tolist(),
        strict=True,
    ):
        if core in own.cores or (
            letters and any(places.abbreviates(letters, n) for n in own.names)
        ):
            agreement[pair] = 1
        elif is_firm and own.excludes_others:
            agreement[pair] = -1
    # A span that takes the region in has been held against the place, as a longer name.
    is_taken_in = [evidence.queries.namings[m].name.is_inverted for m in evidence.mention[pairs]]
    agreement[pairs] += (agreement[pairs] > 0) & is_taken_in
    return agreement


def _whereabouts(kb: KnowledgeBase, rows: Array) -> Iterator[_Whereabouts]:
    """From each place's relations and theirs, its description, and what follows its own name."""
    near = _relations(kb, rows)
    owner, place = (far := _relations(kb, near.values)).owners, far.values
    far = Ragged.from_owners(near.owners[owner], place, len(rows))
    distinct = np.unique(np.r_[near.values, far.values])
    titles = dict(zip(distinct.tolist(), kb.titles(distinct), strict=True))
    stored = kb.select(attrgetter("names"), distinct)
    hashes = np.split(parse_names(stored.values.text.tolist()).core, stored.offsets[1:-1])
    cores = dict(zip(distinct.tolist(), (each.tolist() for each in hashes), strict=False))
    descriptions = kb.select(attrgetter("description"), rows).tolist()
    for name, description, is_region, *relations in zip(
        kb.titles(rows),
        descriptions,
        _have_members(kb, rows).tolist(),
        *(np.split(each.values, each.offsets[1:-1]) for each in (near, far)),
        strict=True,
    ):
        related = np.concatenate(relations).tolist()
        names = _DESCRIBED.findall(f"{description}, {re.sub(r'^[^,(]*', '', name)}")
        names += (titles[row] for row in related)
        is_located = bool(related) or any(map(places.is_region, names))
        names += {country for region in names for country in places.countries_of(region)}
        own = {*parse_names(names).core.tolist(), *(c for row in related for c in cores[row])}
        is_region |= places.is_region(name)
        yield _Whereabouts(names, frozenset(own), is_located and not is_region)


def _relations(kb: KnowledgeBase, rows: Array) -> Ragged[Array]:
    """The rows of those that are in the KB."""
    related = kb.select(attrgetter("related"), rows)
    found = kb.find_keys(related.values)
    return Ragged.from_owners(related.owners[found >= 0], found[found >= 0], len(rows))


def _have_members(kb: KnowledgeBase, rows: Array) -> Array:
    keys = relation_keys(kb.select(attrgetter("key"), rows))
    return np.isin(np.arange(len(rows)), kb.look_up(keys, 1)[0])


FEATURES: tuple[Feature[Evidence], ...] = (
    Feature("in that region", COMPANY, _agreement, 7.0, 1, SMALL_STEP),
)
