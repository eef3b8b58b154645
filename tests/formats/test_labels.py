import csv

import pytest

from spacy_namesake import NIL, Document, Entity, Mention, NamesakeError
from spacy_namesake.formats import is_plain_id, read_labelled
from spacy_namesake.formats.sheet import Question, write_sheet

ODD_IDS = ["nan", "N/A", "None", "NA", "nil", "null", "12.0", "1.2E+10", "?"]


def answers(id, review):
    mentions = [{"start": 0, "end": 3, "entity": id}, {"start": 8, "end": 10, "entity": None}]
    entities = [{"id": id, "name": "Nan", "description": "N/A"}]
    return [{"text": "Roy met Al", "mentions": mentions, "entities": entities, "review": review}]


@pytest.mark.parametrize("id", ODD_IDS)
def test_the_pages_answers_are_read_literally(write, labels, id):
    read = read_labelled(write("a.jsonl", answers(id, {})))
    assert labels(read.documents) == [("Roy", id), ("Al", NIL)]
    assert read.entities == [Entity(id, "Nan", description="N/A")]


def test_a_users_own_review_changes_nothing(write):
    with pytest.raises(NamesakeError, match="could mean a stranger or no label"):
        read_labelled(write("a.jsonl", answers("N/A", "A fine film.")))


@pytest.mark.parametrize(
    "id",
    [
        *ODD_IDS,
        *("", " a", NIL, "stranger", "skip", "new", "new: x", "id:7", "0", "2", "b", "'=a"),
        *("Q1", "007", "4", "12", "1.10", "DE", "nancy", "new york", "o'neill", "李", "=a"),
    ],
)
def test_an_id_is_plain_if_every_reader_gives_it_back(write, tmp_path, id):
    document = Document("a", "Roy", (Mention(0, 3),))
    files = [write("a.jsonl", [{"text": "Roy", "mentions": [{"mention": "Roy", "entity": id}]}])]
    files.append(write("a.csv", f"text,mention,entity\nRoy,Roy,{id}\n"))
    for other in ("ann", "77"):
        files.append(sheet := tmp_path / f"{other}.csv")
        question = Question(document, document.mentions[0], [(other, 0.5)] * 3)
        write_sheet(sheet, [question], [Entity(other, "Roy")], files[0])
        header, row = csv.reader(sheet.read_text("utf-8-sig").splitlines())
        row[header.index("answer")] = id
        sheet.write_text(f"{','.join(header)}\n" + ",".join(f'"{cell}"' for cell in row), "utf-8")

    def comes_back(file):
        try:
            mentions = [m for d in read_labelled(file).documents for m in d.mentions]
        except NamesakeError:
            return False
        return [m.entity for m in mentions if m.is_example] == [id]

    assert is_plain_id(id) == all(map(comes_back, files))
