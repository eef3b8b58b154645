"""No command overwrites an output that was edited."""

import json
import shutil

import pytest

from spacy_namesake import write_labelled
from spacy_namesake.linker import Linker

TEI = "<TEI><text><p><persName>Freddie Mercury</persName> sang in Queen{}.</p></text></TEI>"


@pytest.fixture
def texts(tmp_path, marked):
    lines = ["{Yorick} met {Zadok Quill}.", "{Mercury} left.", "{Zadok Quill} stayed."]
    write_labelled(tmp_path / "texts.jsonl", [marked(text, text) for text in lines])
    return tmp_path / "texts.jsonl"


@pytest.fixture
def letters(tmp_path):
    (folder := tmp_path / "letters").mkdir()
    for name in "ab":
        (folder / f"{name}.xml").write_text(TEI.format(""))
    return folder


@pytest.fixture
def commands(own_pipeline, texts, letters, tmp_path):
    """For each name, a command and a file that it writes."""
    out = tmp_path / "out"
    table, lines = out / "a.csv", out / "a.jsonl"
    return {
        "link": (("link", own_pipeline, texts, "--output", table), table),
        "summary": (("link", own_pipeline, texts, "--summary", table), table),
        "convert": (("convert", texts, lines), lines),
        "entities": (("convert", texts, "-", "--entities-output", table), table),
        "tei": (("link", own_pipeline, letters / "a.xml", "--output", out), out / "a.xml"),
        "split": (("convert", texts, out, "--split-by", "id"), out / "test.jsonl"),
        "sheet": (("discover", own_pipeline, texts, "--output", table), table),
        "questions": (("review", own_pipeline, texts, "--output", table), table),
        "proposals": (("discover", own_pipeline, texts, "--output", lines), lines),
    }


@pytest.mark.parametrize(
    ("name", "is_named"),
    [(name, True) for name in ("link", "summary", "convert", "entities")]
    + [(name, False) for name in ("tei", "split", "sheet", "proposals", "questions")],
)
def test_an_edit_is_kept(namesake, commands, contents, monkeypatch, name, is_named):
    command, file = commands[name]
    for _ in range(2):
        namesake(*command)
    file.write_bytes(edited := file.read_bytes() + b"mine")
    before = contents(file.parent)
    with monkeypatch.context() as patch:
        patch.delattr(Linker, "link")  # It is refused before anything is linked.
        assert f"{file} was edited" in namesake(*command, status=1).err
    assert contents(file.parent) == before
    namesake(*command, "--discard-edits")
    assert file.read_bytes() != edited

    shutil.rmtree(file.parent / ".receipts")
    file.write_bytes(b"mine")
    namesake(*command, status=0 if is_named else 1)
    assert (file.read_bytes() == b"mine") != is_named


def test_the_screen_gets_no_receipt(namesake, own_pipeline, texts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namesake("link", own_pipeline, texts)
    namesake("link", own_pipeline, texts, "--output", "-")
    namesake("review", own_pipeline, texts, "--output", "-")
    assert not list(tmp_path.rglob(".receipts"))


@pytest.mark.parametrize("has_receipt", [True, False])
@pytest.mark.parametrize("name", ["sheet", "proposals"])
def test_proposals_that_were_added_are_spent(namesake, commands, own_pipeline, name, has_receipt):
    command, file = commands[name]
    namesake(*command)
    file.write_bytes(file.read_bytes().replace(b"yorick-", b"jester-"))
    if not has_receipt:
        shutil.rmtree(file.parent / ".receipts")
    assert "not learnt" in namesake(*command, status=1).err
    namesake("kb", "add", own_pipeline, file)
    namesake(*command)
    assert b"jester-" not in file.read_bytes()


@pytest.mark.parametrize("name", ["questions.csv", "questions.jsonl"])
def test_questions_with_no_answer(namesake, own_pipeline, texts, tmp_path, name):
    file = tmp_path / name
    command = "review", own_pipeline, texts, "--output", file
    namesake(*command)
    shutil.rmtree(tmp_path / ".receipts")
    namesake(*command)
    file.write_bytes(file.read_bytes().replace(b"question", b"Ask Ann"))
    assert "was edited" in namesake(*command, status=1).err


@pytest.mark.parametrize("command", ["review", "discover"])
def test_a_training_file_is_never_spent(namesake, own_pipeline, texts, assets, tmp_path, command):
    file = shutil.copy(assets / "train.jsonl", tmp_path)
    assert "not known" in namesake(command, own_pipeline, texts, "--output", file, status=1).err


@pytest.fixture
def link(namesake, own_pipeline, letters, tmp_path):
    command = "link", own_pipeline, letters, "--output", tmp_path / "linked"
    return lambda *options, status=0: namesake(*command, *options, status=status).err


def test_a_ref_that_was_corrected_in_a_folder_stays(link, letters, tmp_path):
    link()
    a, b = (tmp_path / "linked" / f"{name}.xml" for name in "ab")
    a.write_text(corrected := a.read_text().replace("#freddie-mercury", "#other"))
    assert "#other" in corrected
    assert "now: 0. Finished earlier: 2." in link()

    for file in letters.iterdir():
        file.write_text(TEI.format(" again"))
    printed = link(status=1)
    assert str(a) in printed and str(b) not in printed and "--discard-edits" in printed
    assert a.read_text() == corrected and "again" in b.read_text()
    assert "now: 1. Finished earlier: 1." in link("--discard-edits")
    assert a.read_text() == b.read_text()
    a.write_text(corrected)
    assert "now: 1. Finished earlier: 1." in link("--discard-edits")


def test_the_other_files_of_a_folder_stay(link, namesake, letters, texts, tmp_path, contents):
    output = tmp_path / "linked"
    link("--summary", output / "summary.csv")
    namesake("convert", texts, output / "c.jsonl")
    (output / "d.xml").write_text("mine")
    before = contents(output)
    link()
    assert contents(output).keys() == before.keys()

    shutil.copy(texts, letters / "c.jsonl")
    shutil.copy(letters / "a.xml", letters / "d.xml")
    printed = link(status=1)
    for name in ("c.jsonl", "d.xml"):
        assert name in printed and (output / name).read_bytes() == before[name]


def test_receipts_that_name_no_command_still_count(link, letters, tmp_path):
    link()
    for file in (tmp_path / "linked" / ".receipts").iterdir():
        receipt = json.loads(file.read_text())
        file.write_text(json.dumps({key: receipt[key] for key in ("made_from", "output", "tally")}))
    (letters / "a.xml").write_text(TEI.format(" again"))
    assert "now: 1. Finished earlier: 1." in link()


def test_a_folder_in_which_every_shard_fails_is_not_made(link, letters, tmp_path):
    for file in letters.iterdir():
        file.write_text("<TEI>")
    assert "2 of 2 shards failed" in link(status=1)
    assert not (tmp_path / "linked").exists()
