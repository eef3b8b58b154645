"""What do a few answers gain, and does it matter which questions are asked?

    python -m benchmarks.review watchlist cables letters --plot docs/plots/review.png

A linker is built from a corpus's list and the texts of all its splits. A simulated reviewer then
answers questions on train and dev from their gold labels, and after each round the linker learns
the answers and the texts. The error is measured on test, about which nothing is asked.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from matplotlib.figure import Figure

from spacy_namesake import NIL, Document, Link, Linker, learn
from spacy_namesake.review.pool import Pool
from spacy_namesake.review.selection import Selector

from .commands import Row, corpus_parser, table
from .corpora import Corpus
from .pipelines import built, linker_of

STRATEGIES = ("review", "random")

_JUDGED_SHARE = 0.05
_JUDGED_ROUNDS = 3
JUDGED = ("Answers", "Before", *(f"Round {n + 1}" for n in range(_JUDGED_ROUNDS)))

Curves = dict[str, dict[str, list[float]]]
"""For each corpus and strategy, the error before the first round and after each."""


def reviewer(gold: str, link: Link) -> str:
    """A person can search the whole list."""
    return gold


def perfect_judge(gold: str, link: Link) -> str:
    """It sees only the candidates, so it says "none of these" where they lack the entity."""
    return gold if gold in dict(link.candidates) else NIL


def rounds(
    linker: Linker,
    gold: Sequence[Document],
    texts: Sequence[Document],
    totals: Sequence[int],
    *,
    strategy: str = "review",
    answer: Callable[[str, Link], str] = reviewer,
) -> Iterator[Linker]:
    """The linker after each of these numbers of answers. Only what has a gold label is asked."""
    pool, truth = (
        Pool.of(gold),
        {(d.text, m.start, m.end): m.entity for d in gold for m in d.mentions},
    )
    labels = [truth[d.text, m.start, m.end] for d in pool.documents for m in d.mentions]
    done = {number for number, label in enumerate(labels) if not label}
    for before, total in zip([0, *totals], totals, strict=False):
        links = pool.links(linker)
        if strategy == "review":
            asked = [n for n, _ in Selector.of(pool, links).turns(done, total - before)]
        else:
            asked = list(islice(pool.drawn(done), total - before))
        done.update(asked)
        answers = pool.labelled({n: answer(labels[n], links[n]) for n in asked})
        linker, _ = learn(linker, answers, texts=(lambda _: texts) if texts else None)
        yield linker


def judged_errors(linker: Linker, corpus: Corpus, split: str) -> Row:
    """Each of `JUDGED`. The judge is asked about the whole collection, `split` included."""
    gold = corpus.pooled()
    limit = _JUDGED_SHARE * len(Pool.of(gold))
    totals = [round(limit * (n + 1) / _JUDGED_ROUNDS) for n in range(_JUDGED_ROUNDS)]
    taught = rounds(linker, gold, corpus.texts(), totals, answer=perfect_judge)
    return totals[-1], *(corpus.error(split, each) for each in chain([linker], taught))


def measure(
    corpus: Corpus, config: str, totals: Sequence[int], rereads: bool
) -> dict[str, list[float]]:
    start = linker_of(built(config, corpus, "texts")).core
    gold, texts = corpus.pooled(["train", "dev"]), corpus.texts() if rereads else []
    error = partial(corpus.error, "test")
    first = error(start)
    return {
        s: [first, *map(error, rounds(start, gold, texts, totals, strategy=s))] for s in STRATEGIES
    }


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
    parser = corpus_parser(__doc__)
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
