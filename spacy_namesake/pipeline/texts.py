"""Unlabelled texts, as a stream of documents that have their mentions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from ..base.progress import progress
from ..errors import NamesakeError
from ..formats import Row, document_from_doc, read_rows
from ..linker import batched
from ..records import Document, Mention

Unlabelled: TypeAlias = Iterable[Doc | Document | Row | str] | DocBin | str | Path
"""A string alone is a path. In a list, it is a text."""

# spaCy's trained components need about a gigabyte for a text of this length.
_LONGEST_PIECE = 100_000


class Consumer(Protocol):
    """The component that the mentions are for."""

    name: str
    spans_key: str | None
    labels_discard: frozenset[str]


def stream_texts(
    source: Unlabelled,
    nlp: Language,
    linker: Consumer,
    *,
    encoding: str = "utf-8",
    on_invalid: Callable[[str], None] | None = None,
) -> Iterator[Document]:
    """Each text with its mentions, and without their labels, in order and a batch at a time.

    A text that comes without spans gets them from the components of `nlp` that precede `linker`.
    """
    if isinstance(source, str | Path):
        rows = read_rows(source, encoding=encoding, on_invalid=on_invalid, shards=True)
    else:
        rows = _python_rows(source, linker)
    for group in batched(progress(rows, "Reading texts"), lambda row: row.document):
        raw = [row.document for row in group if not row.has_mentions]
        docs = annotated(nlp, raw, before=linker.name)
        for row in group:
            given = (m for m in row.document.mentions if m.label not in linker.labels_discard)
            mentions = given if row.has_mentions else _names(next(docs), linker)
            yield replace(row.document, mentions=tuple(mentions))


def with_found_names(nlp: Language, linker: Consumer, rows: Iterable[Row]) -> Iterator[Row]:
    """After each row's own mentions, add those that the pipeline finds apart from them."""
    for group in batched(rows, lambda row: row.document):
        docs = annotated(nlp, (row.document for row in group), before=linker.name)
        for row, doc in zip(group, docs, strict=True):
            given = row.document.mentions
            taken = {offset for mention in given for offset in range(mention.start, mention.end)}
            found = (m for m in _names(doc, linker) if taken.isdisjoint(range(m.start, m.end)))
            document = replace(row.document, mentions=(*given, *found))
            yield replace(row, document=document, spans=row.spans or ())


def annotated(nlp: Language, documents: Iterable[Document], before: str = "") -> Iterator[Doc]:
    """Run a pipeline, up to the component `before`, over texts of any length."""
    later = nlp.pipe_names[nlp.pipe_names.index(before) :] if before in nlp.pipe_names else []
    documents, again = tee(documents)
    pieces = (piece for document in documents for piece in _pieces(document.text))
    docs = []
    for doc, is_last in nlp.pipe(pieces, as_tuples=True, disable=later):
        docs.append(doc)
        if is_last:
            whole = doc if len(docs) == 1 else Doc.from_docs(docs, ensure_whitespace=False)
            document, docs = next(again), []
            if document.date or document.involves:
                whole.user_data |= {"date": document.date, "involves": document.involves}
            yield whole


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Cut after a line if possible, so as not to part a name. Each piece says if it is the last."""
    start = 0
    while len(text) - start > _LONGEST_PIECE:
        earliest, latest = start + _LONGEST_PIECE // 2, start + _LONGEST_PIECE
        places = ((text.rfind(gap, earliest, latest), gap) for gap in ("\n", ". ", "。", " "))
        end = next((place + len(gap) for place, gap in places if place >= 0), latest)
        yield text[start:end], False
        start = end
    yield text[start:], True


def _python_rows(source: Any, linker: Consumer) -> Iterator[Row]:
    if isinstance(source, DocBin):
        source = source.get_docs(Vocab())
    for number, item in enumerate([source] if isinstance(source, Doc | Document) else source, 1):
        if isinstance(item, Row):
            yield item
            continue
        if isinstance(item, str):
            document, has_mentions = Document(str(number), item), False
        elif isinstance(item, Doc):
            spans = _spans(item, linker)
            id = str(item.user_data.get("id", number))
            document, has_mentions = document_from_doc(item, spans or (), id=id), spans is not None
        elif isinstance(item, Document):
            mentions = tuple(replace(mention, entity=None) for mention in item.mentions)
            document, has_mentions = replace(item, mentions=mentions), bool(mentions)
        else:
            raise NamesakeError(
                f"Item {number} of the texts is a {type(item).__name__}. Give strings or Docs, or "
                "the path of one file or folder."
            )
        yield Row(document, {}, [{}] * len(document.mentions) if has_mentions else None)


def _names(doc: Doc, linker: Consumer) -> Iterable[Mention]:
    spans = (span for span in _spans(doc, linker) or () if span.label_ not in linker.labels_discard)
    return document_from_doc(doc, spans).mentions


def _spans(doc: Doc, linker: Consumer) -> Iterable[Span] | None:
    """None if nothing has looked for names in the Doc."""
    if linker.spans_key is not None:
        return doc.spans.get(linker.spans_key)
    return doc.ents if doc.has_annotation("ENT_IOB") else None
