"""Made-up people in any number, for measuring size and speed. They say nothing about accuracy.

Names are skewed roughly as in a census: about 1% have the commonest surname, and 3% the commonest
given name. Texts are random words of the sample corpus, some of them the entity's own.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from spacy_namesake import Document, Linker, Mention, Settings, build, read_labelled
from spacy_namesake.encoding.base import Vectors, are_descriptions
from spacy_namesake.text.batch import Batch

WORDS = 50
"""The length of a document."""

_SURNAME_ALONE = 0.25
_OWN_WORDS, _OWN_SHARE = 20, 0.25
_AT_ONCE = 10_000
_SYLLABLES = ["".join(s) for s in product("bdfghklmnprstvw", "aeiou", ["", "n", "r", "l"])]


@dataclass(frozen=True)
class People:
    """Entity `i` has the id `E{i}`, and the name `given[i] surname[i]`."""

    given: Sequence[str]
    surname: Sequence[str]

    @classmethod
    def draw(cls, count: int, seed: int = 0) -> "People":
        rng = np.random.default_rng(seed)
        return cls(_names(rng, count, 5_000, 4, 2), _names(rng, count, 200_000, 9, 3))

    def __len__(self) -> int:
        return len(self.given)

    def examples(self, each: int = 3) -> list[Document]:
        return self.mentioning(np.arange(len(self)).repeat(each), seed=0)

    def queries(self, count: int, seed: int = 1) -> list[Document]:
        """New documents, about entities that are drawn evenly."""
        return self.mentioning(np.random.default_rng(seed).integers(len(self), size=count), seed)

    def mentioning(self, entities: np.ndarray, seed: int) -> list[Document]:
        """For each of these entities, a document with one labelled mention in its middle."""
        rng, (words, frequency) = np.random.default_rng(seed), _vocabulary()
        documents = []
        for start in range(0, len(entities), _AT_ONCE):
            some = entities[start : start + _AT_ONCE]
            shape = len(some), WORDS
            own = _scrambled(some[:, None] * _OWN_WORDS + rng.integers(_OWN_WORDS, size=shape))
            common = rng.choice(len(words), shape, p=frequency)
            texts = words[np.where(rng.random(shape) < _OWN_SHARE, own % len(words), common)]
            is_short = rng.random(len(some)) < _SURNAME_ALONE
            for entity, text, short in zip(some.tolist(), texts.tolist(), is_short, strict=True):
                name = self.surname[entity]
                name = name if short else f"{self.given[entity]} {name}"
                left, right = " ".join(text[: WORDS // 2]), " ".join(text[WORDS // 2 :])
                mention = Mention(len(left) + 1, len(left) + 1 + len(name), f"E{entity}")
                id = f"{seed}-{len(documents)}"
                documents.append(Document(id, f"{left} {name} {right}.", (mention,)))
        return documents


def build_linker(
    documents: Sequence[Document], config: str = "default", *, dev: Sequence[Document] = ()
) -> Linker:
    """Build by the real path, but on stub vectors. The linker links with the real encoder.

    That encoder is untuned and reads every mention: stub vectors cannot show when to skip it.
    """
    settings = Settings.load(config).updated(
        {"tuning": {"steps": 0}, "scorer": {"exit_cost": 0}, "kb": {"min_mentions": 1}}
    )
    if settings.encoder.kind != "transformer":
        return build(documents, settings, dev=dev)[0]
    with stub_vectors():
        return build(documents, settings, dev=dev)[0]


@contextmanager
def stub_vectors() -> Iterator[None]:
    """Meanwhile transformers do not run, and give seeded vectors that are alike for one label."""
    with mock.patch("spacy_namesake.encoding.transformer.TransformerEncoder.encode", _stub_encode):
        yield


def _stub_encode(encoder: Any, batch: Batch, rows: np.ndarray) -> Vectors:
    table = _directions(encoder.checkpoint.width)
    labels = [zlib.crc32((batch.mentions[row].entity or "").encode()) for row in rows.tolist()]
    texts = [zlib.crc32(batch.documents[d].text.encode()) for d in batch.document[rows].tolist()]
    label, text = np.array(labels, np.int64), np.array(texts, np.int64) + batch.start[rows]
    size = len(table)
    first = table[label % size] + table[text % size]
    context = table[label // size % size] + table[text // size % size]
    if encoder.space is None:
        return Vectors(first, context[:, :0])
    return encoder.space.project(Vectors(first, context), are_descriptions(batch, rows))


@cache
def _directions(width: int) -> np.ndarray:
    return np.random.default_rng(0).normal(0, (2 * width) ** -0.5, (8192, width)).astype(np.float32)


def _names(rng: np.random.Generator, count: int, kinds: int, flat: int, length: int) -> list[str]:
    """Draw from `kinds` names of `length` syllables, with odds of 1 / (rank + `flat`)."""
    odds = 1 / (np.arange(1, kinds + 1) + flat)
    ranks, place = np.unique(rng.choice(kinds, count, p=odds / odds.sum()), return_inverse=True)
    digits = _scrambled(ranks + kinds)[:, None] // len(_SYLLABLES) ** np.arange(length)
    names = ["".join(_SYLLABLES[d % len(_SYLLABLES)] for d in row).title() for row in digits]
    return [names[i] for i in place.tolist()]


def _scrambled(numbers: np.ndarray) -> np.ndarray:
    mixed = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return ((mixed ^ mixed >> 29) * np.uint64(0xBF58476D1CE4E5B9) >> 24).astype(np.int64)


@cache
def _vocabulary() -> tuple[np.ndarray, np.ndarray]:
    """The sample corpus's words, and the share of each."""
    documents = read_labelled(Path(__file__).parents[1] / "assets" / "train.jsonl").documents
    counts = Counter(word for d in documents for word in re.findall(r"[A-Za-z]+", d.text))
    return np.array(list(counts), object), np.array(list(counts.values())) / counts.total()
