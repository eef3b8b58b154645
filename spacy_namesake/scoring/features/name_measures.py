"""What the features of names, of kinds and of short forms share."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from operator import attrgetter

import numpy as np

from ...base.attributes import ORGANIZATION, PERSON, PLACE, as_type
from ...base.columns import Array, Strings, numbered
from ...names.surroundings import Cue
from ..evidence import NameEvidence
from .declaration import Feature

# A short text that repeats a description can add 10, and still not make a name somebody else's.
_VETO = -13.0
# The step of a weight that is set high to be safe, so that a few labels can take it down.
SMALL_STEP = 0.3
# How much of its weight a piece of evidence keeps when it is in doubt.
IN_DOUBT = 0.4


class Kind(IntEnum):
    UNKNOWN, PERSON, ORGANIZATION, PLACE, THING = range(5)


_KINDS = {PERSON: Kind.PERSON, ORGANIZATION: Kind.ORGANIZATION, PLACE: Kind.PLACE}
# OntoNotes' other labels. They rule out a person, but NER models give them freely to the rest.
_KINDS |= dict.fromkeys(
    ["date", "event", "fac", "language", "law", "norp", "product", "work_of_art"], Kind.THING
)

Measure = Callable[[NameEvidence], Array]


def veto(name: str, kind: str, measure: Measure) -> Feature[NameEvidence]:
    return Feature(name, kind, measure, _VETO, -1, SMALL_STEP)


def shared(measure: Measure) -> Measure:
    """For a measure that several features read: it is taken once a batch."""

    def once(evidence: NameEvidence) -> Array:
        if measure not in evidence.measured:
            evidence.measured[measure] = measure(evidence)
        return evidence.measured[measure]

    return once


@shared
def _cues(evidence: NameEvidence) -> Array:
    return np.array([naming.cues for naming in evidence.namings], int)[evidence.candidates.mention]


def has_cue(evidence: NameEvidence, cue: Cue) -> Array:
    return _cues(evidence) & cue.value > 0


def has_antecedent(evidence: NameEvidence, side: int) -> Array:
    """The antecedent is the entity's name (`side` 1) or another (-1). "B." is counted apart."""
    candidates = evidence.candidates
    return (candidates.antecedent.side == side) & ~candidates.traits.is_abbreviated


@shared
def is_its_own(evidence: NameEvidence) -> Array:
    """The mention's antecedent is the entity's name, and has no rival."""
    return has_antecedent(evidence, 1) & ~has_cue(evidence, Cue.CONTESTED)


def is_one_word(evidence: NameEvidence) -> Array:
    """The mention is one word of the name, or all of it, and no antecedent supports the link."""
    candidates, match = evidence.candidates, evidence.candidates.comparison
    is_short = ~candidates.traits.is_full_name & ~match.no_word_shared
    return is_short & ~is_its_own(evidence) & ~candidates.is_given


def _kinds(texts: Sequence[str]) -> Array:
    distinct, place = numbered(texts)
    return np.array([_KINDS.get(as_type(text), Kind.UNKNOWN) for text in distinct], np.int8)[place]


def of_entities(evidence: NameEvidence, column: str, read: Callable[[Strings], Array]) -> Array:
    rows, entity = np.unique(evidence.candidates.row, return_inverse=True)
    return read(evidence.kb.select(attrgetter(column), rows))[entity]


@shared
def entity_kind(evidence: NameEvidence) -> Array:
    return of_entities(evidence, "type", lambda types: _kinds(types.tolist()))


@shared
def label_kind(evidence: NameEvidence) -> Array:
    return _kinds([naming.label for naming in evidence.namings])[evidence.candidates.mention]
