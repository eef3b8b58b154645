"""What a mention's name says for and against a candidate.

From a bare list the starting weights alone decide. They add up to about 7 for a rare full name, a
little less for a variant of one, 1.3 for a rare surname, and about 0 for John Smith or Smith.
"""

from collections.abc import Callable
from operator import attrgetter

import numpy as np

from ...attributes import ORGANIZATION, PERSON, PLACE, as_type
from ...columns import Array, Strings
from ...names.surroundings import Cue
from ..evidence import NameEvidence
from .declaration import DOCUMENT, KIND, NAME, Feature

# Rarities that are no evidence either way: those of "David Price", and of "Palmer".
_USUAL_FULL_NAME, _USUAL_WORD = 4.8, 3.0
# The lists cannot tell how much rarer than this a full name is.
_RAREST = 8.2

# A short text that repeats a description can add 10, and still not make a name somebody else's.
_VETO = -13.0
# The step of a weight that is set high to be safe, so that a few labels can take it down.
_PLIANT = 0.3
# How much of its weight a piece of evidence keeps when it is in doubt.
_IN_DOUBT = 0.4

_UNKNOWN, _PERSON, _ORGANIZATION, _PLACE, _THING = range(5)
_KINDS = {PERSON: _PERSON, ORGANIZATION: _ORGANIZATION, PLACE: _PLACE}
# OntoNotes' other labels. They rule out a person, but NER models give them freely to the rest.
_KINDS |= dict.fromkeys(
    ["date", "event", "fac", "language", "law", "norp", "product", "work_of_art"], _THING
)

_Measure = Callable[[NameEvidence], Array]


def _trait(column: str) -> _Measure:
    def measure(evidence: NameEvidence) -> Array:
        # How unrelated names differ says nothing. Only a given list or a leader brings those.
        match = evidence.candidates.comparison
        return getattr(match, column) & match.is_related

    return measure


def _compared(column: str, weight: float) -> Feature[NameEvidence]:
    return Feature(column, NAME, _trait(column), weight)


def _against(column: str, weight: float) -> Feature[NameEvidence]:
    return Feature(column, NAME, _trait(column), weight, -1, _PLIANT)


def _veto(name: str, kind: str, measure: _Measure) -> Feature[NameEvidence]:
    return Feature(name, kind, measure, _VETO, -1, _PLIANT)


def _bearers(evidence: NameEvidence) -> Array:
    candidates = evidence.candidates
    return np.bincount(candidates.mention, candidates.comparison.same_name)[candidates.mention]


def _has(evidence: NameEvidence, cue: Cue) -> Array:
    return evidence.namings.cues[evidence.candidates.mention] & cue.value > 0


def _is_led(evidence: NameEvidence, side: int) -> Array:
    candidates = evidence.candidates
    return (candidates.lead.side == side) & ~candidates.reading.is_abbreviated


def _abbreviates(evidence: NameEvidence, side: int) -> Array:
    candidates = evidence.candidates
    return (candidates.lead.side == side) & candidates.reading.is_abbreviated


def _is_its_own(evidence: NameEvidence) -> Array:
    """The document's full name for the mention is the entity's."""
    return _is_led(evidence, 1) & ~_has(evidence, Cue.CONTESTED)


def _is_anothers(evidence: NameEvidence) -> Array:
    """That full name is plainly somebody else's."""
    lead, kind = evidence.candidates.lead, _type(evidence)
    is_no_person = (kind > _PERSON) | evidence.candidates.reading.is_place
    is_plain = lead.is_namesake | (lead.adds_given_name & is_no_person)
    return _is_led(evidence, -1) & is_plain & ~_has(evidence, Cue.CONTESTED)


def _may_be_anothers(evidence: NameEvidence) -> Array:
    adds_given_name = evidence.candidates.lead.adds_given_name
    return _is_led(evidence, -1) & ~_is_anothers(evidence) & ~adds_given_name


def _lacks_the_surname(evidence: NameEvidence) -> Array:
    return _trait("missing_last_word")(evidence) & ~_is_its_own(evidence)


def _is_part_of_a_thing(evidence: NameEvidence) -> Array:
    is_part = _trait("part_of_a_thing")(evidence) & ~_is_its_own(evidence)
    return is_part & (_type(evidence) != _PERSON)


def _rarity(evidence: NameEvidence) -> Array:
    """Of a full name, or of the one that a short form follows."""
    candidates, match = evidence.candidates, evidence.candidates.comparison
    is_led = _is_its_own(evidence)
    rarity = np.where(is_led, np.maximum(candidates.lead.rarity, match.rarity), match.rarity)
    fits = candidates.reading.is_full_name & ~match.is_another & ~match.acronym
    fits &= ~match.missing_number
    return (rarity.clip(max=_RAREST) - _USUAL_FULL_NAME) * ((fits | is_led) & ~candidates.is_given)


def _is_one_word(evidence: NameEvidence) -> Array:
    """The mention is one word of the name, or all of it, and no full name speaks for it."""
    candidates, match = evidence.candidates, evidence.candidates.comparison
    is_short = ~candidates.reading.is_full_name & ~match.no_word_shared
    return is_short & ~_is_its_own(evidence) & ~candidates.is_given


def _is_own_word(evidence: NameEvidence) -> Array:
    """The entity is called by just this word, in some spelling."""
    match = evidence.candidates.comparison
    is_whole = ~match.missing_word & ~match.no_word_shared & ~match.is_another
    return is_whole & ~evidence.candidates.reading.is_full_name & ~evidence.candidates.is_given


def _rarity_of_a_word(evidence: NameEvidence) -> Array:
    """However common it is, a name that the user listed is not held against its bearer."""
    rarity = evidence.candidates.comparison.rarity.clip(max=_USUAL_FULL_NAME) - _USUAL_WORD
    return np.where(_is_own_word(evidence), rarity.clip(0), rarity) * _is_one_word(evidence)


def _kinds(words: Strings) -> Array:
    texts = words.tolist()
    kinds = {text: _KINDS.get(as_type(text), _UNKNOWN) for text in set(texts)}
    return np.array([kinds[text] for text in texts], np.int8)


def _of_entities(evidence: NameEvidence, column: str, read: Callable[[Strings], Array]) -> Array:
    rows, entity = np.unique(evidence.candidates.row, return_inverse=True)
    return read(evidence.kb.select(attrgetter(column), rows))[entity]


def _type(evidence: NameEvidence) -> Array:
    return _of_entities(evidence, "type", _kinds)


def _label(evidence: NameEvidence) -> Array:
    return _kinds(evidence.namings.label)[evidence.candidates.mention]


def _is_other_kind(evidence: NameEvidence) -> Array:
    """By the NER label, or else a title, against the type, or else the shape of the name."""
    match, kind = evidence.candidates.comparison, _type(evidence)
    has_a_surname = (evidence.candidates.named_sex != 0) & match.missing_word
    kind = np.where((kind == _UNKNOWN) & has_a_surname & ~match.part_of_a_thing, _PERSON, kind)
    label = _label(evidence)
    is_added = evidence.candidates.reading.is_titled & match.other_title
    label = np.where((label == _UNKNOWN) & is_added, _PERSON, label)
    are_known = (label != _UNKNOWN) & (kind != _UNKNOWN) & (kind != _THING)
    conflicts = are_known & (label != kind) & ((label != _THING) | (kind == _PERSON))
    # NER models err, so a whole name that is rare can outweigh the label. A part of one cannot.
    is_whole = match.words_shared | (match.is_related & ~match.missing_word)
    return conflicts * np.where(is_whole, _IN_DOUBT, 1)


def _sex_agreement(evidence: NameEvidence) -> Array:
    """1 where a title agrees with the entity's sex, and -1 where not. Less, if that is a guess."""

    def signs(sexes: Strings) -> Array:
        return np.array([(sex == "f") - (sex == "m") for sex in sexes.tolist()], np.int8)

    candidates, listed = evidence.candidates, _of_entities(evidence, "sex", signs)
    titled = candidates.reading.is_female.astype(np.int8) - candidates.reading.is_male
    agreement = titled * np.where(listed != 0, listed, candidates.named_sex * _IN_DOUBT)
    # "Mrs John Smith" may be her own alias.
    is_listed_so = candidates.comparison.same_name & ~candidates.comparison.other_title
    is_listed_so &= evidence.namings.title.lengths[candidates.mention] == 0
    return np.where(is_listed_so, agreement.clip(0), agreement)


def _is_titled_surname(evidence: NameEvidence) -> Array:
    candidates = evidence.candidates
    return (
        candidates.reading.is_titled & _is_one_word(evidence) & candidates.comparison.missing_word
    )


def _may_be_no_name(evidence: NameEvidence) -> Array:
    """Neither a title, a label nor the entity's own name vouches for the word."""
    candidates, match = evidence.candidates, evidence.candidates.comparison
    is_listed = match.same_name & ~match.fewer_capitals
    is_person = candidates.reading.is_titled | (_label(evidence) == _PERSON)
    return ~(is_listed | is_person | candidates.is_given)


def _is_common_word(evidence: NameEvidence) -> Array:
    reading = evidence.candidates.reading
    lacks_capital = reading.is_lower_case | _has(evidence, Cue.FREE_CAPITAL)
    is_word = reading.is_common_word & lacks_capital & ~_has(evidence, Cue.SPEAKER)
    # Once the text has named George Ball, a sentence may well begin with him.
    return (is_word & _may_be_no_name(evidence)) * np.where(_is_its_own(evidence), _IN_DOUBT, 1)


def _is_place_or_date(evidence: NameEvidence) -> Array:
    candidates, reading = evidence.candidates, evidence.candidates.reading
    is_place = reading.is_place & (candidates.lead.side <= 0)
    is_date = reading.is_date & ~_has(evidence, Cue.SPEAKER)
    is_part = candidates.comparison.missing_word & ~reading.is_abbreviated
    return (is_place | is_date) & is_part & _may_be_no_name(evidence)


def _is_located(evidence: NameEvidence) -> Array:
    """A part of a name follows "in"."""
    is_part = evidence.candidates.comparison.missing_word & (evidence.candidates.lead.side <= 0)
    return _has(evidence, Cue.LOCATIVE) & is_part & _may_be_no_name(evidence)


def _lost_its_capitals(evidence: NameEvidence) -> Array:
    """As "Who" has, beside WHO."""
    candidates, match = evidence.candidates, evidence.candidates.comparison
    is_word = candidates.reading.is_common_word & ~candidates.is_given
    return is_word & match.same_name & match.fewer_capitals


FEATURES: tuple[Feature[NameEvidence], ...] = (
    _compared("same_name", 1.0),
    _compared("words_shared", 0.8),
    _compared("other_title", -0.3),
    _veto("conflicting_title", NAME, _trait("conflicting_title")),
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
    Feature("part_of_a_thing", NAME, _is_part_of_a_thing, -5.0, -1, _PLIANT),
    _against("conflict", -2.0),
    _veto("other_number", NAME, _trait("other_number")),
    _against("missing_number", -7.0),
    _compared("respelt", 0.0),
    _compared("nickname", -0.2),
    _against("homophone", -3.5),
    _compared("misspelt", -0.5),
    _compared("shortened", 0.5),
    _veto("other_word", NAME, _trait("other_word")),
    _compared("acronym", 1.5),
    Feature("no_word_shared", NAME, lambda e: e.candidates.comparison.no_word_shared, -2.5),
    _veto("look-alike", NAME, lambda e: e.candidates.is_look_alike),
    Feature("full name", NAME, lambda e: e.candidates.reading.is_full_name),
    Feature("abbreviated", NAME, lambda e: e.candidates.reading.is_abbreviated),
    Feature("some name conflicts", NAME, lambda e: e.candidates.has_conflicting_name, -0.3),
    Feature(
        "another bears it",
        NAME,
        lambda e: (_bearers(e) > 0) & ~e.candidates.comparison.same_name,
        -1.0,
    ),
    Feature("bearers", "other bearers", lambda e: np.log1p(_bearers(e))),
    Feature("its own word", NAME, _is_own_word, 1.5),
    Feature("rarity of a full name", NAME, lambda e: _rarity(e) * ~e.candidates.is_shared, 1.5, 1),
    Feature("rarity of a shared name", NAME, lambda e: _rarity(e) * e.candidates.is_shared, 1.0, 1),
    Feature("rarity of a word", NAME, _rarity_of_a_word, 0.6, 1),
    Feature("lost its capitals", NAME, _lost_its_capitals, -4.0, -1, _PLIANT),
    Feature("common word", KIND, _is_common_word, -6.5, -1, _PLIANT),
    Feature("place or date", KIND, _is_place_or_date, -7.0, -1, _PLIANT),
    Feature("after a word of place", KIND, _is_located, -2.0, -1),
    _veto("another kind", KIND, _is_other_kind),
    Feature("titled surname", KIND, _is_titled_surname, 0.5),
    Feature("title of its sex", KIND, lambda e: _sex_agreement(e) > 0, 0.4, 1),
    _veto("title of the other sex", KIND, lambda e: _sex_agreement(e) == -1),
    Feature(
        "title against its name",
        KIND,
        lambda e: np.isclose(_sex_agreement(e), -_IN_DOUBT),
        -5.0,
        -1,
    ),
    Feature("short for its name", DOCUMENT, _is_its_own, 2.5, 1),
    Feature(
        "perhaps short for its name", DOCUMENT, lambda e: _is_led(e, 1) & ~_is_its_own(e), 1.0, 1
    ),
    _veto("short for another name", DOCUMENT, _is_anothers),
    Feature("perhaps short for another", DOCUMENT, _may_be_anothers, -3.0, -1, _PLIANT),
    Feature(
        "short for an unknown name", DOCUMENT, lambda e: e.candidates.lead.adds_given_name, -1.0
    ),
    Feature("abbreviates its name", DOCUMENT, lambda e: _abbreviates(e, 1), 3.5, 1),
    Feature("abbreviates another name", DOCUMENT, lambda e: _abbreviates(e, -1), -1.0, -1),
)
