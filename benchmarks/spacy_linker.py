"""The peer: spaCy's own `entity_linker`, trained on a corpus with its settings chosen on dev."""

import random
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import spacy
from sklearn.decomposition import PCA
from spacy.kb import InMemoryLookupKB
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch
from spacy.vocab import Vocab

from spacy_namesake import Document, Runtime, Settings, write_labelled
from spacy_namesake.encoding.base import unit
from spacy_namesake.kb.rows import Part
from spacy_namesake.text.batch import Batch
from spacy_namesake.training import transformer

from .corpora import Answers, Corpus, unlabelled

_WIDTH = 64
_EPOCHS = 12
_SECONDS = 100


def as_docs(documents: Sequence[Document], vocab: Vocab, *, labelled: bool = False) -> list[Doc]:
    """Fresh Docs whose entities are the mentions, and whose sentences are set."""
    with tempfile.TemporaryDirectory() as folder:
        write_labelled(Path(folder, "docs.spacy"), documents if labelled else unlabelled(documents))
        docs = list(DocBin().from_disk(Path(folder, "docs.spacy")).get_docs(vocab))
    return list(spacy.pipeline.Sentencizer(overwrite=True).pipe(docs))


def answers(nlp: Language, documents: Sequence[Document]) -> Answers:
    return [[ent.kb_id_ for ent in doc.ents] for doc in nlp.pipe(as_docs(documents, nlp.vocab))]


def trained(corpus: Corpus, folder: Path) -> Language:
    """The pipeline in `folder`, which is trained first if it is not there."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        _train(corpus).to_disk(folder)
    return spacy.load(folder)


def untrained(corpus: Corpus) -> Language:
    """With the same candidates and random weights, so it is just as fast."""
    train = corpus.read("train")
    ids = {mention.entity for d in train for mention in d.mentions if mention.is_example}
    nlp = _pipeline(corpus, dict.fromkeys(ids, np.ones(_WIDTH)))
    docs = as_docs(train[:10], nlp.vocab, labelled=True)
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    return nlp


def _train(corpus: Corpus) -> Language:
    fix_random_seed(0)
    train = corpus.read("train")
    nlp = _pipeline(corpus, _entity_vectors(train))
    linker = nlp.get_pipe("entity_linker")
    docs = as_docs(train, nlp.vocab), as_docs(train, nlp.vocab, labelled=True)
    examples = [Example(*pair) for pair in zip(*docs, strict=True)]
    optimiser = nlp.initialize(lambda: examples)

    trials, spent = [], 0.0
    for _ in range(_EPOCHS):
        started = time.process_time()
        random.shuffle(examples)
        for batch in minibatch(examples, 8):
            nlp.update(batch, drop=0.2, sgd=optimiser)
        spent += time.process_time() - started
        for linker.incl_prior in (True, False):
            error = corpus.score("dev", answers(nlp, corpus.read("dev")))["namesake_error"]
            trials.append((error, linker.incl_prior, linker.model.to_bytes()))
        if spent > _SECONDS:
            break
    _, uses_prior, weights = min(trials)
    linker.model.from_bytes(weights)
    nlp.get_pipe_config("entity_linker")["incl_prior"] = uses_prior
    return nlp


def _pipeline(corpus: Corpus, vectors: Mapping[str, np.ndarray]) -> Language:
    nlp = spacy.blank(corpus.lang)
    linker = nlp.add_pipe("entity_linker", config={"entity_vector_length": _WIDTH})
    linker.set_kb(lambda vocab: _knowledge_base(corpus.read("train"), vectors, vocab))
    return nlp


def _entity_vectors(train: Sequence[Document]) -> dict[str, np.ndarray]:
    """The main directions of each entity's mean context under MiniLM."""
    settings = Settings.load("default").updated({"tuning": {"steps": 0}})
    batch = Batch.of(train)
    rows = np.flatnonzero([mention.is_example for mention in batch.mentions])
    contexts = transformer.fit(Part(batch, rows, rows), (), settings, Runtime())[1].context
    ids, entity = np.unique([batch.mentions[row].entity for row in rows], return_inverse=True)
    sums = np.zeros((len(ids), contexts.shape[1]))
    np.add.at(sums, entity, contexts)
    vectors = PCA(min(_WIDTH, len(ids)), random_state=0).fit_transform(unit(sums))
    return dict(zip(ids.tolist(), vectors, strict=True))


def _knowledge_base(
    train: Sequence[Document], vectors: Mapping[str, np.ndarray], vocab: Vocab
) -> InMemoryLookupKB:
    """With names and priors from the training data."""
    uses: dict[str, Counter[str | None]] = defaultdict(Counter)
    for document in train:
        for mention in filter(lambda mention: mention.is_example, document.mentions):
            uses[document.name(mention)][mention.entity] += 1

    kb = InMemoryLookupKB(vocab, _WIDTH)
    for id, vector in vectors.items():
        kb.add_entity(id, 1, vector.tolist() + [0.0] * (_WIDTH - len(vector)))
    for name, counts in uses.items():
        kb.add_alias(name, list(counts), [0.999 * n / counts.total() for n in counts.values()])
    return kb
