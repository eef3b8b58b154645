"""Labelled data and entity lists, in any of the forms that Python users have them."""

from collections.abc import Container, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from spacy.kb import InMemoryLookupKB
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import NamesakeError
from ..formats import (
    EntityList,
    document_from_doc,
    entities_from_spacy_kb,
    read_entity_list,
    read_labelled,
)
from ..records import NIL, Document, Entity

Labelled: TypeAlias = Iterable[Doc | Document] | DocBin | str | Path | None
Listed: TypeAlias = Iterable[Entity] | EntityList | InMemoryLookupKB | str | Path | None


def as_documents(
    source: Labelled, spans_key: str | None, labels_discard: Container[str] = ()
) -> list[Document]:
    """A Doc's id is `doc.user_data["id"]`, or else its place in the list, from 1."""
    if isinstance(source, str | Path):
        return read_labelled(source).documents
    if isinstance(source, DocBin):
        source = source.get_docs(Vocab())
    items: Iterable[Any] = [source] if isinstance(source, Doc | Document) else source or ()
    documents = []
    for number, item in enumerate(items, 1):
        if isinstance(item, Doc):
            item = _document(item, number, spans_key, labels_discard)
        elif not isinstance(item, Document):
            raise NamesakeError(
                f"Item {number} of the labelled data is a {type(item).__name__}. Give Docs whose "
                "entities have a kb_id_, or the path of a file."
            )
        documents.append(item)
    return documents


def as_entity_list(source: Listed) -> EntityList:
    """The entities and, for a file, what became of its columns."""
    if isinstance(source, EntityList):
        return source
    if isinstance(source, str | Path):
        return read_entity_list(source)
    if isinstance(source, InMemoryLookupKB):
        return EntityList(entities_from_spacy_kb(source))
    entities = [source] if isinstance(source, Entity) else list(source or ())
    if wrong := [type(item).__name__ for item in entities if not isinstance(item, Entity)]:
        raise NamesakeError(
            f"The entity list holds a {wrong[0]}. Give spacy_namesake.Entity objects."
        )
    return EntityList(entities)


def _document(
    doc: Doc, number: int, spans_key: str | None, labels_discard: Container[str]
) -> Document:
    """Dates and numbers are no mentions when linking, so they are none here, unless labelled."""
    spans = [
        span
        for span in (doc.ents if spans_key is None else doc.spans.get(spans_key, ()))
        if span.kb_id_ not in ("", NIL) or span.label_ not in labels_discard
    ]
    document = document_from_doc(doc, spans, id=str(doc.user_data.get("id", number)))
    pairs = zip(document.mentions, spans, strict=True)
    return replace(document, mentions=tuple(replace(m, entity=s.kb_id_ or None) for m, s in pairs))
