"""The mentions of several documents, located among their words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..base.columns import Array, Ragged
from ..errors import NamesakeError
from ..records import MAX_DOCUMENT_LENGTH, Document, Mention
from .hashing import as_terms, hash_rows
from .words import Words, split_texts

_STEM_LENGTH = 6


@dataclass(frozen=True)
class Batch:
    """Documents laid end to end. `mentions` and every array after it have a row a mention."""

    documents: Sequence[Document]
    words: Ragged[Words]
    """The words of each document."""
    text_starts: Array
    """Where each document starts in `text`, and where one more would. Shape (documents + 1,)."""
    mentions: Sequence[Mention]
    names: Sequence[str]
    document: Array
    start: Array
    """Offsets into `text`."""
    end: Array
    first_word: Array
    """The mention's words are `words.values[first_word:end_word]`."""
    end_word: Array

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        for document in documents:
            check_document(document)
        words, text_starts = split_texts([document.text for document in documents])
        mentions = [mention for document in documents for mention in document.mentions]
        counts = np.array([len(document.mentions) for document in documents], np.int64)
        owners = np.repeat(np.arange(len(documents)), counts)
        start = text_starts[owners] + np.array([m.start for m in mentions], np.int64)
        end = text_starts[owners] + np.array([m.end for m in mentions], np.int64)
        return cls(
            documents=documents,
            words=words,
            text_starts=text_starts,
            mentions=mentions,
            names=[d.text[m.start : m.end] for d in documents for m in d.mentions],
            document=owners,
            start=start,
            end=end,
            first_word=np.searchsorted(words.values.end, start, "right"),
            end_word=np.searchsorted(words.values.start, end),
        )

    @property
    def text(self) -> str:
        return "\n".join(document.text for document in self.documents)

    @cached_property
    def stems(self) -> Array:
        return stems_of(self.words.values.letters)

    def reach(self, rows: Array, words: int) -> tuple[Array, Array]:
        """The range of words that lie at most `words` from each mention, inside its document."""
        document = self.document[rows]
        return (
            np.maximum(self.first_word[rows] - words, self.words.offsets[document]),
            np.minimum(self.end_word[rows] + words, self.words.offsets[document + 1]),
        )

    def __len__(self) -> int:
        return len(self.mentions)


def stems_of(letters: Ragged[Array]) -> Array:
    """A hashed term for each word. Long words that begin alike share one."""
    return as_terms(hash_rows(letters, limit=_STEM_LENGTH))


def check_document(document: Document) -> None:
    """Refuse a text that is too long, and mentions that lie outside it."""
    length = len(document.text)
    if length > MAX_DOCUMENT_LENGTH:
        raise NamesakeError(
            f"Document {document.id!r} has {length:,} characters, and the limit is "
            f"{MAX_DOCUMENT_LENGTH:,}. Split it."
        )
    for mention in document.mentions:
        if not 0 <= mention.start <= mention.end <= length:
            raise NamesakeError(
                f"Document {document.id!r} has a mention at {mention.start}-{mention.end}, outside "
                f"its {length} characters. Offsets count characters, and the end is exclusive."
            )
