"""Labelled data and entity lists, in any of the forms that Python users have them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from spacy.kb import InMemoryLookupKB
from spacy.tokens import Doc

from ..errors import NamesakeError
from ..formats import document_from_doc, entities_from_spacy_kb, read_entities, read_labelled
from ..records import Document, Entity

Labelled: TypeAlias = Iterable[Doc | Document] | str | Path | None
Listed: TypeAlias = Iterable[Entity] | InMemoryLookupKB | str | Path | None


def as_documents(source: Labelled, spans_key: str | None) -> list[Document]:
    """A Doc's id is `doc.user_data["id"]`, or else its place in the list, from 1."""
    if isinstance(source, str | Path):
        return read_labelled(source).documents
    items: Iterable[Any] = [source] if isinstance(source, Doc | Document) else source or ()
    documents = []
    for number, item in enumerate(items, 1):
        if isinstance(item, Doc):
            item = document_from_doc(
                item, id=str(item.user_data.get("id", number)), spans_key=spans_key
            )
        elif not isinstance(item, Document):
            raise NamesakeError(
                f"Item {number} of the labelled data is a {type(item).__name__}. Give Docs whose "
                "entities have a kb_id_, or the path of a file."
            )
        documents.append(item)
    return documents


def as_entities(source: Listed) -> list[Entity]:
    if isinstance(source, str | Path):
        return read_entities(source)
    if isinstance(source, InMemoryLookupKB):
        return entities_from_spacy_kb(source)
    entities = list(source or ())
    if wrong := [type(item).__name__ for item in entities if not isinstance(item, Entity)]:
        raise NamesakeError(
            f"The entity list holds a {wrong[0]}. Give spacy_namesake.Entity objects."
        )
    return entities
