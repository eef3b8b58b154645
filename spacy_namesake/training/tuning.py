"""Tuning as a step of its own, whose result many builds can use."""

import logging
from collections.abc import Sequence
from pathlib import Path

from ..base.atomic import replacing_folder
from ..encoding.base import Runtime
from ..errors import NamesakeError
from ..records import Document
from ..settings import Settings
from ..text.batch import Batch

_NOTE = "namesake-encoder.txt"
_MOST_CHARACTERS = 20_000_000

logger = logging.getLogger(__name__)


def tune(
    documents: Sequence[Document],
    out: str | Path,
    settings: Settings,
    *,
    runtime: Runtime | None = None,
) -> None:
    """Save the tuned encoder in the Hugging Face layout.

    A config with no transformer gets a folder with only a note, so that one workflow serves all.
    """
    out = Path(out)
    with replacing_folder(out) as folder:
        if out.exists() and not (out.is_dir() and _is_ours(out)):
            raise NamesakeError(f"{out} exists and is not a tuned encoder. Choose another output.")
        if settings.encoder.is_pretrained:
            _tune_into(folder, documents, settings, runtime or Runtime())
        else:
            logger.info("This config has no transformer to tune.")
        written = sorted(path.name for path in folder.iterdir())
        (folder / _NOTE).write_text("\n".join(["Written by `namesake tune`:", *written]), "utf8")


def holds_only_a_note(folder: Path) -> bool:
    """Whether `tune` wrote this folder for a config with no transformer."""
    return folder.is_dir() and [path.name for path in folder.iterdir()] == [_NOTE]


def _tune_into(
    folder: Path, documents: Sequence[Document], settings: Settings, runtime: Runtime
) -> None:
    from . import transformer

    usable = [document for document in documents if document.mentions]
    if not usable:
        raise NamesakeError(
            "The texts have no mentions to tune on. Give some, or an NER with --base."
        )
    step = sum(len(document.text) for document in usable) // _MOST_CHARACTERS + 1
    batch = Batch.of(usable[::step])
    if not settings.tuning.steps:
        logger.info("This config has no tuning steps, so its encoder is saved as it is.")
    encoder = transformer.load([batch], settings, runtime)
    encoder = transformer.tuned(encoder, batch, settings)
    encoder.checkpoint.pretrained.to_folder(folder)


def _is_ours(folder: Path) -> bool:
    note = folder / _NOTE
    written = {_NOTE, *note.read_text("utf8").splitlines()} if note.is_file() else set()
    return all(path.name in written for path in folder.iterdir())
