"""What a mention's name says for and against a candidate.

From a bare list the starting weights alone decide. They add up to about 7 for a rare full name, a
little less for a variant of one, 1.3 for a rare surname, and about 0 for John Smith or Smith.
"""

from operator import attrgetter

import numpy as np

from ...base.columns import Array
from ..evidence import NameEvidence
from . import kinds, short_forms
from .declaration import NAME, Feature
from .name_measures import (
    SMALL_STEP,
    Kind,
    Measure,
    entity_kind,
    is_its_own,
    is_one_word,
    of_entities,
    shared,
    veto,
)

# Rarities that are no evidence either way: those of "David Price", and of "Palmer".
_USUAL_FULL_NAME, _USUAL_WORD = 4.8, 3.0
# The lists cannot tell how much rarer than this a full name is.
_RAREST = 8.2


def _trait(column: str) -> Measure:
    def measure(evidence: NameEvidence) -> Array:
        # How unrelated names differ says nothing. Only a given list or an antecedent brings those.
        match = evidence.candidates.comparison
        return getattr(match, column) & match.is_related

    return measure


def _compared(column: str, weight: float) -> Feature[NameEvidence]:
    return Feature(column, NAME, _trait(column), weight)


def _against(column: str, weight: float) -> Feature[NameEvidence]:
    return Feature(column, NAME, _trait(column), weight, -1, SMALL_STEP)


def _bearers(evidence: NameEvidence) -> Array:
    candidates = evidence.candidates
    return np.bincount(candidates.mention, candidates.comparison.same_name)[candidates.mention]


def _lacks_the_surname(evidence: NameEvidence) -> Array:
    return _trait("missing_last_word")(evidence) & ~is_its_own(evidence)


def _is_part_of_a_thing(evidence: NameEvidence) -> Array:
    is_part = _trait("part_of_a_thing")(evidence) & ~is_its_own(evidence)
    return is_part & (entity_kind(evidence) != Kind.PERSON)


@shared
def _rarity(evidence: NameEvidence) -> Array:
    """Of a full name, or of a short form's antecedent."""
    candidates, match = evidence.candidates, evidence.candidates.comparison
    follows = is_its_own(evidence)
    rarity = np.where(follows, np.maximum(candidates.antecedent.rarity, match.rarity), match.rarity)
    fits = candidates.traits.is_full_name & ~match.is_another & ~match.acronym
    fits &= ~match.missing_number
    return (rarity.clip(max=_RAREST) - _USUAL_FULL_NAME) * ((fits | follows) & ~candidates.is_given)


def _is_unique(evidence: NameEvidence) -> Array:
    """From 0 to 1, over the last power of ten of its rarity."""
    excess = _rarity(evidence) - (_RAREST - _USUAL_FULL_NAME - 1)
    return excess.clip(0) * ~evidence.candidates.is_shared


def _wants_context(evidence: NameEvidence) -> Array:
    """A common full name is too little where a description could have agreed with the text."""
    is_described = of_entities(evidence, "description", attrgetter("lengths")) > 0
    return (-_rarity(evidence)).clip(0, 1) * is_described


def _is_own_word(evidence: NameEvidence) -> Array:
    """The entity is called by just this word, in some spelling."""
    match = evidence.candidates.comparison
    is_whole = ~match.missing_word & ~match.no_word_shared & ~match.is_another
    return is_whole & ~evidence.candidates.traits.is_full_name & ~evidence.candidates.is_given


def _rarity_of_a_word(evidence: NameEvidence) -> Array:
    """However common it is, a name that the user listed is not held against its bearer."""
    rarity = evidence.candidates.comparison.rarity.clip(max=_USUAL_FULL_NAME) - _USUAL_WORD
    return np.where(_is_own_word(evidence), rarity.clip(0), rarity) * is_one_word(evidence)


def _lost_its_capitals(evidence: NameEvidence) -> Array:
    """As "Who" has, beside WHO."""
    candidates, match = evidence.candidates, evidence.candidates.comparison
    is_word = candidates.traits.is_common_word & ~candidates.is_given
    return is_word & match.same_name & match.fewer_capitals


UNIQUE: Feature[NameEvidence] = Feature("unique name", NAME, _is_unique, 1.5, 1, step=3)
"""Training on shared names demands a matching context. A name this rare needs less of one."""

FEATURES: tuple[Feature[NameEvidence], ...] = (
    _compared("same_name", 1.0),
    _compared("words_shared", 0.8),
    _compared("other_title", -0.3),
    veto("conflicting_title", NAME, _trait("conflicting_title")),
    _against("other_legal_form", -1.5),
    _compared("other_case", -0.2),
    _against("reordered", -3.5),
    _compared("extra_word", -0.5),
    _against("extra_first_word", -5.0),
    _against("extra_last_word", -6.0),
    _compared("missing_word", 0.3),
    _against("missing_first_word", -1.0),
    Feature("missing_last_word", NAME, _lacks_the_surname, -4.0),
    _against("other_surname", -1.0),
    Feature("part_of_a_thing", NAME, _is_part_of_a_thing, -5.0, -1, SMALL_STEP),
    _against("conflict", -2.0),
    veto("other_number", NAME, _trait("other_number")),
    _against("missing_number", -7.0),
    _compared("respelt", 0.0),
    _compared("nickname", -0.2),
    _against("homophone", -3.5),
    _compared("misspelt", -0.5),
    _compared("shortened", 0.5),
    veto("other_word", NAME, _trait("other_word")),
    _compared("acronym", 1.5),
    Feature("no_word_shared", NAME, lambda e: e.candidates.comparison.no_word_shared, -2.5),
    veto("look-alike", NAME, lambda e: e.candidates.is_look_alike),
    Feature("full name", NAME, lambda e: e.candidates.traits.is_full_name),
    Feature("abbreviated", NAME, lambda e: e.candidates.traits.is_abbreviated),
    Feature("some name conflicts", NAME, lambda e: e.candidates.has_conflicting_name, -0.3),
    Feature(
        "another bears it",
        NAME,
        lambda e: (_bearers(e) > 0) & ~e.candidates.comparison.same_name,
        -1.0,
    ),
    Feature("bearers", "other bearers", lambda e: np.log1p(_bearers(e))),
    Feature("its own word", NAME, _is_own_word, 1.5),
    Feature(
        "rarity of a full name",
        NAME,
        lambda e: _rarity(e) * ~e.candidates.is_shared,
        1.5,
        1,
        is_noised=True,
    ),
    UNIQUE,
    Feature("common name, described", NAME, _wants_context, -1.5, -1),
    Feature(
        "rarity of a shared name",
        NAME,
        lambda e: _rarity(e) * e.candidates.is_shared,
        1.0,
        1,
        is_noised=True,
    ),
    Feature("rarity of a word", NAME, _rarity_of_a_word, 0.6, 1, is_noised=True),
    Feature("lost its capitals", NAME, _lost_its_capitals, -4.0, -1, SMALL_STEP),
    *kinds.FEATURES,
    *short_forms.FEATURES,
)
