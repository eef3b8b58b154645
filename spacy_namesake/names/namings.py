"""A mention's name with what its text says of it: parsed for use, and packed for storage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..base.columns import Array, Strings, Table
from .parsing import Name, parse_name


class Naming(NamedTuple):
    """How one mention is named."""

    name: Name
    title: str = ""
    """The titles just before the span."""
    language: str = ""
    """The code of the language that the text seems to be in, if that is clear."""
    label: str = ""
    """The NER label."""
    cues: int = 0
    """What the words beside it suggest, as the bits of `Cue`."""
    antecedent: Name | None = None
    """The full name in the document that it is short for."""

    @property
    def titled(self) -> Name:
        """The name with the titles before the span taken in."""
        return parse_name(f"{self.title} {self.name.text}") if self.title else self.name

    @property
    def fullest(self) -> Name:
        return self.antecedent or self.name


@dataclass(frozen=True)
class Namings(Table):
    """`Naming`s as the KB stores them, so these fields are a part of its format.

    Iterating gives the rows back, parsed.
    """

    name: Strings
    antecedent: Strings
    """Empty where there is none."""
    label: Strings
    title: Strings
    language: Strings
    cues: Array
    """A uint8."""

    @classmethod
    def of(cls, names: Sequence[str]) -> Self:
        """Bare names, with no text around them."""
        blank = Strings.of([""] * len(names))
        return cls(Strings.of(names), blank, blank, blank, blank, np.zeros(len(names), np.uint8))

    @classmethod
    def packed(cls, rows: Sequence[Naming]) -> Self:
        return cls(
            name=Strings.of([row.name.text for row in rows]),
            antecedent=Strings.of([row.antecedent.text if row.antecedent else "" for row in rows]),
            label=Strings.of([row.label for row in rows]),
            title=Strings.of([row.title for row in rows]),
            language=Strings.of([row.language for row in rows]),
            cues=np.array([row.cues for row in rows], np.uint8),
        )

    def __iter__(self) -> Iterator[Naming]:
        names = map(parse_name, self.name.tolist())
        antecedents = (parse_name(text) if text else None for text in self.antecedent.tolist())
        others = (column.tolist() for column in (self.title, self.language, self.label, self.cues))
        return map(Naming._make, zip(names, *others, antecedents, strict=True))
