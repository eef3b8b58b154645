"""Types and dates, as people write them."""

import math
import re

PERSON, ORGANIZATION, PLACE = "person", "organization", "place"

_TYPES = {"person": PERSON, "per": PERSON, "org": ORGANIZATION, "gpe": PLACE, "loc": PLACE}
_DATE = re.compile(r"(-?\d+)(?:-(\d+))?(?:-(\d+))?")


def as_type(word: str) -> str:
    """`PERSON`, `ORGANIZATION` or `PLACE` for their spellings and NER labels, or else the word."""
    return _TYPES.get(word.casefold(), word.casefold())


def as_year(date: str) -> float:
    """The middle of a record's date, such as 1848.5 for `1848`. NaN if there is none."""
    if not (parts := _DATE.fullmatch(date)):
        return math.nan
    year, month, day = parts.groups()
    days = (int(day) - 0.5) / 31 if day else 0.5
    return int(year) + ((int(month) - 1 + days) / 12 if month else 0.5)
