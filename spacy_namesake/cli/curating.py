"""`kb info`, `kb audit` and `discover`, which tell a person what the KB needs."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..base.atomic import refuse_overwrite
from ..records import NIL
from . import options
from .evaluating import write_results

Top = Annotated[int, Option(min=0, help="How many lines of each list to show.")]

_BEARERS_SHOWN = 4


def info(pipeline: options.Pipeline, top: Top = 10) -> None:
    """Verify the KB's files, and show its size, its contested names and its thin entities."""
    from ..curation.overview import ENOUGH_EXAMPLES, describe
    from ..encoding.base import Runtime
    from ..kb import storage
    from ..linker import Linker
    from ..pipeline import folders

    stored = storage.read_folder(folders.linker_folder(pipeline), verify_all=True)
    linker = Linker.restore(stored, Runtime())
    kb, settings = describe(linker, top=top), linker.settings
    sizes = {name: array.nbytes / 1e6 for name, array in stored.arrays.items()}
    encoder_size = sum(size for name, size in sizes.items() if name.startswith("encoder."))
    lines = [
        f"Entities  {kb.entities:,} ({kb.description_only:,} with only a description, "
        f"{kb.name_only:,} with only a name)",
        f"Names     {kb.names:,} ({kb.shared_names:,} shared)",
        f"Examples  {kb.mentions:,} labelled, and unlabelled texts gave {kb.self_labelled:,} "
        "entities some",
        f"Encoder   {settings.encoder.name or settings.encoder.kind} ({encoder_size:,.1f} MB)",
        f"Scorer    {settings.scorer.kind}, linking at {settings.scorer.threshold:.3g} and up",
        f"Files     {sum(sizes.values()):,.1f} MB, and every checksum is right",
    ]
    if kb.contested:
        lines += ["", "The most contested names, and how often they meant each bearer:"]
    for name in kb.contested:
        bearers = [f"{id} {uses:,}" for id, uses in name.bearers[:_BEARERS_SHOWN]]
        if len(name.bearers) > _BEARERS_SHOWN:
            bearers.append(f"and {len(name.bearers) - _BEARERS_SHOWN:,} more")
        lines.append(f"  {name.name}: {', '.join(bearers)}")
    lines += ["", f"Entities with fewer than {ENOUGH_EXAMPLES} examples: {kb.thin:,}"]
    for entity in kb.neediest:
        lines.append(
            f"  {entity.id} ({entity.name}): examples {entity.mentions}, rivals {entity.rivals:,}"
        )
    _show(lines)


def audit(
    pipeline: options.Pipeline,
    labelled: Annotated[Path, Argument(help="The labelled mentions that the KB was made from.")],
    output: Annotated[Path | None, Option(help="Write both lists in full here, as JSON.")] = None,
    top: Top = 20,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Rank the examples that are probably mislabelled, and the entities that are probably one."""
    refuse_overwrite(output, pipeline, labelled)
    documents = options.read_documents(labelled, encoding, skip_invalid)
    from ..curation import auditing
    from ..pipeline import folders

    result = auditing.audit(folders.load(pipeline, device=device)[1].core, documents)
    lines = [
        f"Checked {result.checked:,} examples. Another {result.unchecked:,} had no like example "
        "in other documents to be compared with.",
        "",
        f"Examples that are probably mislabelled: {len(result.suspects):,}",
    ]
    for suspect in result.suspects[:top]:
        lines += [
            f"  {suspect.doubt:.2f}  document {suspect.document} at {suspect.start}-{suspect.end}: "
            f"labelled {suspect.label}, but more like {suspect.suggestion}",
            f"        {suspect.excerpt}",
        ]
    lines += ["", f"Pairs of entities that are probably one: {len(result.twins):,}"]
    lines += [f"  {pair.overlap:.2f}  {pair.keep}  {pair.other}" for pair in result.twins[:top]]
    _show(lines)
    if output:
        write_results(output, asdict(result))


def discover(
    pipeline: options.Pipeline,
    source: Annotated[Path, Argument(metavar="INPUT", help="Documents, as for `link`.")],
    output: Annotated[
        Path | None,
        Option(help="Write the proposals here for `kb add`: a sheet (.csv, .xlsx) or JSON lines."),
    ] = None,
    top: Top = 20,
    discard_edits: options.DiscardEdits = False,
    threshold: options.Threshold = None,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Group the mentions that get NIL into proposed new entities, the largest first."""
    refuse_overwrite(output, pipeline, source)
    from ..base.progress import progress
    from ..curation.discovery import propose
    from ..curation.proposals import write_proposals
    from ..evaluation.excerpts import Excerpt
    from ..formats import read_rows
    from ..pipeline import folders
    from ..review.rounds import guard_answers
    from .rows import link_rows

    on_invalid = options.report_skipped if skip_invalid else None
    rows = read_rows(source, encoding=encoding, on_invalid=on_invalid)
    nlp, linker = folders.load(pipeline, threshold=threshold, device=device)
    guard = guard_answers(output, "discover", linker.core, discard_edits=discard_edits)
    guard.check()
    linked = [
        (document, links)
        for _, document, links in link_rows(nlp, linker, progress(rows, "Linking"))
        if any(link.entity == NIL for link in links)
    ]
    proposals = propose(linker.core, linked)
    mentions = sum(proposal.mentions for proposal in proposals)
    lines = [f"{mentions:,} mentions got NIL. Proposed entities: {len(proposals):,}"]
    for proposal in proposals[:top]:
        rival = f", closest to {proposal.resembles}" if proposal.resembles else ""
        lines.append(f"  {proposal.mentions:>4,}  {proposal.id} ({proposal.name}){rival}")
        lines += [f"        {Excerpt.of(d, d.mentions[0])}" for d in proposal.documents[:2]]
    if output:
        with guard.writing():
            write_proposals(output, proposals, linked, linker.core, source, encoding)
        lines += ["", f"Saved {output}. Check it, and then give it to `namesake kb add`."]
    _show(lines)


def _show(lines: list[str]) -> None:
    from ..errors import printable

    typer.echo(printable(lines))
