"""`link`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..atomic import refuse_overwrite
from . import options


def link(
    pipeline: options.Pipeline,
    source: Annotated[
        Path,
        Argument(metavar="INPUT", help="JSON lines, CSV, DocBin, a text, a folder of texts, or -."),
    ],
    output: Annotated[
        Path | None, Option(help="JSON lines, or .csv for a row a mention. By default, the screen.")
    ] = None,
    threshold: options.Threshold = None,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Link the mentions in documents. Those that have none get them from the pipeline."""
    refuse_overwrite(output, pipeline, source)
    from ..pipeline import folders, rows

    nlp, linker = folders.load(pipeline, threshold=threshold, device=device)
    rows.link_file(nlp, linker, source, output, encoding=encoding)
