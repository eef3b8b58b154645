"""Make entities of a list's rows, and keep account of what became of each column."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from ..base.attributes import (
    UnclearDate,
    as_count,
    as_date,
    as_latitude,
    as_longitude,
    as_sex,
    is_wording,
)
from ..errors import NamesakeError
from ..records import NIL, Entity
from .files import InvalidRow
from .headings import LISTS, NAME_PARTS, fields_of
from .validation import as_id, as_ids, as_string, as_strings, as_text, show

_ATTRIBUTES: dict[str, Callable[[Any], Any]] = {
    "sex": as_sex,
    "born": as_date,
    "died": as_date,
    "popularity": as_count,
    "latitude": as_latitude,
    "longitude": as_longitude,
}
_IDENTIFYING = ("name", "aliases", "description", "url")
_LITERAL = ("id", "name", *NAME_PARTS)
"""There are people called Null, and Namibia is NA."""
_NAMING = {"name", "aliases", "surname"}
_DEATH = re.compile(r"(?:†|✝|(?:d|gest|died|mort)\b)", re.IGNORECASE)
"""A register with one column for both dates has `d. 1836` where the birth is unknown."""
_NO_VALUE = {"#N/A", "N/A", "n/a", "NA", "NULL", "null", "None", "nan", "NaN", "<NA>", "-", "?"}
"""What exports and people put in an empty cell."""


class Columns:
    """Reads the rows of one list. In one that `is_literal`, a value is just what it says."""

    def __init__(self, *, is_literal: bool = False) -> None:
        self._no_value = set() if is_literal else _NO_VALUE
        self._as_id = as_string if is_literal else as_id
        self._headings: tuple[str, ...] | None = None
        """Those of the last row."""
        self._fields: dict[str, str] = {}
        """For each heading so far, the field that it gives, or an empty string."""
        self._filled: Counter[str] = Counter()
        self._wordings: Counter[str] = Counter()
        self._unusable: dict[str, list[str]] = {}

    def entity(self, row: dict[str, Any]) -> Entity:
        """A value that its field cannot hold is kept as another column's is."""
        if (headings := tuple(row)) != self._headings:
            fields = fields_of(headings)
            if "id" not in fields.values() or _NAMING.isdisjoint(fields.values()):
                raise InvalidRow(f"expected the keys ['id', 'name'], found {show(list(row))}")
            self._fields |= {heading: fields.get(heading, "") for heading in headings}
            self._headings = headings
        values: dict[str, Any] = {}
        extra: list[tuple[str, str]] = []
        for heading, value in row.items():
            field = self._fields[heading]
            if (
                value is None
                or value == ""
                or (type(value) is str and value in self._no_value and field not in _LITERAL)
            ):
                continue
            if field == "born" and _DEATH.match(str(value)):
                field = "died"
            if field in LISTS:
                items = (as_ids if field == "related" else as_strings)(value, field)
                values[field] = tuple(dict.fromkeys((*values.get(field, ()), *items)))
            elif field in _ATTRIBUTES:
                try:
                    values[field] = _ATTRIBUTES[field](value)
                except NamesakeError as cause:
                    if isinstance(cause, UnclearDate):
                        values[field] = cause.year
                    self._unusable.setdefault(heading, []).append(str(cause))
                    extra.append((heading, _flat(value, heading)))
            elif field:
                read = self._as_id if field == "id" else _flat if field == "type" else as_string
                values[field] = read(value, field)
            elif text := _flat(value, heading):
                extra.append((heading, text))
                self._filled[heading] += 1
                self._wordings[heading] += is_wording(text)
        return _checked(values, extra)

    def __str__(self) -> str:
        groups: dict[str, list[str]] = {}
        for heading, field in self._fields.items():
            shown = show(heading)[1:-1]
            if field:
                group, shown = "Read", shown if shown.lower() == field else f"{shown} (as {field})"
            elif self._wordings[heading]:
                group = "Read as more description"
            else:
                group = "Kept, but not read (codes and URLs)" if self._filled[heading] else "Empty"
            groups.setdefault(group, []).append(shown)
        parts = [f"{group}: {', '.join(headings)}." for group, headings in groups.items()]
        notes = [
            f"Values of {show(heading)} that could not be read in full: {len(causes):,}. "
            f"They are kept as written. The first: {causes[0]}."
            for heading, causes in self._unusable.items()
        ]
        return "\n".join([" ".join(["The list's columns.", *parts]), *notes]) if parts else ""


def usable_entities(rows: Iterable[Any], *, is_literal: bool = False) -> tuple[Entity, ...]:
    """The entities that a file of documents describes in passing, without those that are bad."""
    columns, entities = Columns(is_literal=is_literal), []
    for row in rows:
        with suppress(InvalidRow):
            entities.append(columns.entity(row))
    return tuple(entities)


def entity_fields(entity: Entity) -> dict[str, Any]:
    """The row from which `Columns.entity` gets an entity back, without its empty fields."""
    values = ((key, getattr(entity, key)) for key in Entity.__match_args__ if key != "extra")
    given = {key: value for key, value in values if value not in (None, "", ())}
    return {"id": entity.id, "name": entity.name} | given | dict(entity.extra)


def _checked(values: dict[str, Any], extra: list[tuple[str, str]]) -> Entity:
    id = values.setdefault("id", "")
    parts = {part: values.pop(part) for part in NAME_PARTS if part in values}
    if whole := " ".join(filter(None, parts.values())):
        if not values.get("name"):
            values["name"] = whole
        elif len(parts) == 1 and "surname" in parts and whole not in values["name"]:
            values["name"] += f" {whole}"  # Beside `surname`, `name` is often the given name.
        elif len(parts) > 1 and whole not in (values["name"], *values.get("aliases", ())):
            values["aliases"] = (*values.get("aliases", ()), whole)
    if id in ("", NIL):
        raise InvalidRow(
            f"{show(id)} cannot be the id of the entity {show(values.get('name', ''))}"
        )
    if not any(map(values.get, _IDENTIFYING)):  # Most likely a title, a total or a footnote.
        raise InvalidRow(f"{show(id)} stands alone, with no name, alias, description or URL")
    return Entity(**values, extra=tuple(extra))


def _flat(value: Any, key: str) -> str:
    """Any JSON value as text."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return ", ".join(filter(None, (_flat(item, key) for item in value)))
    return "" if value is None or value != value else as_text(str(value), show(key)).strip()
