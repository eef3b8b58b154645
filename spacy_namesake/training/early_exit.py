"""How sure the lexical network has to be, for the encoder to be skipped."""

import numpy as np

from ..base.columns import Array, group_max, group_ranks
from ..scoring.links import STRANGER_COST
from ..scoring.ranker import Ranker, answer_probabilities, chain_confidence
from .samples import Samples

FEWEST_SAMPLES = 400
"""With fewer, a cost of a fraction of a percent cannot be measured."""

# Below this an answer is too near a toss-up, whatever the held-out mentions say.
_LOWEST_EXIT = 0.7


def exit_confidence(ranker: Ranker, samples: Samples, cost: float) -> float:
    """The lowest confidence at which stopping early spoils at most `cost` of held-out answers."""
    choices, mention = samples.choices.values, samples.choices.owners
    early, late = (
        ranker.calibrated(n.logits(choices.inputs[:, : len(n.weights)]), choices.is_stranger)
        for n in (ranker.lexical, ranker.full)
    )
    confidence = chain_confidence(early, mention, choices.is_stranger, samples.chain[mention])
    confidence = confidence[samples.choices.offsets[:-1]]
    order = np.argsort(-confidence)
    spoilt = (_are_right(late, samples).astype(float) - _are_right(early, samples)) * samples.weight
    # The last point within the cost, since the sum rises and falls by chance on the way.
    affordable = np.flatnonzero(np.cumsum(spoilt[order]) <= cost * samples.weight.sum())
    return max(float(confidence[order[affordable]].min(initial=1)), _LOWEST_EXIT)


def _are_right(logits: Array, samples: Samples) -> Array:
    choices, mention = samples.choices.values, samples.choices.owners
    scores, nil = answer_probabilities(logits, mention, choices.is_stranger, len(samples))
    is_linked = (group_ranks(mention, -scores) == 0) & (scores >= STRANGER_COST * nil[mention])
    return np.where(
        group_max(mention, is_linked, len(samples)),
        group_max(mention, is_linked & choices.is_right, len(samples)),
        samples.is_stranger,
    )
