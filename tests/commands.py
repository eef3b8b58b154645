"""Fixtures for the tests that run commands. pyproject.toml loads them for every folder."""

import io
import json
import shutil
import subprocess
from dataclasses import dataclass

import pytest

from spacy_namesake.cli import main


@dataclass(frozen=True)
class Printed:
    out: str
    err: str


@pytest.fixture
def namesake(capsys, monkeypatch):
    """Run the command in this process, and check its exit status."""

    def run(*arguments, status=0, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        printed = Printed(*capsys.readouterr())
        assert (exit.value.code or 0) == status, printed.err
        return printed

    return run


@pytest.fixture(scope="session")
def process():
    """Run a program that has to succeed, and give all that it printed."""

    def run(*arguments, **options):
        done = subprocess.run(
            [str(argument) for argument in arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=1200,
            **options,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run


@pytest.fixture
def own_pipeline(pipeline_folder, tmp_path):
    """A `fast` pipeline that the test may change, alone in its parent folder."""
    return shutil.copytree(pipeline_folder("fast"), tmp_path / "my linkers" / "pipeline")


@pytest.fixture(scope="session")
def contents():
    """Every file below a folder, hidden ones too, with its bytes."""

    def read(folder):
        files = (file for file in folder.rglob("*") if file.is_file())
        return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}

    return read


@pytest.fixture(scope="session")
def json_lines():
    """The rows of a file, or of a string."""

    def read(source):
        text = source if isinstance(source, str) else source.read_text("utf-8")
        return [json.loads(line) for line in text.split("\n") if line]

    return read
