"""The ranker's model: a small network, and a softmax over a mention's candidates and NIL."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..base.columns import Array, Strings, slices
from .features.declaration import Feature, starting_weights

# A larger product wakes the BLAS threads, which then spin and starve the encoder's.
_PAIRS_AT_ONCE = 128


@dataclass(frozen=True)
class Network:
    """A linear term beside one tanh layer."""

    features: Strings
    """The name of the feature in each row of `weights`."""
    weights: Array
    """Column 0 is the linear term, and the rest are hidden units. Shape (features, 1 + hidden)."""
    biases: Array
    """Shape (1 + hidden,)."""
    output: Array
    """Shape (hidden,)."""
    neutral: Array
    """The value at which each feature is said to count for nothing. Shape (features,)."""

    @classmethod
    def starting(cls, features: Sequence[Feature[Any]]) -> Self:
        """The declared weights, and no hidden units."""
        weights = starting_weights(features)[:, None]
        names = Strings.of(feature.name for feature in features)
        bias, neutral = np.zeros(1, np.float32), np.zeros(len(features), np.float32)
        return cls(names, weights, bias, np.zeros(0, np.float32), neutral)

    @property
    def is_trained(self) -> bool:
        """Whether labels have given it hidden units."""
        return len(self.output) > 0

    def reading(self, features: Sequence[Feature[Any]]) -> Self:
        """For these inputs. A feature that is new to the network gets its starting weight."""
        saved = dict(zip(self.features.tolist(), self.weights, strict=True))
        start = self.starting(features)
        padded = np.pad(start.weights, [(0, 0), (0, len(self.output))])
        weights = [saved.get(f.name, row) for f, row in zip(features, padded, strict=True)]
        neutral = dict(zip(self.features.tolist(), self.neutral, strict=True))
        return replace(
            self,
            features=start.features,
            weights=np.array(weights, np.float32),
            neutral=np.array([neutral.get(feature.name, 0) for feature in features], np.float32),
        )

    def shifted(self, features: Sequence[Feature[Any]], change: float) -> Self:
        """With more linear weight on these features."""
        weights = self.weights.copy()
        weights[[self.features.tolist().index(feature.name) for feature in features], 0] += change
        return replace(self, weights=weights)

    def logits(self, inputs: Array) -> Array:
        """Each pair's log odds against NIL. `inputs` has the shape (pairs, features)."""
        logits = np.empty(len(inputs), np.float32)
        for some in slices(len(inputs), _PAIRS_AT_ONCE):
            logits[some] = self.layers(inputs[some])[0]
        return logits

    def without(self, inputs: Array, is_left_out: Array) -> Array:
        """The logits, with some features at their neutral values."""
        return self.logits(np.where(is_left_out[: len(self.neutral)], self.neutral, inputs))

    def layers(self, inputs: Array) -> tuple[Array, Array]:
        """The logits, and the values of the hidden units."""
        sums = inputs @ self.weights + self.biases
        hidden = np.tanh(sums[:, 1:])
        return sums[:, 0] + hidden @ self.output, hidden
