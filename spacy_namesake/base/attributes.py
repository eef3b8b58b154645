"""Types, sexes, dates, counts and coordinates, as people write them."""

import datetime
import math
import re
from functools import lru_cache

from ..errors import NamesakeError

PERSON, ORGANIZATION, PLACE = "person", "organization", "place"


def _meanings(**spellings: str) -> dict[str, str]:
    return {word: meaning for meaning, words in spellings.items() for word in words.split()}


_TYPE_SPELLINGS = _meanings(
    person="person persons people per pers persname individual human personne persona",
    organization="organization organizations organisation organisations org orgname",
    place="place places placename location locations loc gpe geo geogname ort lieu lugar",
)
_KINDS_OF_TYPES = _meanings(
    organization="company corporation business firm institution agency university",
    place="city town village settlement country region county province river mountain island",
)
_OTHER_NER_LABELS = re.compile(
    "misc|other|name|entity|mention|norp|fac|product|event|work_of_art|law|language"
    "|date|time|percent|money|quantity|ordinal|cardinal"
)
_SEXES = _meanings(
    f="f w female woman women fem feminine weiblich frau femme féminin mujer femenino femmina",
    m="m male man men masc masculine männlich mann homme masculin hombre masculino maschio",
)
_UNKNOWN = re.compile(
    r"[-–—?.\s]*|#?n/?a|<na>|na[nt]|none|null|unknown|unbekannt|undated|[ns]\. ?d\.?|living|alive",
    re.IGNORECASE,
)

# In English, German, French, Spanish, Italian and Dutch.
_MONTHS = (
    "jan january januar jänner janv janvier enero gennaio januari",
    "feb february febr februar févr février febrero febbraio februari",
    "mar march mär märz mrz mars marzo maart",
    "apr april avr avril abril aprile",
    "may mai mayo maggio mei",
    "jun june juni juin junio giugno",
    "jul july juli juil juillet julio luglio",
    "aug august août agosto augustus",
    "sep sept september septembre septiembre settembre",
    "oct october okt oktober octobre octubre ottobre",
    "nov november novembre noviembre",
    "dec december dez dezember déc décembre diciembre dicembre",
)
_MONTH_NUMBERS = {name: n for n, names in enumerate(_MONTHS, 1) for name in names.split()}
_RECORD_DATE = re.compile(r"(-?\d+)(?:-(\d+))?(?:-(\d+))?")
_PLAIN_YEAR = re.compile(r"[+-]?\d{1,4}(?:\.0+)?")
_COMPACT_DATE = re.compile(r"^(\d{4})([01]\d)([0-3]\d)(?:\.0+|t\d+z?)?$")
_TIME_OF_DAY = re.compile(r"[t\s]\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[+-]\d\d:?\d\d)?")
_BEFORE_CHRIST = re.compile(r"^[-−]\d|(?<![a-z])(?:b\.? ?c\.?(?: ?e)?|v\. ?chr|av\. ?j)\b")
_ERA = re.compile(r"(?<![a-z])(?:a\.? ?d|c\.? ?e|n\. ?chr)\b")
_NO_DATE = re.compile(r"\b(?:fl|floruit|century|jh|jahrhundert|siècle)\b")
_DAY_FIRST = re.compile(r"\d\. ?\d\d?\. ?\d")
_LONGEST_DATE = 80

_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.\s'’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DEGREES = re.compile(
    r"(?P<sign>[+-]?)(?P<d>\d*\.?\d+(?:E-\d+)?) ?"
    r"(?:° ?(?:(?P<m>\d*\.?\d+)['′] ?)?(?:(?P<s>\d*\.?\d+)[\"″] ?)?)?(?P<side>[NSEW]?)"
)
_CODE = re.compile(r"[\d_@]|://|^www\.|^(?:true|false|yes|no)$", re.IGNORECASE)
_PERIOD = re.compile(r"\b[12]\d{3} ?[-–] ?[12]\d{3}$")


class UnclearDate(NamesakeError):
    """A date whose day could be its month. Its year is sure."""

    def __init__(self, message: str, year: str = "") -> None:
        super().__init__(message)
        self.year = year


def is_unknown(value: object) -> bool:
    """Whether a value stands for a missing one, as `?` and `N/A` do."""
    return _UNKNOWN.fullmatch(str(value).strip()) is not None


@lru_cache(maxsize=1024)
def spell_type(word: str) -> str:
    """`PERSON`, `ORGANIZATION` or `PLACE` for their spellings and NER labels, or else the word."""
    word = "" if is_unknown(word) else str(word).strip()
    return _TYPE_SPELLINGS.get(word.casefold(), word)


def as_type(word: str) -> str:
    """What types and NER labels are compared by. A `Company` and an `ORG` have the same."""
    word = spell_type(word).casefold()
    return _KINDS_OF_TYPES.get(word, word)


def is_ner_label(word: str) -> bool:
    """Whether a word is one of the usual NER labels, and so no entity's id."""
    type = as_type(word)
    return type in (PERSON, ORGANIZATION, PLACE) or bool(_OTHER_NER_LABELS.fullmatch(type))


def as_sex(word: object) -> str:
    """`f`, `m`, or an empty string where it is unknown."""
    if sex := _SEXES.get(str(word).strip(" .").casefold()):
        return sex
    if is_unknown(word):
        return ""
    raise NamesakeError(f"{word!r:.60} is neither f nor m")


def as_count(value: object) -> float | None:
    """A number that is not negative, or None where it is unknown."""
    text = str(value).strip()
    if is_unknown(text):
        return None
    if isinstance(value, str) and (grouped := _THOUSANDS.fullmatch(text)):
        if grouped[1] == "." and text.count(".") == 1 and "," not in text:
            raise NamesakeError(f"the point in {text!r} could mark thousands or decimals")
        text = text.replace(grouped[1], "")
    try:
        if 0 <= (count := float(text.replace(",", "."))) < math.inf:
            return count
    except ValueError:
        pass
    raise NamesakeError(f"{value!r:.60} is not a count such as 1200")


def as_latitude(value: object) -> float | None:
    """Degrees north, or None where they are unknown."""
    return _degrees(value, 90, "NS")


def as_longitude(value: object) -> float | None:
    """Degrees east, or None where they are unknown."""
    return _degrees(value, 180, "EW")


def _degrees(value: object, most: int, sides: str) -> float | None:
    if is_unknown(value):
        return None
    text = str(value).strip().upper().replace(",", ".").replace("−", "-")
    if (parts := _DEGREES.fullmatch(text)) and parts["side"] in sides:
        degrees = sum(float(parts[n] or 0) / 60**power for power, n in enumerate("dms"))
        if degrees <= most:
            return -degrees if parts["sign"] == "-" or parts["side"] == sides[1] else degrees
    raise NamesakeError(f"{value!r:.60} is not a number of degrees from -{most} to {most}")


def as_date(value: object, day_first: bool | None = None) -> str:
    """A date as records hold it: `1848`, `1848-11` or `1848-11-06`, and `-44` for 44 BC.

    It is empty where the date is unknown. `c. 1848` is 1848, and a period is its first year.
    `day_first` settles a date such as 06/11/1848.
    """
    text = str(value).strip()
    if len(text) > _LONGEST_DATE or (date := _parse_date(text, day_first)) is None:
        raise NamesakeError(f"{value!r:.60} is not a date such as 1848 or 1848-11-06")
    return date


def as_year(date: str) -> float:
    """The middle of a record's date, such as 1848.5 for `1848`. NaN if there is none."""
    if not (parts := _RECORD_DATE.fullmatch(date)):
        return math.nan
    year, month, day = parts.groups()
    days = (int(day) - 0.5) / 31 if day else 0.5
    return int(year) + ((int(month) - 1 + days) / 12 if month else 0.5)


@lru_cache(maxsize=1024)
def is_wording(value: str) -> bool:
    """Whether a value says something that a text could say too, as codes and URLs do not."""
    words = (word for word in value.split() if not (word.isascii() and _CODE.search(word)))
    return any(sum(map(str.isalpha, word)) > 1 for word in words) or bool(_PERIOD.match(value))


@lru_cache(maxsize=1 << 16)  # The dates of a list or a collection repeat.
def _parse_date(given: str, day_first: bool | None) -> str | None:
    if is_unknown(given):
        return ""
    if _PLAIN_YEAR.fullmatch(given):
        return _written(int(float(given)))
    text = _TIME_OF_DAY.sub(" ", _COMPACT_DATE.sub(r"\1-\2-\3", given.casefold()))
    digits = re.findall(r"\d+", text)
    sign = -1 if _BEFORE_CHRIST.search(text) else 1
    years = [place for place, number in enumerate(digits) if len(number) > 2]
    if not years and digits and (sign < 0 or _ERA.search(text)):
        years = [len(digits) - 1]
    if not years or _NO_DATE.search(text) or any(len(number) > 4 for number in digits):
        return None

    year = sign * int(digits.pop(years[0]))
    numbers = list(map(int, digits))
    months = [_MONTH_NUMBERS[w] for w in re.findall(r"[^\W\d]+", text) if w in _MONTH_NUMBERS]
    if len(years) > 1 or len(months) > 1 or (len(numbers) == 1 and numbers[0] > 12 and not months):
        return _written(year)
    if months:
        return _written(year, months[0], *numbers[:1])
    if len(numbers) > 2:
        return None
    if len(numbers) == 2 and years[0] > 0:
        if _DAY_FIRST.search(text) or numbers[0] > 12 or (day_first and numbers[1] <= 12):
            numbers.reverse()
        elif day_first is None and numbers[1] <= 12 and numbers[0] != numbers[1]:
            raise UnclearDate(
                f"{given!r} could have its day or its month first; write it as year-month-day",
                str(year),
            )
    return _written(year, *numbers)


def _written(year: int, month: int = 0, day: int = 0) -> str | None:
    """Databases write 0 for a part that they do not know. None if there is no such day."""
    try:
        datetime.date(2000, month or 1, day or 1)  # A leap year, as calendars differ in those.
    except ValueError:
        return None
    if not year or not month:
        return str(year or "")
    date = f"{'-' * (year < 0)}{abs(year):04}-{month:02}"
    return f"{date}-{day:02}" if day else date
