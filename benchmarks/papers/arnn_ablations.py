"""Run the noisy-text paper's experiments: its tables 1, 2 and 4, from train to test."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from spacy_namesake import Settings, build, evaluate, read_labelled
from spacy_namesake.kb import storage

from ..commands import corpus_parser, table
from ..corpora import Corpus
from .results import plot_runs, run_script, write

_TREES = {"trees": 10_000}
_VARIANTS = {
    "near misses, initialised": {},
    "near misses, random": {"skip_gram_epochs": 0},
    "all-entity, initialised": {"corruption": "all_entity"},
    "all-entity, random": {"corruption": "all_entity", "skip_gram_epochs": 0},
    "no attention": {"attention": False},
    "with trees": _TREES,
}
_BASELINE = "most probable sense"


def pretrain(source: Path, settings: Settings, folder: Path) -> Settings:
    """Section 5.2: one epoch of all-entity sampling. Gives the settings that adapt the result."""
    once = settings.updated({"arnn": {"corruption": "all_entity", "epochs": 1}})
    linker, _ = build(read_labelled(source).documents, once)
    storage.write_folder(folder, linker.settings.model_dump(), linker.arrays())
    return settings.updated({"encoder": {"name": str(folder)}})


def measure(
    corpus: Corpus, systems: Mapping[str, Settings], seeds: int
) -> Iterator[tuple[str, np.ndarray]]:
    """For each system, micro and macro P@1 in percent. Shape (runs, 2)."""

    def percent(metrics: Mapping[str, Any]) -> list[float]:
        return [100 * metrics[f"{kind}_p_at_1"] for kind in ("micro", "macro")]

    train, test = corpus.read("train"), corpus.read("test")
    for name, settings in systems.items():
        runs = [
            evaluate(build(train, settings.updated({"seed": n}))[0], test) for n in range(seeds)
        ]
        yield name, np.array([percent(run.metrics()) for run in runs])
    yield _BASELINE, np.array([percent(runs[0].baseline_metrics())])


def main(arguments: list[str] | None = None) -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--adapt-from", type=Path, help="labelled mentions to train on first")
    parser.add_argument("--width", type=int, default=64, help="the paper's is 300")
    parser.add_argument("--seeds", type=int, default=3, choices=range(1, 101), metavar="N")
    parser.add_argument("--output", type=Path, default=Path("output/experiments/arnn"))
    options = parser.parse_args(arguments)

    settings = Settings.load("arnn").updated({"arnn": {"width": options.width}})
    systems = {name: settings.updated({"arnn": change}) for name, change in _VARIANTS.items()}
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if options.adapt_from:
            systems["adapted"] = pretrain(options.adapt_from, settings, Path(folder))
            systems["adapted, with trees"] = systems["adapted"].updated({"arnn": _TREES})
        results = {c.name: dict(measure(c, systems, options.seeds)) for c in options.corpora}

    rows = [
        [data, name, runs[:, 0].mean(), runs[:, 0].min(), runs[:, 0].max(), runs[:, 1].mean()]
        for data, own in results.items()
        for name, runs in own.items()
    ]
    micro = {
        data: {name: runs[:, 0] for name, runs in own.items()} for data, own in results.items()
    }
    header = ["data", "system", "micro P@1", "lowest", "highest", "macro P@1"]
    write(options.output / "ablations", table(header, rows), plot_runs(micro, "micro P@1 (%)"))


if __name__ == "__main__":
    run_script(main)
