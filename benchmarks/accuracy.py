"""Error rates of the configs and the baselines, in each setting that a corpus allows.

    python -m benchmarks.accuracy CORPORA/wiki CORPORA/letters@de --systems default fast

The settings are `labels` (with the list, if there is one, and the dev set), `list`, `texts` (the
list and the documents of all splits, with spans and without labels) and `raw` (the same without
spans, through the finder).
"""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from spacy_namesake import NIL, Document, Linker, Mention, Settings, build, evaluate
from spacy_namesake.evaluation.metrics import most_probable_senses
from spacy_namesake.finding.finder import find_names

from . import spacy_linker
from .corpora import Answers, Corpus, answers_of, rates, table

SYSTEMS = ("default", "fast", "paper", "arnn", "most probable sense", "spaCy entity_linker")
SETTINGS = ("labels", "list", "texts", "raw")

_OUTPUT = Path("output/benchmarks")
_RESAMPLES = 1000
_COLUMNS = (
    "setting", "corpus", "system", "namesake_error", "wrong", "unlinked", "strangers linked",
    "precision", "all_error", "calibration error", "build, CPU s",
)  # fmt: skip


def built(config: str, corpus: Corpus, setting: str) -> Linker:
    settings = Settings.load(config).for_language(corpus.lang)
    if config == "paper":  # As published. Tuning BERT-base needs more than two cores can give.
        return build(corpus.read("train"), Settings.load(config).updated({"tuning": {"steps": 0}}))[
            0
        ]
    if setting == "labels":
        train, dev = corpus.read("train"), corpus.read("dev")
        return build(train, settings, entities=corpus.entities(), dev=dev)[0]
    texts = {
        "texts": lambda _: corpus.texts(),
        "raw": lambda linker: _found(linker, corpus.texts(), corpus.lang),
    }
    return build([], settings, entities=corpus.entities(), texts=texts.get(setting))[0]


def run(system: str, corpus: Corpus, setting: str, split: str) -> list[object]:
    documents, started = corpus.read(split), time.process_time()
    if system == "spaCy entity_linker":
        nlp = spacy_linker.trained(corpus, _OUTPUT / corpus.name / "spacy")
        return [*_figures(corpus, split, spacy_linker.answers(nlp, documents)), "", ""]
    if system == "most probable sense":
        kb = built("fast", corpus, setting).kb
        senses = iter(most_probable_senses(kb, [(d, m) for d in documents for m in d.mentions]))
        answers = [[next(senses) for _ in document.mentions] for document in documents]
        return [*_figures(corpus, split, answers), "", ""]

    linker = built(system, corpus, setting)
    seconds = f"{time.process_time() - started:.0f}"
    if setting == "raw":
        return [
            *_figures(corpus, split, _through_the_finder(linker, documents, corpus)),
            "",
            seconds,
        ]
    evaluation = evaluate(linker, documents)
    links, gap = (j.link for j in evaluation.judged), evaluation.metrics()["calibration_error"]
    answers = [[next(links).entity if m.entity else NIL for m in d.mentions] for d in documents]
    return [*_figures(corpus, split, answers), "" if gap is None else f"{gap:.3f}", seconds]


def _figures(corpus: Corpus, split: str, answers: Answers) -> list[object]:
    """The error has a 95% bootstrap interval over documents."""
    tallies, rng = corpus.tallies(split, answers), np.random.default_rng(0)
    error, wrong, unlinked, strangers, all_error = rates(tallies).tolist()
    draws = rng.integers(len(tallies), size=(_RESAMPLES, len(tallies)))
    low, high = np.percentile([rates(tallies[draw])[0] for draw in draws], [2.5, 97.5])
    (_, (misled, familiar), (missed, _), (taken, _), _) = tallies.sum(axis=0)
    precision = 100 * (familiar - missed - misled) / max(familiar - missed + taken, 1)
    interval = f"{error:.1f} ({low:.1f}–{high:.1f})"
    return [interval, wrong, unlinked, strangers, float(precision), all_error]


def _found(linker: Linker, documents: Sequence[Document], lang: str) -> list[Document]:
    spans = find_names([document.text for document in documents], linker.kb, language=lang)
    return [
        replace(document, mentions=tuple(Mention(*span) for span in own))
        for document, own in zip(documents, spans, strict=True)
    ]


def _through_the_finder(linker: Linker, documents: Sequence[Document], corpus: Corpus) -> Answers:
    """A gold mention gets the link of the last name that was found in it, or else NIL."""
    found = _found(linker, documents, corpus.lang)
    answers = []
    for gold, document, ids in zip(documents, found, answers_of(linker, found), strict=True):
        links = list(zip(document.mentions, ids, strict=True))[::-1]
        answers.append(
            [
                next((id for f, id in links if f.start < m.end and m.start < f.end), NIL)
                for m in gold.mentions
            ]
        )
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", nargs="+", type=Corpus.parse)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--systems", nargs="+", default=SYSTEMS[:2], choices=SYSTEMS)
    parser.add_argument("--settings", nargs="+", default=SETTINGS[:3], choices=SETTINGS)
    arguments = parser.parse_args()
    print(table(_COLUMNS, []))
    for setting in arguments.settings:
        for corpus in filter(lambda corpus: corpus.allows(setting), arguments.corpora):
            for system in arguments.systems:
                if setting == "labels" or system in ("default", "fast"):
                    row = [
                        setting,
                        corpus.name,
                        system,
                        *run(system, corpus, setting, arguments.split),
                    ]
                    print(table(_COLUMNS, [row]).rpartition("\n")[2], flush=True)


if __name__ == "__main__":
    main()
