"""Benchmark corpora: folders of train, dev and test files, with the hard mentions marked."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from spacy_namesake import NIL, Document, Entity, Linker, Mention, read_entities, read_labelled

RATES = ("namesake_error", "familiar_wrong", "familiar_unlinked", "stranger_linked", "all_error")
SPLITS = ("train", "dev", "test")

_LANGUAGES = {"diary": "de", "letters": "de"}

T = TypeVar("T")
Answers = Sequence[Sequence[str]]
"""For each document, an id or NIL for each mention."""


@dataclass(frozen=True)
class Corpus:
    folder: Path
    lang: str = "en"

    @classmethod
    def parse(cls, argument: str, parent: Path = Path()) -> "Corpus":
        """From `FOLDER`, or `FOLDER@LANG`."""
        name, _, lang = argument.partition("@")
        return cls(parent / name, lang or _LANGUAGES.get(Path(name).name, "en"))

    @property
    def name(self) -> str:
        return self.folder.name

    def path(self, split: str) -> Path:
        return self.folder / f"{split}.jsonl"

    def has(self, file: str) -> bool:
        return self.path(file).exists()

    def read(self, split: str) -> list[Document]:
        return list(_read(self.path(split)))

    def pooled(self, splits: Sequence[str] = SPLITS) -> list[Document]:
        """The documents of as many of these splits as the corpus has."""
        return [document for split in splits if self.has(split) for document in self.read(split)]

    def entities(self) -> list[Entity]:
        return read_entities(self.path("entities")) if self.has("entities") else []

    def texts(self) -> list[Document]:
        """The documents of all splits without their labels, or the news that a list screens."""
        if self.has("pairs"):
            news = json_lines(self.folder.parent / "news.jsonl")
            return [Document(row["id"], row["text"]) for row in news]
        return unlabelled(self.pooled())

    def is_namesake(self, split: str, document: Document, mention: Mention) -> bool:
        """Whether a mention is labelled, and one of the hard ones."""
        place = document.id, mention.start, mention.end
        return mention.entity is not None and place not in _easy_mentions(self.folder, split)

    def tallies(self, split: str, answers: Answers) -> np.ndarray:
        """For each document and each of `RATES`: errors and chances. Shape (documents, 5, 2)."""
        tallies = np.zeros((len(answers), len(RATES), 2))
        for tally, document, own in zip(tallies, self.read(split), answers, strict=True):
            for mention, answer in zip(document.mentions, own, strict=True):
                if mention.entity is None:
                    continue
                hard = self.is_namesake(split, document, mention)
                familiar, wrong = mention.entity != NIL, answer != mention.entity
                chances = np.array([hard, hard & familiar, hard & familiar, hard > familiar, 1])
                errors = [wrong, wrong and answer != NIL, answer == NIL, wrong, wrong]
                tally += np.c_[chances * errors, chances]
        return tallies

    def score(self, split: str, answers: Answers) -> dict[str, float]:
        """Each of `RATES`, in percent. All but `all_error` count only the namesake mentions."""
        return dict(zip(RATES, rates(self.tallies(split, answers)).tolist(), strict=True))

    def error(self, split: str, linker: Linker) -> float:
        """The linker's `namesake_error`."""
        return self.score(split, answers_of(linker, self.read(split)))["namesake_error"]


def rates(tallies: np.ndarray) -> np.ndarray:
    errors, chances = tallies.sum(axis=0).T
    return 100 * errors / np.maximum(chances, 1)


def answers_of(
    linker: Linker, documents: Iterable[Document], threshold: float | None = None
) -> Answers:
    return [
        [link.entity for link in links] for links in linker.link(documents, threshold=threshold)
    ]


def relabelled(
    documents: Iterable[Document], label: Callable[[Document, Mention], str | None]
) -> list[Document]:
    """The spans stay, so that the encoder's input does too."""
    return [d.with_mentions(replace(m, entity=label(d, m)) for m in d.mentions) for d in documents]


def unlabelled(documents: Iterable[Document]) -> list[Document]:
    return relabelled(documents, lambda _, __: None)


def labelled_only(documents: Iterable[Document], ids: Collection[str]) -> list[Document]:
    """With the labels of these entities, and no others."""
    return relabelled(documents, lambda _, m: m.entity if m.entity in ids else None)


def drawn(items: Collection[T], count: int, seed: int = 0) -> set[T]:
    """A random sample that does not depend on the order of the items."""
    ordered = sorted(items)
    return {ordered[n] for n in np.random.default_rng(seed).permutation(len(ordered))[:count]}


def json_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


@cache
def _read(path: Path) -> list[Document]:
    return read_labelled(path).documents


@cache
def _easy_mentions(folder: Path, split: str) -> set[tuple[str, int, int]]:
    """Those marked `"namesake": false`. In a corpus with no marks, every mention counts."""
    return {
        (str(row.get("id")), mention["start"], mention["end"])
        for row in json_lines(Corpus(folder).path(split))
        for mention in row.get("mentions", ())
        if not mention.get("namesake", True)
    }
