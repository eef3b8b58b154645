"""What a mention's name says for and against a candidate.

From a bare list the starting weights alone decide. They add up to between 3 and 6 for a rare full
name, 1.3 for a rare surname, about 0 for Smith, and less for a John Smith who has a description.
"""

from operator import attrgetter

import numpy as np

from ...base.columns import Array
from ..evidence import NameEvidence
from . import kinds, short_forms
from .declaration import NAME, Feature
from .name_measures import (
    IN_DOUBT,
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

# Rarities that are no evidence either way, for a full name and for one word.
_USUAL_FULL_NAME, _USUAL_WORD = 4.8, 3.0
# The rarities from which a full name is common, and beyond which the lists cannot tell.
_COMMON, _RAREST = 4.4, 8.2
# A name that no list has may be common somewhere. With this rarity, it is just short of sure.
_CAUTIOUS, _FOR_A_SPELLING = 5.6, 1.4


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


def _any_of(*columns: str) -> Measure:
    return lambda evidence: np.any([_trait(column)(evidence) for column in columns], axis=0)


def _is_another_name(evidence: NameEvidence) -> Array:
    is_contrary = _any_of("conflicting_title", "other_number", "other_word")(evidence)
    return is_contrary | evidence.candidates.is_look_alike


def _another_bears_it_better(evidence: NameEvidence) -> Array:
    """It is the entity's alias and another's main name, or a part of its name and all of another's.

    A surname alone is no more one person's for being all that the list gives.
    """
    candidates, is_same = evidence.candidates, evidence.candidates.comparison.same_name
    is_main = is_same & candidates.is_main_name
    is_whole = candidates.traits.is_full_name | (entity_kind(evidence) == Kind.ORGANIZATION)
    is_part = candidates.comparison.missing_word & ~is_its_own(evidence)
    is_alias = _of_any(evidence, is_main) & is_same & ~is_main
    return is_alias | (_of_any(evidence, is_same & is_whole) & is_part)


def _of_any(evidence: NameEvidence, holds: Array) -> Array:
    """For each pair, whether it holds of any candidate of its mention."""
    mention = evidence.candidates.mention
    return np.bincount(mention, holds)[mention] > 0


def _is_less_usual_part(evidence: NameEvidence) -> Array:
    """It lacks the name's first word, or has its other surname. Two words make up for that."""
    is_part = _any_of("missing_first_word", "other_surname")(evidence)
    return is_part * np.where(evidence.candidates.comparison.words_shared, IN_DOUBT, 1)


def _lacks_the_surname(evidence: NameEvidence) -> Array:
    return _trait("missing_last_word")(evidence) & ~is_its_own(evidence)


def _is_part_of_a_thing(evidence: NameEvidence) -> Array:
    kind = entity_kind(evidence)
    is_part = _trait("part_of_a_thing")(evidence) & (kind != Kind.PERSON)
    is_ordinary = evidence.candidates.traits.is_common_word & (kind == Kind.ORGANIZATION)
    is_part |= _trait("missing_word")(evidence) & (kind == Kind.PLACE)
    is_part |= _any_of("missing_word", "missing_title")(evidence) & is_ordinary
    return is_part & ~is_its_own(evidence)


@shared
def _rarity(evidence: NameEvidence) -> Array:
    """Of a full name, or of a short form's antecedent. NaN for other names."""
    candidates, match = evidence.candidates, evidence.candidates.comparison
    follows = is_its_own(evidence)
    rarity = np.where(follows, np.maximum(candidates.antecedent.rarity, match.rarity), match.rarity)
    fits = candidates.traits.is_full_name & ~match.is_another & ~match.acronym
    fits &= ~match.missing_number
    return np.where((fits | follows) & ~candidates.is_given, rarity, np.nan)


def _between(evidence: NameEvidence, start: float, end: float) -> Array:
    """From 0 to 1, as the rarity goes from `start` to `end`."""
    return np.nan_to_num((_rarity(evidence) - start) / (end - start)).clip(0, 1)


def _rarity_of_a_full_name(evidence: NameEvidence) -> Array:
    """A name that the list has twice is less rare than it looks."""
    rarity = _rarity(evidence)
    # Where a description could agree with the text, rarity only makes up for another spelling.
    is_described = of_entities(evidence, "description", attrgetter("lengths")) > 0
    cautious = _CAUTIOUS + _FOR_A_SPELLING * _is_respelt(evidence)
    most = np.where(_of_any(evidence, is_described & ~np.isnan(rarity)), cautious, _RAREST)
    rarity = np.nan_to_num(np.minimum(rarity, most) - _USUAL_FULL_NAME).clip(0)
    return rarity * np.where(evidence.candidates.is_shared, IN_DOUBT, 1)


def _is_unique(evidence: NameEvidence) -> Array:
    return _between(evidence, _CAUTIOUS, _RAREST - 1) * ~evidence.candidates.is_shared


def commonness(evidence: NameEvidence) -> Array:
    """1 for a full name that thousands bear, and 0 for a rare one or a short form."""
    return _between(evidence, 2 * _USUAL_FULL_NAME - _COMMON, _COMMON)


def _is_own_word(evidence: NameEvidence) -> Array:
    """The entity is called by just this word, in some spelling."""
    match = evidence.candidates.comparison
    is_whole = ~match.missing_word & ~match.no_word_shared & ~match.is_another
    return is_whole & ~evidence.candidates.traits.is_full_name & ~evidence.candidates.is_given


def _own_word(evidence: NameEvidence) -> Array:
    """One word is the usual name of an organisation, and many people and places share theirs."""
    is_organization = entity_kind(evidence) == Kind.ORGANIZATION
    return _is_own_word(evidence) * np.where(is_organization, 1, IN_DOUBT)


def _rarity_of_a_word(evidence: NameEvidence) -> Array:
    """However common it is, a name that the user listed is not held against its bearer."""
    rarity = evidence.candidates.comparison.rarity.clip(max=_USUAL_FULL_NAME) - _USUAL_WORD
    return np.where(_is_own_word(evidence), rarity.clip(0), rarity) * is_one_word(evidence)


def _lost_its_capitals(evidence: NameEvidence) -> Array:
    """As "Who" has, beside WHO."""
    candidates, match = evidence.candidates, evidence.candidates.comparison
    is_word = candidates.traits.is_common_word & ~candidates.is_given
    return is_word & match.same_name & match.fewer_capitals


UNIQUE: Feature[NameEvidence] = Feature("unique name", NAME, _is_unique, 0.0, 1, step=3)
"""It gets its weight in training, where shared names demand a matching context."""

_is_respelt = _any_of("respelt", "nickname", "misspelt")
_is_longer = _any_of("extra_first_word", "extra_last_word")

FEATURES: tuple[Feature[NameEvidence], ...] = (
    _compared("same_name", 0.8),
    _compared("words_shared", 1.0),
    _compared("same_title", 2.0),
    _compared("shortened", 0.5),
    _compared("acronym", 1.5),
    Feature("all of its name", NAME, _own_word, 1.2),
    Feature("other spelling", NAME, _is_respelt, -1.2),
    Feature("another bears it better", NAME, _another_bears_it_better, -2.0, -1),
    Feature("less usual part", NAME, _is_less_usual_part, -2.2, -1),
    Feature("missing_last_word", NAME, _lacks_the_surname, -4.0),
    Feature("no_word_shared", NAME, lambda e: e.candidates.comparison.no_word_shared, -2.5),
    Feature("abbreviated", NAME, lambda e: e.candidates.traits.is_abbreviated),
    _against("other_legal_form", -1.5),
    _against("conflict", -2.0),
    _against("homophone", -3.5),
    _against("reordered", -3.5),
    _against("missing_number", -7.0),
    Feature("part_of_a_thing", NAME, _is_part_of_a_thing, -5.0, -1, SMALL_STEP),
    Feature("longer name", NAME, _is_longer, -6.0, -1, SMALL_STEP),
    Feature("lost its capitals", NAME, _lost_its_capitals, -4.0, -1, SMALL_STEP),
    veto("another name", NAME, _is_another_name),
    Feature("rarity of a full name", NAME, _rarity_of_a_full_name, 1.2, 1, is_noised=True),
    Feature("rarity of a word", NAME, _rarity_of_a_word, 0.5, 1, is_noised=True),
    UNIQUE,
    *kinds.FEATURES,
    *short_forms.FEATURES,
)
