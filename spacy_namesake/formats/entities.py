"""Entity lists: ids with names, aliases, descriptions and URLs."""

import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import NamesakeError
from ..records import NIL, Entity
from .files import InvalidRow, Source, extension, raise_faults
from .jsonl import read_json, write_json
from .labelled import recognise_format
from .mention_tables import UNLABELLED_TABLE
from .tables import TABLE_EXTENSIONS, Layout, has_header, read_table, write_table
from .validation import LIST_SEPARATOR, as_id, as_ids, require, show

if TYPE_CHECKING:
    from spacy.kb import InMemoryLookupKB

_COLUMNS = ("id", "name", "aliases", "description", "url")
_SYNONYMS = {"qid": "id", "kb_id": "id", "entity_id": "id", "alias": "aliases"}
_TABLE = Layout(
    {column: column for column in _COLUMNS} | _SYNONYMS,
    required=("id",),
    headerless=("id", "name", "description"),
)
_CODE = re.compile(r"[\d_:/]|^[a-z]+-")
_URL_OR_LIST = re.compile(r"^https?://|\|")


def read_entities(path: str | Path, *, encoding: str = "utf-8") -> list[Entity]:
    """Read a table, JSON, or the folder of a saved `InMemoryLookupKB`."""
    if Path(path).is_dir():
        return entities_from_spacy_kb(_load_spacy_kb(Path(path)))
    source = Source(path, encoding)
    is_table = extension(path) in TABLE_EXTENSIONS
    entities: dict[str, Entity] = {}
    for record in read_table(source, _TABLE) if is_table else read_json(source):
        try:
            entity = _to_entity(record.fields)
            if entities.setdefault(entity.id, entity) != entity:
                raise InvalidRow(f"an earlier row describes {show(entity.id)} differently")
        except InvalidRow as cause:
            source.reject(record.line, cause)
    raise_faults(source.faults, "or take bad rows out of the list")
    if source.is_headerless and not _fit_the_usual_order(list(entities.values())):
        first = next(iter(entities.values()))
        raise NamesakeError(
            f"{source.name} has no header, and its rows do not clearly hold an id, a name and a "
            f"description in that order: {show(first.id)} would be the id of {show(first.name)}. "
            f"Add a header line that names the columns, from: {', '.join(_COLUMNS)}."
        )
    return list(entities.values())


def write_entities(path: str | Path, entities: Iterable[Entity]) -> None:
    """Write a table or JSON lines, by extension, which `read_entities` reads back."""
    if extension(path) in TABLE_EXTENSIONS:
        rows = (
            [e.id, e.name, LIST_SEPARATOR.join(e.aliases), e.description, e.url] for e in entities
        )
        write_table(path, _COLUMNS, rows)
    else:
        write_json(path, map(asdict, entities))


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


def _to_entity(fields: dict[str, Any]) -> Entity:
    require(fields, ("id",) if "aliases" in fields else ("id", "name"))
    id, name, description, url = (
        as_id(fields.get(key), key) for key in ("id", "name", "description", "url")
    )
    if id in ("", NIL):
        raise InvalidRow(f"{show(id)} cannot be the id of the entity {show(name)}")
    entity = Entity(id, name, tuple(as_ids(fields.get("aliases"), "aliases")), description, url)
    if entity == Entity(id):  # Most likely a title or a footnote.
        raise InvalidRow(f"{show(id)} stands alone, with no name, alias, description or URL")
    return entity


def _fit_the_usual_order(entities: list[Entity]) -> bool:
    """Whether the ids could not be names, and the names could be neither ids nor descriptions."""

    def capitalised(texts: Iterable[str]) -> float:
        words = [word for text in texts for word in text.split()]
        return sum(word[0].isupper() and not _CODE.search(word) for word in words) / (
            len(words) or 1
        )

    descriptions = [entity.description for entity in entities if entity.description]
    names = capitalised(entity.name for entity in entities)
    return (
        all(_CODE.search(entity.id) and " " not in entity.id for entity in entities)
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
