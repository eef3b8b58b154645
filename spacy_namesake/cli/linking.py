"""`link`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..base.atomic import refuse_overwrite
from ..base.receipts import Guard
from ..errors import NamesakeError
from ..records import MAX_CANDIDATES
from . import options


def link(
    pipeline: options.Pipeline,
    source: Annotated[
        Path,
        Argument(metavar="INPUT", help="JSON, a table, TEI, a DocBin, a text, a folder, or -."),
    ],
    output: Annotated[
        Path | None,
        Option(
            help="JSON lines, .csv or .xlsx for a row a mention, or .xml for TEI with its ids. "
            "By default, the screen. A folder gets a file for each one in the folder INPUT, and a "
            "rerun skips those that are finished."
        ),
    ] = None,
    candidates: Annotated[
        int,
        Option(
            metavar="N",
            min=0,
            max=MAX_CANDIDATES,
            help="Give each mention's best N, under `suggestions`.",
        ),
    ] = 0,
    summary: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Also write a table of each entity's documents, mentions and doubtful links.",
        ),
    ] = None,
    tag_names: Annotated[
        bool,
        Option(
            "--tag-names",
            help="Also find the names that the input does not mark. In TEI, tag them.",
        ),
    ] = False,
    discard_edits: options.DiscardEdits = False,
    threshold: options.Threshold = None,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Link the mentions in documents. Those that have none get them from the pipeline."""
    from ..formats.summary import check_summary, write_summary

    is_sharded = bool(output and source.is_dir() and (scheduler or _names_a_folder(output)))
    if scheduler and not is_sharded:
        raise NamesakeError(
            "--scheduler links a folder of shards. Give one as INPUT, and another as --output."
        )
    is_tei = source.suffix.lower() in (".xml", ".tei")
    is_named = is_sharded or not (output and is_tei and _names_a_folder(output))
    if output and not is_named:
        output /= source.name
    refuse_overwrite(output, pipeline, source)
    if summary:
        check_summary(summary, output)
        refuse_overwrite(summary, pipeline, source)
    guard = Guard(output, "link", replaces_unknown=is_named, discard_edits=discard_edits)
    summary_guard = Guard(summary, "link", replaces_unknown=True, discard_edits=discard_edits)
    guard.check()
    summary_guard.check()
    from ..pipeline import folders
    from . import rows

    asked = rows.Options(encoding, skip_invalid, candidates, tag_names, by_entity=bool(summary))
    if output and is_sharded:
        from .shards import Job, link_shards

        job = Job.of(pipeline, asked, threshold=threshold, device=device)
        outcome = link_shards(job, source, output, scheduler=scheduler, discard_edits=discard_edits)
        tally, report = outcome.tally, str(outcome)
    else:
        nlp, linker = folders.load(pipeline, threshold=threshold, device=device)
        with guard.writing():
            tally = rows.link_file(nlp, linker, source, output, asked)
        report = str(tally)
    if summary:
        with summary_guard.writing():
            write_summary(summary, tally.by_entity)
    typer.echo(report, err=True)


def _names_a_folder(output: Path) -> bool:
    return output.is_dir() or not (output.suffix or output.exists() or output == Path("-"))
