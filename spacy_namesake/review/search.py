"""Find entities by the words that a person types."""

import re
from collections.abc import Iterable

from anyascii import anyascii

from ..formats import is_plain_id
from ..records import Entity

_WORD = re.compile(r"[a-z0-9]+")


class Directory:
    """Entities under the beginnings of the words of their ids, names and descriptions."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[str, str]] = {}

    def __contains__(self, id: str) -> bool:
        return id in self._entries

    def add(self, entities: Iterable[Entity]) -> None:
        added = {}
        for entity in entities:
            names = _spaced(" ".join([entity.name, *entity.aliases, entity.id]))
            added[entity.id] = names, names + _spaced(f"{entity.about} {entity.born} {entity.died}")
        self._entries = self._entries | added  # Another thread may be reading the old one.

    def find(self, query: str) -> list[str]:
        """The ids of those that have every word, the best fitting names first."""
        words = [f" {word}" for word in _spaced(query).split()]
        found = list(self._entries.items()) if words else []
        for word in words:
            found = [entry for entry in found if word in entry[1][1]]

        def rank(id: str, names: str) -> tuple[bool, int, int]:
            fit = sum((word in names) + (f"{word} " in names) for word in words)
            return id != query.strip(), -fit, len(names)

        return [id for id, _ in sorted(found, key=lambda entry: rank(entry[0], entry[1][0]))]


def id_for(name: str) -> str:
    """An id for a new entity. Not "nan" for Nan, which a table would take for a missing value."""
    slug = "-".join(_spaced(name).split()) or name
    return slug if is_plain_id(slug) else f"{slug}-1"


def _spaced(text: str) -> str:
    return f" {' '.join(_WORD.findall(anyascii(text).lower()))} "
