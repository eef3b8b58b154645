"""How size, memory and time grow: `python -m benchmarks.scale [CASE...] [--entities N...]`.

Each measurement has a fresh process, so that peak memory is its own. Large KBs are built from
`benchmarks.synthetic`, on stub vectors; linking uses the real encoder unless a column says not.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from spacy_namesake import NIL, Document, Linker, Mention, Runtime, adjust, read_labelled
from spacy_namesake.cli import rows
from spacy_namesake.formats import write_labelled
from spacy_namesake.kb import storage
from spacy_namesake.pipeline import folders

from .commands import table
from .synthetic import People, build_linker, stub_vectors

Figures = dict[str, object]

_QUERIES = 2_000
_DEV = 1_000
_BACKGROUND = 1_000
_MB = 1e6


def sizes(options: argparse.Namespace, scratch: Path) -> Iterator[Figures]:
    """KBs with three examples an entity."""
    for count in options.entities:
        people, folder = People.draw(count), scratch / str(count)
        yield _fresh(_build_people, options.config, people, 3, folder) | _fresh(
            _use, folder, _queries(people)
        )


def bearers(options: argparse.Namespace, scratch: Path) -> Iterator[Figures]:
    """One name with 5,000 bearers, among 1,000 other entities. Every query is for that name."""
    others = People.draw(_BACKGROUND)
    people = People([*["John"] * 5_000, *others.given], [*["Smith"] * 5_000, *others.surname])
    queries = people.mentioning(np.arange(100), seed=1)
    yield _fresh(_build_people, options.config, people, 3, scratch) | _fresh(_use, scratch, queries)


def examples(options: argparse.Namespace, scratch: Path) -> Iterator[Figures]:
    """One entity with 100,000 examples, among 1,000 others."""
    people, each = People.draw(_BACKGROUND + 1), np.r_[100_000, np.full(_BACKGROUND, 3)]
    yield _fresh(_build_people, options.config, people, each, scratch) | _fresh(
        _use, scratch, _queries(people)
    )


def long_tail(options: argparse.Namespace, scratch: Path) -> Iterator[Figures]:
    """The real names and texts of the file `--links`. Every 50th document is a query."""
    if options.links:
        documents = read_labelled(options.links).documents
        queries, dev = documents[::50], documents[1::50]
        train = [document for number, document in enumerate(documents) if number % 50 > 1]
        yield _fresh(_build, options.config, train, dev, scratch) | _fresh(_use, scratch, queries)


def stream(options: argparse.Namespace, scratch: Path) -> Iterator[Figures]:
    """`namesake link` from file to file, with 1,000 entities."""
    people, source = People.draw(_BACKGROUND), scratch / "documents.jsonl"
    _fresh(_build_people, options.config, people, 3, scratch / "pipeline")
    for count in (options.documents // 10, options.documents):
        write_labelled(source, people.queries(count))
        yield _fresh(_link_file, scratch / "pipeline", source)


def long_document(options: argparse.Namespace, scratch: Path) -> Iterator[Figures]:
    """One document with a mention every 100 characters, and 1,000 entities."""
    people, source = People.draw(_BACKGROUND), scratch / "document.jsonl"
    _fresh(_build_people, options.config, people, 3, scratch / "pipeline")
    for count in (1_000, 10_000):
        write_labelled(source, [_joined(people.queries(count), 100)])
        yield {"characters": f"{100 * count:,}"} | _fresh(_link_file, scratch / "pipeline", source)


CASES = {
    case.__name__: case for case in (sizes, bearers, examples, long_tail, stream, long_document)
}


def _queries(people: People) -> list[Document]:
    return people.queries(_QUERIES)


def _joined(documents: Sequence[Document], length: int) -> Document:
    """A line of `length` characters from each document, starting shortly before its mention."""
    lines, mentions, lead = [], [], length // 3
    for number, document in enumerate(documents):
        [mention] = document.mentions
        lines.append(document.text[mention.start - lead :][: length - 1].ljust(length - 1))
        start = number * length + lead
        mentions.append(Mention(start, start + mention.end - mention.start))
    return Document("long", "\n".join(lines) + "\n", tuple(mentions))


def _build_people(config: str, people: People, each: Any, folder: Path) -> Figures:
    documents = people.mentioning(np.arange(len(people)).repeat(each), seed=0)
    dev = people.queries(_DEV, seed=2)
    # Calibration needs strangers: these have a known name, in a text about somebody else.
    others = People(people.given[::-1], people.surname[::-1]).queries(_DEV // 10, seed=3)
    dev += [replace(d, mentions=(replace(d.mentions[0], entity=NIL),)) for d in others]
    return _build(config, documents, dev, folder)


def _build(
    config: str, documents: list[Document], dev: Sequence[Document], folder: Path
) -> Figures:
    nlp = folders.new_pipeline(config)
    built, build_time = _timed(lambda: build_linker(documents, config, dev=dev))
    documents.clear()  # As `namesake build` lets go of them.
    adjusted, adjust_time = _timed(lambda: adjust(built))
    folders.linker_in(nlp).core = adjusted
    _, save_time = _timed(lambda: folders.save(nlp, folder))
    files = folders.linker_folder(folder).iterdir()
    size = sum(file.stat().st_size for file in files if file.name.startswith(("kb.", "index.")))
    return {
        "entities": f"{len(adjusted.kb):,}",
        "build and calibrate, s": build_time,
        "adjust, s": adjust_time,
        "save, s": save_time,
        "peak MB": _peak_memory(),
        "bytes an entity": size // len(adjusted.kb),
    }


def _use(folder: Path, queries: Sequence[Document]) -> Figures:
    import spacy_namesake.encoding.transformer  # noqa: F401  Imports are no part of opening.

    mentions = sum(len(document.mentions) for document in queries)
    saved = folders.linker_folder(folder)
    stored, open_time = _timed(lambda: storage.read_folder(saved))
    linker = Linker.restore(stored, Runtime())
    list(linker.link(queries[:10]))

    def speed() -> int:
        return round(mentions / _timed(lambda: list(linker.link(queries)))[1])

    figures: Figures = {"open, s": f"{open_time:.2f}", "mentions/s": speed(), "again": speed()}
    with stub_vectors():
        figures["without the encoder"] = speed()
    return figures | {"unshared MB": _private_memory()}


def _link_file(pipeline: Path, source: Path) -> Figures:
    nlp, linker = folders.load(pipeline)
    list(linker.core.link(People.draw(_BACKGROUND).queries(10)))
    tally, seconds = _timed(lambda: rows.link_file(nlp, linker, source, source.with_stem("links")))
    return {
        "documents": f"{tally.documents:,}",
        "mentions": f"{tally.mentions:,}",
        "seconds": seconds,
        "peak MB": _peak_memory(),
    }


def _fresh(function: Callable[..., Figures], *arguments: object) -> Figures:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def _peak_memory() -> int:
    """Of this process, with its libraries, its encoder and its input."""
    if sys.platform == "win32":
        return round(psutil.Process().memory_info().peak_wset / _MB)
    if sys.platform == "linux":  # There, getrusage would count the parent's peak as well.
        lines = Path("/proc/self/status").read_text().splitlines()
        [peak] = (line.split()[1] for line in lines if line.startswith("VmHWM"))
        return round(int(peak) * 1024 / _MB)
    import resource

    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _MB)


def _private_memory() -> int:
    """What another worker process would add. Pages of mapped files are shared, on Linux."""
    memory = psutil.Process().memory_info()
    return round((memory.rss - getattr(memory, "shared", 0)) / _MB)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; or all")
    parser.add_argument("--config", default="default")
    parser.add_argument("--entities", nargs="+", type=int, default=[1_000, 10_000, 100_000])
    parser.add_argument("--documents", type=int, default=100_000, help="for stream")
    parser.add_argument("--links", type=Path, help="labelled mentions, for long_tail")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            results = []
            for figures in CASES[name](options, Path(scratch)):
                print(name, figures, file=sys.stderr, flush=True)
                results.append(figures)
        if results:
            cells = [list(figures.values()) for figures in results]
            print(f"{CASES[name].__doc__}\n\n{table(list(results[0]), cells)}\n", flush=True)


if __name__ == "__main__":
    main()
