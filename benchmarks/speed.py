"""Linking speed beside spaCy's `entity_linker` and BERT-base, all in one run.

    python -m benchmarks.speed CORPORA/wiki CORPORA/diary@de

It reads the pipelines that `benchmarks.accuracy` leaves, so run that first. Set OMP_NUM_THREADS=1
and TOKENIZERS_PARALLELISM=false for the one-thread figures.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language

from spacy_namesake import Document, Settings
from spacy_namesake.encoding.devices import has_bf16, resolve_device
from spacy_namesake.pipeline import folders
from spacy_namesake.pipeline.rows import link_file

from . import spacy_linker
from .accuracy import OUTPUT
from .corpora import Corpus, answers_of, table

_RUNS = 3
_BERT_CHARACTERS = 20_000


def pipe_speed(nlp: Language, documents: Sequence[Document], runs: int = _RUNS) -> float:
    """Mentions a second through `nlp.pipe`, on fresh Docs whose entities are set."""

    def seconds(some: Sequence[Document]) -> float:
        docs = spacy_linker.as_docs(some, nlp.vocab)
        return _timed(lambda: list(nlp.pipe(docs, disable=["namesake_finder"])))

    seconds(documents[:2])
    return _mentions(documents) / statistics.median(seconds(documents) for _ in range(runs))


def bert_speed(corpus: Corpus) -> float:
    """The paper's way, in fp32. It is so slow that it gets an even sample of the documents."""
    documents = corpus.read("test")
    sample = documents[:: sum(len(d.text) for d in documents) // _BERT_CHARACTERS + 1]
    nlp = spacy.blank(corpus.lang)
    settings = {
        "encoder": {"name": Settings.load("paper").encoder.name},
        "kb": {"min_mentions": 1},
        "tuning": {"steps": 0},
    }
    config = {"preset": "paper", "settings": settings, "backend": "fp32"}
    nlp.add_pipe("namesake_linker", config=config).fit(sample)
    return pipe_speed(nlp, sample, runs=1)


def file_ratio(nlp: Language, corpus: Corpus) -> float:
    """The speed of `link`, file to file, as a percentage of the tokenizer's plus `nlp.pipe`'s."""
    documents, linker = corpus.read("test"), folders.linker_in(nlp)
    tokenising = _timed(lambda: [nlp.make_doc(document.text) for document in documents])
    piping = _mentions(documents) / pipe_speed(nlp, documents, runs=1)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "links.jsonl")
        linking = _timed(lambda: link_file(nlp, linker, corpus.path("test"), output))
    return 100 * (tokenising + piping) / linking


def backend_rows(corpora: Sequence[Corpus]) -> list[list[object]]:
    """Each back end's speed, error, and agreement with fp32, on a KB built on another."""
    backends = ("fp32", "bf16", "int8") if has_bf16(resolve_device("cpu")) else ("fp32", "int8")
    rows: list[list[object]] = []
    for corpus in corpora:
        documents, reference = corpus.read("test"), None
        for backend in backends:
            core = folders.load(OUTPUT / corpus.name / "default", backend=backend)[1].core
            answers_of(core, documents[:20])
            started = time.perf_counter()
            answers = answers_of(core, documents)
            speed = _mentions(documents) / (time.perf_counter() - started)
            flat = np.array([answer for own in answers for answer in own])
            reference = flat if reference is None else reference
            error = corpus.score("test", answers)["namesake_error"]
            rows.append(
                [corpus.name, backend, round(speed), error, 100 * np.mean(flat == reference)]
            )
    return rows


def start_rows(corpus: Corpus) -> list[list[object]]:
    """What a user waits for before any throughput counts, in milliseconds."""
    document = min(corpus.read("test"), key=lambda d: abs(len(d.text) - 200))
    command = [sys.executable, "-m", "spacy_namesake"]
    rows: list[list[object]] = [["`namesake --help`", _run([*command, "--help"])]]
    for config in ("default", "fast"):
        folder = OUTPUT / corpus.name / config
        line = json.dumps({"text": document.text})
        rows.append(
            [
                f"`namesake link`, to the first link, `{config}`",
                _run([*command, "link", str(folder), "-"], line),
            ]
        )
        nlp = spacy.load(folder)
        latency = 1000 * _mentions([document]) / pipe_speed(nlp, [document], runs=50)
        rows.append([f"One document of 200 characters, `{config}`", latency])
    entry = (
        "import spacy, time; t = time.perf_counter(); import spacy_namesake.pipeline.factories; "
        "print(time.perf_counter() - t)"
    )
    seconds = float(subprocess.check_output([sys.executable, "-c", entry]))
    return [*rows, ["The entry point, for a user who never adds the component", 1000 * seconds]]


def _run(command: list[str], stdin: str = "") -> float:
    def once() -> None:
        subprocess.run(command, input=stdin.encode(), check=True, capture_output=True)

    return 1000 * statistics.median(_timed(once) for _ in range(_RUNS))


def _timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _mentions(documents: Sequence[Document]) -> int:
    return sum(len(document.mentions) for document in documents)


def throughput_rows(corpora: Sequence[Corpus]) -> list[list[object]]:
    columns = []
    for corpus in corpora:
        documents = corpus.read("test")
        ours = {name: spacy.load(OUTPUT / corpus.name / name) for name in ("default", "fast")}
        peer = pipe_speed(
            spacy_linker.trained(corpus, OUTPUT / corpus.name / "spacy"), documents, 1
        )
        bert = bert_speed(corpus)
        default, fast = (pipe_speed(nlp, documents) for nlp in ours.values())
        columns.append(
            {
                "spaCy `entity_linker`, mentions/s": peer,
                "BERT-base fp32, mentions/s": bert,
                "`default`, mentions/s": default,
                "`fast`, mentions/s": fast,
                "`default` / spaCy": default / peer,
                "`default` / BERT-base": default / bert,
                "`fast` / spaCy": fast / peer,
            }
            | {
                f"`link` / Python, `{name}` (%)": file_ratio(nlp, corpus)
                for name, nlp in ours.items()
            }
        )
    figures = {name: [column[name] for column in columns] for name in columns[0]}
    return [[name, *row, statistics.geometric_mean(row)] for name, row in figures.items()]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", nargs="+", type=Corpus.parse)
    parts = ["throughput", "backends", "start"]
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    corpora = arguments.corpora
    if "throughput" in arguments.only:
        print(table(["", *(c.name for c in corpora), "geometric mean"], throughput_rows(corpora)))
    if "backends" in arguments.only:
        header = ["corpus", "back end", "mentions/s", "namesake_error", "links as in fp32 (%)"]
        print(table(header, backend_rows(corpora)))
    if "start" in arguments.only:
        print(table(["", "ms"], start_rows(corpora[0])))


if __name__ == "__main__":
    main()
