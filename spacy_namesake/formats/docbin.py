"""spaCy's Docs and DocBin files. spaCy is slow to import, so that waits until a file needs it."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import NamesakeError
from ..records import Document, Mention
from .files import Record, Source, open_output
from .spans import place_fields
from .validation import circumstances

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

_SPANS_KEY = "mentions"
_LABEL = "MENTION"
_CANDIDATES_KEY = "namesake_candidates"
_CIRCUMSTANCES = ("date", "involves")
_BLANK_LABELS = (_LABEL, "NAME")
"""An entity of a Doc needs a label. These are the writer's and the finder's, and say nothing."""
_USER_DATA = Source("doc.user_data")


def document_from_doc(doc: "Doc", spans: Iterable["Span"], *, id: str = "") -> Document:
    """A Doc's text, date and `involves`, with an unlabelled mention for each span, in order."""
    mentions = tuple([Mention(s.start_char, s.end_char, None, None, _ner_label(s)) for s in spans])
    if not (given := _circumstances(doc)):
        return Document(id, doc.text, mentions)
    return Document(id, doc.text, mentions, *circumstances(_USER_DATA, 0, given))


def read_docbin(source: Source) -> Iterator[Record]:
    """A record a Doc. It has no `mentions` where nothing has looked for entities in the Doc."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    source.unit = "doc "
    with source.open_binary() as stream:
        data = stream.read()
    try:
        docs = DocBin().from_bytes(data).get_docs(Vocab())
    except (ValueError, KeyError, TypeError) as error:
        raise NamesakeError(
            f"{source.name} is not a whole DocBin. Save it again with DocBin.to_disk."
        ) from error
    for number, doc in enumerate(docs, 1):
        fields: dict[str, Any] = {"id": doc.user_data.get("id", str(number)), "text": doc.text}
        fields |= _circumstances(doc)
        if (spans := _annotated_spans(doc)) is not None:
            lists = dict(doc.user_data.get(_CANDIDATES_KEY, ()))
            fields["mentions"] = [
                _span_fields(fields["text"], span, lists.get((span.start_char, span.end_char)))
                for span in spans
            ]
        yield Record(number, fields, whole=True)


def write_docbin(path: str | Path, documents: Iterable[Document]) -> None:
    """Write mentions as `doc.ents`, and also as a span group where some overlap."""
    import spacy
    from spacy.tokens import Doc, DocBin
    from spacy.util import filter_spans

    nlp = spacy.blank("xx")
    docbin = DocBin(store_user_data=True)
    for document in documents:
        words, spaces = _tokens(document, nlp.tokenizer(document.text))
        doc = Doc(nlp.vocab, words, spaces)
        found = (
            doc.char_span(m.start, m.end, m.label or _LABEL, m.entity or "")
            for m in document.mentions
        )
        spans = [span for span in found if span is not None]
        doc.set_ents(filter_spans(spans))
        if len(doc.ents) < len(spans):
            doc.spans[_SPANS_KEY] = spans
        doc.user_data["id"] = document.id
        doc.user_data |= {key: value for key in _CIRCUMSTANCES if (value := getattr(document, key))}
        doc.user_data[_CANDIDATES_KEY] = [
            (m.span, m.candidates) for m in document.mentions if m.candidates is not None
        ]
        docbin.add(doc)
    with open_output(path) as stream:
        stream.write(docbin.to_bytes())


def _circumstances(doc: "Doc") -> dict[str, Any]:
    return {key: doc.user_data[key] for key in _CIRCUMSTANCES if key in doc.user_data}


def _ner_label(span: "Span") -> str:
    label = span.label_
    return "" if label in _BLANK_LABELS else label


def _annotated_spans(doc: "Doc") -> list["Span"] | None:
    if _SPANS_KEY in doc.spans:
        return list(doc.spans[_SPANS_KEY])
    grouped = [span for group in doc.spans.values() for span in group]
    # Labels are not passed over for the unlabelled entities that an NER model left beside them.
    if labelled := [span for span in grouped if span.kb_id]:
        return list(doc.ents) if any(ent.kb_id for ent in doc.ents) else labelled
    return list(doc.ents) if doc.has_annotation("ENT_IOB") else grouped or None


def _span_fields(text: str, span: "Span", candidates: Iterable[str] | None) -> dict[str, Any]:
    fields = place_fields(text, span.start_char, span.end_char)
    if label := _ner_label(span):
        fields["label"] = label
    if span.kb_id:
        fields["entity"] = span.kb_id_
    if candidates is not None:
        fields["candidates"] = list(candidates)
    return fields


def _tokens(document: Document, tokenized: "Doc") -> tuple[list[str], list[bool]]:
    """The tokenizer's words and trailing spaces, cut so that every mention is whole tokens."""
    starts = {mention.start for mention in document.mentions}
    ends = {mention.end for mention in document.mentions}
    cuts = {cut for token in tokenized for cut in (token.idx, token.idx + len(token))}
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise(sorted({0, len(document.text), *cuts, *starts, *ends})):
        piece = document.text[start:end]
        if piece == " " and spaces and not spaces[-1] and start not in starts and end not in ends:
            spaces[-1] = True
        else:
            words.append(piece)
            spaces.append(False)
    return words, spaces
