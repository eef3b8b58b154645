"""Does `--precision` keep its promise?

    python -m benchmarks.precision wiki bible cables watchlist

Each corpus's dev and test documents are pooled, and split at random again and again: by document,
and by entity, which puts other entities in the dev set than in the rest. The linker is calibrated
on the dev set and asked for each precision. A promise is broken if the rest fall short of it.
`--keep 0.33` keeps a third of the entities, so that most mentions are strangers.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from spacy_namesake import NIL, Document, Linker, Mention, NamesakeError, Settings, build, calibrate
from spacy_namesake.training.outcomes import Outcomes

from .commands import corpus_parser, table
from .corpora import Corpus, labelled_only, relabelled

PRECISIONS = (0.8, 0.9, 0.95)
DEV_SHARE = 1 / 3


def built(corpus: Corpus, config: str, keep: float, rng: np.random.Generator) -> Linker:
    """From the labels and the list, whichever the corpus has."""
    train, listed = corpus.pooled(["train"]), corpus.entities()
    ids = {m.entity for d in train for m in d.mentions if m.is_example} | {e.id for e in listed}
    kept = {id for id in sorted(ids) if rng.random() < keep}
    documents = labelled_only(train, kept)
    settings = Settings.load(config).for_language(corpus.lang)
    return build(documents, settings, entities=[e for e in listed if e.id in kept])[0]


def split(
    documents: Sequence[Document], by: str, rng: np.random.Generator
) -> Iterator[list[Document]]:
    """The dev set, and then the rest."""

    def unit(document: Document, mention: Mention) -> object:
        if by == "document":
            return id(document)
        return mention.entity if mention.is_example else document.name(mention).casefold()

    is_dev = {unit(d, m): rng.random() < DEV_SHARE for d in documents for m in d.mentions}
    for side in (True, False):
        parts = relabelled(
            documents, lambda d, m, side=side: m.entity if is_dev[unit(d, m)] == side else None
        )
        yield [part for part in parts if any(m.entity for m in part.mentions)]


def trial(
    linker: Linker, dev: list[Document], rest: list[Document]
) -> Iterator[tuple[float, float]]:
    """For each precision: the one that the rest get, and their recall. NaN where it is refused."""
    linker = calibrate(linker, dev)
    seen, unseen = Outcomes.on(linker, dev), Outcomes.on(linker, rest)
    labels = [m.entity or NIL for document in rest for m in document.mentions]
    familiar = (linker.kb.find(labels) >= 0).sum()
    for precision in PRECISIONS:
        try:
            threshold = seen.threshold_for_precision(precision, linker.settings.scorer.threshold)
        except NamesakeError:
            yield np.nan, np.nan
        else:
            links = unseen.is_right[unseen.score >= threshold]
            yield links.mean(), links.sum() / familiar


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--config", default="fast")
    parser.add_argument("--splits", type=int, default=20, help="Of each kind.")
    parser.add_argument("--keep", type=float, default=1, help="The share of entities in the KB.")
    arguments = parser.parse_args()
    rows = []
    for corpus in arguments.corpora:
        rng = np.random.default_rng(0)
        linker = built(corpus, arguments.config, arguments.keep, rng)
        pooled = corpus.pooled(["dev", "test"])
        for by in ("document", "entity"):
            # Shape (splits, precisions, 2).
            trials = np.array(
                [[*trial(linker, *split(pooled, by, rng))] for _ in range(arguments.splits)]
            )
            for precision, (reached, recall) in zip(
                PRECISIONS, trials.transpose(1, 2, 0), strict=True
            ):
                refused = np.isnan(reached)
                kept = "" if refused.all() else 100 * float(np.nanmean(recall))
                rows.append(
                    [
                        corpus.name,
                        by,
                        f"{precision:.0%}",
                        (reached < precision).sum(),
                        refused.sum(),
                        kept,
                    ]
                )
    print(table(["Corpus", "Split by", "Asked", "Broken", "Refused", "Recall"], rows))


if __name__ == "__main__":
    main()
