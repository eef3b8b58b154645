import pytest

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import read_labelled, read_rows
from spacy_namesake.records import NIL


def labelled(write, *labels):
    rows = "".join(f"Roy {n},Roy,{label}\n" for n, label in enumerate(labels))
    documents = read_labelled(write("a.csv", f"text,mention,entity\n{rows}")).documents
    return [document.mentions[0].entity for document in documents]


def test_labels_as_exports_and_people_write_them(write):
    assert labelled(write, "12.0", "12", "1.10", "nil", "Nil") == ["12", "12", "1.10", NIL, NIL]
    assert labelled(write, "NA", "DE") == ["NA", "DE"]


@pytest.mark.parametrize("label", ["None", "NA", "#N/A", "nan", "n/a", "#REF!", "?"])
def test_a_placeholder_is_no_entity(write, label):
    with pytest.raises(NamesakeError, match=r"a\.csv:3: .*could mean a stranger or no label"):
        labelled(write, "Q1", label)


def test_an_id_that_a_spreadsheet_rounded_is_refused(write):
    with pytest.raises(NamesakeError, match="a spreadsheet has rounded"):
        labelled(write, "1.23457E+11")


def test_a_label_that_is_its_name_is_an_id(write, labels):
    path = write("a.csv", "text,mention,entity\nDer Nil,Nil,Nil\n")
    assert labels(read_labelled(path).documents) == [("Nil", "Nil")]


def test_json_keys_may_be_in_any_case(write, labels):
    row = {"ID": 1, "Text": "Roy", "Mentions": [{"Start": 0, "End": 3, "Entity": "Q1"}]}
    assert labels(read_labelled(write("a.jsonl", [row])).documents) == [("Roy", "Q1")]


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [(4, 10, "the ends are inclusive"), (5, 11, "the starts count from 1")],
)
def test_a_file_that_is_miscounted_throughout_is_refused(write, start, end, cause):
    rows = [
        {"text": f"Roy {name} won.", "mentions": [{"start": start, "end": end, "entity": "Q1"}]}
        for name in ("Emerson", "Collins")
    ]
    path = write("a.jsonl", rows)
    for read in (lambda: read_labelled(path, skip_invalid=True), lambda: list(read_rows(path))):
        with pytest.raises(NamesakeError, match=f"2 of 2 spans cut a word.*{cause}"):
            read()


def test_a_name_without_its_ending_is_no_miscount(write, labels):
    row = {"text": "Eschers Brief", "mentions": [{"start": 0, "end": 6, "entity": "e"}]}
    assert labels(read_labelled(write("a.jsonl", [row])).documents) == [("Escher", "e")]


def test_utf16_offsets_are_noticed_without_the_name(write):
    row = {"text": "🎾🎾 Roy Emerson won", "mentions": [{"start": 5, "end": 16, "entity": "Q1"}]}
    with pytest.raises(NamesakeError, match="count UTF-16 units"):
        read_labelled(write("a.jsonl", [row]))
