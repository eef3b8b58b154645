"""What a mention's name says for and against a candidate."""

import numpy as np

from ...columns import Array
from ..evidence import NameEvidence
from .declaration import DOCUMENT, NAME, Feature


def _compared(column: str, weight: float) -> Feature[NameEvidence]:
    return Feature(column, NAME, lambda e: getattr(e.candidates.comparison, column), weight)


def _bearers(evidence: NameEvidence) -> Array:
    candidates = evidence.candidates
    return np.bincount(candidates.mention, candidates.comparison.same_name)[candidates.mention]


def _follows(evidence: NameEvidence, side: int, *, abbreviated: bool) -> Array:
    candidates = evidence.candidates
    return (candidates.leader == side) & (candidates.is_abbreviated == abbreviated)


FEATURES: tuple[Feature[NameEvidence], ...] = (
    _compared("same_name", 1.0),
    _compared("other_title", 0.0),
    _compared("words_shared", 3.0),
    _compared("extra_word", -1.5),
    _compared("missing_word", 0.3),
    _compared("conflict", -1.0),
    _compared("extra_last_word", -1.0),
    _compared("missing_last_word", -2.5),
    _compared("misspelt", -0.5),
    _compared("shortened", 0.0),
    _compared("no_word_shared", -1.0),
    _compared("acronym", 1.0),
    _compared("other_case", -1.0),
    Feature("look-alike", NAME, lambda e: e.candidates.is_look_alike, -10.0, -1),
    Feature("full name", NAME, lambda e: e.candidates.is_full_name),
    Feature("abbreviated", NAME, lambda e: e.candidates.is_abbreviated),
    Feature("some name conflicts", NAME, lambda e: e.candidates.compatible_share < 1, -0.3),
    Feature(
        "another bears it",
        NAME,
        lambda e: (_bearers(e) > 0) & ~e.candidates.comparison.same_name,
        -0.5,
    ),
    Feature("bearers", "other bearers", lambda e: np.log1p(_bearers(e))),
    Feature("short for its name", DOCUMENT, lambda e: _follows(e, 1, abbreviated=False), 4.0, 1),
    Feature(
        "short for another name", DOCUMENT, lambda e: _follows(e, -1, abbreviated=False), -5.0, -1
    ),
    Feature("abbreviates its name", DOCUMENT, lambda e: _follows(e, 1, abbreviated=True), 3.0, 1),
    Feature(
        "abbreviates another name", DOCUMENT, lambda e: _follows(e, -1, abbreviated=True), -1.0, -1
    ),
)
