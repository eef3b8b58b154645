"""`link`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..atomic import refuse_overwrite
from ..errors import NamesakeError
from . import options


def link(
    pipeline: options.Pipeline,
    source: Annotated[
        Path,
        Argument(metavar="INPUT", help="JSON lines, CSV, DocBin, a text, a folder, or -."),
    ],
    output: Annotated[
        Path | None,
        Option(
            help="JSON lines, or .csv for a row a mention. By default, the screen. A folder gets a "
            "file for each one in the folder INPUT, and a rerun skips those that are finished."
        ),
    ] = None,
    threshold: options.Threshold = None,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Link the mentions in documents. Those that have none get them from the pipeline."""
    refuse_overwrite(output, pipeline, source)
    if output and source.is_dir() and (scheduler or _names_a_folder(output)):
        from ..cluster.shards import Job, link_shards

        job = Job.of(
            pipeline,
            threshold=threshold,
            device=device,
            encoding=encoding,
            skip_invalid=skip_invalid,
        )
        typer.echo(link_shards(job, source, output, scheduler=scheduler), err=True)
    elif scheduler:
        raise NamesakeError(
            "--scheduler links a folder of shards. Give one as INPUT, and another as --output."
        )
    else:
        from ..pipeline import folders, rows

        nlp, linker = folders.load(pipeline, threshold=threshold, device=device)
        tally = rows.link_file(
            nlp, linker, source, output, encoding=encoding, skip_invalid=skip_invalid
        )
        typer.echo(tally, err=True)


def _names_a_folder(output: Path) -> bool:
    return output.is_dir() or not (output.suffix or output.exists() or output == Path("-"))
