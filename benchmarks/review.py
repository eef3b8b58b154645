"""What do a few answers gain, and does it matter which questions are asked?

    python -m benchmarks.review watchlist cables letters@de --plot docs/plots/review.png

A linker is built from a corpus's list and the texts of all its splits. A simulated reviewer then
answers questions on train and dev from their gold labels, and after each round the linker learns
the answers and the texts. The error is measured on test, about which nothing is asked.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from matplotlib.figure import Figure

from spacy_namesake import Document, Linker, Settings
from spacy_namesake.formats import read_entities
from spacy_namesake.review.pool import Pool
from spacy_namesake.review.selection import Selector
from spacy_namesake.training.build import Texts, build, learn

from .corpora import Corpus, answers_of, table

STRATEGIES = ("review", "random")

Curves = dict[str, dict[str, list[float]]]
"""For each corpus and strategy, the error before the first round and after each."""


def splits(corpus: Corpus, *names: str) -> list[Document]:
    return [d for name in names if corpus.path(name).exists() for d in corpus.read(name)]


def rounds(
    linker: Linker,
    gold: Sequence[Document],
    texts: Texts | None,
    totals: Sequence[int],
    strategy: str,
) -> Iterator[Linker]:
    """The linker after each of these numbers of answers. Only what has a gold label is asked."""
    pool, truth = (
        Pool.of(gold),
        {(d.text, m.start, m.end): m.entity for d in gold for m in d.mentions},
    )
    labels = [truth[d.text, m.start, m.end] for d in pool.documents for m in d.mentions]
    done = {number for number, label in enumerate(labels) if not label}
    for before, total in zip([0, *totals], totals, strict=False):
        if strategy == "review":
            asked = [
                n for n, _ in Selector.of(pool, pool.links(linker)).turns(done, total - before)
            ]
        else:
            asked = list(islice(pool.drawn(done), total - before))
        done.update(asked)
        linker, _ = learn(linker, pool.labelled({n: labels[n] for n in asked}), texts=texts)
        yield linker


def measure(
    corpus: Corpus, config: str, totals: Sequence[int], rereads: bool
) -> dict[str, list[float]]:
    texts = [
        replace(d, mentions=tuple(replace(m, entity=None) for m in d.mentions))
        for d in splits(corpus, "train", "dev", "test")
    ]
    settings = Settings.load(config).for_language(corpus.lang)
    start, _ = build(
        [], settings, entities=read_entities(corpus.path("entities")), texts=lambda _: texts
    )

    def error(linker: Linker) -> float:
        return corpus.score("test", answers_of(linker, corpus.read("test")))["namesake_error"]

    again: Texts | None = (lambda _: texts) if rereads else None
    gold, first = splits(corpus, "train", "dev"), error(start)
    return {s: [first, *map(error, rounds(start, gold, again, totals, s))] for s in STRATEGIES}


def plot(curves: Curves, totals: Sequence[int], path: Path) -> None:
    figure = Figure(figsize=(3 * len(curves), 2.6), layout="constrained")
    panels = figure.subplots(1, len(curves), squeeze=False)[0]
    for axes, (name, errors) in zip(panels, curves.items(), strict=True):
        axes.plot([0, *totals], errors["review"], "o-", color="#2456c4", label="review")
        axes.plot([0, *totals], errors["random"], "o--", color="#8a919b", label="at random")
        axes.set(title=name, xlabel="Answers", ylim=(0, 1.1 * axes.dataLim.y1))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("namesake_error (%)")
    panels[0].legend(frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Corpus.parse, metavar="FOLDER[@LANG]")
    parser.add_argument("--config", default="default")
    parser.add_argument(
        "--totals", nargs="+", type=int, default=[25, 50, 100, 150, 200], help="After each round."
    )
    parser.add_argument("--no-texts", action="store_true", help="Refit only, as the page does.")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    curves = {
        c.name: measure(c, arguments.config, arguments.totals, not arguments.no_texts)
        for c in arguments.corpora
    }
    rows = ([name, s, *errors[s]] for name, errors in curves.items() for s in STRATEGIES)
    print(table(["Corpus", "Questions", "0", *map(str, arguments.totals)], rows))
    if arguments.plot:
        plot(curves, arguments.totals, arguments.plot)


if __name__ == "__main__":
    main()
