"""How sure the lexical network has to be, for the encoder to be skipped."""

import numpy as np

from ..columns import Array, group_max, group_ranks
from ..scoring.links import STRANGER_COST
from ..scoring.ranker import Ranker, answer_probabilities, chain_confidence
from .lessons import Lessons

FEWEST_LESSONS = 400
"""With fewer, a cost of a fraction of a percent cannot be measured."""

# Below this an answer is too near a toss-up, whatever the held-out mentions say.
_LOWEST_EXIT = 0.7


def exit_confidence(ranker: Ranker, lessons: Lessons, cost: float) -> float:
    """The lowest confidence at which stopping early spoils at most `cost` of held-out answers."""
    choices, mention = lessons.choices.values, lessons.choices.owners
    early, late = (
        ranker.calibrated(n.logits(choices.inputs[:, : len(n.weights)]), choices.is_stranger)
        for n in (ranker.lexical, ranker.full)
    )
    confidence = chain_confidence(early, mention, choices.is_stranger, lessons.chain[mention])
    confidence = confidence[lessons.choices.offsets[:-1]]
    order = np.argsort(-confidence)
    spoilt = (_are_right(late, lessons).astype(float) - _are_right(early, lessons)) * lessons.weight
    # The last point within the cost, since the sum rises and falls by chance on the way.
    affordable = np.flatnonzero(np.cumsum(spoilt[order]) <= cost * lessons.weight.sum())
    return max(float(confidence[order[affordable]].min(initial=1)), _LOWEST_EXIT)


def _are_right(logits: Array, lessons: Lessons) -> Array:
    choices, mention = lessons.choices.values, lessons.choices.owners
    scores, nil = answer_probabilities(logits, mention, choices.is_stranger, len(lessons))
    is_linked = (group_ranks(mention, -scores) == 0) & (scores >= STRANGER_COST * nil[mention])
    return np.where(
        group_max(mention, is_linked, len(lessons)),
        group_max(mention, is_linked & choices.is_right, len(lessons)),
        lessons.is_stranger,
    )
