"""Read and write labelled mentions, entity lists, and the documents to link."""

from .conversion import Conversion, convert
from .docbin import document_from_doc
from .documents import Row, read_rows
from .entities import (
    EntityList,
    entities_from_spacy_kb,
    is_entity_list,
    read_entities,
    read_entity_list,
    write_entities,
)
from .labelled import Labelled, read_labelled, write_labelled
from .labels import is_plain_id
from .links import write_links
from .readers import FORMATS, find_shards

__all__ = [
    "FORMATS",
    "Conversion",
    "EntityList",
    "Labelled",
    "Row",
    "convert",
    "document_from_doc",
    "entities_from_spacy_kb",
    "find_shards",
    "is_entity_list",
    "is_plain_id",
    "read_entities",
    "read_entity_list",
    "read_labelled",
    "read_rows",
    "write_entities",
    "write_labelled",
    "write_links",
]
