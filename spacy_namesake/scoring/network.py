"""The ranker's model: a small network, and a softmax over a mention's candidates and NIL."""

from dataclasses import dataclass

import numpy as np

from ..columns import Array, group_max, slices

# A larger product wakes the BLAS threads, which then spin and starve the encoder's.
_PAIRS_AT_ONCE = 128


@dataclass(frozen=True)
class Network:
    """A linear term beside one tanh layer."""

    centre: Array
    """The typical value of each feature. Shape (features,)."""
    weights: Array
    """Column 0 is the linear term, and the rest are hidden units. Shape (features, 1 + hidden)."""
    biases: Array
    output: Array
    """Shape (hidden,)."""

    def logits(self, inputs: Array) -> Array:
        """Each pair's log odds against NIL. `inputs` has the shape (pairs, features)."""
        logits = np.empty(len(inputs), np.float32)
        for some in slices(len(inputs), _PAIRS_AT_ONCE):
            logits[some] = self.layers(inputs[some] - self.centre)[0]
        return logits

    def layers(self, centred: Array) -> tuple[Array, Array]:
        """The logits, and the values of the hidden units."""
        sums = centred @ self.weights + self.biases
        hidden = np.tanh(sums[:, 1:])
        return sums[:, 0] + hidden @ self.output, hidden


def softmax_with_nil(logits: Array, mention: Array, mentions: int) -> tuple[Array, Array]:
    """The probability of each pair, and of NIL for each mention. NIL's logit is 0."""
    logits = logits.astype(np.float64)
    highest = group_max(mention, logits, mentions)
    odds, nil_odds = np.exp(logits - highest[mention]), np.exp(-highest)
    totals = np.bincount(mention, odds, mentions) + nil_odds
    return odds / totals[mention], nil_odds / totals
