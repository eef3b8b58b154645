"""What each feature is taken to be worth before there is any lesson."""

from collections.abc import Sequence

import numpy as np

from ..columns import Array
from ..scoring.evidence import is_likeness

_LIKENESS_SCALE = 0.15

# Log odds for a notable change. The sample corpus moves these, but never past zero.
_DIRECTED = {
    "same_name": 1.0,
    "words_shared": 0.5,
    "extra_word": -1.0,
    "missing_word": -0.5,
    "conflict": -0.5,
    "extra_last_word": -0.5,
    "missing_last_word": -0.5,
    "no_word_shared": -0.5,
    "other_case": -0.5,
    "share of mentions": 0.5,
    "compatible share": 0.5,
    "some name conflicts": -0.3,
    "another bears it": -0.5,
    "name only": 3.0,
    "short for its name": 1.0,
    "short for another name": -1.0,
    "abbreviates its name": 3.0,
    "abbreviates another name": -1.0,
}
# The sample would teach nonsense about these: its entities are few and equally well known, and its
# texts are too short to share many words.
_FIXED = {
    "share of the name": 0.7,
    "documents": 0.0,
    "bearers": 0.0,
    "uses of the name": 0.0,
    "candidates": 0.0,
    "repeats": 0.0,
    "touching": 0.1,
    "nearby": 0.3,
    "capitalised": 0.5,
    "name words": 0.3,
    "years": 0.5,
    "other years": -1.0,
    "passage": 0.7,
    "pooled nearby": 0.4,
    "context": 0.4,
    "first token": 0.2,
    "pooled context": 0.4,
}


def notable_changes(features: Sequence[tuple[str, str]]) -> Array:
    """The size of a change that matters, in each feature."""
    return np.array([_LIKENESS_SCALE if is_likeness(f) else 1 for f in features], np.float32)


def expected_weights(features: Sequence[tuple[str, str]]) -> Array:
    worth = [(_DIRECTED | _FIXED).get(name, 0) for _, name in features]
    return np.array(worth, np.float32) / notable_changes(features)


def allowed_steps(features: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
    """How far down and up the sample may move each feature's worth."""

    def steps(name: str) -> tuple[float, float]:
        worth = _DIRECTED.get(name, 0)
        if name in _FIXED:
            return 0, 0
        return -worth if worth > 0 else -np.inf, -worth if worth < 0 else np.inf

    return [steps(name) for _, name in features]
