"""What a text says of the name of each of its mentions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base.columns import Array, Strings, Table


@dataclass(frozen=True)
class Namings(Table):
    """A row a mention. The KB stores one with each example, so this is a part of its format."""

    name: Strings
    """As written."""
    leader: Strings
    """The full name in the document that it is short for, or an empty string."""
    label: Strings
    """The NER label."""
    title: Strings
    """The titles just before the span."""
    language: Strings
    """The code of the language that the text seems to be in, or an empty string."""
    cues: Array
    """What the words beside it suggest, as the bits of `Cue`. A uint8."""

    @classmethod
    def of(cls, names: Sequence[str]) -> Self:
        """Bare names, with no text around them."""
        blank = Strings.of([""] * len(names))
        return cls(Strings.of(names), blank, blank, blank, blank, np.zeros(len(names), np.uint8))
