"""From starting weights to fitted ones, as far as the training samples support it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..scoring.features import OF_NAMES
from ..scoring.features.contexts import LIKENESS_STEP
from ..scoring.features.counts import EXAMPLES, POPULARITY, RIVALS, SHARES, WELL_KNOWN
from ..scoring.features.declaration import Feature
from ..scoring.features.names import UNIQUE
from ..scoring.network import Network
from .network import averaged, fit_network, widened
from .samples import Samples, TrainingSet

Features = Sequence[Feature[Any]]

# Networks from different starts and noise err differently, so their mean is steadier.
_NETWORKS = 4
_FEWEST_TO_TRAIN, _FEWEST_DOUBTFUL = 25, 2
_PENALTY = 4
# The deviation of the noise on counts, and what is added to it when the samples have few names.
_NOISE, _FEW_NAMES_NOISE = 0.2, 2
_LABELLED_CONTEXTS, _LABELLED_SHARE = 2.5, 0.4
# Shared names teach the network to demand a matching context, which a unique name does not need.
_UNIQUE_NAME = 4.0
# The mean log odds of a small KB's held-out examples, if their name is worth no more than Emerson.
_OWN_LOG_ODDS, _ORDINARY_NAME_ODDS = 0.2, 2.0


def can_train(samples: Samples) -> bool:
    """Samples with no wrong candidate and no stranger would train the ranker to link everything."""
    choices = samples.choices
    is_doubtful = samples.is_stranger | (choices.lengths > 1)
    is_varied = samples.weight @ is_doubtful >= _FEWEST_DOUBTFUL
    return is_varied and samples.weight.sum() >= _FEWEST_TO_TRAIN


def on_labels(
    prior: Network, data: TrainingSet, declared: Features, rng: np.random.Generator
) -> Network:
    samples = data.samples
    inputs = samples.choices.values.inputs[:, : len(declared)]
    if prior.is_trained:
        return fit_network(samples, inputs, prior, declared, penalty=_PENALTY, rng=rng)
    prior = _for_labels(prior, declared)
    # Counts leak, as a held-out mention leaves its entity one short, and they vary only from name
    # to name. Noise hides the leak, and trusts them less when names are few.
    is_count = np.array([f.is_noised or f.kind in (POPULARITY, RIVALS) for f in declared])
    is_count &= np.ptp(inputs, axis=0) > 0
    noise = (is_count * (_NOISE + _FEW_NAMES_NOISE / np.sqrt(data.names + 1))).astype(np.float32)
    noisy = (
        inputs + noise * rng.standard_normal(inputs.shape, np.float32) for _ in range(_NETWORKS)
    )
    fit = partial(fit_network, prior=widened(prior), features=declared, penalty=_PENALTY, rng=rng)
    network = averaged([fit(samples, each) for each in noisy])
    # A count is high or low only relative to the others in the KB.
    is_relative = np.array([feature.kind in (POPULARITY, RIVALS, EXAMPLES) for feature in declared])
    return replace(network, neutral=inputs.mean(axis=0) * is_relative)


def _for_labels(prior: Network, declared: Features) -> Network:
    """The starting weights suit guessed examples. Labelled ones are worth more."""
    is_likeness = np.array([feature.step == LIKENESS_STEP for feature in declared])
    weights = prior.weights * np.where(is_likeness, _LABELLED_CONTEXTS, 1)[:, None]
    prior = replace(prior, weights=weights.astype(np.float32))
    return prior.shifted(SHARES, _LABELLED_SHARE).shifted([UNIQUE], _UNIQUE_NAME)


def on_few_labels(prior: Network, data: TrainingSet, declared: Features) -> Network:
    """Fit one weight: how like its entity's a context has to be, by the held-out examples.

    Long or specialised texts are all alike, and nothing else shows that in so small a KB.
    """
    choices = data.samples.choices.values
    inputs = choices.inputs[choices.is_right_entity, : len(declared)]
    known, names = inputs[:, declared.index(WELL_KNOWN)], len(OF_NAMES)
    of_names = inputs[:, :names] @ prior.weights[:names, 0]
    logits = prior.logits(inputs) - (of_names - _ORDINARY_NAME_ODDS).clip(0)
    # One more sample, of the usual level, steadies the few that there are.
    excess = known @ (logits - _OWN_LOG_ODDS) / (known @ known + 1)
    return prior.shifted([WELL_KNOWN], -max(excess, 0))
