import sys

import typer

from spacy_namesake.cli import app


def commands(group):
    for command in group.commands.values():
        yield command
        yield from commands(command) if hasattr(command, "commands") else ()


def test_every_command_and_option_is_explained():
    for command in commands(typer.main.get_command(app)):
        assert command.help, command.name
        assert [option.name for option in command.params if not option.help] == [], command.name


def test_help_imports_nothing_heavy(process):
    printed = process(sys.executable, "-X", "importtime", "-m", "spacy_namesake", "--help")
    imported = {line.rpartition("|")[2].strip() for line in printed.splitlines()}
    assert "typer" in imported
    assert not imported & {"filelock", "numpy", "pydantic", "spacy", "torch"}
