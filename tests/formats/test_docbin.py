import datetime

import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_namesake.formats import document_from_doc, read_labelled, read_rows
from spacy_namesake.records import Document, Mention


@pytest.fixture
def doc():
    return spacy.blank("xx")("Roy met Al and Bo")


def test_document_from_doc(doc):
    doc.ents = [Span(doc, n, n + 1, label) for n, label in [(0, "PER"), (2, "NAME")]]
    doc.user_data |= {"date": datetime.date(1848, 11, 6), "involves": ["Q1", 2]}
    mentions = (Mention(0, 3, label="PER"), Mention(8, 10))
    expected = Document("a", doc.text, mentions, "1848-11-06", ("Q1", "2"))
    assert document_from_doc(doc, doc.ents, id="a") == expected


def test_a_docs_date_of_another_kind_is_passed_over_with_a_warning(doc, caplog):
    doc.user_data["date"] = "yesterday"
    assert document_from_doc(doc, ()).date == ""
    assert "doc.user_data: 'yesterday' is not a date" in caplog.text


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
