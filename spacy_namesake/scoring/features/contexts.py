"""How like the candidate's contexts the mention's is.

Each likeness is measured from its neutral level: that of a text which says nothing either way.
"""

from collections.abc import Callable

import numpy as np

from ...base.columns import Array
from ...reading.terms import View, in_view
from ..evidence import Evidence
from .declaration import DOCUMENT, Feature
from .facts import COMPANY, DESCRIPTION

WORDS, MEANING = "nearby words", "meaning of the context"

NEUTRAL_WORDS, NEUTRAL_MEANING = 0.1, 0.08
LIKENESS_STEP = 0.15


def _likeness(
    name: str, kind: str, measure: Callable[[Evidence], Array], worth: float
) -> Feature[Evidence]:
    """`worth` is the log odds of a notable change."""
    return Feature(name, kind, measure, worth / LIKENESS_STEP, 1, LIKENESS_STEP)


def _words(view: View, neutral: float = 0) -> Callable[[Evidence], Array]:
    return lambda e: (e.term_likeness[0][:, view] - neutral) * e.reliability


def _described_words(view: View) -> Callable[[Evidence], Array]:
    return lambda e: e.described_term_likeness[:, view]


def _meaning(name: str) -> Callable[[Evidence], Array]:
    def measure(evidence: Evidence) -> Array:
        cosines = evidence.vector_likeness(name)
        return (cosines - NEUTRAL_MEANING * (cosines != 0)) * evidence.reliability

    return measure


def _pooled(measure: Callable[[Evidence], Array]) -> Callable[[Evidence], Array]:
    return lambda evidence: evidence.pooled(measure(evidence))


def _unlike(view: View) -> Callable[[Evidence], Array]:
    """Where both sides have such terms, how little they share."""
    return lambda e: e.term_likeness[1][:, view] * (1 - e.term_likeness[0][:, view])


def _name_words(evidence: Evidence) -> Array:
    """How much the words of the entity's names weigh near the mention: "Hans and Mrs Altmann"."""
    stems = evidence.name_stems
    if not len(stems.values):
        return np.zeros(len(evidence))
    weights = evidence.bags[evidence.mention[stems.owners], in_view(View.NEARBY, stems.values)]
    return np.sqrt(np.bincount(stems.owners, weights, len(evidence)))


OF_WORDS: tuple[Feature[Evidence], ...] = (
    _likeness("touching", WORDS, _words(View.TOUCHING), 0.05),
    _likeness("nearby", WORDS, _words(View.NEARBY, NEUTRAL_WORDS), 0.4),
    _likeness("pooled capitalised", WORDS, _pooled(_words(View.CAPITALISED)), 0.3),
    _likeness("name words", WORDS, _name_words, 0.4),
    Feature("other years", "years", _unlike(View.YEARS), -1.0, -1),
    _likeness("passage", DOCUMENT, _words(View.PASSAGE, NEUTRAL_WORDS), 0.5),
    _likeness("company", COMPANY, _words(View.COMPANY), 0.05),
    Feature("same people involved", COMPANY, _words(View.INVOLVED), 0.0, 1),
    _likeness("passage and description", DESCRIPTION, _described_words(View.PASSAGE), 0.6),
    _likeness("pooled static", MEANING, _pooled(_meaning("static")), 0.2),
)

ENCODED: tuple[Feature[Evidence], ...] = (
    _likeness("pooled context", MEANING, _pooled(_meaning("context")), 0.5),
    # The more alike an entity's contexts are, the more like them a mention has to be.
    Feature("cohesion", MEANING, lambda e: e.cohesion("context"), step=LIKENESS_STEP),
    # The first token of a description knows little but the name, so only mentions count.
    _likeness("first token", MEANING, lambda e: e.nearest_likeness("first"), 0.1),
    _likeness(
        "meaning of the description", DESCRIPTION, lambda e: e.described_likeness("context"), 0.2
    ),
)
