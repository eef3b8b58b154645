import csv
import gzip
import json
import re

import pytest
import spacy

from spacy_namesake import NIL
from spacy_namesake.cli import rows
from spacy_namesake.pipeline import folders, texts

SINGER = "Freddie Mercury was the lead singer of the rock band Queen."
GOOD = json.dumps({"text": SINGER}) + "\n"
BAD = json.dumps({"text": "Mercury", "mentions": [{"start": 0, "end": 70}]}) + "\n"


@pytest.fixture(scope="module")
def loaded(pipeline_folder):
    return folders.load(pipeline_folder("fast"))


@pytest.fixture
def link(namesake, pipeline_folder, loaded, monkeypatch):
    """The command, without the cost of loading the pipeline each time."""
    monkeypatch.setattr(folders, "load", lambda *arguments, **options: loaded)
    return lambda *arguments, **options: namesake(
        "link", pipeline_folder("fast"), *arguments, **options
    )


def written(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_given_mentions_get_the_linkers_answers(link, loaded, assets, test_documents, json_lines):
    printed = link(assets / "test.jsonl")
    expected = loaded[1].core.link(test_documents)
    for row, document, links in zip(json_lines(printed.out), test_documents, expected, strict=True):
        assert (row["id"], row["text"]) == (document.id, document.text)
        assert [(m["start"], m["entity"] or NIL, m["score"]) for m in row["mentions"]] == [
            (m.start, link.entity, link.score)
            for m, link in zip(document.mentions, links, strict=True)
        ]
    assert f"in {len(test_documents)} documents" in printed.err


def test_the_threshold_can_be_overridden(namesake, pipeline_folder, assets):
    printed = namesake("link", pipeline_folder("fast"), assets / "test.jsonl", "--threshold", 1.1)
    assert printed.err.startswith("Linked 0 of")


def test_a_folder_of_texts_to_a_table(link, tmp_path):
    written(tmp_path / "my texts" / "a.txt", SINGER)
    written(tmp_path / "my texts" / "b.txt", "Nothing here.")
    printed = link(tmp_path / "my texts", "--output", tmp_path / "out.csv")
    first = table(tmp_path / "out.csv")[0]
    assert [first[key] for key in ("id", "mention", "entity", "name", "reason")] == (
        ["a.txt", "Freddie Mercury", "freddie-mercury", "Mercury", "matched"]
    )
    assert "Documents with no mention: 1." in printed.err


def test_a_row_a_mention_stays_a_row_a_mention(link, tmp_path):
    lines = [
        "Export of 3 May",
        "Ref;Text;Mention;Note",
        f"007;{SINGER};Freddie Mercury;=1+1",
        ";;;",
        "008;Zzyzx is in California.;Zzyzx;",
        f"009;{SINGER};Freddie Mercury;again",
    ]
    source = written(tmp_path / "in.csv.gz", gzip.compress("\r\n".join(lines).encode("utf-8-sig")))
    link(source, "--output", tmp_path / "out.csv")
    assert [(r["Ref"], r["Note"], r["entity"]) for r in table(tmp_path / "out.csv")] == [
        ("007", "'=1+1", "freddie-mercury"),
        ("008", "", NIL),
        ("009", "again", "freddie-mercury"),
    ]


def test_a_bad_file_is_refused_before_any_linking(link, tmp_path, monkeypatch):
    monkeypatch.delattr(rows, "link_rows")
    source = written(tmp_path / "in.jsonl", GOOD * 3 + BAD + GOOD + "{")
    printed = link(source, status=1)
    assert printed.out == ""
    assert all(part in printed.err for part in ("in.jsonl:4", "in.jsonl:6", "--skip-invalid"))


def test_bad_rows_can_be_skipped(link, tmp_path, json_lines):
    printed = link(written(tmp_path / "in.jsonl", GOOD + BAD + GOOD), "--skip-invalid")
    assert len(json_lines(printed.out)) == 2
    assert printed.err.count("in.jsonl:2") == 1


def test_all_the_bad_files_of_a_folder_are_named(link, tmp_path, json_lines):
    for name, content in {"a.txt": b"Zo\xeb", "b.txt": SINGER, "c.txt": b"\xff"}.items():
        written(tmp_path / name, content)
    assert all(name in link(tmp_path, status=1).err for name in ("a.txt:1", "c.txt:1"))
    assert [row["id"] for row in json_lines(link(tmp_path, "--skip-invalid").out)] == ["b.txt"]


@pytest.mark.parametrize("to_file", [False, True])
def test_a_pipe_loses_no_good_row(link, tmp_path, json_lines, to_file):
    output = tmp_path / "out.jsonl"
    options = ("--output", output) if to_file else ()
    printed = link("-", *options, stdin=(GOOD + BAD + GOOD).encode(), status=1)
    assert len(json_lines(output if to_file else printed.out)) == 2
    assert "<stdin>:2" in printed.err


def test_a_pipe_that_breaks_off_keeps_what_came_before(link, json_lines):
    printed = link("-", stdin=f"[{GOOD}, {GOOD}, {GOOD[:9]}".encode(), status=1)
    assert len(json_lines(printed.out)) == 2
    assert "The 2 documents before it are written." in printed.err


def test_a_pipe_with_no_good_row_leaves_the_old_output(link, tmp_path):
    output = written(tmp_path / "out.jsonl", "old")
    link("-", "--output", output, stdin=b"text,mention\n", status=1)
    assert output.read_text() == "old"


def test_outputs_that_would_do_harm_are_refused(link, pipeline_folder, tmp_path):
    source = written(tmp_path / "in.jsonl", GOOD)
    for output in (source, pipeline_folder("fast") / "meta.json"):
        assert "would overwrite the input" in link(source, "--output", output, status=1).err
    assert "Name a .jsonl" in link(source, "--output", tmp_path / "out.parquet", status=1).err
    assert list(tmp_path.iterdir()) == [source]
    assert source.read_text() == GOOD


def test_a_text_beyond_spacys_limit_keeps_its_offsets(link, loaded, tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "_LONGEST_PIECE", 200)
    monkeypatch.setattr(loaded[0], "max_length", 200)
    text = f"{SINGER} " * 10 + "x" * 500 + f"\n\n {SINGER}\r\n" * 10
    mentions = json.loads(link(written(tmp_path / "long.txt", text)).out)["mentions"]
    names = [text[m["start"] : m["end"]] for m in mentions if m["entity"] == "freddie-mercury"]
    assert names == ["Freddie Mercury"] * 20


def test_dates_are_not_mentions(namesake, pipeline_folder, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "DATE", "pattern": "today"}])
    for name in ("namesake_finder", "namesake_linker"):
        nlp.add_pipe(name, source=spacy.load(pipeline_folder("fast")))
    nlp.to_disk(tmp_path / "pipeline")
    printed = namesake(
        "link", tmp_path / "pipeline", written(tmp_path / "a.txt", f"{SINGER} today")
    )
    assert all(m["end"] <= len(SINGER) for m in json.loads(printed.out)["mentions"])


def test_candidates_and_a_summary(link, assets, tmp_path, json_lines):
    summary = tmp_path / "summary.csv"
    rows = json_lines(link(assets / "test.jsonl", "--candidates", 2, "--summary", summary).out)
    mentions = [mention for row in rows for mention in row["mentions"]]
    assert max(len(mention["suggestions"]) for mention in mentions) == 2
    assert all(m["suggestions"][0]["id"] == m["entity"] for m in mentions if m["entity"])

    counted = {row["entity"]: row for row in table(summary) if row["mentions"] != "0"}
    assert counted.keys() == {mention["entity"] for mention in mentions} - {None}
    for id, cells in counted.items():
        scores = [mention["score"] for mention in mentions if mention["entity"] == id]
        documents = sum(any(m["entity"] == id for m in row["mentions"]) for row in rows)
        expected = documents, len(scores), sum(score < 0.9 for score in scores)
        assert tuple(int(cells[key]) for key in ("documents", "mentions", "doubtful")) == expected
        assert cells["name"]


def test_a_folder_of_tei_comes_back_with_ids(link, tmp_path):
    tei = "<TEI><text><p>{} was the lead singer of the rock band Queen.</p></text></TEI>"
    letters, output, summary = tmp_path / "letters", tmp_path / "linked", tmp_path / "a.csv"
    names = {
        "a.xml": "<persName>Freddie Mercury</persName>",
        "b.xml": '<persName ref="#other">Freddie Mercury</persName>',
        "c.xml": "Freddie Mercury",
    }
    for file, name in names.items():
        written(letters / file, tei.format(name))
    tagged = re.compile(r'<\w+ ref="#freddie-mercury" cert="\w+">Freddie Mercury</\w+> was')

    assert "Pass --tag-names" in link(letters, "--output", output).err
    assert [bool(tagged.search((output / file).read_text())) for file in names] == [
        True,
        False,
        False,
    ]
    assert (output / "b.xml").read_text() == tei.format(names["b.xml"])
    for _ in range(2):
        link(letters, "--output", output, "--tag-names", "--summary", summary)
        assert tagged.search((output / "c.xml").read_text())
        counts = [(row["entity"], row["documents"]) for row in table(summary)]
        assert counts == [("freddie-mercury", "2"), ("other", "1")]
    assert "give --output a folder" in link(letters, "--output", tmp_path / "a.xml", status=1).err
