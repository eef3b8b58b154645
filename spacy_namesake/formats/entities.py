"""Entity lists: ids with names, aliases, descriptions and attributes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import NamesakeError
from ..records import Entity
from .entity_rows import Columns, entity_fields
from .files import InvalidRow, Record, Source, extension, raise_faults
from .headings import LIST_TABLE
from .jsonl import read_json, write_json
from .recognition import (
    DATA_EXTENSIONS,
    XML_EXTENSIONS,
    files_below,
    is_about_texts,
    recognise_format,
)
from .tables import TABLE_EXTENSIONS, read_table, write_table
from .tei import read_tei, register_rows
from .tei.markup import read_markup
from .validation import list_cell, show

if TYPE_CHECKING:
    from spacy.kb import InMemoryLookupKB

_KB_FILES = ("contents", "strings.json")
_USUAL_COLUMNS = ("id", "name", "aliases", "description", "url")
_CODE = re.compile(r"[\d_:/]|^[a-z]+-")
_URL_OR_LIST = re.compile(r"^https?://|\|")


@dataclass(frozen=True)
class EntityList:
    """The contents of an entity list."""

    entities: list[Entity]
    columns: str = ""
    """What became of each of the file's columns, for a person to read."""


def read_entities(path: str | Path, *, encoding: str = "utf-8") -> list[Entity]:
    """Read a table, JSON, a TEI file or folder, or the folder of a saved `InMemoryLookupKB`."""
    return read_entity_list(path, encoding=encoding).entities


def read_entity_list(path: str | Path, *, encoding: str = "utf-8") -> EntityList:
    """`read_entities`, with an account of the columns."""
    source, columns = Source(path, encoding), Columns()
    entities: dict[str, Entity] = {}
    files = files_below(source.path, XML_EXTENSIONS) if source.is_folder else []
    if source.is_folder and not files:
        return EntityList(entities_from_spacy_kb(_load_spacy_kb(source.path)))
    format = "tei" if files else recognise_format(source)
    for file in map(source.below, files) if files else [source]:
        for record in _rows(file, format):
            try:
                entity = columns.entity(record.fields)
                earlier = entities.setdefault(entity.id, entity)
                if earlier is not entity and format == "tei":  # Each letter may list its people.
                    entities[entity.id] = max(earlier, entity, key=lambda each: len(repr(each)))
                elif earlier is not entity and earlier != entity:
                    raise InvalidRow(f"an earlier row describes {show(entity.id)} differently")
            except InvalidRow as cause:
                file.reject(record.line, cause)
    if format == "tei" and not entities and not source.faults:
        raise NamesakeError(
            f"{source.name} has no person, place or org with an id and a name. "
            "Give the file that holds the edition's listPerson, listPlace or listOrg."
        )
    raise_faults(source.faults, "or take bad rows out of the list")
    if source.is_headerless and not _fit_the_usual_order(list(entities.values())):
        first = next(iter(entities.values()))
        raise NamesakeError(
            f"{source.name} has no header, and its rows do not clearly hold an id, a name and a "
            f"description in that order: {show(first.id)} would be the id of {show(first.name)}. "
            f"Add a header line that names the columns, such as: {', '.join(_USUAL_COLUMNS)}."
        )
    return EntityList(list(entities.values()), str(columns))


def write_entities(path: str | Path, entities: Iterable[Entity]) -> None:
    """Write a table or JSON lines, by extension, which `read_entities` reads back."""
    if extension(path) not in TABLE_EXTENSIONS:
        write_json(path, map(entity_fields, entities))
        return
    rows = [
        {key: list_cell(value) if isinstance(value, tuple) else value for key, value in row.items()}
        for row in map(entity_fields, entities)
    ]
    header = list(dict.fromkeys([*_USUAL_COLUMNS, *(key for row in rows for key in row)]))
    write_table(path, header, (map(row.get, header) for row in rows))


def is_entity_list(path: str | Path, *, encoding: str = "utf-8") -> bool:
    """Whether a file or folder is for `read_entities`, and not for `read_labelled`."""
    source = Source(path, encoding, quiet=True)
    if source.is_folder:
        files = files_below(source.path, DATA_EXTENSIONS)
        is_kb = all((source.path / name).is_file() for name in _KB_FILES)
        return is_kb or all(is_entity_list(file, encoding=encoding) for file in files)
    if recognise_format(source) != "tei":
        return not is_about_texts(source)
    return not any(
        "entity" in span for row in read_tei(source) for span in row.fields.get("mentions", ())
    )


def entities_from_spacy_kb(kb: "InMemoryLookupKB") -> list[Entity]:
    """A KB's entities. Each is named by the alias that most surely means it."""
    ranked: dict[str, list[tuple[float, int, str]]] = {id: [] for id in kb.get_entity_strings()}
    for alias in kb.get_alias_strings():
        for candidate in kb.get_alias_candidates(alias):
            ranked[candidate.entity_].append((-candidate.prior_prob, -len(alias), alias))
    entities = []
    for id in sorted(ranked):
        name, *aliases = [alias for *_, alias in sorted(ranked[id])] or [""]
        entities.append(Entity(id, name, tuple(aliases)))
    return entities


def _rows(source: Source, format: str | None) -> Iterator[Record]:
    if format == "tei":
        return register_rows(read_markup(source).root)
    if format not in (None, "csv"):
        raise NamesakeError(f"{source.name} is not an entity list. Give a table, JSON or TEI.")
    return read_table(source, LIST_TABLE) if format else read_json(source)


def _fit_the_usual_order(entities: list[Entity]) -> bool:
    """Whether the ids could not be names, and the names could be neither ids nor descriptions.

    A first row whose id alone has no digit is a header in other words, such as `kunden_nr`.
    """

    def capitalised(texts: Iterable[str]) -> float:
        words = [word for text in texts for word in text.split()]
        return sum(word[0].isupper() and not _CODE.search(word) for word in words) / (
            len(words) or 1
        )

    descriptions = [entity.description for entity in entities if entity.description]
    numbered = [any(map(str.isdigit, entity.id)) for entity in entities]
    names = capitalised(entity.name for entity in entities)
    return (
        all(_CODE.search(entity.id) and " " not in entity.id for entity in entities)
        and (numbered[0] or len(numbered) == 1 or not all(numbered[1:]))
        and names >= 2 / 3
        and capitalised(descriptions) < names
        and not any(_URL_OR_LIST.search(description) for description in descriptions)
    )


def _load_spacy_kb(folder: Path) -> "InMemoryLookupKB":
    if not all((folder / name).is_file() for name in _KB_FILES):
        raise NamesakeError(
            f"{folder} holds no TEI, and is not a saved InMemoryLookupKB. "
            "In a pipeline, that is the folder entity_linker/kb."
        )
    from spacy.kb import InMemoryLookupKB
    from spacy.vocab import Vocab

    kb = InMemoryLookupKB(Vocab(), entity_vector_length=1)  # Loading sets the true length.
    try:
        kb.from_disk(folder)
    except (OSError, ValueError) as error:
        raise NamesakeError(f"Cannot read the KB in {folder}: {error} Save it again.") from error
    return kb
