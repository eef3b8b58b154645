"""Error rates of the configs and the baselines, in each setting that a corpus allows.

    python -m benchmarks.accuracy CORPORA/wiki CORPORA/letters --systems default fast

`benchmarks.pipelines` describes the settings.
"""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from spacy.language import Language

from spacy_namesake import NIL, Document, Settings, build, evaluate
from spacy_namesake.evaluation.metrics import most_probable_senses

from . import spacy_linker
from .commands import Row, corpus_parser, print_table
from .corpora import Answers, Corpus, rates
from .pipelines import SETTINGS, built, can_build, from_raw_text, linker_of

SYSTEMS = ("default", "fast", "paper", "arnn", "most probable sense", "spaCy entity_linker")
_BASELINES = SYSTEMS[-2:]

_SURE = 0.95
HEADLINE = ("namesake_error", f"Namesakes that score {_SURE} or more", "Wrong among those")

_OUTPUT = Path("output/benchmarks")
_RESAMPLES = 1000
_COLUMNS = (
    "setting", "corpus", "system", "namesake_error", "wrong", "unlinked", "strangers linked",
    "precision", "all_error", "calibration error", "build, CPU s",
)  # fmt: skip


def headline(nlp: Language, corpus: Corpus, setting: str, split: str) -> Row:
    """Each of `HEADLINE`, in percent. From raw text, a name that is not found has no score."""
    documents = corpus.read(split)
    if setting == "raw":
        error = corpus.score(split, _through_the_finder(nlp, documents))["namesake_error"]
        return error, None, None
    links = list(linker_of(nlp).core.link(documents))
    error = corpus.score(split, [[link.entity for link in own] for own in links])["namesake_error"]
    is_sure, is_wrong = np.transpose(
        [
            ((link.score or 0) >= _SURE, link.entity != mention.entity)
            for document, own in zip(documents, links, strict=True)
            for mention, link in zip(document.mentions, own, strict=True)
            if corpus.is_namesake(split, document, mention)
        ]
    )
    return error, 100 * is_sure.mean(), 100 * is_wrong[is_sure].mean() if is_sure.any() else None


def run(system: str, corpus: Corpus, setting: str, split: str) -> list[object]:
    documents, started = corpus.read(split), time.process_time()
    if system == "spaCy entity_linker":
        nlp = spacy_linker.trained(corpus, _OUTPUT / corpus.name / "spacy")
        return [*_figures(corpus, split, spacy_linker.answers(nlp, documents)), "", ""]
    if system == "most probable sense":
        kb = linker_of(built("fast", corpus, setting)).core.kb
        senses = iter(most_probable_senses(kb, [(d, m) for d in documents for m in d.mentions]))
        answers = [[next(senses) for _ in document.mentions] for document in documents]
        return [*_figures(corpus, split, answers), "", ""]

    if system == "paper":  # As published. Tuning BERT-base needs more than two cores can give.
        untuned = Settings.load(system).updated({"tuning": {"steps": 0}})
        linker = build(corpus.read("train"), untuned)[0]
    else:
        nlp = built(system, corpus, setting)
        linker = linker_of(nlp).core
    seconds = f"{time.process_time() - started:.0f}"
    if setting == "raw":
        return [*_figures(corpus, split, _through_the_finder(nlp, documents)), "", seconds]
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


def _through_the_finder(nlp: Language, documents: Sequence[Document]) -> Answers:
    """A gold mention gets the link of the last name that was found in it, or else NIL."""
    answers = []
    for document, doc in zip(documents, from_raw_text(nlp, documents), strict=True):
        found = [(ent.start_char, ent.end_char, ent.kb_id_) for ent in reversed(doc.ents)]
        answers.append(
            [
                next((id for start, end, id in found if start < m.end and m.start < end), NIL)
                for m in document.mentions
            ]
        )
    return answers


def _allows(system: str, corpus: Corpus, setting: str) -> bool:
    if system in _BASELINES:
        return setting == "labels" and corpus.has("train")
    return can_build(system, corpus, setting)


def main() -> None:
    parser = corpus_parser(__doc__, split="test")
    parser.add_argument("--systems", nargs="+", default=SYSTEMS[:2], choices=SYSTEMS)
    parser.add_argument(
        "--settings", nargs="+", default=("labels", "list", "texts"), choices=SETTINGS
    )
    arguments = parser.parse_args()
    rows = (
        [setting, corpus.name, system, *run(system, corpus, setting, arguments.split)]
        for setting in arguments.settings
        for corpus in arguments.corpora
        for system in arguments.systems
        if _allows(system, corpus, setting)
    )
    print_table(_COLUMNS, rows)


if __name__ == "__main__":
    main()
