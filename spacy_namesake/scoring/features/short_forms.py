"""What a mention's antecedent, the full name that it is short for, says of a candidate."""

import numpy as np

from ...base.columns import Array
from ...names.surroundings import Cue
from ..evidence import NameEvidence
from .declaration import DOCUMENT, Feature
from .name_measures import (
    IN_DOUBT,
    SMALL_STEP,
    Kind,
    entity_kind,
    has_antecedent,
    has_cue,
    is_its_own,
    veto,
)


def _abbreviates_it(evidence: NameEvidence) -> Array:
    return (evidence.candidates.antecedent.side > 0) & evidence.candidates.traits.is_abbreviated


def _is_short_for_it(evidence: NameEvidence) -> Array:
    return has_antecedent(evidence, 1) * np.where(is_its_own(evidence), 1, IN_DOUBT)


def _is_anothers(evidence: NameEvidence) -> Array:
    """The antecedent is plainly somebody else's."""
    antecedent, kind = evidence.candidates.antecedent, entity_kind(evidence)
    is_no_person = ~np.isin(kind, (Kind.UNKNOWN, Kind.PERSON)) | evidence.candidates.traits.is_place
    is_plain = antecedent.is_namesake | (antecedent.adds_given_name & is_no_person)
    return has_antecedent(evidence, -1) & is_plain & ~has_cue(evidence, Cue.CONTESTED)


def _may_be_anothers(evidence: NameEvidence) -> Array:
    """Michael Jordan may well be the entity that is known only as Jordan."""
    is_open = has_antecedent(evidence, -1) & ~_is_anothers(evidence)
    return is_open * np.where(evidence.candidates.antecedent.adds_given_name, IN_DOUBT, 1)


FEATURES: tuple[Feature[NameEvidence], ...] = (
    # A short form also gets its antecedent's rarity, so it has about the odds of the full name.
    Feature("short for its name", DOCUMENT, _is_short_for_it, 2.0, 1),
    veto("short for another name", DOCUMENT, _is_anothers),
    Feature("perhaps short for another", DOCUMENT, _may_be_anothers, -3.0, -1, SMALL_STEP),
    Feature("abbreviates its name", DOCUMENT, _abbreviates_it, 4.5, 1),
)
