"""Pipelines of a finder and a linker, built on a corpus in one of the settings.

The settings are `list` (the entity list alone), `texts` (the list and the documents of all splits,
with spans and without labels), `raw` (the same without spans) and `labels` (the list if there is
one, the training split and the dev set).
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_namesake import Document, NamesakeLinker, Settings, save
from spacy_namesake.pipeline.folders import new_pipeline

from .corpora import Corpus

SETTINGS = ("list", "texts", "raw", "labels")


def blank(config: str, lang: str) -> Language:
    """The pipeline that `namesake build` starts from. `config` is a preset or a config file."""
    return new_pipeline(config, lang=lang)


def linker_of(nlp: Language) -> NamesakeLinker:
    return nlp.get_pipe("namesake_linker")


def can_build(config: str, corpus: Corpus, setting: str) -> bool:
    """The papers' methods need labels."""
    if setting == "labels":
        return corpus.has("train")
    return corpus.has("entities") and Settings.load(config).scorer.kind == "ranker"


def built(config: str, corpus: Corpus, setting: str) -> Language:
    nlp, data = blank(config, corpus.lang), {}
    if setting == "labels":
        data = {"docs": corpus.read("train"), "dev": corpus.read("dev")}
    elif setting == "texts":
        data = {"texts": corpus.texts()}
    elif setting == "raw":
        data = {"texts": [document.with_mentions(()) for document in corpus.texts()]}
    linker_of(nlp).fit(entities=corpus.entities(), **data)
    return nlp


def from_raw_text(nlp: Language, documents: Sequence[Document]) -> Iterator[Doc]:
    """The documents as the finder marks them and the linker links them."""
    docs = [nlp.make_doc(document.text) for document in documents]
    for doc, document in zip(docs, documents, strict=True):
        doc.user_data |= {"date": document.date, "involves": document.involves}
    return nlp.pipe(docs)


class Pipelines:
    """Builds each pipeline once. They wait on disk, as dozens of encoders would fill the memory."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._folders: dict[tuple[str, Corpus, str], Path] = {}

    def folder(self, config: str, corpus: Corpus, setting: str) -> Path:
        key = config, corpus, setting
        if key not in self._folders:
            folder = self.scratch / str(len(self._folders))
            save(built(*key), folder)
            self._folders[key] = folder
        return self._folders[key]

    def load(self, config: str, corpus: Corpus, setting: str) -> Language:
        """A copy of the caller's own, to edit."""
        return spacy.load(self.folder(config, corpus, setting))
