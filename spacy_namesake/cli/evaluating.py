"""`evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..base.atomic import refuse_overwrite, replacing_file
from ..errors import NamesakeError
from . import options

_PAPER_NAMES = {"familiar_wrong": "F_FW", "familiar_unlinked": "F_FN", "stranger_linked": "F_SL"}


def evaluate(
    pipeline: options.Pipeline,
    gold: Annotated[Path, Argument(help="Labelled mentions.")],
    output: Annotated[Path | None, Option(help="Write the metrics here, as JSON.")] = None,
    report: Annotated[
        Path | None, Option(help="Write an HTML page here, with charts and the errors in context.")
    ] = None,
    threshold: options.Threshold = None,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Score a pipeline on labelled mentions, beside the most probable sense."""
    for path in (output, report):
        refuse_overwrite(path, pipeline, gold)
    if output and report and output.resolve() == report.resolve():
        raise NamesakeError(f"--output and --report are both {output}. Give each its own file.")
    documents = options.read_documents(gold, encoding, skip_invalid)
    from ..evaluation import metrics
    from ..pipeline import folders

    _, linker = folders.load(pipeline, threshold=threshold, device=device)
    evaluation = metrics.evaluate(linker.core, documents, threshold=linker.threshold)
    results = evaluation.to_dict()
    typer.echo(_table(results))
    if output:
        write_results(output, results)
    if report:
        from ..evaluation.report import write_report

        write_report(report, evaluation)


def write_results(path: Path, results: dict[str, Any]) -> None:
    with replacing_file(path) as file:
        file.write(json.dumps(results, indent=2).encode() + b"\n")


def _table(results: dict[str, Any]) -> str:
    def cell(value: float | None) -> str:
        return "-" if value is None else f"{value:.1%}"

    lines = [
        f"{results['familiar']:,} familiar mentions, {results['strangers']:,} strangers, "
        f"{results['unlabelled']:,} unlabelled (not scored)\n",
        f"{'':26}{'linker':>8}{'most probable sense':>22}",
    ]
    for name, value in results["linker"].items():
        label = f"{name} ({_PAPER_NAMES[name]})" if name in _PAPER_NAMES else name
        lines.append(
            f"{label:26}{cell(value):>8}{cell(results['most_probable_sense'].get(name)):>22}"
        )
    return "\n".join(lines)
