"""The speed of linking beside spaCy's `entity_linker`, of starting and of building, in one run.

    python -m benchmarks.speed CORPORA/wiki CORPORA/diary@de [--baseline CHECKOUT] [--backends]

Every figure is wall-clock time in a fresh process, so run it on an idle machine.
"""

import argparse
import gc
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import spacy

from spacy_namesake.pipeline import folders

from . import spacy_linker
from .corpora import Corpus, answers_of, table

_OUTPUT = Path("output/benchmarks/speed").absolute()
_NAMESAKE = sys.executable, "-m", "spacy_namesake"
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
_WARM_UP_DOCUMENTS = 20
_STARTS = 3

Figures = dict[str, float | None]


def time_pipe(folder: str, corpus_folder: str) -> None:
    """Load, warm up on dev, wait for a line, and print the mentions a second on the test split."""
    nlp, corpus = spacy.load(folder, exclude=["namesake_finder"]), Corpus(Path(corpus_folder))
    list(nlp.pipe(spacy_linker.as_docs(corpus.read("dev")[:_WARM_UP_DOCUMENTS], nlp.vocab)))
    docs = spacy_linker.as_docs(corpus.read("test"), nlp.vocab)
    gc.collect()
    print("ready", flush=True)
    sys.stdin.readline()
    started = time.perf_counter()
    linked = list(nlp.pipe(docs))
    print(sum(len(doc.ents) for doc in linked) / (time.perf_counter() - started))


def pipe_speed(
    corpus: Corpus, name: str, variables: Mapping[str, str] = {}, processes: int = 1
) -> float:
    """The mentions a second of the slowest of some processes that link at the same time."""
    script = "import sys, benchmarks.speed; benchmarks.speed.time_pipe(*sys.argv[1:])"
    command = sys.executable, "-c", script, _OUTPUT / corpus.name / name, corpus.folder
    pipe, environment = subprocess.PIPE, {**os.environ, **variables}
    children = [
        subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)
        for _ in range(processes)
    ]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.write(b"\n")
        child.stdin.flush()
    return min(float(child.communicate()[0]) for child in children)


def build_seconds(corpus: Corpus, config: str, baseline: Path | None = None) -> float:
    """Of the whole command. `baseline` is a checkout of another version to run it with."""
    train, dev = (corpus.path(split).absolute() for split in ("train", "dev"))
    folder = _OUTPUT / corpus.name / ("baseline" if baseline else config)
    options = "--config", config, "--lang", corpus.lang, "--dev", dev
    return _seconds([*_NAMESAKE, "build", train, folder, *options], folder=baseline)


def corpus_figures(corpus: Corpus, baseline: Path | None) -> Figures:
    spacy_linker.untrained(corpus).to_disk(_OUTPUT / corpus.name / "spacy")
    builds = {config: build_seconds(corpus, config) for config in ("default", "fast")}
    earlier = baseline and build_seconds(corpus, "default", baseline)
    default, fast = (pipe_speed(corpus, name) for name in ("default", "fast"))
    peer, lone = (pipe_speed(corpus, name, _ONE_THREAD) for name in ("spacy", "default"))
    return {
        "spaCy's linker, mentions/s": round(peer),
        "`default`, mentions/s": round(default),
        "`fast`, mentions/s": round(fast),
        "`default` / spaCy": default / peer,
        "`default` / spaCy, on one thread": lone / peer,
        "`fast` / spaCy": fast / peer,
        "Time of two processes at once / one": default / pipe_speed(corpus, "default", processes=2),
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
    return [name, *("" if figure is None else figure for figure in figures), mean]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", nargs="+", type=Corpus.parse)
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
