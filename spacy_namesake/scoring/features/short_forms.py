"""What a mention's antecedent, the full name that it is short for, says of a candidate."""

import numpy as np

from ...base.columns import Array
from ...names.surroundings import Cue
from ..evidence import NameEvidence
from .declaration import DOCUMENT, Feature
from .name_measures import SMALL_STEP, Kind, entity_kind, has_antecedent, has_cue, is_its_own, veto


def _abbreviates(evidence: NameEvidence, side: int) -> Array:
    candidates = evidence.candidates
    return (candidates.antecedent.side == side) & candidates.traits.is_abbreviated


def _adds_given_name(evidence: NameEvidence) -> Array:
    return evidence.candidates.antecedent.adds_given_name


def _may_be_its_own(evidence: NameEvidence) -> Array:
    return has_antecedent(evidence, 1) & ~is_its_own(evidence)


def _is_anothers(evidence: NameEvidence) -> Array:
    """The antecedent is plainly somebody else's."""
    antecedent, kind = evidence.candidates.antecedent, entity_kind(evidence)
    is_no_person = ~np.isin(kind, (Kind.UNKNOWN, Kind.PERSON)) | evidence.candidates.traits.is_place
    is_plain = antecedent.is_namesake | (antecedent.adds_given_name & is_no_person)
    return has_antecedent(evidence, -1) & is_plain & ~has_cue(evidence, Cue.CONTESTED)


def _may_be_anothers(evidence: NameEvidence) -> Array:
    return has_antecedent(evidence, -1) & ~_is_anothers(evidence) & ~_adds_given_name(evidence)


FEATURES: tuple[Feature[NameEvidence], ...] = (
    # A short form also gets its antecedent's rarity, so it has about the odds of the full name.
    Feature("short for its name", DOCUMENT, is_its_own, 2.0, 1),
    Feature("perhaps short for its name", DOCUMENT, _may_be_its_own, 1.0, 1),
    veto("short for another name", DOCUMENT, _is_anothers),
    Feature("perhaps short for another", DOCUMENT, _may_be_anothers, -3.0, -1, SMALL_STEP),
    Feature("short for an unknown name", DOCUMENT, _adds_given_name, -1.0),
    Feature("abbreviates its name", DOCUMENT, lambda e: _abbreviates(e, 1), 4.5, 1),
    Feature("abbreviates another name", DOCUMENT, lambda e: _abbreviates(e, -1), -1.0, -1),
)
