"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..records import Document, Entity

Pipeline = Annotated[str, Argument(help="A pipeline's folder, or the name of its package.")]
Config = Annotated[str, Option(help="default, fast, paper, arnn, or a config file.")]
Lang = Annotated[
    str | None, Option(help="spaCy's code for the language. All but en get a multilingual encoder.")
]
EncoderName = Annotated[
    str | None, Option("--encoder", help="A model's name or folder, in place of the config's.")
]
Dev = Annotated[Path | None, Option(help="Labelled mentions, with strangers, to calibrate on.")]
Precision = Annotated[
    float | None,
    Option(help="Raise the threshold until this share of links is right, such as 0.95."),
]
Threshold = Annotated[
    float | None, Option(help="The lowest score to link at, if not the pipeline's.")
]
Device = Annotated[str | None, Option(help="Where the encoder runs, such as cpu or cuda.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler, such as tcp://host:8786, to work through."),
]
Encoding = Annotated[str, Option(help="The text encoding of the input.")]
SkipInvalid = Annotated[
    bool, Option("--skip-invalid", help="List bad rows and leave them out, and do not stop.")
]
DiscardEdits = Annotated[
    bool, Option("--discard-edits", help="Replace an output even if that loses edits made to it.")
]


def read_documents(path: str | Path | None, encoding: str, skip_invalid: bool) -> list[Document]:
    """Read labelled mentions, and say which rows were left out."""
    return read_examples(path, encoding, skip_invalid)[0]


def read_examples(
    path: str | Path | None, encoding: str, skip_invalid: bool
) -> tuple[list[Document], list[Entity]]:
    """`read_documents`, with the register that the file holds beside its texts."""
    from ..formats import read_labelled

    if not path:
        return [], []
    labelled = read_labelled(path, encoding=encoding, skip_invalid=skip_invalid)
    report_skipped(*labelled.skipped)
    return labelled.documents, labelled.entities if labelled.has_register else []


def report_skipped(*skipped: str) -> None:
    for message in skipped:
        typer.echo(f"Skipped {message}", err=True)
