import io
import json

import pytest

from spacy_namesake import read_labelled, write_labelled
from spacy_namesake.cli import main
from spacy_namesake.pipeline import folders

PLANET = "The probe entered orbit around Mercury, the planet closest to the Sun."


def kb_in(folder):
    return folders.load(folder)[1].core.kb


def test_info_shows_sizes_and_notices_damage(namesake, own_pipeline):
    out = namesake("kb", "info", own_pipeline, "--top", 1).out
    assert "Entities  40 " in out
    assert "Examples  436" in out
    assert "Washington: washington-dc" in out
    file = next(own_pipeline.glob("*/kb.mentions.*"))
    file.write_bytes(file.read_bytes()[:-1] + b"\x7f")
    assert "altered" in namesake("kb", "info", own_pipeline, status=1).err


def test_add_merge_and_remove(namesake, own_pipeline, tmp_path):
    listed, labelled = tmp_path / "list.csv", tmp_path / "labelled.csv"
    listed.write_text("id,name,description\n007,Zadok,A chemist\n")
    labelled.write_text("text,mention,entity\nZadok mixed acids.,Zadok,z\n")
    assert "New entities: 1." in namesake("kb", "add", own_pipeline, listed).out
    assert "Read 1 examples" in namesake("kb", "add", own_pipeline, labelled).out
    assert "007 (Zadok): examples 0, rivals 1" in namesake("kb", "info", own_pipeline).out
    namesake("kb", "merge", own_pipeline, "007", "z")
    kb = kb_in(own_pipeline)
    assert ("z" in kb, kb[kb.find(["007"])].mentions.tolist()) == (False, [1])
    namesake("kb", "remove", own_pipeline, "007", "nirvana-band")
    assert len(kb_in(own_pipeline)) == 39


def test_a_stranger_is_added_and_retracted(namesake, own_pipeline, tmp_path):
    file = tmp_path / "strangers.csv"
    file.write_text("text,mention,entity\nMercury signed the lease.,Mercury,NIL\n")
    [document] = read_labelled(file).documents
    assert "1 strangers" in namesake("kb", "add", own_pipeline, file).out
    assert folders.load(own_pipeline)[1].core.labels(document) == ["NIL"]
    assert "retracted: 1." in namesake("kb", "retract", own_pipeline, file).out
    assert folders.load(own_pipeline)[1].core.labels(document) == [None]
    namesake("kb", "retract", own_pipeline, file, status=1)


def test_a_mistyped_id_is_named(namesake, own_pipeline, tmp_path):
    (file := tmp_path / "a.csv").write_text(
        "text,mention,entity\nFreddie Mercury hummed.,Freddie Mercury,fredie-mercury\n"
    )
    out = namesake("kb", "add", own_pipeline, file).out
    assert "fredie-mercury (also so named: freddie-mercury" in out


def test_an_alias_leaves_the_disk_and_no_build_brings_it_back(namesake, tmp_path, contents):
    listed, pipeline = tmp_path / "list.csv", tmp_path / "linker"
    listed.write_text("id,name,aliases,Office\nada,Ada King,Lovelace|Byron,Countess\n")
    build = "build", pipeline, "--entities", listed, "--config", "fast"
    assert "Office" in namesake(*build).out
    namesake("kb", "remove-alias", pipeline, "ada", "Byron")
    assert b"byron" not in b"".join(contents(pipeline).values()).lower()
    assert "has edits" in namesake(*build, status=1).err
    listed.write_text(listed.read_text().replace("|Byron", ""))
    namesake(*build)


def test_a_refused_edit_changes_nothing(namesake, own_pipeline, tmp_path, contents):
    before, unlabelled = contents(own_pipeline), tmp_path / "texts.jsonl"
    unlabelled.write_text('{"text": "Zadok", "mentions": [{"start": 0, "end": 5}]}')
    assert "no labelled mention" in namesake("kb", "add", own_pipeline, unlabelled, status=1).err
    assert "'z'" in namesake("kb", "remove", own_pipeline, "nirvana-band", "z", status=1).err
    assert "'z'" in namesake("kb", "merge", own_pipeline, "z", "nirvana-band", status=1).err
    assert contents(own_pipeline) == before


@pytest.mark.parametrize("name", ["new.jsonl", "new.csv"])
def test_what_discover_writes_can_be_added(namesake, own_pipeline, tmp_path, marked, name):
    source, output = tmp_path / "texts.jsonl", tmp_path / name
    texts = ["{Yorick} met {Zadok Quill}.", "{Zadok Quill} left."]
    write_labelled(source, [marked(text, str(number)) for number, text in enumerate(texts)])
    out = namesake("discover", own_pipeline, source, "--output", output).out
    assert "3 mentions got NIL. Proposed entities: 2" in out
    assert (
        out.index("(Zadok Quill)") < out.index("Yorick met [Zadok Quill]") < out.index("(Yorick)")
    )
    labels = [m.entity for d in read_labelled(output).documents for m in d.mentions]
    assert sorted(label[:5] for label in labels) == ["yoric", "zadok", "zadok"]
    assert "New entities: 2." in namesake("kb", "add", own_pipeline, output).out
    assert all(label in kb_in(own_pipeline) for label in labels)
    assert "New entities: 0." in namesake("kb", "add", own_pipeline, output).out


def test_no_output_overwrites_an_input(namesake, own_pipeline, tmp_path, test_documents):
    write_labelled(source := tmp_path / "gold.jsonl", test_documents[:3])
    before = source.read_bytes()
    for *command, flag in (
        ("discover", "--output"),
        ("kb", "audit", "--output"),
        ("evaluate", "--report"),
    ):
        assert "overwrite" in namesake(*command, own_pipeline, source, flag, source, status=1).err
    assert source.read_bytes() == before


def test_audit_prints_the_top_and_writes_all(
    namesake, pipeline_folder, tmp_path, train_documents, marked
):
    wrong = marked(PLANET.replace("Mercury", "{Mercury|freddie-mercury}"), "wrong")
    write_labelled(source := tmp_path / "train.jsonl", [*train_documents, wrong])
    output = tmp_path / "audit.json"
    out = namesake(
        "kb", "audit", pipeline_folder("fast"), source, "--top", 1, "--output", output
    ).out
    suspects = json.loads(output.read_text())["suspects"]
    assert "wrong" in [suspect["document"] for suspect in suspects]
    assert out.count(", but more like ") == 1
    assert f"document {suspects[0]['document']} at" in out


def test_explain_a_text(namesake, pipeline_folder, json_lines):
    pipeline = pipeline_folder("fast")
    out = namesake("explain", pipeline, PLANET).out
    assert "around [Mercury], the planet" in out
    assert "Mercury: mercury-planet (matched" in out
    assert "for: " in out and "against: " in out and "nearest: document train-" in out
    [row] = json_lines(namesake("explain", pipeline, PLANET, "--mention", "probe", "--json").out)
    assert (row["start"], row["end"], row["reason"]) == (4, 9, "no_candidate")
    assert "--mention" in namesake("explain", pipeline, "No names.", status=1).err
    assert (
        "not in the text" in namesake("explain", pipeline, PLANET, "--mention", "X", status=1).err
    )


def test_explain_a_document_of_a_file(
    namesake, pipeline_folder, assets, test_documents, json_lines
):
    arguments = "explain", pipeline_folder("fast"), "--file", assets / "test.jsonl", "--json"
    document = max(test_documents, key=lambda document: len(document.mentions))
    rows = json_lines(namesake(*arguments, document.id).out)
    assert [row["start"] for row in rows] == [mention.start for mention in document.mentions]
    assert "no document with the id 'x'" in namesake(*arguments, "x", status=1).err


def test_evaluate_writes_the_table_the_json_and_the_page(
    namesake, pipeline_folder, assets, tmp_path
):
    arguments = "evaluate", pipeline_folder("fast"), assets / "test.jsonl", "--threshold", 0.7
    output, page = tmp_path / "metrics.json", tmp_path / "report.html"
    out = namesake(*arguments, "--output", output, "--report", page).out
    accuracy = f"{json.loads(output.read_text())['linker']['accuracy']:.1%}"
    assert accuracy in out
    assert accuracy in page.read_text("utf8")
    assert "links at 0.7 and up" in page.read_text("utf8")
    assert "own file" in namesake(*arguments, "--output", page, "--report", page, status=1).err


def test_a_console_that_lacks_a_script_gets_escapes(pipeline_folder, monkeypatch):
    monkeypatch.setattr("sys.stdout", console := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit, match="0"):
        main(["explain", str(pipeline_folder("fast")), "李 saw Mercury."])
    assert rb"\u674e saw [Mercury]" in console.buffer.getvalue()
