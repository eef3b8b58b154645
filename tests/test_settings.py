import pytest

from spacy_namesake import NamesakeError, Settings
from spacy_namesake.settings import PRESETS


@pytest.mark.parametrize("preset", PRESETS)
def test_presets_survive_json(preset):
    settings = Settings.load(preset)
    assert Settings.model_validate_json(settings.model_dump_json()) == settings


def test_paper_has_the_published_settings():
    paper = Settings.load("paper")
    assert paper.encoder.name.endswith("bert-base-uncased")
    assert (paper.encoder.window, paper.encoder.context) == (None, False)
    assert (paper.kb.embeddings, paper.kb.adjust, paper.scorer.threshold) == (4, True, 0.825)


def test_an_override_leaves_the_rest_of_its_section():
    settings = Settings.load("paper").updated({"kb": {"embeddings": 10}})
    assert (settings.kb.embeddings, settings.kb.adjust) == (10, True)


def test_other_languages_get_the_multilingual_encoder_unless_one_is_named():
    default = Settings.load("default")
    assert default.for_language("en") == default
    assert default.for_language("de").encoder.name == default.encoder.multilingual_name
    assert default.updated({"encoder": {"name": "mine"}}).for_language("de").encoder.name == "mine"


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"kb": {"embedings": 3}}, "kb.embedings"),
        ({"kb": {"embeddings": 0}}, "kb.embeddings"),
        ({"kb": 4}, "kb"),
        ({"scorer": {"kind": "threshold"}}, "needs a transformer"),
    ],
)
def test_bad_settings_are_named(overrides, message):
    with pytest.raises(NamesakeError, match=message):
        Settings.load("fast").updated(overrides)


def test_a_config_file_builds_on_its_preset(tmp_path):
    path = tmp_path / "mine.cfg"
    path.write_text(
        '[components]\n[components.x]\nfactory = "namesake_linker"\npreset = "fast"\n'
        "[components.x.settings]\nseed = 7\n"
    )
    assert Settings.load(path) == Settings.load("fast").updated({"seed": 7})


@pytest.mark.parametrize(
    ("text", "message"), [("not a config", "not a spaCy config"), ("[nlp]\n", "no component")]
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "x.cfg").write_text(text)
    with pytest.raises(NamesakeError, match=message):
        Settings.load(tmp_path / "x.cfg")


def test_an_unknown_name_lists_the_presets():
    with pytest.raises(NamesakeError, match="default, fast"):
        Settings.load("fastest")
