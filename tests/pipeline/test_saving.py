"""No save undoes an edit unasked, and `save` keeps the words of texts off the disk."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy

from spacy_namesake import Entity, NamesakeError
from spacy_namesake.kb import storage
from spacy_namesake.kb.statements import Statements
from spacy_namesake.pipeline import folders
from spacy_namesake.pipeline.folders import save

LINKER, FREDDIE = "namesake_linker", "freddie-mercury"
SAVES = pytest.mark.parametrize("write", [save, spacy.Language.to_disk], ids=["save", "to_disk"])
FIXTURES = Path(__file__).parents[1] / "fixtures"


def small_pipeline(nlp=None):
    nlp = nlp or spacy.blank("xx")
    nlp.add_pipe("namesake_finder")
    nlp.add_pipe(LINKER, config={"preset": "fast"}).fit(entities=[Entity("ada", "Ada King")])
    return nlp


@SAVES
def test_a_stale_save_is_refused_and_harms_nothing(own_pipeline, contents, write):
    nlp = spacy.load(own_pipeline)
    nlp.get_pipe(LINKER).add(entities=[Entity("ada", "Ada King")])
    write(nlp, own_pipeline)
    write(nlp, own_pipeline)
    with folders.editing(own_pipeline) as linker:
        linker.remove(FREDDIE)
    before = contents(own_pipeline.parent)
    nlp.add_pipe("sentencizer")
    with pytest.raises(NamesakeError, match="has changed since this program"):
        write(nlp, own_pipeline / ".." / own_pipeline.name)
    assert contents(own_pipeline.parent) == before


@SAVES
def test_another_pipeline_does_not_replace_an_edited_one(own_pipeline, contents, write):
    other = small_pipeline()
    with folders.editing(own_pipeline) as linker:
        linker.add(entities=[Entity("bo", "Bo Lind")])
    before = contents(own_pipeline.parent)
    with pytest.raises(NamesakeError, match="added or changed: 1"):
        write(other, own_pipeline)
    assert contents(own_pipeline.parent) == before
    other.get_pipe(LINKER).add(entities=[Entity("bo", "Bo Lind")])
    write(other, own_pipeline)
    assert len(folders.load(own_pipeline)[1].core.kb.journal) == 1


@SAVES
def test_a_linker_that_was_fitted_anew_does_not_replace_the_answers_that_it_was_loaded_with(
    own_pipeline, contents, marked, train_documents, write
):
    answer = marked(f"{{Mercury|{FREDDIE}}} has no moons.")
    with folders.editing(own_pipeline) as linker:
        linker.learn([answer])
    before, nlp = contents(own_pipeline.parent), spacy.load(own_pipeline)
    nlp.get_pipe(LINKER).fit(train_documents)
    with pytest.raises(NamesakeError, match="mentions added or answered: 1"):
        write(nlp, own_pipeline)
    assert contents(own_pipeline.parent) == before
    nlp.get_pipe(LINKER).fit([*train_documents, answer])
    write(nlp, own_pipeline)
    assert spacy.load(own_pipeline)(answer.text).ents[0].kb_id_ == FREDDIE


def test_a_pickled_linker_knows_its_edits_and_its_folder(own_pipeline):
    linker = spacy.load(own_pipeline).get_pipe(LINKER)
    linker.remove(FREDDIE)
    first, second = (pickle.loads(pickle.dumps(linker.slot)) for _ in range(2))
    first.to_disk(own_pipeline / LINKER)
    with pytest.raises(NamesakeError, match="has changed"):
        second.to_disk(own_pipeline / LINKER)
    with pytest.raises(NamesakeError, match="removed or merged away: 1"):
        folders.check_output(own_pipeline, Statements.of_inputs(entities=[Entity(FREDDIE)]))


def test_build_and_adjust_refuse_before_they_work(
    namesake, own_pipeline, pipeline_folder, tmp_path, contents, monkeypatch
):
    listed, other = tmp_path / "list.csv", tmp_path / "other.csv"
    listed.write_text("id,name\nada,Ada King\n")
    other.write_text("id,name\nbo,Bo Lind\n")
    namesake("kb", "add", own_pipeline, listed)
    before, build = contents(own_pipeline), ("build", own_pipeline, "--config", "fast")
    with monkeypatch.context() as patch:
        patch.delattr("spacy_namesake.training.build.build")
        patch.delattr("spacy_namesake.training.build.calibrate")
        for command in (
            (*build, "--entities", other),
            ("adjust", pipeline_folder("fast"), own_pipeline),
        ):
            assert "--discard-edits" in namesake(*command, status=1).err
    assert contents(own_pipeline) == before
    namesake(*build, "--entities", listed)
    namesake("kb", "add", own_pipeline, other)
    namesake(*build, "--entities", listed, "--discard-edits")
    assert "bo" not in folders.load(own_pipeline)[1].core.kb


def test_save_leaves_out_the_texts_and_keeps_the_bases_own_strings(tmp_path, contents):
    nlp = spacy.blank("xx")
    nlp.vocab.set_vector("engine", np.ones(3, np.float32))
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "MACHINE", "pattern": "Analytical"}])
    small_pipeline(nlp)("Ada King paid Zanzibar with the card 4111111111111111.")
    save(nlp, str(tmp_path))
    saved = b"".join(contents(tmp_path).values()).lower()
    assert b"4111111111111111" not in saved and b"zanzibar" not in saved

    loaded = spacy.load(tmp_path)
    assert [loaded.vocab.strings[key] for key in loaded.vocab.vectors] == ["engine"]
    doc = loaded("Ada King described the Analytical engine.")
    assert [(e.label_, e.kb_id_) for e in doc.ents] == [("NAME", "ada"), ("MACHINE", "NIL")]
    assert doc[5].vector.tolist() == [1, 1, 1]


def test_a_pipeline_with_no_linker_is_replaced_only_by_one_that_came_from_it(tmp_path):
    spacy.blank("xx").to_disk(tmp_path)
    with pytest.raises(NamesakeError, match="not a pipeline with a linker"):
        save(small_pipeline(), tmp_path)
    save(small_pipeline(spacy.load(tmp_path)), tmp_path)
    assert LINKER in spacy.load(tmp_path).pipe_names


def test_an_edit_of_format_1_leaves_no_old_array_and_nothing_of_what_it_removed(
    namesake, tmp_path, contents
):
    shutil.unpack_archive(FIXTURES / "version-1" / "fast.zip", tmp_path)
    (tmp_path / "vocab" / "strings.json").write_text(f'["{FREDDIE}"]')
    namesake("kb", "remove", tmp_path, FREDDIE)
    stored = storage.read_folder(tmp_path / LINKER)
    assert stored.version == storage.FORMAT_VERSION
    assert len(list(tmp_path.rglob("*.npy"))) == len(stored.arrays)
    assert FREDDIE.encode() not in b"".join(contents(tmp_path).values())
