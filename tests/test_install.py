"""Install in each way that a user would, with only the declared requirements.

The requirements are linked in from the running environment, which saves gigabytes of downloads.
"""

import json
import os
import shutil
import sys
import sysconfig
import venv
from configparser import ConfigParser
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from spacy_namesake.settings import PRESETS, Settings

ROOT = Path(__file__).parents[1]
SETUP = ConfigParser()
SETUP.read(ROOT / "setup.cfg")

COMMANDS = """
import json, sys
from spacy_namesake.cli import main

for arguments in json.loads(sys.argv[1]):
    try:
        main(arguments)
    except SystemExit as exit:
        print("status", exit.code or 0)
"""


def required(lines, found, extras=()):
    """The installed distributions that some requirements need, directly or not."""
    for requirement in map(Requirement, lines):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            installed = distribution(requirement.name)
            if installed.name not in found or requirement.extras:
                found[installed.name] = installed
                required(installed.requires or (), found, requirement.extras)
    return found


class Environment:
    def __init__(self, folder, process):
        self.folder, self._process = folder, process
        venv.create(folder / "venv", symlinks=True)
        places = sysconfig.get_paths("venv", {"base": folder / "venv", "platbase": folder / "venv"})
        self.scripts, self.packages = Path(places["scripts"]), Path(places["purelib"])
        lines = SETUP["options"]["install_requires"].strip().splitlines()
        for installed in required(lines, {}).values():
            for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
                if not (self.packages / top).exists():
                    (self.packages / top).symlink_to(installed.locate_file(top))

    def install(self, *source):
        pip = (sys.executable, "-m", "pip", "--python", self.scripts / "python")
        self._process(*pip, "install", "--no-index", "--no-build-isolation", *source)

    def run(self, program, *arguments, cwd=None):
        """Offline, with an empty model cache."""
        variables = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "PYTHON"))}
        variables |= {"HF_HOME": str(self.folder / "cache"), "HF_HUB_OFFLINE": "1"}
        return self._process(
            self.scripts / program, *arguments, cwd=cwd or self.folder, env=variables
        )

    def commands(self, *lines):
        """Several commands in one process, as imports take longer than they do."""
        return self.run("python", "-c", COMMANDS, json.dumps(lines, default=str))

    def workflow(self, name, project, *, cwd=None):
        arguments = ("project", "run", name, project, "--vars.config", "fast")
        return self.run("python", "-m", "spacy", *arguments, cwd=cwd)

    def files(self):
        return package_files(self.packages)


def package_files(folder):
    files = (file for file in (folder / "spacy_namesake").rglob("*") if file.is_file())
    return {file.relative_to(folder): file.read_bytes() for file in files if file.suffix != ".pyc"}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    if os.name == "nt":
        pytest.skip("needs symbolic links")
    folder = tmp_path_factory.mktemp("source")
    for name in ("assets", "benchmarks", "configs", "scripts", "spacy_namesake"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".gitignore", "LICENSE", "MANIFEST.in", "README.md", "project.yml"):
        shutil.copy(ROOT / name, folder)
    for name in ("pyproject.toml", "setup.cfg"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture
def clone(source, tmp_path):
    return shutil.copytree(source, tmp_path / "clone", ignore=shutil.ignore_patterns("*.egg-info"))


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory, source, process):
    """The wheel is built from the source distribution, so that both are tested."""
    folder = tmp_path_factory.mktemp("wheel")
    process(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", source)
    environment = Environment(folder, process)
    environment.install(*folder.glob("dist/*.whl"))
    return environment


def build_link_evaluate(preset, assets, *options):
    test = assets / "test.jsonl"
    return [
        ["build", assets / "train.jsonl", preset, "--config", preset, *options],
        ["link", preset, test, "--output", f"{preset}.csv"],
        ["evaluate", preset, test, "--output", f"{preset}.json", "--report", f"{preset}.html"],
    ]


@pytest.mark.slow
def test_every_config_works_from_a_wheel(from_wheel, assets, tiny_bert):
    lines = []
    for preset in PRESETS:
        has_model = Settings.load(preset).encoder.kind == "transformer"
        options = ("--encoder", tiny_bert, "--tune-steps", "1") if has_model else ()
        lines += build_link_evaluate(preset, assets, *options)
    printed = from_wheel.commands(*lines)
    assert printed.count("status 0") == len(lines), printed
    for preset in PRESETS:
        assert json.loads((from_wheel.folder / f"{preset}.json").read_text())["linker"]["accuracy"]
    assert "Usage: namesake" in from_wheel.run("namesake", "--help")


@pytest.mark.slow
def test_missing_extras_are_named(from_wheel, pipeline_folder, assets):
    (from_wheel.folder / "dump.xml").write_text("<mediawiki></mediawiki>")
    scheduler = ("--scheduler", "tcp://127.0.0.1:0")
    printed = from_wheel.commands(
        ["convert", "dump.xml", "dump.jsonl"],
        ["link", pipeline_folder("fast"), assets, "--output", "out", *scheduler],
    )
    assert printed.count("status 1") == 2
    assert "mwparserfromhell" in printed
    assert "pip install distributed" in printed


@pytest.mark.slow
def test_the_workflow_runs_in_the_clone_after_a_plain_install(clone, source, process, tmp_path):
    """There the clone's own package comes first on the path, and the installed one second."""
    environment = Environment(tmp_path, process)
    environment.install(clone)
    assert environment.files() == package_files(source)
    assert "most probable sense" in environment.workflow("all", ".", cwd=clone)


@pytest.mark.slow
def test_the_workflow_runs_on_a_wheel_with_no_source_beside_it(from_wheel, clone, source):
    assert from_wheel.files() == package_files(source)
    shutil.rmtree(clone / "spacy_namesake")
    from_wheel.workflow("build-from-list", clone)
    assert " -> " in from_wheel.workflow("show-from-list", clone)
    assert "usage" in from_wheel.run("python", "-m", "benchmarks.accuracy", "-h", cwd=clone)


@pytest.mark.slow
def test_an_editable_install_runs_the_workflow_from_outside_the_clone(clone, process, tmp_path):
    environment = Environment(tmp_path, process)
    environment.install("--editable", clone)
    assert "Learned from" in environment.workflow("build-from-list", clone)


@pytest.mark.slow
def test_a_git_url_installs_the_same_files(clone, source, process, tmp_path, assets):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "All"]):
        process("git", *arguments, cwd=clone)
    environment = Environment(tmp_path, process)
    environment.install(f"git+{clone.as_uri()}")
    assert environment.files() == package_files(source)
    assert environment.commands(*build_link_evaluate("fast", assets)).count("status 0") == 3


@pytest.mark.slow
def test_a_packaged_pipeline_loads_offline(
    from_wheel, namesake, process, assets, tiny_bert, tmp_path
):
    encoder, pipeline = shutil.copytree(tiny_bert, tmp_path / "bert"), tmp_path / "pipeline"
    namesake("build", assets / "train.jsonl", pipeline, "--encoder", encoder, "--tune-steps", 0)
    expected = namesake("link", pipeline, assets / "test.jsonl").out
    options = ("--name", "mine", "--version", "1.0.0", "--build", "none")
    process(sys.executable, "-m", "spacy", "package", pipeline, tmp_path, *options)
    for folder in (encoder, pipeline):
        shutil.rmtree(folder)
    from_wheel.install(tmp_path / "en_mine-1.0.0")

    [metadata] = from_wheel.packages.glob("en_mine-*.dist-info/METADATA")
    assert "Requires-Dist: spacy-namesake" in metadata.read_text("utf-8").replace("_", "-")
    from_wheel.run("namesake", "link", "en_mine", assets / "test.jsonl", "--output", "mine.jsonl")
    assert (from_wheel.folder / "mine.jsonl").read_text("utf-8") == expected
    assert not list(from_wheel.folder.glob("cache/**/*.*"))
