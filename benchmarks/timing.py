"""How fast a saved pipeline does a job, in a fresh process that has warmed up on other texts."""

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path

import spacy

from .corpora import Corpus
from .spacy_linker import as_docs

ONE_THREAD = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}

_WARM_UP_DOCUMENTS = 20
_CALLS = 200

Work = Callable[[], int]
"""The timed part of a job. It says how many things it did."""


def mentions(folder: str, corpus: Corpus, split: str) -> Work:
    """One pass of `nlp.pipe` over Docs whose entities are set."""
    nlp = _warm_linker(folder, corpus, split)
    docs = as_docs(corpus.read(split), nlp.vocab)
    return lambda: sum(len(doc.ents) for doc in nlp.pipe(docs))


def calls(folder: str, corpus: Corpus, split: str) -> Work:
    """One sentence a call, as a service gets them. Its entities are set."""
    nlp = _warm_linker(folder, corpus, split)
    sentences = (s for doc in as_docs(corpus.read(split), nlp.vocab) for s in doc.sents if s.ents)
    docs = [sentence.as_doc() for sentence in islice(sentences, _CALLS)]
    return lambda: len(list(map(nlp, docs)))


def raw_texts(folder: str, corpus: Corpus, split: str) -> Work:
    """The whole pipeline, with its tokenizer, over a corpus's texts."""
    nlp, texts = spacy.load(folder), [document.text for document in corpus.texts()]
    first = min(_WARM_UP_DOCUMENTS, len(texts) // 2)
    list(nlp.pipe(texts[:first]))
    return lambda: sum(1 for _ in nlp.pipe(texts[first:]))


def per_second(
    job: Callable[[str, Corpus, str], Work],
    folder: Path,
    corpus: Corpus,
    split: str = "test",
    *,
    variables: Mapping[str, str] = {},
    processes: int = 1,
) -> float:
    """The rate of the slowest of some processes that do the job at the same time."""
    command = sys.executable, "-m", __name__, job.__name__, folder, corpus.folder, split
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


def _warm_linker(folder: str, corpus: Corpus, split: str) -> spacy.Language:
    nlp = spacy.load(folder, exclude=["namesake_finder"])
    others = corpus.read("dev" if split == "test" else "train")
    list(nlp.pipe(as_docs(others[:_WARM_UP_DOCUMENTS], nlp.vocab)))
    return nlp


def _time(job: str, folder: str, corpus_folder: str, split: str) -> None:
    """Get ready, wait for a line so that all processes start together, and print the rate."""
    work = globals()[job](folder, Corpus(Path(corpus_folder)), split)
    gc.collect()
    print("ready", flush=True)
    sys.stdin.readline()
    started = time.perf_counter()
    print(work() / (time.perf_counter() - started))


if __name__ == "__main__":
    _time(*sys.argv[1:])
