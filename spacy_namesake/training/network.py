"""Fit the ranker's network, by L-BFGS on the cross-entropy of the right choice or NIL."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from ..base.columns import Array, slices
from ..scoring.features.declaration import Feature
from ..scoring.network import Network
from ..scoring.probabilities import softmax_with_nil
from .samples import Samples

_HIDDEN = 8
_ITERATIONS = 80
# This many stay in the processor's cache from one operation to the next.
_CHOICES_AT_ONCE = 2048
# Hidden units that all start at zero would all learn the same.
_FIRST_STEP = 0.05
# How much freer the overall level is than a weight: it differs most from corpus to corpus.
_LEVEL_FREEDOM = 3
# A few labelled mentions should stretch the log odds little. They may shift them more.
_CALIBRATION_PENALTY = np.array([20.0, 6.0])


@dataclass(frozen=True)
class Objective:
    """The loss on the samples, plus `penalty` for each squared step away from `prior`.

    Steps are measured from the samples' mean input and in each feature's own `step`. So evidence
    that the samples never vary keeps the prior's weight.
    """

    samples: Samples
    inputs: Array
    """Shape (choices, features)."""
    prior: Network
    scales: Array
    """Shape (features,)."""
    penalty: float

    @property
    def size(self) -> int:
        return self.prior.weights.size + len(self.prior.biases) + len(self.prior.output)

    def __call__(self, steps: Array) -> tuple[float, Array]:
        """The value and its gradient, for each unit of the samples' weight."""
        network = self._on_centred(steps)
        of_weights = np.zeros(network.weights.shape)
        network = replace(network, weights=network.weights[self._varying])
        logits, hidden = zip(*map(network.layers, self._blocks), strict=True)
        loss, slope = cross_entropy(np.concatenate(logits), *self._truth)
        of_varying = np.zeros(network.weights.shape)
        of_biases, of_output = np.zeros(len(network.biases)), np.zeros(len(network.output))
        parts = slices(len(slope), _CHOICES_AT_ONCE)
        for some, block, units in zip(parts, self._blocks, hidden, strict=True):
            own = slope[some].astype(block.dtype)
            inner = np.vstack([own, network.output[:, None] * own * (1 - units.T.copy() ** 2)])
            of_varying += (inner @ block).T
            of_biases += inner.sum(axis=1)
            of_output += own @ units
        of_weights[self._varying] = of_varying
        gradient = np.r_[of_weights.ravel(), of_biases * self._freedom, of_output]
        total = self.samples.weight.sum()
        return (
            (loss + self.penalty * steps @ steps) / total,
            (gradient + 2 * self.penalty * steps) / total,
        )

    def network(self, steps: Array) -> Network:
        network = self._on_centred(steps)
        weights = network.weights / self.scales[:, None]
        return replace(network, weights=weights, biases=network.biases - self._centre @ weights)

    def _on_centred(self, steps: Array) -> Network:
        prior = self.prior
        ends = np.cumsum([prior.weights.size, len(prior.biases)])
        weights, biases, output = np.split(steps.astype(self.inputs.dtype), ends)
        return replace(
            prior,
            weights=prior.weights * self.scales[:, None] + weights.reshape(prior.weights.shape),
            biases=prior.biases + self._centre @ prior.weights + biases * self._freedom,
            output=prior.output + output,
        )

    @cached_property
    def _centre(self) -> Array:
        return self.inputs.mean(axis=0)

    @cached_property
    def _varying(self) -> Array:
        """The features that are not 0 throughout, once they are centred."""
        return np.flatnonzero(np.ptp(self.inputs, axis=0))

    @cached_property
    def _blocks(self) -> list[Array]:
        """Those features, centred and in steps. Each has the shape (choices, varying)."""
        parts, varying = slices(len(self.inputs), _CHOICES_AT_ONCE), self._varying
        centre, scales = self._centre[varying], self.scales[varying]
        return [(self.inputs[some].take(varying, axis=1) - centre) / scales for some in parts]

    @cached_property
    def _truth(self) -> tuple[Array, Array, Array, Array]:
        return _targets(self.samples)

    @cached_property
    def _freedom(self) -> Array:
        return np.r_[_LEVEL_FREEDOM, np.ones(len(self.prior.output))].astype(np.float32)


def fit_network(
    samples: Samples,
    inputs: Array,
    prior: Network,
    features: Sequence[Feature[Any]],
    *,
    penalty: float,
    rng: np.random.Generator,
) -> Network:
    """The network that minimises the `Objective`."""
    scales = np.array([feature.step for feature in features], np.float32)
    objective = Objective(samples, inputs, prior, scales, penalty)
    bounds = np.full((objective.size, 2), [-np.inf, np.inf])
    linear = bounds[: prior.weights.size : prior.weights.shape[1]]
    signs, to_zero = np.array([f.sign for f in features]), -prior.weights[:, 0] * scales
    linear[signs > 0, 0] = np.minimum(to_zero[signs > 0], 0)
    linear[signs < 0, 1] = np.maximum(to_zero[signs < 0], 0)
    start = rng.normal(scale=_FIRST_STEP, size=objective.size).clip(*bounds.T)
    # NumPy and SciPy each bring a BLAS, whose idle threads would take the other's cores.
    with threadpool_limits(1, "blas"):
        options = {"maxiter": _ITERATIONS}
        best = minimize(
            objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        )
    return objective.network(best.x)


def cross_entropy(
    logits: Array, mention: Array, is_right: Array, is_stranger: Array, weight: Array
) -> tuple[float, Array]:
    """The weighted loss over mentions, and its slope in each pair's logit.

    `is_stranger` says for each mention whether NIL is one of its right choices.
    """
    scores, nil = softmax_with_nil(logits, mention, len(weight))
    truth = np.bincount(mention, scores * is_right, len(weight)) + nil * is_stranger + 1e-300
    slope = weight[mention] * scores * (1 - is_right / truth[mention])
    return float(-(weight * np.log(truth)).sum()), slope


def _targets(samples: Samples) -> tuple[Array, Array, Array, Array]:
    """The arguments of `cross_entropy` that follow the logits."""
    choices = samples.choices
    return choices.owners, choices.values.is_right, samples.is_stranger, samples.weight


def widened(network: Network) -> Network:
    """The same function, with untrained hidden units added."""
    more = 0, _HIDDEN
    return replace(
        network,
        weights=np.pad(network.weights, [(0, 0), more]),
        biases=np.pad(network.biases, more),
        output=np.pad(network.output, more),
    )


def averaged(networks: Sequence[Network]) -> Network:
    """One network whose logit is the mean of theirs."""
    linear = np.mean([n.weights[:, :1] for n in networks], axis=0)
    level = np.mean([n.biases[:1] for n in networks], axis=0)
    return replace(
        networks[0],
        weights=np.hstack([linear, *(n.weights[:, 1:] for n in networks)]),
        biases=np.hstack([level, *(n.biases[1:] for n in networks)]),
        output=np.hstack([n.output for n in networks]) / len(networks),
    )


def fit_calibration(samples: Samples, logits: Array) -> Array:
    """What to multiply the logits by, and to add to those of entities, to fit these samples."""
    is_entity, truth = ~samples.choices.values.is_stranger, _targets(samples)

    def objective(steps: Array) -> tuple[float, Array]:
        loss, slope = cross_entropy(logits * (1 + steps[0]) + steps[1] * is_entity, *truth)
        gradient = np.r_[slope @ logits, slope @ is_entity]
        return loss + _CALIBRATION_PENALTY @ steps**2, gradient + 2 * _CALIBRATION_PENALTY * steps

    return minimize(objective, np.zeros(2), jac=True, method="L-BFGS-B").x + np.array([1, 0])
