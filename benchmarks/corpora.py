"""Benchmark corpora: folders of train, dev and test files, with the hard mentions marked."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from spacy_namesake import NIL, Document, Entity, Linker, read_entities, read_labelled

RATES = ("namesake_error", "familiar_wrong", "familiar_unlinked", "stranger_linked", "all_error")

Answers = Sequence[Sequence[str]]
"""For each document, an id or NIL for each mention."""


@dataclass(frozen=True)
class Corpus:
    folder: Path
    lang: str = "en"

    @classmethod
    def parse(cls, argument: str) -> "Corpus":
        """From `FOLDER`, or `FOLDER@LANG`."""
        folder, _, lang = argument.partition("@")
        return cls(Path(folder), lang or "en")

    @property
    def name(self) -> str:
        return self.folder.name

    def path(self, split: str) -> Path:
        return self.folder / f"{split}.jsonl"

    def read(self, split: str) -> list[Document]:
        return list(_read(self.path(split)))

    def entities(self) -> list[Entity]:
        return read_entities(self.path("entities")) if self.path("entities").exists() else []

    def texts(self) -> list[Document]:
        """The documents of all splits, with their spans and without their labels."""
        splits = [split for split in ("train", "dev", "test") if self.path(split).exists()]
        return [
            replace(document, mentions=tuple(replace(m, entity=None) for m in document.mentions))
            for split in splits
            for document in self.read(split)
        ]

    def allows(self, setting: str) -> bool:
        return self.path("train" if setting == "labels" else "entities").exists()

    def tallies(self, split: str, answers: Answers) -> np.ndarray:
        """For each document and each of `RATES`: errors and chances. Shape (documents, 5, 2)."""
        easy = _easy_mentions(self.path(split))
        tallies = np.zeros((len(answers), len(RATES), 2))
        for tally, document, own in zip(tallies, self.read(split), answers, strict=True):
            for mention, answer in zip(document.mentions, own, strict=True):
                if mention.entity is None:
                    continue
                hard = (document.id, mention.start, mention.end) not in easy
                familiar, wrong = mention.entity != NIL, answer != mention.entity
                chances = np.array([hard, hard & familiar, hard & familiar, hard > familiar, 1])
                errors = [wrong, wrong and answer != NIL, answer == NIL, wrong, wrong]
                tally += np.c_[chances * errors, chances]
        return tallies

    def score(self, split: str, answers: Answers) -> dict[str, float]:
        """Each of `RATES`, in percent. All but `all_error` count only the namesake mentions."""
        return dict(zip(RATES, rates(self.tallies(split, answers)).tolist(), strict=True))


def rates(tallies: np.ndarray) -> np.ndarray:
    errors, chances = tallies.sum(axis=0).T
    return 100 * errors / np.maximum(chances, 1)


def answers_of(
    linker: Linker, documents: Iterable[Document], threshold: float | None = None
) -> Answers:
    return [
        [link.entity for link in links] for links in linker.link(documents, threshold=threshold)
    ]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table, with floats to one decimal."""

    def line(cells: Sequence[object]) -> str:
        return (
            "| " + " | ".join(f"{c:,.1f}" if isinstance(c, float) else str(c) for c in cells) + " |"
        )

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


@cache
def _read(path: Path) -> list[Document]:
    return read_labelled(path).documents


@cache
def _easy_mentions(path: Path) -> set[tuple[str, int, int]]:
    """Those marked `"namesake": false`. In a corpus with no marks, every mention counts."""
    rows = map(json.loads, filter(str.strip, path.read_text("utf-8-sig").split("\n")))
    return {
        (str(row.get("id")), mention["start"], mention["end"])
        for row in rows
        for mention in row.get("mentions", ())
        if not mention.get("namesake", True)
    }
