from collections import Counter

import pytest

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import read_labelled
from spacy_namesake.records import NIL, Entity

ROY = {"text": "Roy", "start": 0, "end": 3}
URL = "https://en.wikipedia.org/wiki/Roy_(singer)"


@pytest.mark.parametrize(
    ("answer", "accept", "entity"),
    [
        ("accept", ["Q1"], "Q1"),
        ("accept", ["NIL_otherLink"], NIL),
        ("accept", ["NIL_ambiguous"], None),
        ("accept", ["Q1", "Q2"], None),
        ("accept", [], None),
        ("ignore", ["Q1"], None),
        ("reject", ["Q1"], None),
    ],
)
def test_prodigy_answers(write, labels, answer, accept, entity):
    row = {"text": "Roy", "spans": [{**ROY, "kb_id": "guess"}], "accept": accept, "answer": answer}
    assert labels(read_labelled(write("a.jsonl", [row])).documents) == [("Roy", entity)]


def test_a_real_prodigy_export(samples, labels):
    found = Counter(labels(read_labelled(samples / "emerson-prodigy.jsonl").documents))
    assert found == {("Emerson", id): 10 for id in ("Q312545", "Q48226", "Q215952")}


def test_span_groups_from_doc_to_json(write, labels):
    row = {"text": "Roy", "spans": {"sc": [{"start": 0, "end": 3, "kb_id": "Q1"}]}, "tokens": []}
    assert labels(read_labelled(write("a.jsonl", [row])).documents) == [("Roy", "Q1")]


def test_namesakes_entities(write, labels):
    spans = [{**ROY, "tag": "Same"}, {**ROY, "start": 8, "end": 11, "tag": "Other"}]
    page = {"pagename": "Roy_(singer)", "pageid": 5, "title": "Roy (singer)", "url": URL}
    labelled = read_labelled(write("a.jsonl", [{**page, "text": "Roy met Roy", "entities": spans}]))
    assert labels(labelled.documents) == [("Roy", "Roy (singer)"), ("Roy", None)]
    assert labelled.entities == [Entity("Roy (singer)", "Roy", url=URL)]


def test_namesakes_news_rows_join_by_text(write, labels):
    tag = {"pageid": 5, "pagetitle": "Roy_(singer)", "url": URL}
    spans = [{**ROY, "tag": tag}, {**ROY, "start": 8, "end": 11}]
    rows = [{"id_text": 1, "text": "Roy met Roy", "urls": [], "entity": span} for span in spans]
    [document] = read_labelled(write("a.jsonl", rows)).documents
    assert labels([document]) == [("Roy", "Roy (singer)"), ("Roy", NIL)]


def test_namesakes_backlinks(write, labels):
    row = {
        "pageid": 1,
        "title": "T",
        "content": "[[Roy (singer) | Roy]] met [[Al]].",
        "mentions": [],
    }
    [document] = read_labelled(write("a.jsonl", [row])).documents
    assert document.text == "Roy met Al."
    assert labels([document]) == [("Roy", "Roy (singer)"), ("Al", "Al")]


def test_wikilinks(write, labels):
    link = {"word": "Roy", "wikiId": 5, "wikiurl": URL}
    rows = [
        {**link, "left_context": "I saw ", "right_context": ["sing", "."]},
        {**link, "right_context": ["sang"], "right_context_text": "Sang!"},
    ]
    labelled = read_labelled(write("a.json", rows))
    assert [document.text for document in labelled.documents] == ["I saw Roy sing .", "Roy Sang!"]
    assert labels(labelled.documents) == [("Roy", "5")] * 2
    assert labelled.entities == [Entity("5", "Roy", url=URL)]


def test_a_named_layout_says_which_keys_it_expected(write):
    with pytest.raises(NamesakeError, match=r"keys \['word', 'wikiId'\], found \['text'\]"):
        read_labelled(write("a.jsonl", [{"text": "Roy"}]), format="wikilinks")


def test_a_folder_of_wikilinks_whose_urls_have_fragments(write, labels):
    for name in ("0", "1"):
        path = write(f"train/{name}", [{"word": "Roy", "wikiId": 5, "wikiurl": f"{URL}#Life"}])
    labelled = read_labelled(path.parent)
    assert [document.id for document in labelled.documents] == ["0:1", "1:1"]
    assert labelled.entities == [Entity("5", "Roy", url=URL)]
