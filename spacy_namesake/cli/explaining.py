"""`explain`."""

import json
import re
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ..errors import NamesakeError, printable
from ..records import Document, Mention
from . import options

if TYPE_CHECKING:
    from ..formats import Row


def explain(
    pipeline: options.Pipeline,
    text: Annotated[str, Argument(help="A text. With --file, the id of a document in that file.")],
    file: Annotated[Path | None, Option(help="Documents, as for `link`.")] = None,
    mention: Annotated[
        str | None, Option(help="Explain only this name, even if the pipeline does not find it.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON a mention.")] = False,
    threshold: options.Threshold = None,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Show each mention's candidates, what counted for and against them, and a like example."""
    row = _row(text, file, encoding)
    from ..evaluation.excerpts import Excerpt
    from ..pipeline import folders
    from ..scoring import explanation
    from .row_links import link_rows

    nlp, linker = folders.load(pipeline, threshold=threshold, device=device)
    document, places = _chosen(next(link_rows(nlp, linker, [row]))[1], mention)
    core = linker.core
    results = explanation.explain(
        document, places, core.scorer, core.kb, core.observer, linker.threshold
    )
    for place, result in zip(places, results, strict=True):
        span = document.mentions[place]
        if as_json:
            typer.echo(json.dumps({"start": span.start, "end": span.end} | asdict(result)))
        else:
            typer.echo(f"{printable([str(Excerpt.of(document, span))])}\n{result}\n")


def _row(text: str, file: Path | None, encoding: str) -> "Row":
    from ..formats import Row, read_rows

    if file is None:
        return Row(Document("", text), {})
    for row in read_rows(file, encoding=encoding):
        if row.document.id == text:
            return row
    raise NamesakeError(
        f"{file} has no document with the id {text!r}. A row with no id has its line's number."
    )


def _chosen(document: Document, name: str | None) -> tuple[Document, list[int]]:
    """The places of the mentions to explain. A name that was not found is marked first."""
    if name is None:
        if not document.mentions:
            raise NamesakeError("The text has no mention. Say which name with --mention.")
        return document, list(range(len(document.mentions)))
    if places := [i for i, m in enumerate(document.mentions) if document.name(m) == name]:
        return document, places
    added = [Mention(*match.span()) for match in re.finditer(re.escape(name), document.text)]
    if not name or not added:
        raise NamesakeError(f"{name!r} is not in the text. Give it exactly as it is written.")
    apart = [m for m in document.mentions if not any(map(m.overlaps, added))]
    return replace(document, mentions=(*added, *apart)), list(range(len(added)))
