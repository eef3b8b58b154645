"""The speed of linking beside spaCy's `entity_linker`, of starting and of building, in one run.

    python -m benchmarks.speed CORPORA/wiki CORPORA/diary [--baseline CHECKOUT] [--backends]

Every figure is wall-clock time in a fresh process, so run it on an idle machine.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy

from spacy_namesake.pipeline import folders

from . import spacy_linker
from .commands import Row, corpus_parser, table
from .corpora import Corpus, answers_of
from .pipelines import Pipelines
from .timing import ONE_THREAD, calls, mentions, per_second, raw_texts

LINKING = (
    "Mentions/s", "spaCy's linker", "Over spaCy's", "Over spaCy's, on one thread",
    "Sentences/s, one a call", "spaCy's, one a call",
)  # fmt: skip
SCREENING = ("Documents/s", "spaCy's `entity_ruler`", "Over spaCy's")

_OUTPUT = Path("output/benchmarks/speed").absolute()
_NAMESAKE = sys.executable, "-m", "spacy_namesake"
_STARTS = 3

Figures = dict[str, float | None]


class Pace(NamedTuple):
    """The mentions a second of a pipeline and of spaCy's linker, and the first over the second."""

    ours: float
    theirs: float
    ratio: float
    ratio_on_one_thread: float


def beside_spacy(corpus: Corpus, split: str, peer: Path, saved: Sequence[Path]) -> Iterator[Pace]:
    """The pace of each pipeline. spaCy's linker has one thread, as more do not help it."""
    spacy_linker.untrained(corpus).to_disk(peer)
    theirs = per_second(mentions, peer, corpus, split, variables=ONE_THREAD)
    for folder in saved:
        ours = per_second(mentions, folder, corpus, split)
        lone = per_second(mentions, folder, corpus, split, variables=ONE_THREAD)
        yield Pace(ours, theirs, ours / theirs, lone / theirs)


def linking_rows(
    pipelines: Pipelines, corpora: Sequence[Corpus], configs: Sequence[str], split: str
) -> Iterator[Row]:
    """Each of `LINKING` for each corpus and config, and then each config's mean and worst."""
    paces: dict[str, list[Pace]] = {}
    for corpus in corpora:
        peer = pipelines.scratch / f"entity_linker-{corpus.name}"
        ours = [pipelines.folder(config, corpus, "labels") for config in configs]
        call_rate = cache(partial(per_second, calls, corpus=corpus, split=split))
        timed = beside_spacy(corpus, split, peer, ours)
        for config, folder, pace in zip(configs, ours, timed, strict=True):
            paces.setdefault(config, []).append(pace)
            yield corpus.name, config, *pace, call_rate(folder), call_rate(peer)
    for name, summary in (("geometric mean", statistics.geometric_mean), ("worst", min)):
        for config, own in paces.items():
            ratios = summary(p.ratio for p in own), summary(p.ratio_on_one_thread for p in own)
            yield name, config, None, None, *ratios, None, None


def screening_rows(
    pipelines: Pipelines, corpora: Sequence[Corpus], configs: Sequence[str]
) -> Iterator[Row]:
    """Each of `SCREENING`: the finder and the linker, and spaCy's ruler with the same names."""
    for corpus in corpora:
        nlp, peer = spacy.blank(corpus.lang), pipelines.scratch / f"entity_ruler-{corpus.name}"
        names = ((e.id, name) for e in corpus.entities() for name in (e.name, *e.aliases) if name)
        patterns = [{"label": "NAME", "pattern": name, "id": id} for id, name in names]
        nlp.add_pipe("entity_ruler").add_patterns(patterns)
        nlp.to_disk(peer)
        ours = [pipelines.folder(config, corpus, "list") for config in configs]
        theirs = per_second(raw_texts, peer, corpus)
        for config, folder in zip(configs, ours, strict=True):
            rate = per_second(raw_texts, folder, corpus)
            yield corpus.name, config, rate, theirs, f"{rate / theirs:.2f}"


def build_seconds(corpus: Corpus, config: str, baseline: Path | None = None) -> float:
    """Of the whole command. `baseline` is a checkout of another version to run it with."""
    train, dev = (corpus.path(split).absolute() for split in ("train", "dev"))
    folder = _OUTPUT / corpus.name / ("baseline" if baseline else config)
    options = "--config", config, "--lang", corpus.lang, "--dev", dev
    return _seconds([*_NAMESAKE, "build", train, folder, *options], folder=baseline)


def corpus_figures(corpus: Corpus, baseline: Path | None) -> Figures:
    builds = {config: build_seconds(corpus, config) for config in ("default", "fast")}
    earlier = baseline and build_seconds(corpus, "default", baseline)
    peer, *ours = (_OUTPUT / corpus.name / name for name in ("spacy", *builds))
    default, fast = beside_spacy(corpus, "test", peer, ours)
    shared = per_second(mentions, ours[0], corpus, processes=2)
    return {
        "spaCy's linker, mentions/s": round(default.theirs),
        "`default`, mentions/s": round(default.ours),
        "`fast`, mentions/s": round(fast.ours),
        "`default` / spaCy": default.ratio,
        "`default` / spaCy, on one thread": default.ratio_on_one_thread,
        "`fast` / spaCy": fast.ratio,
        "Time of two processes at once / one": default.ours / shared,
        "`default` build, s": builds["default"],
        "`fast` build, s": builds["fast"],
        "`default` build / the baseline's, %": earlier and 100 * builds["default"] / earlier,
    }


def start_rows(corpus: Corpus) -> list[list[object]]:
    """From starting Python to the links of ten raw texts."""
    lines = "\n".join(json.dumps({"text": d.text}) for d in corpus.read("test")[:10])
    default, fast = (_OUTPUT / corpus.name / config for config in ("default", "fast"))
    commands = {
        "`import spacy`": [sys.executable, "-c", "import spacy"],
        '`spacy.blank("en")`': [sys.executable, "-c", "import spacy; spacy.blank('en')"],
        "`namesake link`, `default`": [*_NAMESAKE, "link", default, "-"],
        "`namesake link`, `fast`": [*_NAMESAKE, "link", fast, "-"],
    }
    runs = [[_seconds(command, lines) for command in commands.values()] for _ in range(_STARTS)]
    medians = np.median(runs, axis=0)
    rows = zip(commands, medians.tolist(), (medians / medians[0]).tolist(), strict=True)
    return [list(row) for row in rows]


def backend_rows(corpora: Sequence[Corpus]) -> list[list[object]]:
    """How many of `default`'s links on dev are those of fp32, in percent."""

    def links(corpus: Corpus, backend: str) -> np.ndarray:
        core = folders.load(_OUTPUT / corpus.name / "default", backend=backend)[1].core
        return np.array([id for own in answers_of(core, corpus.read("dev")) for id in own])

    exact = {corpus: links(corpus, "fp32") for corpus in corpora}
    return [
        [backend, *(100 * np.mean(links(corpus, backend) == exact[corpus]) for corpus in corpora)]
        for backend in ("int8", "bf16")
    ]


def _seconds(command: Sequence[str | Path], stdin: str = "", folder: Path | None = None) -> float:
    started = time.perf_counter()
    subprocess.run(command, input=stdin.encode(), stdout=subprocess.DEVNULL, cwd=folder, check=True)
    return time.perf_counter() - started


def _row(name: str, columns: Sequence[Figures]) -> list[object]:
    figures = [column[name] for column in columns]
    known = [figure for figure in figures if figure is not None]
    mean = (
        round(statistics.geometric_mean(known), None if type(known[0]) is int else 1)
        if known
        else ""
    )
    return [name, *figures, mean]


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--baseline", type=Path, help="another version, to compare builds with")
    parser.add_argument("--baseline-on", nargs="+", help="the corpora that it builds, if not all")
    parser.add_argument("--backends", action="store_true", help="also compare their links")
    arguments = parser.parse_args()
    corpora, names = arguments.corpora, [corpus.name for corpus in arguments.corpora]
    columns = []
    for corpus in corpora:
        (_OUTPUT / corpus.name).mkdir(parents=True, exist_ok=True)
        is_compared = corpus.name in (arguments.baseline_on or names)
        columns.append(corpus_figures(corpus, arguments.baseline if is_compared else None))
    rows = [_row(name, columns) for name in columns[0]]
    print(table(["", *names, "geometric mean"], rows), end="\n\n", flush=True)
    print(table(["", "s", "over `import spacy`"], start_rows(corpora[0])), end="\n\n", flush=True)
    if arguments.backends:
        print(table(["Links as in fp32, %", *names], backend_rows(corpora)))


if __name__ == "__main__":
    main()
