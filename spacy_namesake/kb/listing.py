"""An entity list's rows as columns, and back."""

import json
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any

import numpy as np

from ..base.attributes import as_type, as_year
from ..base.columns import Array, Ragged, Strings
from ..reading.contexts import id_keys
from ..reading.years import year_range
from ..records import Entity
from .entities import Sources
from .examples import Examples

_DETAILS = ("type", "born", "died", "popularity", "related", "extra", "latitude", "longitude")


def listed(entities: Sequence[Entity], examples: Ragged[Examples]) -> Sources:
    """A row for each entity, with these examples."""
    ids = Strings.of(entity.id for entity in entities)
    related = _nested([entity.related for entity in entities])
    return Sources(
        key=id_keys(ids),
        id=ids,
        is_stranger=np.zeros(len(entities), bool),
        name=Strings.of(entity.name for entity in entities),
        aliases=_nested([entity.aliases for entity in entities]),
        description=Strings.of(entity.description for entity in entities),
        url=Strings.of(entity.url for entity in entities),
        type=Strings.of(as_type(entity.type) for entity in entities),
        sex=Strings.of(entity.sex for entity in entities),
        born=np.array([as_year(entity.born) for entity in entities], np.float32),
        died=np.array([as_year(entity.died) for entity in entities], np.float32),
        described_years=year_range([entity.about for entity in entities]),
        popularity=np.array([entity.popularity for entity in entities], np.float32),
        position=np.array([(e.latitude, e.longitude) for e in entities], np.float32).reshape(-1, 2),
        related=Ragged(related.offsets, id_keys(related.values)),
        details=Strings.of(map(_details, entities)),
        examples=examples,
    )


def unlisted(ids: Strings, keys: Array, examples: Ragged[Examples]) -> Sources:
    """Rows that have only examples. Those with an empty id are strangers."""
    blank = listed([Entity("")], examples[np.arange(0)]).replace(details=Strings.of([""]))
    columns = {n: c[np.zeros(len(ids), int)] for n, c in vars(blank).items() if n != "examples"}
    own = {"key": keys, "id": ids, "is_stranger": ids.lengths == 0, "examples": examples}
    return Sources(**columns | own)


def as_entities(select: Callable[[Callable[[Sources], Any]], Any]) -> list[Entity]:
    """What `listed` was given, for the rows of which `select` gives a column.

    An unlisted row gives an entity with only an id.
    """
    nested = select(attrgetter("aliases"))
    aliases, bounds = nested.values.tolist(), pairwise(nested.offsets.tolist())
    columns = "id", "name", "description", "url", "sex", "details"
    return [
        Entity(id, name, tuple(aliases[a:b]), text, url, sex=sex, **json.loads(details or "{}"))
        for (a, b), id, name, text, url, sex, details in zip(
            bounds, *(select(attrgetter(column)).tolist() for column in columns), strict=True
        )
    ]


def _details(entity: Entity) -> str:
    values = ((field, getattr(entity, field)) for field in _DETAILS)
    given = {field: value for field, value in values if value not in ("", (), None)}
    return json.dumps(given, separators=(",", ":")) if given else "{}"


def _nested(rows: Sequence[Sequence[str]]) -> Ragged[Strings]:
    strings = Strings.of(string for row in rows for string in row)
    return Ragged.from_lengths(np.fromiter(map(len, rows), np.int64), strings)
