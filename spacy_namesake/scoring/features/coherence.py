"""A document's names decide together: a candidate gains from the others' that it is close to.

Two entities are close if one is the other's relation, if they share one, or if they lie near each
other. So a family, a group of companies and a region are treated alike.
"""

from operator import attrgetter

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ...base.columns import Array, group_max, group_ranks, unique_pairs
from ...kb.index import relation_keys
from ...kb.store import KnowledgeBase
from ...reading.terms import View
from ..evidence import Evidence, JointEvidence
from ..probabilities import softmax_with_nil
from .declaration import Feature
from .facts import COMPANY

_WEIGHT = 1.8
_ROUNDS = 3
# A long document is judged in sections of so many chains, which bounds the time.
_SECTION = 64
# A list is taken to be a part of a world of at least so many entities.
_SMALLEST_WORLD = 1000
# In kilometres: from this distance on it says nothing, and below that one no more.
_FAR, _NEAR = 500, 20
_EARTH_RADIUS = 6371


def _coherence(joint: JointEvidence) -> Array:
    """The log of 1 plus a candidate's expected affinity to what the other names mean."""
    evidence = joint.evidence
    kb, occurrences = evidence.kb, evidence.occurrences
    pairs = np.flatnonzero(evidence.is_contender & ~evidence.is_stranger)
    if not (kb.has_ties and len(pairs)):
        return np.zeros(len(evidence))
    section, name = _sections(evidence)
    # A node is one reading of a name in a section. The document's own people are nodes too.
    mention = evidence.mention[pairs]
    own_name, row, node = unique_pairs(name[mention], evidence.row[pairs])
    own_section = group_max(node, section[mention], len(row))
    asker, place = occurrences.involves.expand(np.unique(section, return_index=True)[1])
    involved = kb.find_keys(occurrences.involves.values[place])
    given = np.flatnonzero(involved >= 0)
    names = np.r_[own_name, np.full(len(given), -1)]
    affinity = _affinities(kb, np.r_[row, involved[given]], np.r_[own_section, asker[given]], names)

    support, sizes = np.zeros(len(evidence)), np.bincount(node)
    for _ in range(_ROUNDS):
        odds = joint.log_odds + _WEIGHT * support
        scores = softmax_with_nil(odds, evidence.mention, len(evidence.queries))[0]
        beliefs = np.r_[np.bincount(node, scores[pairs]) / sizes, np.ones(len(given))]
        support[pairs] = np.log1p(affinity @ beliefs)[node]
    return support


def _sections(evidence: Evidence) -> tuple[Array, Array]:
    """For each mention, numbers for its section and for its name in that section."""
    occurrences = evidence.occurrences
    document = np.unique(occurrences.document, return_inverse=True)[1]
    owner, start, chain = unique_pairs(document, occurrences.chain)
    part = group_ranks(owner, start)[chain] // _SECTION
    # A mention that has no company was read without the rest of its document.
    part = np.where(evidence.has_terms[:, View.COMPANY], part, len(owner) + chain)
    section = unique_pairs(document, part)[2]
    identity = np.unique(occurrences.identity, return_inverse=True)[1]
    return section, unique_pairs(section, identity)[2]


def _affinities(kb: KnowledgeBase, row: Array, section: Array, name: Array) -> csr_array:
    """Between the nodes of one section. Each tie counts by the square of how surprising it is."""
    ties = (_by_relations(kb, row, section) + _by_distance(kb, row, section)).tocoo()
    one, other = ties.row, ties.col
    ties.data *= (name[one] != name[other]) & (row[one] != row[other])
    return ties.tocsr()


def _by_relations(kb: KnowledgeBase, row: Array, section: Array) -> csr_array:
    """Each entity is a member of its relations' groups and of its own. A small group says more."""
    related = kb.select(attrgetter("related"), row)
    keys = np.r_[kb.select(attrgetter("key"), row), related.values]
    groups, group = np.unique(keys, return_inverse=True)
    sizes = np.bincount(kb.look_up(relation_keys(groups))[0], minlength=len(groups)) + 1
    surprise = np.log(max(len(kb), _SMALLEST_WORLD) / sizes) / 2
    member = np.r_[np.arange(len(row)), related.owners]
    members = csr_array((surprise[group], (member, unique_pairs(section[member], group)[2])))
    return members @ members.T


def _by_distance(kb: KnowledgeBase, row: Array, section: Array) -> csr_array:
    position = np.radians(kb.select(attrgetter("position"), row).astype(np.float64))
    placed = np.flatnonzero(~np.isnan(position).any(axis=1))
    north, east = position[placed].T
    directions = np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    # A fourth axis keeps the sections far apart.
    tree = KDTree(np.c_[directions * _EARTH_RADIUS, section[placed] * _FAR])
    near = tree.sparse_distance_matrix(tree, _FAR - _NEAR, output_type="ndarray")
    surprise = np.log(_FAR / (near["v"] + _NEAR))
    return csr_array((surprise**2, (placed[near["i"]], placed[near["j"]])), (len(row),) * 2)


COHERENCE: Feature[JointEvidence] = Feature(
    "close to the other names", COMPANY, _coherence, _WEIGHT, 1
)
