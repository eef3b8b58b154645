import pytest
import spacy

from spacy_namesake import NamesakeError
from spacy_namesake.pipeline import folders


@pytest.mark.parametrize(
    "name",
    [
        "config.cfg",
        "meta.json",
        "tokenizer",
        "vocab/strings.json",
        "vocab/key2row",
        "vocab/vectors",
    ],
)
def test_damage_to_spacys_own_files_gets_a_message(own_pipeline, name):
    file = own_pipeline / name
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(NamesakeError, match="damaged") as error:
        folders.load(own_pipeline)
    assert "\n" not in str(error.value)
    folders.check_output(own_pipeline)  # The message says to build it again.


def test_what_is_no_pipeline_with_a_linker(tmp_path):
    with pytest.raises(NamesakeError, match="is not a pipeline"):
        folders.load(tmp_path / "missing")
    spacy.blank("xx").to_disk(tmp_path)
    with pytest.raises(NamesakeError, match="has 0 namesake_linker components"):
        folders.load(tmp_path)
    with pytest.raises(NamesakeError, match="not a pipeline with a linker"):
        folders.check_output(tmp_path)


def test_a_users_file_in_a_pipeline_stops_its_replacement(own_pipeline, contents):
    nlp, _ = folders.load(own_pipeline)
    (own_pipeline / "notes.txt").write_text("mine")
    before = contents(own_pipeline.parent)
    with pytest.raises(NamesakeError, match=r"would delete notes\.txt"):
        folders.save(nlp, own_pipeline)
    assert contents(own_pipeline.parent) == before


def test_an_edit_that_fails_changes_nothing(own_pipeline, contents):
    before = contents(own_pipeline.parent)
    with (
        pytest.raises(NamesakeError, match="Not in the KB"),
        folders.editing(own_pipeline) as linker,
    ):
        linker.remove("freddie-mercury")
        linker.remove("nobody")
    assert contents(own_pipeline.parent) == before


def test_an_edit_does_not_bless_a_damaged_file(own_pipeline, monkeypatch):
    monkeypatch.setattr("spacy_namesake.kb.storage._VERIFIED_KB_BYTES", 0)
    [file] = own_pipeline.glob("*/kb.mentions.*")
    file.write_bytes(file.read_bytes()[:-1] + b"\x01")
    with pytest.raises(NamesakeError, match="was altered"), folders.editing(own_pipeline):
        pass


def test_the_fingerprint_follows_the_contents_and_not_the_place(own_pipeline, pipeline_folder):
    seen = [folders.fingerprint(own_pipeline)]
    assert seen == [folders.fingerprint(pipeline_folder("fast"))]
    with folders.editing(own_pipeline) as linker:
        linker.remove("freddie-mercury")
    seen.append(folders.fingerprint(own_pipeline))
    config = own_pipeline / "config.cfg"
    config.write_text(config.read_text().replace("threshold = null", "threshold = 0.9"))
    assert len({*seen, folders.fingerprint(own_pipeline)}) == 3


def test_a_long_rule_is_one_token_in_new_and_older_pipelines(own_pipeline):
    for nlp in (folders.new_pipeline("fast"), folders.load(own_pipeline)[0]):
        assert len(nlp.make_doc("=" * 40)) == 1


def test_a_base_that_finds_no_names_gets_the_finder(tmp_path):
    base = spacy.blank("xx")
    base.add_pipe("sentencizer")
    base.to_disk(tmp_path)
    nlp = folders.new_pipeline("fast", base=str(tmp_path))
    assert nlp.pipe_names == ["sentencizer", "namesake_finder", "namesake_linker"]
    with pytest.raises(NamesakeError, match="Leave out --lang"):
        folders.new_pipeline("fast", base=str(tmp_path), lang="de")
