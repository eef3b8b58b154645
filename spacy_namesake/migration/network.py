"""The networks of formats 1 and 2, which read features that are gone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.columns import Strings
from ..scoring.features.declaration import Feature, starting_weights
from ..scoring.network import Network

# A feature that is gone, as a constant and a sum of the present ones that come nearest.
_SUCCESSORS: dict[str, tuple[float, dict[str, float]]] = {
    "extra_last_word": (0, {"longer name": 1}),
    "extra_word": (0, {"longer name": 1}),
    "misspelt": (0, {"other spelling": 1}),
    "missing_word": (0, {"short form alone": 1}),
    "its own word": (0, {"all of its name": 2.5}),
    "bearers": (0.9, {"share of the name": -0.4}),
    "pooled nearby": (0, {"nearby": 1}),
    "uses of the name": (1, {"uses": 1, "share of the name": -1}),
    "scarcity": (-0.3, {"documents": -0.25}),
    "no rival": (0.25, {"share of the name": 0.2}),
    "capitalised": (0, {"pooled capitalised": 1}),
    "glance": (0, {"pooled static": 1}),
    "pooled glance": (0, {"pooled static": 1}),
    "share of documents": (-0.5, {"share of the name": 0.8}),
    "context": (0, {"pooled context": 1}),
}
# These say again what the old features were fitted to say.
_COUNTED_ALREADY = (
    "all of its name",
    "another bears it better",
    "length of the description",
    "rarity of a full name",
    "rarity of a word",
    "common name, known context",
    "well known",
)
# What is lost with the other features counted for the right candidate, on the whole.
_SHIFT = 0.35


def translated(old: Network, declared: Sequence[Feature[Any]]) -> Network:
    """For the present features. One with no successor stays at its neutral value."""
    if not old.is_trained:
        return Network.starting(declared)
    present, neutral = [feature.name for feature in declared], {}
    constants = old.neutral.copy()
    change = np.zeros((len(present), len(constants)), np.float32)
    for place, name in enumerate(old.features.tolist()):
        if name in present:
            neutral[name], constants[place] = old.neutral[place], 0
            change[present.index(name), place] = 1
        elif name in _SUCCESSORS:
            constants[place], parts = _SUCCESSORS[name]
            change[:, place] = [parts.get(new, 0) for new in present]
    weights, biases = change @ old.weights, old.biases + constants @ old.weights
    is_new = ~change.any(axis=1) & ~np.isin(present, _COUNTED_ALREADY)
    weights[is_new, 0] = starting_weights(declared)[is_new]
    biases[0] += _SHIFT
    neutrals = np.array([neutral.get(name, 0) for name in present], np.float32)
    return Network(Strings.of(present), weights, biases, old.output, neutrals)
