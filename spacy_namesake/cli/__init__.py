"""The `namesake` command. Each one imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import logging
import os
import sys

import typer

from ..base.progress import showing_progress
from ..errors import NamesakeError
from . import building, converting, curating, editing, evaluating, explaining, linking, reviewing

_OBJECTS_BETWEEN_COLLECTIONS = 100_000

app = typer.Typer(
    help="Link names in text to your own knowledge base.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    building.build,
    linking.link,
    reviewing.review,
    reviewing.learn,
    evaluating.evaluate,
    explaining.explain,
    curating.discover,
    converting.convert,
    building.tune,
    building.adjust,
):
    app.command()(command)

kb = typer.Typer(help="Inspect and edit a pipeline's knowledge base.", no_args_is_help=True)
for kb_command in (
    curating.info,
    editing.add,
    editing.retract,
    editing.remove_alias,
    editing.remove,
    editing.merge,
    curating.audit,
):
    kb.command()(kb_command)
app.add_typer(kb, name="kb")


def main(arguments: list[str] | None = None) -> None:
    """Run a command. What a user can put right is a message and the status 1, not a traceback."""
    if arguments is None:  # The process is ours, and need not sift all that spaCy's imports make.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every console can show every name.
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, handler = logging.getLogger("spacy_namesake"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with showing_progress():
            app(arguments, prog_name="namesake")
    except (NamesakeError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
    finally:
        logger.removeHandler(handler)
