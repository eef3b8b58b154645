"""An evaluation as one HTML page that needs no other file, no network and no script."""

from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
from jinja2 import Environment, StrictUndefined

from ..base.atomic import replacing_file
from ..base.columns import Array
from ..records import NIL
from .excerpts import Excerpt
from .metrics import Evaluation, Judged, calibration_bins, score_answers
from .urls import entity_urls

KINDS = {
    "familiar_wrong": "Wrong link",
    "familiar_unlinked": "Missed link",
    "stranger_linked": "Linked stranger",
}
_ERRORS_A_KIND = 300
_PAIRS = 8
_THRESHOLDS = 101
_FEWEST_EXAMPLES = (0, 1, 2, 3, 5, 10, 20)
_REACH = 140


def write_report(path: str | Path, evaluation: Evaluation) -> None:
    """The page quotes the text around each error, so share it as you would the text."""
    judged, kb = evaluation.judged, evaluation.linker.kb
    errors = sorted((j for j in judged if j.outcome in KINDS), key=lambda j: -(j.link.score or 0))
    shown = {kind: [j for j in errors if j.outcome == kind][:_ERRORS_A_KIND] for kind in KINDS}
    pairs = Counter((j.gold, j.link.entity) for j in errors if j.outcome == "familiar_wrong")
    template = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True
    ).from_string(files(__package__).joinpath("report.html").read_text("utf8"))
    page = template.render(
        results=evaluation.to_dict(),
        settings=evaluation.linker.settings,
        threshold=evaluation.threshold,
        kinds=KINDS,
        curves=error_curves(judged, evaluation.threshold),
        bins=list(zip(*calibration_bins(judged), strict=True))
        if evaluation.has_probabilities
        else [],
        by_examples=errors_by_examples(evaluation),
        pairs=pairs.most_common(_PAIRS),
        counts=Counter(j.outcome for j in errors),
        errors={
            kind: [(j, Excerpt.of(j.document, j.mention, _REACH)) for j in items]
            for kind, items in shown.items()
        },
        urls=entity_urls(kb, {id for j in errors for id in (j.gold, j.link.entity)}),
    )
    with replacing_file(path) as file:
        file.write(page.encode("utf8", "replace"))


def error_curves(judged: Sequence[Judged], threshold: float) -> tuple[Array, dict[str, Array]]:
    """Thresholds, and each kind's rate at each. A kind that cannot occur in this data has none."""
    best = [item.link.contender or (NIL, -np.inf) for item in judged]
    scores = np.array([score for _, score in best])
    is_stranger = np.array([item.gold == NIL for item in judged])
    is_wrong = np.array([id != item.gold for (id, _), item in zip(best, judged, strict=True)])
    thresholds = np.linspace(0, max(1, threshold, min(scores.max(), 2)), _THRESHOLDS)
    is_linked = scores >= thresholds[:, None]
    chances = {
        "familiar_wrong": (is_linked & is_wrong)[:, ~is_stranger],
        "familiar_unlinked": ~is_linked[:, ~is_stranger],
        "stranger_linked": is_linked[:, is_stranger],
    }
    return thresholds, {kind: hits.mean(axis=1) for kind, hits in chances.items() if hits.size}


def errors_by_examples(evaluation: Evaluation) -> list[tuple[str, int, dict[str, float | None]]]:
    """Familiar mentions, by how many examples their entity has: a heading, a count and rates."""
    kb = evaluation.linker.kb
    familiar = [item for item in evaluation.judged if item.gold != NIL]
    examples = kb.select(lambda e: e.mentions, kb.find([item.gold for item in familiar]))
    bands = np.searchsorted(_FEWEST_EXAMPLES, examples, "right") - 1
    rows = []
    for band in np.unique(bands).tolist():
        items = [familiar[place] for place in np.flatnonzero(bands == band)]
        rates = score_answers(items, [item.link.entity for item in items])
        rows.append((_band_heading(band), len(items), rates))
    return rows


def _band_heading(band: int) -> str:
    fewest = _FEWEST_EXAMPLES[band]
    if band == len(_FEWEST_EXAMPLES) - 1:
        return f"{fewest} or more"
    most = _FEWEST_EXAMPLES[band + 1] - 1
    return str(fewest) if most == fewest else f"{fewest} to {most}"
