"""From starting weights to fitted ones, as far as the training samples support it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..scoring import features
from ..scoring.features.counts import (
    EXAMPLES,
    NO_MENTIONS,
    POPULARITY,
    RIVALS,
    SHORT_FORM,
    WELL_KNOWN,
)
from ..scoring.features.declaration import Feature
from ..scoring.network import Network
from .network import averaged, fit_network, widened
from .samples import Samples, TrainingSet

Features = Sequence[Feature[Any]]

# Networks from different starts and noise err differently, so their mean is steadier.
_NETWORKS = 4
_FEWEST_TO_TRAIN, _FEWEST_DOUBTFUL = 25, 2
# Few samples are held closer to the prior: they come from few names, and share their accidents.
_SAMPLES, _PENALTIES = (100, 700), (8, 4)
# Pseudo-labels only resemble the short forms that a text really has, so they count for less.
_NAMED_PENALTY = 30
# The deviation of the noise on counts, and what is added to it when the samples have few names.
_NOISE, _FEW_NAMES_NOISE = 0.2, 2
# In a small KB, the mean log odds of an example that is held out, with a name like Emerson.
_OWN_LOG_ODDS, _ORDINARY_NAME_ODDS = 0.0, 4.0


def can_train(samples: Samples) -> bool:
    """Samples with no wrong candidate and no stranger would train the ranker to link everything."""
    choices = samples.choices
    is_doubtful = samples.is_stranger | (choices.lengths > 1)
    is_varied = samples.weight @ is_doubtful >= _FEWEST_DOUBTFUL
    return is_varied and samples.weight.sum() >= _FEWEST_TO_TRAIN


def on_full_names(
    prior: Network, samples: Samples, declared: Features, rng: np.random.Generator
) -> Network:
    """Fit to pseudo-labels: mentions whose full name settled them, cut down to a short form.

    They show what contexts are worth and how often a short form is a stranger's. They say nothing
    of names, whose weights stay fixed.
    """
    inputs = samples.choices.values.inputs[:, : len(declared)]
    network = fit_network(
        samples,
        inputs,
        prior,
        declared,
        penalty=_NAMED_PENALTY,
        rng=rng,
        fixed=len(features.OF_NAMES),
    )
    weights = network.weights.copy()
    weights[declared.index(SHORT_FORM), 0] += network.biases[0] - prior.biases[0]
    return replace(network, weights=weights, biases=prior.biases)


def on_labels(
    prior: Network, data: TrainingSet, declared: Features, rng: np.random.Generator
) -> Network:
    samples = data.samples
    inputs = samples.choices.values.inputs[:, : len(declared)]
    penalty = float(np.interp(samples.weight.sum(), _SAMPLES, _PENALTIES))
    if len(prior.output):  # A prior with hidden units was trained before, so training continues.
        return fit_network(samples, inputs, prior, declared, penalty=penalty, rng=rng)
    # Counts leak, as a held-out mention leaves its entity one short, and they vary only from name
    # to name. Noise hides the leak, and trusts them less when names are few.
    is_count = np.array([f.is_noised or f.kind in (POPULARITY, RIVALS) for f in declared])
    is_count &= np.ptp(inputs, axis=0) > 0
    noise = (is_count * (_NOISE + _FEW_NAMES_NOISE / np.sqrt(data.names + 1))).astype(np.float32)
    noisy = (
        inputs + noise * rng.standard_normal(inputs.shape, np.float32) for _ in range(_NETWORKS)
    )
    network = averaged(
        [fit_network(samples, x, widened(prior), declared, penalty=penalty, rng=rng) for x in noisy]
    )
    # A count is high or low only relative to the others in the KB.
    is_relative = np.array([feature.kind in (POPULARITY, RIVALS, EXAMPLES) for feature in declared])
    network = replace(network, neutral=inputs.mean(axis=0) * is_relative)
    return _without_bias_against_unseen(network, prior, samples, declared)


def at_their_level(prior: Network, samples: Samples, declared: Features) -> Network:
    """With too few samples to train on, set only how similar a context has to be.

    Long or specialised texts are all alike, so the level comes from the examples' own similarity.
    """
    choices, place = samples.choices.values, declared.index(WELL_KNOWN)
    inputs = choices.inputs[choices.is_right_entity, : len(declared)]
    known, names = inputs[:, place], len(features.OF_NAMES)
    of_names = inputs[:, :names] @ prior.weights[:names, 0]
    # What a rare name has over an ordinary one is no part of the level.
    logits = prior.logits(inputs) - (of_names - _ORDINARY_NAME_ODDS).clip(0)
    # One more sample, of the usual level, steadies the few that there are.
    above = known @ (logits - _OWN_LOG_ODDS) / (known @ known + 1)
    weights = prior.weights.copy()
    weights[place, 0] -= max(above, 0)
    return replace(prior, weights=weights)


def _without_bias_against_unseen(
    network: Network, prior: Network, samples: Samples, declared: Features
) -> Network:
    """An entity with no example, if the samples had none, keeps the odds that its name gave it.

    Training rewards similar contexts, which such an entity cannot have.
    """
    choices, weights = samples.choices.values, network.weights.copy()
    inputs = choices.inputs[choices.is_right_entity, : len(declared)]
    for place in map(declared.index, NO_MENTIONS):
        if len(inputs) and not choices.inputs[:, place].any():
            bare = inputs * (np.arange(len(declared)) < len(features.OF_NAMES))
            bare[:, place] = 1
            weights[place, 0] += (prior.logits(bare) - network.logits(bare)).mean()
    return replace(network, weights=weights)
