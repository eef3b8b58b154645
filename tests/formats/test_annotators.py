import json

import pytest

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import read_labelled, read_rows
from spacy_namesake.records import NIL, Mention

TEXT = "🎾🎾 Roy met Al Lee"


def task(*results, **annotation):
    annotations = [{"result": list(results), **annotation}]
    return {"id": 4, "data": {"body": TEXT, "date": "1967"}, "annotations": annotations}


def result(id, start, end, **value):
    return {"id": id, "value": {"start": start, "end": end, **value}}


@pytest.mark.parametrize("shift", [0, 2], ids=["characters", "utf-16"])
@pytest.mark.parametrize(
    "id", [{"text": ["Q1"]}, {"choices": ["Q1"]}, {"taxonomy": [["Players", "Q1"]]}]
)
def test_label_studios_results_with_one_id_are_one_span(write, shift, id):
    place = 3 + shift, 6 + shift
    tasks = [
        task(result("a", *place, text="Roy", labels=["Player"]), result("a", *place, **id)),
        task(
            result("b", 11 + shift, 13 + shift, text="Al", labels=["Player"]), {"type": "relation"}
        ),
        task(result("c", *place, text="Roy", labels=["Q2"]), was_cancelled=True),
    ]
    [document] = read_labelled(write("a.json", json.dumps(tasks))).documents
    assert (document.id, document.text, document.date) == ("4", TEXT, "1967")
    assert document.mentions == (
        Mention(3, 6, "Q1", label="Player"),
        Mention(11, 13, label="Player"),
    )


@pytest.mark.parametrize(
    "row",
    [
        task(result("a", 5, 8, labels=["Q1"]), result("b", 13, 19, labels=["PER", "NIL"])),
        {"text": TEXT, "label": [[3, 6, "Q1"], [11, 17, "NIL"]], "Comments": []},
        {"data": TEXT, "label": [[5, 8, "Q1"], [13, 19, "nil"]]},
        {
            "text": TEXT,
            "entities": [
                {"id": 1, "start_offset": 3, "end_offset": 6, "label": "Q1"},
                {"id": 2, "start_offset": 11, "end_offset": 17, "label": "NIL"},
            ],
        },
        {
            "text": TEXT,
            "label": [
                {"start": 5, "end": 8, "text": "Roy", "labels": ["Q1"]},
                {"start": 13, "end": 19, "text": "Al Lee", "labels": ["NIL"]},
            ],
        },
    ],
)
def test_a_label_is_the_entity(write, labels, row):
    path = write("a.jsonl", [row])
    assert labels(read_labelled(path).documents) == [("Roy", "Q1"), ("Al Lee", NIL)]
    assert labels(row.document for row in read_rows(path)) == [("Roy", None), ("Al Lee", None)]


def test_an_ner_label_is_no_entity(write):
    path = write(
        "a.jsonl", [{"text": "Roy", "label": [[0, 3, "PERSON"]]}, {"text": "Al", "label": []}]
    )
    assert [d.mentions for d in read_labelled(path).documents] == [
        (Mention(0, 3, label="PERSON"),),
        (),
    ]
    assert [row.has_mentions for row in read_rows(path)] == [True, False]


def test_offsets_that_fit_both_ways_are_not_guessed(write):
    row = {"text": "🎾🎾🎾 Al Bo", "label": [[7, 9, "Q1"]]}
    with pytest.raises(NamesakeError, match="could count an emoji as one character or as two"):
        read_labelled(write("a.jsonl", [row]))
