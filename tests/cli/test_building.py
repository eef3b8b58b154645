import json

import pytest
import spacy

from spacy_namesake.pipeline import folders

FAST = ("--config", "fast")


@pytest.fixture
def train(tmp_path):
    path = tmp_path / "my mentions.csv"
    path.write_text(
        "text,mention,entity\n"
        "Roy Emerson won at Wimbledon.,Roy Emerson,007\n"
        "Emerson served an ace.,Emerson,007\n"
        "Emerson wrote essays on nature.,Emerson,12\n"
        "Emerson read a poem.,Emerson,12\n"
        "Emerson makes valves.,Emerson,NIL\n"
        "Emerson left.,Emerson,\n"
        "Nobody is here.,Emerson,12\n"
    )
    return path


@pytest.fixture
def no_long_work(monkeypatch):
    monkeypatch.delattr("spacy_namesake.training.build.build")


def test_a_build_says_what_it_kept_and_follows_its_base(namesake, train, tmp_path):
    base, out = spacy.blank("en"), tmp_path / "new" / "linker"
    base.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": "Roy Emerson"}])
    base.to_disk(tmp_path / "base")
    printed = namesake("build", train, out, *FAST, "--skip-invalid", "--base", tmp_path / "base")
    assert f"Skipped {train}:8" in printed.err
    assert all(part in printed.out for part in ("2 entities", "4 examples", "1 unlabelled"))
    assert list(out.parent.iterdir()) == [out]

    nlp = spacy.load(out)
    assert nlp.pipe_names == ["entity_ruler", "namesake_finder", "namesake_linker"]
    [ent] = nlp("Roy Emerson won at Wimbledon again.").ents
    assert (ent.label_, ent._.kb_id) == ("PERSON", "007")
    assert [ent.label_ for ent in nlp("Emerson beat Roy Emerson.").ents] == ["NAME", "PERSON"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "my mentions.csv:8: the mention 'Emerson' is not in the text"),
        (("--skip-invalid", "--config", "best"), "There is no config 'best'"),
        (("--skip-invalid", "--lang", "klingon"), "cannot load the language 'klingon'"),
        (("--skip-invalid", "--base", "no_such_model"), "spacy download no_such_model"),
        (("--skip-invalid", "--dev", "missing.jsonl"), "Cannot read missing.jsonl"),
        (("--skip-invalid", "--entities", "missing.csv"), "Cannot read missing.csv"),
        (("--skip-invalid", *FAST, "--scheduler", "tcp://127.0.0.1:0"), "no transformer"),
        (("--skip-invalid", "--texts", "missing.txt"), "Cannot read missing.txt"),
        (("--encoding", "utf-99"), "Unknown encoding"),
        (("third",), "Give TRAIN and OUT"),
    ],
)
def test_mistakes_get_one_line_at_once(namesake, train, tmp_path, no_long_work, options, message):
    printed = namesake("build", train, tmp_path / "out", *options, status=1)
    assert message in printed.err.splitlines()[-1]
    assert list(tmp_path.iterdir()) == [train]


def test_a_list_and_a_folder_of_raw_texts(namesake, tmp_path, contents):
    listed, texts, out = tmp_path / "list.csv", tmp_path / "letters", tmp_path / "linker"
    listed.write_text("id,name\nada,Ada Quill\nbo,Bo Quill\n")
    texts.mkdir()
    for number in range(3):
        (texts / f"{number}.txt").write_text(f"Ada Quill sailed to Zanzibar {number} times.")
    inputs = ("--entities", listed, "--texts", texts, *FAST)
    assert "inside the input" in namesake("build", texts / "linker", *inputs, status=1).err
    printed = namesake("build", out, *inputs)
    assert "Learned from 3 of 3 texts" in printed.out
    assert "texts gave 1 entities" in namesake("kb", "info", out).out
    assert b"zanzibar" not in b"".join(contents(out).values()).lower()
    assert spacy.load(out)("Quill sailed to Zanzibar.").ents[0]._.kb_candidates[0]["id"] == "ada"


def test_an_empty_kb_is_an_error(namesake, train, tmp_path):
    train.write_text("text,mention,entity\nEmerson left.,Emerson,NIL\n")
    assert "would be empty" in namesake("build", train, tmp_path / "out", *FAST, status=1).err


def test_nothing_but_a_pipeline_is_replaced(namesake, train, tmp_path, no_long_work, contents):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "a.jpg").write_text("mine")
    before = contents(tmp_path)
    for out in (train, tmp_path, tmp_path / "photos", tmp_path / "photos" / "a.jpg", train / "x"):
        for command in ("build", "tune"):
            namesake(command, train, out, *FAST, "--skip-invalid", status=1)
    assert contents(tmp_path) == before


def test_the_steps_give_what_one_build_gives(namesake, assets, tiny_bert, tmp_path):
    train, dev = assets / "train.jsonl", ("--dev", assets / "dev.jsonl")
    paper, untuned = ("--config", "paper"), ("--tune-steps", 0)
    tuned, raw, stepwise, whole = (tmp_path / name for name in "abcd")
    namesake("tune", train, tuned, *paper, "--encoder", tiny_bert, "--steps", 1)
    namesake("build", train, raw, *paper, "--encoder", tuned, *untuned, "--no-adjust")
    namesake("adjust", raw, stepwise, *dev, "--device", "cpu:0")
    namesake("build", train, whole, *paper, "--encoder", tuned, *untuned, *dev)

    def manifest(folder):
        return json.loads((folders.linker_folder(folder) / "manifest.json").read_text())

    assert manifest(raw)["arrays"] != manifest(stepwise)["arrays"] == manifest(whole)["arrays"]
    assert manifest(stepwise)["settings"] == manifest(whole)["settings"]
    assert "cpu:0" not in (stepwise / "config.cfg").read_text()
