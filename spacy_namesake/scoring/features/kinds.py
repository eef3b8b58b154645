"""Whether a mention is the kind of thing that a candidate is: by label, title and word lists."""

import numpy as np

from ...base.columns import Array, Strings
from ...names.surroundings import Cue, names_a_thing
from ..evidence import NameEvidence
from .declaration import KIND, Feature
from .name_measures import (
    IN_DOUBT,
    SMALL_STEP,
    Kind,
    entity_kind,
    has_cue,
    is_its_own,
    label_kind,
    of_entities,
    shared,
    veto,
)


def _is_other_kind(evidence: NameEvidence) -> Array:
    """By the NER label, or else a title, against the type, or else the shape of the name."""
    match, kind = evidence.candidates.comparison, entity_kind(evidence)
    has_a_surname = (evidence.candidates.named_sex != 0) & match.missing_word
    kind = np.where(
        (kind == Kind.UNKNOWN) & has_a_surname & ~match.part_of_a_thing, Kind.PERSON, kind
    )
    label = label_kind(evidence)
    is_added = evidence.candidates.traits.is_titled & match.other_title
    label = np.where((label == Kind.UNKNOWN) & is_added, Kind.PERSON, label)
    are_known = (label != Kind.UNKNOWN) & (kind != Kind.UNKNOWN) & (kind != Kind.THING)
    conflicts = are_known & (label != kind) & ((label != Kind.THING) | (kind == Kind.PERSON))
    # NER models err, so a whole name that is rare can outweigh the label. A part of one cannot.
    is_whole = match.words_shared | (match.is_related & ~match.missing_word)
    return conflicts * np.where(is_whole, IN_DOUBT, 1)


def _is_defined_otherwise(evidence: NameEvidence) -> Array:
    """The text says that a person is an album, a ship or a village.

    An entity with no type is a person if it has a given name, and what is known of it is no thing.
    """
    candidates, is_thing = evidence.candidates, has_cue(evidence, Cue.THING)
    is_person = entity_kind(evidence) == Kind.PERSON
    if len(pairs := np.flatnonzero(is_thing & ~is_person & (candidates.named_sex != 0))):
        entities = evidence.kb[candidates.row[pairs]]
        is_known = (entities.documents > 0) | (entities.description.lengths > 0)
        is_other = [names_a_thing(description) for description in entities.description.tolist()]
        is_person[pairs] = is_known & (entities.type.lengths == 0) & ~np.array(is_other)
    return is_thing & is_person


@shared
def _sex_agreement(evidence: NameEvidence) -> Array:
    """1 where a title agrees with the entity's sex, and -1 where not. Less, if that is a guess."""

    def signs(sexes: Strings) -> Array:
        return np.array([(sex == "f") - (sex == "m") for sex in sexes.tolist()], np.int8)

    candidates, listed = evidence.candidates, of_entities(evidence, "sex", signs)
    titled = candidates.traits.is_female.astype(np.int8) - candidates.traits.is_male
    agreement = titled * np.where(listed != 0, listed, candidates.named_sex * IN_DOUBT)
    # "Mrs John Smith" may be her own alias.
    is_listed_so = candidates.comparison.same_name & ~candidates.comparison.other_title
    is_listed_so &= np.array([not n.title for n in evidence.namings], bool)[candidates.mention]
    return np.where(is_listed_so, agreement.clip(0), agreement)


def _may_be_no_name(evidence: NameEvidence) -> Array:
    """No title, NER label or listed name shows that the word is a name."""
    candidates, match = evidence.candidates, evidence.candidates.comparison
    is_listed = match.same_name & ~match.fewer_capitals
    is_person = candidates.traits.is_titled | (label_kind(evidence) == Kind.PERSON)
    return ~(is_listed | is_person | candidates.is_given)


def _is_common_word(evidence: NameEvidence) -> Array:
    traits = evidence.candidates.traits
    lacks_capital = traits.is_lower_case | has_cue(evidence, Cue.FREE_CAPITAL)
    is_word = traits.is_common_word & lacks_capital & ~has_cue(evidence, Cue.SPEAKER)
    # Once the text has named George Ball, a sentence may well begin with him.
    return (is_word & _may_be_no_name(evidence)) * np.where(is_its_own(evidence), IN_DOUBT, 1)


def _is_place_or_date(evidence: NameEvidence) -> Array:
    candidates, traits = evidence.candidates, evidence.candidates.traits
    is_place = traits.is_place & (candidates.antecedent.side <= 0)
    is_date = traits.is_date & ~has_cue(evidence, Cue.SPEAKER)
    is_part = candidates.comparison.missing_word & ~traits.is_abbreviated
    return (is_place | is_date) & is_part & _may_be_no_name(evidence)


def _is_located(evidence: NameEvidence) -> Array:
    """A part of a name follows "in"."""
    candidates = evidence.candidates
    is_part = candidates.comparison.missing_word & (candidates.antecedent.side <= 0)
    return has_cue(evidence, Cue.LOCATIVE) & is_part & _may_be_no_name(evidence)


def _is_in_lower_case(evidence: NameEvidence) -> Array:
    candidates = evidence.candidates
    is_lowered = candidates.traits.is_lower_case & candidates.comparison.fewer_capitals
    return is_lowered & ~candidates.is_given


def _is_no_name(evidence: NameEvidence) -> Array:
    return np.maximum(_is_common_word(evidence), _is_place_or_date(evidence))


FEATURES: tuple[Feature[NameEvidence], ...] = (
    Feature("common word", KIND, _is_no_name, -7.0, -1, SMALL_STEP),
    Feature("after a word of place", KIND, _is_located, -2.0, -1),
    Feature("in lower case", KIND, _is_in_lower_case, -1.0, -1),
    veto("another kind", KIND, _is_other_kind),
    veto("defined as a thing", KIND, _is_defined_otherwise),
    Feature("title of its sex", KIND, lambda e: _sex_agreement(e) > 0, 0.4, 1),
    veto("title of the other sex", KIND, lambda e: (-_sex_agreement(e)).clip(0)),
)
