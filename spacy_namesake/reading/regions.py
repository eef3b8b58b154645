"""The region that a text puts after a name, as in "Marlow, TX" and "Halle (Saale)"."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from ..base.columns import Array, Strings, Table
from ..names import parse_name, places, vocabulary
from ..names.spelling import CACHED, read_word
from ..names.table import hash_cores
from ..text.batch import Batch

_REGION = re.compile(
    rf"(?:, | \()(?P<name>(?:[A-Z][a-z]{{0,2}}\.){{2,3}}|{places.CAPITALISED}\.?)"
    r"(?=(?P<list>,? (?:and|or|&) |, [A-Z])|(?: (?P<next>[a-z]+))?)"
)
_LONGEST_ABBREVIATION = 5


@dataclass(frozen=True)
class Regions(Table):
    """A row a mention. The KB stores them, so a name that may be a person's is only hashed."""

    core: Array
    """The hash of the name after the mention, or 0 if there is none."""
    abbreviation: Strings
    """Its letters, if it is one."""
    is_known: Array
    """It is, or may be short for, a country or a state."""
    is_apposed: Array
    """It is no item of a list, and does not open a clause."""

    @classmethod
    def blank(cls, size: int) -> Self:
        no = np.zeros(size, bool)
        return cls(np.zeros(size, np.uint64), Strings.of([""] * size), no, no.copy())

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """After each mention, or at its end if its span takes the region in."""
        regions, found = cls.blank(len(batch)), {}
        mentions = ((d.text, m) for d in batch.documents for m in d.mentions)
        for row, (text, mention) in enumerate(mentions):
            comma = text.find(", ", mention.start, mention.end)
            if match := _REGION.match(text, mention.end if comma < 0 else comma):
                found[row] = _read(match["name"])
                regions.is_apposed[row] = not match["list"] and _may_follow(match["next"])
        if not found:
            return regions
        cores, abbreviations, are_known = zip(*found.values(), strict=True)
        regions.core[[*found]], regions.is_known[[*found]] = hash_cores(cores), are_known
        letters = np.full(len(batch), "", object)
        letters[[*found]] = abbreviations
        return regions.replace(abbreviation=Strings.of(letters))


@lru_cache(CACHED)
def _read(written: str) -> tuple[str, str, bool]:
    letters = written.replace(".", "").lower()
    is_short = 1 < len(letters) <= _LONGEST_ABBREVIATION
    is_short &= written.isupper() or written.endswith(".")
    is_known = places.is_region(letters) or (is_short and places.abbreviates_a_region(letters))
    # A single full stop may only end the sentence.
    is_short &= is_known or written.isupper() or written.count(".") > 1
    return parse_name(written.rstrip(".")).core, letters if is_short else "", is_known


def _may_follow(word: str | None) -> bool:
    """In "In Marlow, Texas officials met", Texas belongs to the officials."""
    return not word or vocabulary.is_function_word(read_word(word), "en")
