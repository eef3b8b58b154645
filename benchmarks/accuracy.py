"""Error rates of every config beside the baselines, or of the default with a part taken away.

    python -m benchmarks.accuracy CORPORA/wiki CORPORA/diary@de [--only default fast] [--ablate]

Answers are kept in the output folder. `--only` runs the named systems again and reads the rest.
"""

import argparse
import json
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from spacy_namesake import NIL, Linker, Settings, build, calibrate, evaluate
from spacy_namesake.evaluation.metrics import most_probable_senses
from spacy_namesake.pipeline import folders
from spacy_namesake.scoring import evidence, ranker
from spacy_namesake.training import lessons

from . import spacy_linker
from .corpora import Corpus, rates, table

OUTPUT = Path("output/benchmarks")
SYSTEMS = ("most probable sense", "spaCy entity_linker", "paper", "arnn", "fast", "default")
# The paper's settings as published. Tuning BERT-base needs more than two cores can give.
_PAPER = {"tuning": {"steps": 0}}
_ABLATIONS: dict[str, dict[str, Any]] = {
    "default, no tuning": {"tuning": {"steps": 0}},
    "fast, no document evidence": {"scorer": {"use_document": False}},
    "fast, no counts": {},
    "fast, no nearby words": {},
    "fast, no years": {},
}
_HIDDEN_EVIDENCE = {
    "fast, no counts": (evidence.POPULARITY, evidence.RIVALS),
    "fast, no nearby words": ("nearby words", "pooled nearby"),
    "fast, no years": ("years",),
}
_BY_PRODUCTS = ("default, no dev set", "default, no speed-ups", "fast, no dev set")
_RESAMPLES = 1000

Result = dict[str, Any]


def run(system: str, corpus: Corpus, split: str) -> Iterator[tuple[str, Result]]:
    """A system's results, and for a ranker also those without the dev set."""
    documents = corpus.read(split)
    if system == "spaCy entity_linker":
        nlp = spacy_linker.trained(corpus, OUTPUT / corpus.name / "spacy")
        yield system, {"answers": spacy_linker.answers(nlp, documents)}
        return
    if system == "most probable sense":
        kb = build(corpus.read("train"), Settings.load("fast"))[0].kb
        senses = iter(most_probable_senses(kb, [(d, m) for d in documents for m in d.mentions]))
        yield system, {"answers": [[next(senses) for _ in d.mentions] for d in documents]}
        return

    config = system.partition(",")[0]
    changes = _PAPER if system == "paper" else _ABLATIONS.get(system, {})
    lang = "en" if system == "paper" else corpus.lang
    started = time.perf_counter()
    bare = build(corpus.read("train"), Settings.load(config).for_language(lang).updated(changes))[0]
    linker = bare if system == "paper" else calibrate(bare, corpus.read("dev"))
    seconds = time.perf_counter() - started
    yield system, _result(linker, corpus, split) | {"build_seconds": seconds}
    if system in ("default", "fast"):
        yield f"{system}, no dev set", _result(bare, corpus, split)
        nlp = folders.new_pipeline(config, lang=lang)
        folders.linker_in(nlp).core = linker
        folders.save(nlp, OUTPUT / corpus.name / system)
    if system == "default":
        exact = folders.load(OUTPUT / corpus.name / system, backend="fp32")[1].core
        thorough = replace(exact, scorer=replace(exact.scorer, exit_confidence=np.array(np.inf)))
        yield "default, no speed-ups", _result(thorough, corpus, split)


@contextmanager
def hiding(hidden: Collection[str]) -> Iterator[None]:
    """Give the ranker zeros for these features, or kinds of them, in training and in linking."""

    def as_inputs(features: evidence.Features) -> np.ndarray:
        return evidence.as_inputs(features) * np.array(
            [set(f).isdisjoint(hidden) for f in features]
        )

    with (
        patch.object(lessons, "as_inputs", as_inputs),
        patch.object(ranker, "as_inputs", as_inputs),
    ):
        yield


def report(results: dict[str, list[Result]], corpora: list[Corpus], split: str) -> str:
    rng, errors, details = np.random.default_rng(0), [], []
    for system, own in results.items():
        tallies = [c.tallies(split, r["answers"]) for c, r in zip(corpora, own, strict=True)]
        scores = np.array([rates(t) for t in tallies])
        resampled = np.array(
            [
                [rates(t[rng.integers(len(t), size=len(t))])[0] for _ in range(_RESAMPLES)]
                for t in tallies
            ]
        )
        cells = [
            *zip(scores[:, 0], resampled, strict=True),
            (scores[:, 0].mean(), resampled.mean(0)),
        ]
        errors.append([system, *(_with_interval(*cell) for cell in cells)])
        gaps = [r["calibration_error"] for r in own if r.get("calibration_error") is not None]
        seconds = [f"{r['build_seconds']:.0f}" for r in own if "build_seconds" in r]
        details.append(
            [
                system,
                *scores[:, 1:4].mean(axis=0).tolist(),
                " / ".join(f"{error:.1f}" for error in scores[:, 4]),
                f"{np.mean(gaps):.3f}" if gaps else "",
                " / ".join(f"{100 * r['recall']:.1f}" for r in own if "recall" in r),
                " / ".join(seconds),
            ]
        )
    columns = "familiar_wrong", "familiar_unlinked", "stranger_linked", "all_error"
    return "\n\n".join(
        [
            table(["namesake_error", *(corpus.name for corpus in corpora), "mean"], errors),
            table(["", *columns, "calibration error", "candidate recall", "build (s)"], details),
        ]
    )


def _result(linker: Linker, corpus: Corpus, split: str) -> Result:
    documents = corpus.read(split)
    evaluation = evaluate(linker, documents)
    links, metrics = (judged.link for judged in evaluation.judged), evaluation.metrics()
    return {
        "answers": [
            [next(links).entity if m.entity else NIL for m in d.mentions] for d in documents
        ],
        "calibration_error": metrics["calibration_error"],
        "recall": metrics["candidate_recall"],
    }


def _with_interval(value: float, samples: np.ndarray) -> str:
    low, high = np.percentile(samples, [2.5, 97.5])
    return f"{value:.1f} ({low:.1f}–{high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", nargs="+", type=Corpus.parse)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--only", nargs="*", choices=(*SYSTEMS, *_ABLATIONS))
    parser.add_argument("--ablate", action="store_true")
    arguments = parser.parse_args()
    corpora, split = arguments.corpora, arguments.split
    everything = (*SYSTEMS, *(_ABLATIONS if arguments.ablate else ()))

    def file(corpus: Corpus, system: str) -> Path:
        return OUTPUT / corpus.name / f"{system}.{split}.json"

    for system in everything if arguments.only is None else arguments.only:
        for corpus in corpora:
            with hiding(_HIDDEN_EVIDENCE.get(system, ())):
                fresh = list(run(system, corpus, split))
            for name, result in fresh:
                file(corpus, name).parent.mkdir(parents=True, exist_ok=True)
                file(corpus, name).write_text(json.dumps(result))
    results = {
        system: [json.loads(file(corpus, system).read_text()) for corpus in corpora]
        for system in (*everything, *_BY_PRODUCTS)
        if all(file(corpus, system).exists() for corpus in corpora)
    }
    print(report(results, corpora, split))


if __name__ == "__main__":
    main()
