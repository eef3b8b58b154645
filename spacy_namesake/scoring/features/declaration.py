"""What a feature is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from ...base.columns import Array

_E = TypeVar("_E")

NAME, KIND, DOCUMENT = "name", "kind of thing", "rest of the document"


@dataclass(frozen=True)
class Feature(Generic[_E]):
    """One measurement of each pair of a mention and a candidate. 0 is no evidence either way."""

    name: str
    """Saved weights go by it. Give a feature a new name when its meaning changes."""
    kind: str
    """The heading under which an explanation counts it."""
    measure: Callable[[_E], Array]
    weight: float = 0.0
    """The log odds that 1 of it adds, before there is anything to learn from."""
    sign: Literal[-1, 0, 1] = 0
    """The side of zero on which training keeps that weight. 0 leaves it free."""
    step: float = 1.0
    """The size of a notable change in it. Training moves all weights alike by this measure."""
    is_noised: bool = False
    """Whether training adds noise to it, since it could otherwise memorise names by its value."""


def starting_weights(features: Sequence[Feature[Any]]) -> Array:
    return np.array([feature.weight for feature in features], np.float32)
