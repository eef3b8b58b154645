import csv
import json

import pytest

from spacy_namesake import NIL, read_labelled


def test_a_round_of_json_lines(namesake, own_pipeline, assets, tmp_path, json_lines):
    texts, file = assets / "test.jsonl", tmp_path / "questions.jsonl"
    gold = {
        (row["id"], m["start"]): m["entity"] for row in json_lines(texts) for m in row["mentions"]
    }

    def ask():
        printed = namesake("review", own_pipeline, texts, "--output", file, "--limit", 24).out
        rows = json_lines(file)
        assert not any("entity" in m for row in rows for m in row["mentions"])
        asked = {
            (row["id"], m["start"]): m for row in rows for m in row["mentions"] if "question" in m
        }
        assert sorted(m["question"] for m in asked.values()) == list(range(1, 25))
        return printed, rows, asked

    _, rows, asked = ask()
    assert all(
        s.keys() >= {"id", "name", "score"} for m in asked.values() for s in m["suggestions"]
    )
    for place, mention in asked.items():
        mention["entity"] = gold[place]
    file.write_text("\n".join(map(json.dumps, rows)))
    assert "Answers learnt: 24" in namesake("learn", own_pipeline, file, "--texts", texts).out

    linked = json_lines(namesake("link", own_pipeline, texts).out)
    answered = {
        (r["id"], m["start"]): m["entity"]
        for r in linked
        for m in r["mentions"]
        if m["reason"] == "answered"
    }
    assert answered == {place: gold[place] for place in asked}
    printed, _, again = ask()
    assert "random answers" in printed and not again.keys() & asked.keys()


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_round_of_a_sheet_on_raw_texts(
    namesake, own_pipeline, tmp_path, json_lines, contents, is_moved
):
    texts, sheet = tmp_path / "letters", tmp_path / "sheet.csv"
    texts.mkdir()
    (texts / "one.txt").write_bytes(b"It was late.\r\n" * 40 + b"Then Mercury met Washington.")
    namesake("review", own_pipeline, texts, "--output", sheet)
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))

    def fill(**answers):
        with sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(row | {"answer": answers.get(row["mention"], "")} for row in rows)

    before = contents(own_pipeline)
    assert "has no answer" in namesake("learn", own_pipeline, sheet, status=1).err
    fill(Mercury="hermes")
    assert "no id 'hermes'" in namesake("learn", own_pipeline, sheet, status=1).err
    fill(Mercury="new: nirvana-band")
    for command in (["learn"], ["kb", "add"]):
        assert "already has the id" in namesake(*command, own_pipeline, sheet, status=1).err
    assert contents(own_pipeline) == before

    fill(Mercury="new: hermes", Washington="NIL")
    assert "not learnt" in namesake("review", own_pipeline, texts, "--output", sheet, status=1).err
    if is_moved:
        texts = texts.rename(tmp_path / "elsewhere")
    assert {m.entity for d in read_labelled(sheet).documents for m in d.mentions} == {"hermes", NIL}
    for _ in range(2):
        namesake("learn", own_pipeline, sheet)
    [row] = json_lines(namesake("link", own_pipeline, texts).out)
    assert [(m["entity"], m["reason"]) for m in row["mentions"]] == [
        ("hermes", "answered"),
        (None, "answered"),
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--limit", "5"], "is for --output"),
        (["--output", "questions.pdf"], "Name a .csv"),
        (["--answers", "answers.csv"], "Name a .jsonl"),
    ],
)
def test_bad_options_are_refused(namesake, pipeline_folder, assets, options, cause):
    assert (
        cause
        in namesake(
            "review", pipeline_folder("fast"), assets / "test.jsonl", *options, status=1
        ).err
    )
