"""Fit the ranker's network, by L-BFGS on the cross-entropy of the right choice or NIL."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from ..columns import Array
from ..scoring.network import Network, softmax_with_nil
from .lessons import Lessons

_HIDDEN = 8
_ITERATIONS = 80


def linear_network(centre: Array, weights: Array) -> Network:
    return Network(centre, weights[:, None], np.zeros(1, np.float32), np.zeros(0, np.float32))


def widened(network: Network) -> Network:
    """The same function, with hidden units that have yet to learn."""
    more = 0, _HIDDEN
    weights = np.pad(network.weights, [(0, 0), more])
    return Network(
        network.centre, weights, np.pad(network.biases, more), np.pad(network.output, more)
    )


def fit_network(
    lessons: Lessons,
    inputs: Array,
    prior: Network,
    *,
    scales: Array,
    penalty: float,
    rng: np.random.Generator,
    limits: Sequence[tuple[float, float]] = (),
) -> Network:
    """The network that best fits the lessons, at a cost of `penalty` a squared step from `prior`.

    `scales` is the size of a notable change in each feature. Evidence that the lessons never vary
    keeps the prior's weight. `limits` bound the steps of a linear prior's weights.
    """
    features, units = prior.weights.shape
    centred, total = (inputs - prior.centre) / scales, lessons.weight.sum()
    mention, ends = lessons.choices.owners, np.cumsum([features * units, units])

    def network(steps: Array, row_scales: Array) -> Network:
        weights, biases, output = np.split(steps.astype(np.float32), ends)
        moved = (prior.weights * scales[:, None] + weights.reshape(features, units)) / row_scales
        return Network(prior.centre, moved, prior.biases + biases, prior.output + output)

    def objective(steps: Array) -> tuple[float, Array]:
        current = network(steps, np.ones(1, np.float32))
        logits, hidden = current.layers(centred)
        loss, slope = cross_entropy(
            logits, mention, lessons.choices.values.is_right, lessons.weight
        )
        slope = slope.astype(np.float32)
        inner = np.c_[slope, slope[:, None] * current.output * (1 - hidden**2)]
        gradient = np.r_[(centred.T @ inner).ravel(), inner.sum(axis=0), slope @ hidden]
        return (loss + penalty * steps @ steps) / total, (gradient + 2 * penalty * steps) / total

    start = rng.normal(scale=0.05, size=features * units + 2 * units - 1)
    bounds = [*limits, (-np.inf, np.inf)] if limits else None
    options = {"maxiter": _ITERATIONS}
    # NumPy and SciPy each bring a BLAS, whose idle threads would take the other's cores.
    with threadpool_limits(1, "blas"):
        best = minimize(
            objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        )
    return network(best.x, scales[:, None])


def cross_entropy(
    logits: Array, mention: Array, is_right: Array, weight: Array
) -> tuple[float, Array]:
    """The weighted loss over mentions, and its slope in each pair's logit."""
    scores, truth = softmax_with_nil(logits, mention, len(weight))
    truth[mention[is_right]] = scores[is_right]
    return float(-(weight * np.log(truth + 1e-300)).sum()), weight[mention] * (scores - is_right)


def averaged(networks: Sequence[Network], centre: Array) -> Network:
    """One network whose logit is the mean of theirs, with `centre` for its typical input."""
    biases = [n.biases + (centre - n.centre) @ n.weights for n in networks]
    linear = np.mean([n.weights[:, :1] for n in networks], axis=0)
    return Network(
        centre=centre,
        weights=np.hstack([linear, *(n.weights[:, 1:] for n in networks)]),
        biases=np.hstack([np.mean([b[0] for b in biases]), *(b[1:] for b in biases)]),
        output=np.hstack([n.output for n in networks]) / len(networks),
    )


def recalibrated(
    network: Network, logits: Array, mention: Array, is_right: Array, weight: Array
) -> Network:
    """Scale and shift the network's logits to fit labelled mentions. A few move it little."""
    stiffness = np.array([20.0, 1.0])

    def objective(steps: Array) -> tuple[float, Array]:
        loss, slope = cross_entropy(logits * (1 + steps[0]) + steps[1], mention, is_right, weight)
        gradient = np.r_[slope @ logits, slope.sum()]
        return loss + stiffness @ steps**2, gradient + 2 * stiffness * steps

    stretch, shift = minimize(objective, np.zeros(2), jac=True, method="L-BFGS-B").x.tolist()
    weights, biases = network.weights.copy(), network.biases.copy()
    weights[:, 0] *= 1 + stretch
    biases[0] = biases[0] * (1 + stretch) + shift
    return Network(network.centre, weights, biases, network.output * (1 + stretch))
