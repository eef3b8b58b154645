"""How sure the lexical network has to be, for the encoder to be skipped."""

import numpy as np

from ..base.columns import Array, group_max, group_ranks
from ..scoring.links import best_two, refusals
from ..scoring.probabilities import answer_probabilities
from ..scoring.ranker import Ranker
from ..settings import ScorerSettings
from .samples import Samples

FEWEST_SAMPLES = 400
"""With fewer, a cost of a fraction of a percent cannot be measured."""
# Below this an answer is too near a toss-up, whatever the held-out mentions say.
_LOWEST_EXIT = 0.7


def exit_confidence(ranker: Ranker, samples: Samples, settings: ScorerSettings) -> float:
    """The lowest at which stopping early spoils at most `exit_cost` of the held-out answers."""
    choices, mention = samples.choices.values, samples.choices.owners
    early, late = (
        network.logits(choices.inputs[:, : len(network.weights)])
        for network in (ranker.lexical, ranker.full)
    )
    confidence = ranker.sureness(early, mention, choices.is_stranger, samples.chain[mention])
    confidence = confidence[samples.choices.offsets[:-1]]
    right_early, right_late = (
        _are_right(ranker.calibrated(logits, choices.is_stranger), samples, settings.threshold)
        for logits in (early, late)
    )
    order = np.argsort(-confidence)
    spoilt = np.cumsum(((right_late.astype(float) - right_early) * samples.weight)[order])
    # The last point within the cost, since the sum rises and falls by chance on the way.
    affordable = np.flatnonzero(spoilt <= settings.exit_cost * samples.weight.sum())
    return max(float(confidence[order[affordable]].min(initial=1)), _LOWEST_EXIT)


def _are_right(logits: Array, samples: Samples, threshold: float) -> Array:
    choices, mention, size = samples.choices.values, samples.choices.owners, len(samples)
    scores, nil = answer_probabilities(logits, mention, choices.is_stranger, size)
    ranks = group_ranks(mention, -scores)
    is_refused = np.logical_or(*refusals(*best_two(mention, scores, ranks, size), nil, threshold))
    is_best_right = group_max(mention, (ranks == 0) & choices.is_right, size)
    return np.where(is_refused, samples.is_stranger, is_best_right)
