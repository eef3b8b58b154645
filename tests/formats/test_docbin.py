import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_namesake.formats import document_from_doc, read_labelled, read_rows
from spacy_namesake.records import NIL, Document, Mention


@pytest.fixture
def doc():
    return spacy.blank("xx")("Roy met Al and Bo")


def test_document_from_doc(doc):
    doc.ents = [Span(doc, n, n + 1, "PER", kb_id=id) for n, id in [(0, "Q1"), (2, NIL), (4, "")]]
    doc.spans["names"] = [doc[4:5], doc[0:3]]
    mentions = (Mention(0, 3, "Q1"), Mention(8, 10, NIL), Mention(15, 17))
    assert document_from_doc(doc, id="a") == Document("a", doc.text, mentions)
    in_group = document_from_doc(doc, id="a", spans_key="names")
    assert in_group.mentions == (Mention(15, 17), Mention(0, 10))
    assert document_from_doc(doc, id="a", spans_key="absent").mentions == ()


def test_labels_in_a_span_group_are_found(doc, write, labels):
    doc.ents = [Span(doc, 2, 3, "PER")]
    doc.spans["sc"] = [Span(doc, 0, 1, "PER", kb_id="Q1")]
    path = write("a.spacy", DocBin(docs=[doc]).to_bytes())
    assert labels(read_labelled(path).documents) == [("Roy", "Q1")]


def test_only_annotated_docs_have_mentions(doc, write):
    docbin = DocBin(docs=[doc])
    doc.ents = []
    docbin.add(doc)
    rows = read_rows(write("a.spacy", docbin.to_bytes()))
    assert [(row.document.id, row.has_mentions) for row in rows] == [("1", False), ("2", True)]
