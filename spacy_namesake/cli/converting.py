"""`convert`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .. import formats
from . import options


def convert(
    source: Annotated[
        Path, Argument(metavar="INPUT", help="Labelled mentions in any known format.")
    ],
    output: Annotated[
        Path, Argument(help="A .jsonl, .csv or .spacy file; with --split-by, a folder.")
    ],
    format: Annotated[
        str | None, Option(help=f"Where the file does not show it: {', '.join(formats.FORMATS)}.")
    ] = None,
    candidates: Annotated[Path | None, Option(help="For AIDA: the PPRforNED folder.")] = None,
    part: Annotated[str | None, Option(help="For AIDA: train, testa or testb.")] = None,
    entities_output: Annotated[
        Path | None, Option(help="Also write the entity list that the input holds.")
    ] = None,
    ambiguous_only: Annotated[
        bool,
        Option(
            "--ambiguous-only",
            help="Keep the names that two entities bear 10 times and over 10% of the time each.",
        ),
    ] = False,
    split_by: Annotated[
        str | None, Option(help="Split 80/10/10 by this field. A URL counts by its domain.")
    ] = None,
    seed: Annotated[int, Option(help="For --split-by.")] = 0,
    discard_edits: options.DiscardEdits = False,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Check labelled mentions, and write them in another format or as a data set."""
    result = formats.convert(
        source,
        output,
        format=format,
        encoding=encoding,
        skip_invalid=skip_invalid,
        candidates=candidates,
        part=part,
        entities_output=entities_output,
        ambiguous_only=ambiguous_only,
        split_by=split_by,
        seed=seed,
        discard_edits=discard_edits,
    )
    options.report_skipped(*result.skipped)
    for path, documents in result.documents.items():
        typer.echo(f"Saved {path}: {documents:,} documents, {result.mentions[path]:,} mentions.")
    if ambiguous_only:
        typer.echo(f"Left out {result.unambiguous:,} mentions whose names are not ambiguous.")
    if entities_output:
        typer.echo(f"Saved {entities_output}: {result.entities:,} entities.")
