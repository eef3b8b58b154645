"""Format 1's ranker, whose weights went by their order and were measured from a centre."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...base.columns import Array, Strings
from ...scoring import features
from ...scoring.features.contexts import NEUTRAL_MEANING, NEUTRAL_WORDS
from ...scoring.features.declaration import Feature
from ...scoring.network import Network
from ...scoring.ranker import Ranker
from ...scoring.unknown import Wording
from ...settings import Settings
from ..network import translated

_ORDER = [
    "same_name",
    "other_title",
    "extra_word",
    "missing_word",
    "conflict",
    "extra_last_word",
    "missing_last_word",
    "misspelt",
    "shortened",
    "no_word_shared",
    "words_shared",
    "acronym",
    "other_case",
    "full name",
    "share of mentions",
    "compatible share",
    "some name conflicts",
    "another bears it",
    "abbreviated",
    "short for its name",
    "short for another name",
    "abbreviates its name",
    "abbreviates another name",
    "repeats",
    "description only",
    "name only",
    "scarcity",
    "documents",
    "share of the name",
    "bearers",
    "uses of the name",
    "candidates",
    "no rival",
    "touching",
    "nearby",
    "capitalised",
    "years",
    "other years",
    "passage",
    "name words",
    "pooled nearby",
    "context",
    "first token",
    "pooled context",
]
# What a feature of format 1 was, where format 2's is 0.
_ZEROS = {
    "share of mentions": 0.5,
    "scarcity": 1.0,
    "share of the name": math.log(0.3),
    **dict.fromkeys(("nearby", "passage", "pooled nearby"), NEUTRAL_WORDS),
    **dict.fromkeys(("context", "pooled context"), NEUTRAL_MEANING),
}
_PRESET_THRESHOLD = 0.4
# Format 1's passages had more terms to share, and its chains were longer.
_SHIFT = 0.25


def upgraded(arrays: Mapping[str, Array]) -> dict[str, Array]:
    ranker = Ranker(
        lexical=_network(arrays, "scorer.lexical", features.LEXICAL),
        full=_network(arrays, "scorer.full", features.ALL),
        exit_confidence=arrays["scorer.exit_confidence"],
        unknown_is_nil=np.full(len(Wording), arrays["scorer.unknown_is_nil"]),
        calibration=np.array([1.0, 0.0]),
        calendar=np.zeros(0, np.float32),
    )
    return dict(ranker.arrays())


def with_unraised_threshold(settings: Settings) -> Settings:
    """Format 1 did not say whether a precision had raised its threshold."""
    lowest = min(settings.scorer.threshold, _PRESET_THRESHOLD)
    return settings.updated({"scorer": {"unraised_threshold": lowest}})


def _network(arrays: Mapping[str, Array], name: str, declared: Sequence[Feature[Any]]) -> Network:
    centre, weights, biases, output = (
        arrays[f"{name}.{part}"] for part in ("centre", "weights", "biases", "output")
    )
    names = _ORDER[: len(centre)]
    neutral = centre - np.array([_ZEROS.get(name, 0) for name in names], np.float32)
    biases = biases - neutral @ weights
    biases[0] += _SHIFT
    return translated(Network(Strings.of(names), weights, biases, output, neutral), declared)
