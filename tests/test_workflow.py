import json
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import spacy
import typer
from weasel.util import load_project_config, split_command

from spacy_namesake.cli import app

ROOT = Path(__file__).parents[1]


@pytest.fixture
def project(tmp_path):
    """A copy of the project, in a folder with a space in its name."""
    folder = tmp_path / "my project"
    for name in ("assets", "benchmarks", "configs", "scripts"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "project.yml", folder)
    return folder


@pytest.fixture
def run(project, process):
    def run(name, /, **variables):
        overrides = [f"--vars.{key}={value}" for key, value in variables.items()]
        return process(sys.executable, "-m", "spacy", "project", "run", name, project, *overrides)

    return run


def test_every_step_names_real_files_modules_and_options(project):
    ours = typer.main.get_command(app).commands
    for command in load_project_config(project)["commands"]:
        for dependency in command.get("deps", ()):
            assert dependency.startswith("output/") or (project / dependency).exists()
        for line in command["script"]:
            python, flag, module, *arguments = split_command(line)
            assert (python, flag) == ("python", "-m")
            assert find_spec(module), line
            if module == "spacy_namesake":
                ours[arguments[0]].make_context(arguments[0], arguments[1:])


@pytest.mark.slow
def test_the_demo_with_the_real_encoder(project, run):
    assert "Learned from" in run("from-list")
    assert all(
        (project / "output" / name).stat().st_size for name in ("links.csv", "questions.csv")
    )
    assert "most probable sense" in run("all")
    metrics = json.loads((project / "output" / "metrics.json").read_text())
    assert metrics["linker"]["accuracy"] > metrics["most_probable_sense"]["accuracy"] + 0.2
    assert ", matched)" in run("show")
    doc = spacy.load(project / "output" / "pipeline")("Mercury is the planet closest to the Sun.")
    assert doc.ents[0]._.kb_id == "mercury-planet"


@pytest.mark.slow
def test_another_corpus_config_and_language(project, run, namesake, assets, tiny_bert):
    for split in ("train", "dev", "test"):
        namesake("convert", assets / f"{split}.jsonl", project / "mine" / f"{split}.csv")
    shutil.copytree(tiny_bert, project / "bert")
    config, block = (project / "configs" / "paper.cfg").read_text(), "namesake_linker.settings]"
    mine = config.replace(block, f'{block}\ntuning = {{"steps": 1}}')
    (project / "configs" / "mine.cfg").write_text(mine)
    before = set(project.iterdir())

    run("all", corpus="mine", extension="csv", config="configs/mine.cfg", lang="de", encoder="bert")
    nlp = spacy.load(project / "output" / "pipeline")
    settings = nlp.get_pipe("namesake_linker").core.settings
    assert (nlp.lang, settings.scorer.kind, settings.kb.adjust) == ("de", "threshold", True)
    run("package", name="mine")
    assert list(project.glob("output/packages/*/dist/de_mine-0.1.0-*.whl"))
    run("clean")
    assert set(project.iterdir()) == before | {project / "project.lock"}
