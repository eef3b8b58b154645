"""What the columns of an entity list mean, whether a table's headings or JSON keys name them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .tables import Layout
from .validation import plain_key

# For each field, the headings that give it. Of two in one list, the earlier here is taken.
_HEADINGS = {
    "id": "id entity_id kb_id qid xml_id identifier",
    "name": "name full_name fullname display_name preferred_name",
    "aliases": "aliases alias aka a_k_a also_known_as alt_name alt_names alternative_name "
    "alternative_names alternate_names other_names variant variants synonyms nickname alt_label",
    "description": "description desc descr",
    "url": "url uri",
    "type": "type entity_type",
    "sex": "sex gender",
    "born": "born birth birth_date birthdate date_of_birth dob birth_year year_of_birth year_born "
    "founded inception",
    "died": "died death death_date deathdate date_of_death dod death_year year_of_death year_died "
    "dissolved",
    "popularity": "popularity frequency freq population",
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
    "related": "related related_id related_ids",
    "given name": "given_name given_names first_name first_names firstname forename forenames",
    "middle name": "middle_name middle_names",
    "surname": "surname last_name lastname family_name",
}
NAME_PARTS = ("given name", "middle name", "surname")
LISTS = ("aliases", "related")
"""The fields that any number of columns may add to, such as `Alias 1` and `Alias 2`."""

_FIELDS = {heading: field for field, headings in _HEADINGS.items() for heading in headings.split()}
_RANKS = {heading: rank for rank, heading in enumerate(_FIELDS)}
_NUMBER = re.compile(r"_?\d+$")
_LONGEST_HEADING = 3  # In words. A longer cell that ends in "id" or "name" is some sentence.


@lru_cache(maxsize=256)
def fields_of(headings: tuple[str, ...]) -> dict[str, str]:
    """The field that each heading gives. One that gives none is left out."""
    keys = {heading: plain_key(heading) for heading in headings}
    fields: dict[str, str] = {}
    for heading in sorted(keys, key=lambda heading: _RANKS.get(keys[heading], len(_RANKS))):
        field = _FIELDS.get(_NUMBER.sub("", keys[heading]))
        is_first = keys[heading] in _FIELDS and field not in fields.values()
        if field and (is_first or field in LISTS):
            fields[heading] = field
    # `customer_id` is the id if nothing else could be.
    for field, stand_in in (("id", "id"), ("name", "surname")):
        like = [h for h, key in keys.items() if h not in fields and _ends_in(key, field)]
        if len(like) == 1 and {field, stand_in}.isdisjoint(fields.values()):
            fields[like[0]] = field
    return fields


def _ends_in(key: str, word: str) -> bool:
    return key.endswith(f"_{word}") and key.count("_") < _LONGEST_HEADING


class _ListLayout(Layout):
    """Rows keep the user's headings, so that the summary can say what became of each."""

    def keys(self, headings: Sequence[str]) -> list[str]:
        return [heading.strip() for heading in headings]

    def required_columns(self, headings: Sequence[str]) -> list[int]:
        fields = fields_of(tuple(headings))
        ids = [column for column, heading in enumerate(headings) if fields.get(heading) == "id"]
        # Alone, "Boise ID" is more likely a value than a heading.
        return ids if ids and (len(fields) > 1 or plain_key(headings[ids[0]]) in _FIELDS) else []


LIST_TABLE = _ListLayout(_FIELDS, required=("id",), headerless=("id", "name", "description"))
