"""Entity lists: ids with names, aliases, descriptions and attributes."""

import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import NamesakeError
from ..records import Entity
from .entity_rows import Columns, entity_fields
from .files import InvalidRow, Source, extension, raise_faults
from .headings import LIST_TABLE
from .jsonl import read_json, write_json
from .labelled import recognise_format
from .mention_tables import UNLABELLED_TABLE
from .tables import TABLE_EXTENSIONS, has_header, read_table, write_table
from .validation import list_cell, show

if TYPE_CHECKING:
    from spacy.kb import InMemoryLookupKB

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
    """Read a table, JSON, or the folder of a saved `InMemoryLookupKB`."""
    return read_entity_list(path, encoding=encoding).entities


def read_entity_list(path: str | Path, *, encoding: str = "utf-8") -> EntityList:
    """`read_entities`, with an account of the columns."""
    if Path(path).is_dir():
        return EntityList(entities_from_spacy_kb(_load_spacy_kb(Path(path))))
    source, columns = Source(path, encoding), Columns()
    is_table = extension(path) in TABLE_EXTENSIONS
    entities: dict[str, Entity] = {}
    for record in read_table(source, LIST_TABLE) if is_table else read_json(source):
        try:
            entity = columns.entity(record.fields)
            if (
                earlier := entities.setdefault(entity.id, entity)
            ) is not entity and earlier != entity:
                raise InvalidRow(f"an earlier row describes {show(entity.id)} differently")
        except InvalidRow as cause:
            source.reject(record.line, cause)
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
    """Whether a file is for `read_entities`, and not for `read_labelled`: it holds no texts."""
    if Path(path).is_dir():
        return True
    source = Source(path, encoding)
    format = recognise_format(source)
    if format is not None:
        return format == "csv" and not has_header(source, UNLABELLED_TABLE)
    with closing(read_json(source)) as records:
        first = next(records, None)
    return first is not None and first.fields.keys().isdisjoint(("text", "content", "word"))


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
    if not all((folder / name).is_file() for name in ("contents", "strings.json")):
        raise NamesakeError(
            f"{folder} is not a saved InMemoryLookupKB: it lacks contents or strings.json. "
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
