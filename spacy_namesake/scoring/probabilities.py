"""From the log odds of a mention's candidates to the probabilities of its answers."""

import numpy as np

from ..base.columns import Array, group_max


def softmax_with_nil(logits: Array, mention: Array, mentions: int) -> tuple[Array, Array]:
    """The probability of each pair, and of none of them for each mention, whose logit is 0."""
    logits = logits.astype(np.float64)
    highest = group_max(mention, logits, mentions)
    odds, nil_odds = np.exp(logits - highest[mention]), np.exp(-highest)
    totals = np.bincount(mention, odds, mentions) + nil_odds
    return odds / totals[mention], nil_odds / totals


def answer_probabilities(
    logits: Array, mention: Array, is_stranger: Array, mentions: int
) -> tuple[Array, Array]:
    """Of each pair, and of NIL for each mention: of a known stranger, or of a new one."""
    scores, nil = softmax_with_nil(logits, mention, mentions)
    return scores * ~is_stranger, nil + np.bincount(mention, scores * is_stranger, mentions)
