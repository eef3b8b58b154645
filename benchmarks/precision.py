"""Does `--precision` keep its promise?

    python -m benchmarks.precision wiki bible cables watchlist

Each corpus's dev and test documents are pooled, and split at random again and again: by document,
and by entity, which puts other entities in the dev set than in the rest. The linker is calibrated
on the dev set and asked for each precision. A promise is broken if the rest fall short of it.
`--keep 0.33` keeps a third of the entities, so that most mentions are strangers.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from spacy_namesake import NIL, Document, Linker, NamesakeError, Settings
from spacy_namesake.formats import read_entities
from spacy_namesake.training.build import build, calibrate
from spacy_namesake.training.outcomes import Outcomes

from .corpora import Corpus, table

PRECISIONS = (0.8, 0.9, 0.95)
DEV_SHARE = 1 / 3


def built(corpus: Corpus, config: str, keep: float, rng: np.random.Generator) -> Linker:
    """From the labels and the list, whichever the corpus has."""
    train = corpus.read("train") if corpus.path("train").exists() else []
    listed = read_entities(corpus.path("entities")) if corpus.path("entities").exists() else []
    ids = {m.entity for d in train for m in d.mentions if m.is_example} | {e.id for e in listed}
    kept = {id for id in sorted(ids) if rng.random() < keep}
    documents = [labelled_only(d, [m.entity in kept for m in d.mentions]) for d in train]
    settings = Settings.load(config).for_language(corpus.lang)
    return build(documents, settings, entities=[e for e in listed if e.id in kept])[0]


def labelled_only(document: Document, kept: Sequence[bool]) -> Document:
    pairs = zip(document.mentions, kept, strict=True)
    return replace(document, mentions=tuple(m if k else replace(m, entity=None) for m, k in pairs))


def split(
    documents: Sequence[Document], by: str, rng: np.random.Generator
) -> Iterator[list[Document]]:
    """The dev set, and then the rest."""
    units = [
        [
            number if by == "document" else m.entity if m.is_example else d.name(m).casefold()
            for m in d.mentions
        ]
        for number, d in enumerate(documents)
    ]
    is_dev = {unit: rng.random() < DEV_SHARE for own in units for unit in own}
    for side in (True, False):
        parts = (
            labelled_only(document, [is_dev[unit] == side for unit in own])
            for document, own in zip(documents, units, strict=True)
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Corpus.parse, metavar="FOLDER[@LANG]")
    parser.add_argument("--config", default="fast")
    parser.add_argument("--splits", type=int, default=20, help="Of each kind.")
    parser.add_argument("--keep", type=float, default=1, help="The share of entities in the KB.")
    arguments = parser.parse_args()
    rows = []
    for corpus in arguments.corpora:
        rng = np.random.default_rng(0)
        linker = built(corpus, arguments.config, arguments.keep, rng)
        pooled = corpus.read("dev") + corpus.read("test")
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
