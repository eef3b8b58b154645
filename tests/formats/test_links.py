import csv
import gzip
import io
import json
import tracemalloc
from dataclasses import replace

import pytest

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import read_labelled, read_rows, write_links
from spacy_namesake.records import NIL, Link, Mention, Reason, text_key

LINKED = {"entity": "Q1", "score": 0.5, "reason": "matched"}
UNLINKED = {"entity": None, "score": None, "reason": "no_candidate"}


def link(source, output):
    """Link "Roy" alone. Where no mentions are given, the first three characters are one."""

    def result(row):
        document = row.document
        if not row.has_mentions:
            document = replace(document, mentions=(Mention(0, 3),))
        known, unknown = Link("Q1", 0.5, Reason.MATCHED), Link(NIL, None, Reason.NO_CANDIDATE)
        return (
            row,
            document,
            [known if document.name(m) == "Roy" else unknown for m in document.mentions],
        )

    write_links(output, map(result, read_rows(source)), names=lambda ids: {"Q1": "Roy Emerson"})
    return output


def table(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_json_keeps_the_users_keys_spans_and_order(write, tmp_path):
    al, roy = {"start": 8, "end": 10, "entity": [], "note": 1}, {"start": 0, "end": 3}
    rows = [
        {"id": 7, "text": "Roy met Al", "mentions": [al, roy, roy], "meta": {"é": "\ud83c"}},
        {"text": "Roy", "mentions": []},
        {"text": "Roy"},
    ]
    output = link(write("a.jsonl", rows), tmp_path / "out.jsonl.gz")
    assert list(map(json.loads, gzip.decompress(output.read_bytes()).splitlines())) == [
        rows[0] | {"mentions": [al | UNLINKED, roy | LINKED, roy | LINKED]},
        rows[1],
        rows[2] | {"mentions": [roy | LINKED]},
    ]


def test_labels_are_not_read_but_candidates_are(write):
    span = {"start": 0, "end": 3, "kb_id": "Q1", "candidates": ["b", "a"]}
    [row] = read_rows(write("a.jsonl", [{"text": "Roy", "spans": [span]}]))
    assert row.document.mentions == (Mention(0, 3, None, ("a", "b")),)


def test_standard_input_to_standard_output(monkeypatch, capsysbinary):
    stdin = io.TextIOWrapper(io.BytesIO('{"text": "Zoë"}\n'.encode()), "ascii")
    monkeypatch.setattr("sys.stdin", stdin)
    link("-", None)
    assert json.loads(capsysbinary.readouterr().out)["text"] == "Zoë"
    assert not stdin.closed


def test_a_table_keeps_the_users_columns(write, tmp_path):
    path = write("a.csv", "Name,Text,mention,entity\nx,Roy met Al,Al,gold\ny,Roy met Al,Roy,\n")
    assert [len(row.document.mentions) for row in read_rows(path)] == [2]
    header, *rows = table(link(path, tmp_path / "out.csv"))
    assert ",".join(header) == (
        "Name,text,entity,mention,start,end,linked_entity,linked_name,score,reason"
    )
    assert rows == [
        ["x", "Roy met Al", "gold", "Al", "8", "10", "NIL", "", "", "no_candidate"],
        ["y", "Roy met Al", "", "Roy", "0", "3", "Q1", "Roy Emerson", "0.5", "matched"],
    ]


def test_a_table_has_the_keys_of_all_json_rows(write, tmp_path):
    span = {"start": 0, "end": 3, "id": "m"}
    rows = [{"id": 1, "text": "Roy"}, {"id": 2, "text": "Roy", "tags": ["a"], "mentions": [span]}]
    output = table(link(write("a.jsonl", rows), tmp_path / "out.csv"))
    assert [row[:4] for row in output] == [
        ["id", "text", "tags", "mention_id"],
        ["1", "Roy", "", ""],
        ["2", "Roy", '["a"]', "m"],
    ]


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-A1", "@SUM(1)", "\t=1", " =1"])
def test_no_cell_is_a_formula(write, tmp_path, formula):
    row = {"text": formula + " x", formula: formula, "number": "-1.5"}
    output = link(write("a.jsonl", [row]), tmp_path / "out.csv")
    header, cells = table(output)
    assert [header[1], *cells[:3]] == [f"'{formula}", f"'{formula} x", f"'{formula}", "-1.5"]
    assert read_labelled(output).documents[0].text == row["text"]


def test_a_table_has_a_short_context_that_reads_back_as_an_excerpt(write, tmp_path):
    text = "They played all day. " * 50 + "Roy won. " + "It rained. " * 4000 + "Al lost."
    spans = [{"start": 1050, "end": 1053}, {"start": len(text) - 8, "end": len(text) - 6}]
    row = {"text": text, "date": 1967, "html": text, "mentions": spans}
    output = link(write("a.jsonl", [row]), tmp_path / "out.csv")
    assert output.stat().st_size < 2000
    header, first, _ = table(output)
    assert dict(zip(header, first, strict=True))["start"] == "1050"

    for path in (output, link(output, tmp_path / "again.csv")):
        roy, al = read_labelled(path).documents
        assert (roy.id, al.id, roy.date) == ("1", "1", "1967")
        assert [(d.name(m), m.entity) for d in (roy, al) for m in d.mentions] == [
            ("Roy", "Q1"),
            ("Al", NIL),
        ]
        key, offset = roy.origin
        assert key == text_key(text)
        assert text[offset - 1 :].startswith(f" {roy.text} ")


def test_a_table_that_came_with_a_row_a_mention_keeps_its_texts(write, tmp_path):
    text = "Roy won." + " It rained." * 500
    path = write("a.csv", f"text,mention,Date\n{text},Roy,1967\n")
    assert [row.document.date for row in read_rows(path)] == ["1967"]
    header, cells = table(link(path, tmp_path / "out.csv"))
    assert (header[:2], cells[0]) == (["text", "Date"], text)


def test_a_failed_write_names_the_file(write, tmp_path, monkeypatch):
    def full(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", full)
    with pytest.raises(NamesakeError, match=r"Cannot write .*out\.csv: No space left"):
        link(write("a.txt", "Roy"), tmp_path / "out.csv")


def test_a_folder_of_shards_gives_its_texts_but_not_its_list(write, tmp_path, caplog):
    write("a.txt", "Roy")
    write("b/c.jsonl", [{"Text": "Al"}])
    write("people.csv", "id,name\n1,Roy\n")
    assert [row.document.id for row in read_rows(tmp_path, shards=True)] == ["a.txt", "b/c.jsonl:1"]
    assert "['people.csv'] are not among its texts" in caplog.text


def test_a_folder_of_text_files(write, tmp_path):
    with pytest.raises(NamesakeError, match="holds no text files"):
        list(read_rows(tmp_path))
    for name in ("b.TXT", "a/c.md", ".hidden/d.txt", "e.png"):
        write(name, "\ufeffRoy\r\nwon")
    found = [(row.document.id, row.document.text, row.has_mentions) for row in read_rows(tmp_path)]
    assert found == [("a/c.md", "Roy\r\nwon", False), ("b.TXT", "Roy\r\nwon", False)]


def test_bad_rows_are_listed_and_leave_the_old_output(write):
    source = write("a.jsonl", [{"text": "Roy"}, {"body": "Roy"}, {"text": "Roy"}, {"text": 1}])
    output = write("out.jsonl", "old")
    with pytest.raises(NamesakeError, match=r"2 bad rows, the first at .*:2: expected the keys"):
        link(source, output)
    assert output.read_text() == "old"


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_memory_does_not_grow_with_the_input(write, tmp_path, output):
    source = write("a.json", json.dumps([{"text": "Roy won. " * 1000}] * 500))
    tracemalloc.start()
    try:
        link(source, tmp_path / output)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < source.stat().st_size / 4
