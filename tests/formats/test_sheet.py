import csv
import json
import logging
from dataclasses import replace

import openpyxl
import pytest

from spacy_namesake import NIL, Document, Entity, Mention
from spacy_namesake.formats.files import Source
from spacy_namesake.formats.labelled import write_labelled
from spacy_namesake.formats.sheet import Question, is_sheet, read_sheet, write_sheet
from spacy_namesake.records import text_key

ENTITIES = [
    Entity("ann", "Ann Lee", description="=A poet", born="1801", died="1870"),
    Entity("bob", "Bob Lee"),
]
OFFERED = [("ann", 0.6), ("bob", 0.3)]


@pytest.fixture
def documents(marked):
    return [
        replace(
            marked("=😀 [[x]] " + "a  b\r\n" * 99 + "[{Lee}] met {Łucja\nLee}.", "007"), date="1848"
        ),
        marked('{Lee} said "no";\tthen left.', "b"),
    ]


@pytest.fixture
def sheet(tmp_path, documents):
    """`sheet(answers)` is a CSV with a question for each mention, saved again in another order."""

    def write(answers, entities=ENTITIES, offered=OFFERED, change=lambda rows: None, **dialect):
        texts, path = tmp_path / "texts.jsonl", tmp_path / "out" / "sheet.csv"
        if not texts.exists():
            write_labelled(texts, documents)
        questions = [
            Question(d, replace(m, asked="random"), offered) for d in documents for m in d.mentions
        ]
        write_sheet(path, questions, entities, texts)
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [
                row | {"answer": a} for row, a in zip(csv.DictReader(file), answers, strict=True)
            ]
        change(rows)
        encoding = dialect.pop("encoding", "utf-8")
        with path.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.DictWriter(file, sorted(rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(reversed(rows))
        return Source(path, encoding)

    return write


def labels(documents):
    return [[mention.entity for mention in document.mentions] for document in documents]


@pytest.mark.parametrize("dialect", [{}, {"delimiter": ";", "encoding": "cp1252"}])
def test_answers_attach_to_the_whole_documents(sheet, documents, dialect):
    source = sheet(["2", " nil ", "ann"], **dialect)
    read = read_sheet(source)
    assert is_sheet(source) and not source.faults
    assert [(d.id, d.text, d.date) for d in read] == [(d.id, d.text, d.date) for d in documents]
    assert labels(read) == [["bob", NIL], ["ann"]]
    assert {mention.asked for document in read for mention in document.mentions} == {"random"}


def test_an_empty_cell_is_no_answer(sheet):
    assert labels(read_sheet(sheet(["", "0", "?"]))) == [[None, NIL]]


def test_raw_texts_get_their_other_mentions_from_the_sheet(sheet, documents, tmp_path):
    (tmp_path / "texts.jsonl").write_text(json.dumps({"text": documents[0].text}))
    [read] = read_sheet(sheet(["1", "", ""]))
    assert [(read.name(m), m.entity) for m in read.mentions] == [
        ("Lee", "ann"),
        ("Łucja\nLee", None),
    ]


def test_texts_that_have_moved_are_given_or_made_do_without(sheet, documents, tmp_path, caplog):
    source = sheet(["1", "2", ""])
    (tmp_path / "texts.jsonl").unlink()
    assert [document.text for document in read_sheet(source, documents)] == [documents[0].text]
    with caplog.at_level(logging.WARNING):
        excerpts = read_sheet(source)
    assert "2 answers have moved or changed" in caplog.text
    places = {
        (d.origin[0], d.origin[1] + m.start, d.origin[1] + m.end, d.date)
        for d in excerpts
        for m in d.mentions
    }
    key = text_key(documents[0].text)
    assert places == {(key, m.start, m.end, "1848") for m in documents[0].mentions}


def offering(sheet, answers, ids):
    return sheet(answers, [Entity(id, "Lee") for id in ids], [(id, 0.3) for id in ids])


def test_candidates_have_letters_where_ids_are_numbers(sheet):
    source = offering(sheet, ["b", "id: 2", "ID:1"], ["2", "007"])
    assert labels(read_sheet(source)) == [["007", "2"], ["1"]]


@pytest.mark.parametrize(
    ("offered", "others", "answer", "forms"),
    [
        (["3", "4"], ["1"], "1", ["candidate A", "write 'A'", "'id: 1'"]),
        (["3", "4"], None, "1", ["candidate A", "write 'A'", "'id: 1'"]),
        (["3", "4"], None, "1.0", ["candidate A", "write 'A'", "'id: 1'"]),
        (["2", "4"], [], "2", ["candidate B", "write 'B'", "'id: 2'"]),
        (["3", "4"], ["0"], "0", ["a stranger", "NIL", "'id: 0'"]),
        (["0", "4"], None, "0", ["a stranger", "NIL", "'id: 0'"]),
        (["ann", "bob"], ["0"], "0", ["a stranger", "NIL", "'id: 0'"]),
        (["ann", "bob"], ["2"], "2", ["candidate 2", "'id: bob'", "'id: 2'"]),
        (["B", "A"], [], "A", ["candidate 1", "write '1'", "'id: A'"]),
        (["7", "A"], [], "A", ["candidate A", "'id: 7'", "'id: A'"]),
        (["ann", "bob"], ["None"], "None", ["a stranger", "NIL", "'id: None'"]),
        (["ann", "bob"], ["skip"], "skip", ["no answer", "'id: skip'"]),
    ],
)
def test_an_answer_with_two_meanings_is_refused(sheet, offered, others, answer, forms):
    source = offering(sheet, [answer, "", ""], offered)
    is_known = None if others is None else {*offered, *others}.__contains__
    assert read_sheet(source, is_known=is_known) == []
    [fault] = source.faults
    assert all(form in fault for form in forms)


@pytest.mark.parametrize(
    ("offered", "answer", "entity"),
    [
        (["1", "4"], "1", "1"),
        (["1", "4"], "3", "3"),
        (["1", "4"], "4", "4"),
        (["4", "3"], "id: 1", "1"),
        (["4", "3"], "id: 0", "0"),
        (["A", "B"], "B", "B"),
        (["A", "B"], "2.0", "B"),
        (["Nil", "B"], "Nil", "Nil"),
        (["A", "B"], "id:9", "id:9"),
    ],
)
def test_an_answer_with_one_meaning_is_taken(sheet, offered, answer, entity):
    source = offering(sheet, ["", "", answer], offered)
    is_known = {*offered, "0", "1", "3", "id:9"}.__contains__
    assert (labels(read_sheet(source, is_known=is_known)), source.faults) == ([[entity]], [])


@pytest.mark.parametrize("is_learnt", [False, True])
def test_a_new_id_is_one_that_the_kb_lacks_or_got_from_this_sheet(sheet, is_learnt):
    source = sheet(["new: bob", "id: bob", "new: bob"])

    def held(document):
        is_plain = document.name(document.mentions[0]) != "Lee"
        return ["bob" if is_plain or (is_learnt and document.id == "b") else None]

    read = labels(read_sheet(source, is_known=lambda id: id in ("ann", "bob"), held=held))
    assert read == ([["bob", "bob"], ["bob"]] if is_learnt else [[None, "bob"]])
    assert ["'id: bob'" in fault for fault in source.faults] == [True, True] * (not is_learnt)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("3", "no candidate 3"),
        ("yes", "the KB has no id 'yes'"),
        ("new", "'new: ID'"),
        ("id: x", "the KB has no id 'x'"),
        ("new: NIL", "names no id"),
    ],
)
def test_a_slip_of_the_pen_makes_no_entity(sheet, answer, cause):
    source = sheet([answer, "cy", "New: cy"])
    assert labels(read_sheet(source, is_known=lambda id: id in ("ann", "bob"))) == [
        [None, "cy"],
        ["cy"],
    ]
    assert len(source.faults) == 1 and cause in source.faults[0]


def test_rows_that_were_torn_apart_or_disagree_are_refused(sheet):
    def tear(rows):
        rows[0]["reference"], rows[1]["reference"] = rows[1]["reference"], rows[0]["reference"]
        rows.append(rows[2] | {"answer": "2"})

    source = sheet(["1", "1", "1"], change=tear)
    read_sheet(source)
    assert ["whole rows" in fault for fault in source.faults] == [False, True, True]
    assert "another answer" in source.faults[0]


def test_a_workbook_holds_text_and_is_read_back(tmp_path, documents):
    path = tmp_path / "sheet.xlsx"
    write_sheet(
        path, [Question(documents[1], documents[1].mentions[0], OFFERED)], ENTITIES, tmp_path
    )
    book = openpyxl.load_workbook(path)
    cells = {heading.value: cell for heading, cell in zip(*book.active.rows, strict=True)}
    assert cells["context"].value == '[[Lee]] said "no"; then left.'
    assert cells["candidate 1"].value == "Ann Lee (1801–1870): =A poet | 60% | id: ann"
    cells["answer"].value = 2
    book.save(path)
    assert labels(read_sheet(Source(path), documents)) == [["bob"]]


def test_the_size_of_a_row_does_not_grow_with_its_document(tmp_path):
    document = Document(
        "long", "Lee came. " * 40_000, tuple(Mention(n, n + 3) for n in range(0, 400_000, 100))
    )
    questions = [Question(document, mention, OFFERED) for mention in document.mentions[::40]]
    write_sheet(tmp_path / "sheet.csv", questions, ENTITIES, tmp_path)
    assert (tmp_path / "sheet.csv").stat().st_size < 800 * len(questions)
