"""Measurements as Markdown tables and plots."""

import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from spacy_namesake import NamesakeError
from spacy_namesake.evaluation.metrics import Evaluation

from ..commands import table

try:
    from matplotlib.figure import Figure
except ModuleNotFoundError:
    sys.exit("The papers' experiments need the extra 'dev'. Install it with: pip install '.[dev]'")

_RATES = {
    "familiar_wrong": "F_FW",
    "familiar_unlinked": "F_FN",
    "stranger_linked": "F_SL",
}
_COLUMNS = _RATES | {"accuracy": "accuracy", "micro_p_at_1": "P@1"}
_DPI = 80
# A shorter axis would make one mention look like a trend.
_LOWEST_TOP = 5


@dataclass(frozen=True)
class Point:
    data: str
    series: str
    x: float
    values: Sequence[float]
    """Each of `_COLUMNS` in percent, then the numbers of familiar mentions and of strangers."""

    @classmethod
    def of(cls, data: str, series: str, x: float, evaluation: Evaluation) -> Self:
        result = evaluation.to_dict()
        shares = np.array([result["linker"][name] for name in _COLUMNS], float)
        return cls(data, series, x, [*100 * shares, result["familiar"], result["strangers"]])


def write_curves(stem: Path, points: Sequence[Point], axis: str) -> None:
    """The three error rates against `axis`. Points that share a place are averaged."""
    curves = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for point in points:
        curves[point.data][point.series][point.x].append(point.values)
    figure = Figure(figsize=(10, 0.6 + 2.3 * len(curves)), layout="constrained")
    grid = figure.subplots(len(curves), len(_RATES), squeeze=False, sharex=True)
    rows = []
    for panels, (data, own) in zip(grid, curves.items(), strict=True):
        for series, repeats in own.items():
            means = {x: np.mean(values, axis=0).tolist() for x, values in repeats.items()}
            rows += [[data, series, f"{x:g}", *v[:-2], *map(int, v[-2:])] for x, v in means.items()]
            style = "--" if series.endswith("adjusted") else "-"
            for panel, values in zip(panels, np.array([*means.values()]).T, strict=False):
                panel.plot(list(means), values, style, marker=".", label=series)
        for panel, rate in zip(panels, _RATES.values(), strict=True):
            top = max(_LOWEST_TOP, 1.08 * panel.dataLim.y1)
            panel.set(title=f"{data}: {rate} (%)", ylim=(-0.03 * top, top))
    if axis == "N_E":
        ticks = sorted({point.x for point in points})
        grid[0, 0].set_xscale("log")
        grid[0, 0].set_xticks(ticks, map(str, ticks))
        grid[0, 0].minorticks_off()
    for panel in grid[-1]:
        panel.set_xlabel(axis)
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    header = ["data", "KB", axis, *_COLUMNS.values(), "familiar", "strangers"]
    write(stem, table(header, rows), figure)


def plot_runs(runs: Mapping[str, Mapping[str, Sequence[float]]], axis: str) -> Figure:
    """For each corpus and each system, a bar for the mean and a dot for each run."""
    figure = Figure(figsize=(3 + 3.5 * len(runs), 3.6), layout="constrained")
    panels = figure.subplots(1, len(runs), squeeze=False, sharey=True)[0]
    for panel, (data, systems) in zip(panels, runs.items(), strict=True):
        panel.barh(
            list(systems), [np.mean(own) for own in systems.values()], color="lightsteelblue"
        )
        for place, own in enumerate(systems.values()):
            panel.plot(own, [place] * len(own), "k.")
        panel.set(title=data, xlabel=axis)
    panels[0].invert_yaxis()
    return figure


def write(stem: Path, text: str, figure: Figure) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    stem.with_suffix(".md").write_text(text + "\n", "utf8")
    figure.savefig(stem.with_suffix(".png"), dpi=_DPI)
    print(f"{stem.with_suffix('.md')}\n\n{text}\n", flush=True)


def run_script(main: Callable[[], None]) -> None:
    """What a user can put right is a message and the status 1."""
    try:
        main()
    except (NamesakeError, OSError) as error:
        sys.exit(f"Error: {error}")
