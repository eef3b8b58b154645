"""Bracket the mentions, and cut the text around them into inputs for a transformer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

import numpy as np

from ..columns import Array, Ragged
from ..text.batch import Batch
from ..text.words import code_points

_ROUND_BRACKETS = str.maketrans("[]", "()")
_SENTENCE_END = re.compile(r"""[.!?…]['"’”»)\]]*\s+|[。！？]|\n\s*""")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Windows that overlap are joined, up to this many times a mention's reach.
_JOINED_REACH = 6


class Encoding(Protocol):
    ids: list[int]
    offsets: list[tuple[int, int]]


class PieceTokenizer(Protocol):
    prefix: list[int]
    """The special pieces before an input."""
    suffix: list[int]
    max_length: int

    def split(self, texts: list[str]) -> Sequence[Encoding]:
        """Word pieces, with no special ones and nothing cut off."""


@dataclass(frozen=True)
class Windows:
    """Inputs for a transformer. The last three arrays have a row a mention."""

    pieces: Ragged[Array]
    window: Array
    first: Array
    """The mention is the pieces from `first` up to `end` of its window. There is at least one."""
    end: Array

    def of_mentions(self, mentions: Array) -> "Windows":
        """Only these mentions, and only their windows, the shortest first."""
        used, window = np.unique(self.window[mentions], return_inverse=True)
        order = np.argsort(self.pieces.offsets[used + 1] - self.pieces.offsets[used], kind="stable")
        pieces = self.pieces[used[order]]
        return Windows(pieces, np.argsort(order)[window], self.first[mentions], self.end[mentions])

    def passes(self, pieces: int) -> list[Array]:
        """Groups of mentions whose windows are of like lengths, about `pieces` in all."""
        order = np.argsort(self.pieces.lengths, kind="stable")
        part = np.empty(len(order), np.int64)
        part[order] = (np.cumsum(self.pieces.lengths[order]) - 1) // pieces
        mentions = np.argsort(part[self.window], kind="stable")
        return np.split(mentions, np.flatnonzero(np.diff(part[self.window][mentions])) + 1)


@dataclass(frozen=True)
class Bracketed:
    """A batch's text with its mentions in square brackets, and no other square brackets."""

    text: str
    opens: Array
    """Where brackets were put in, as sorted offsets into the original text."""
    closes: Array

    @classmethod
    def of(cls, batch: Batch) -> "Bracketed":
        opens, closes = np.unique(batch.start), np.unique(batch.end)
        codes = code_points(_SURROGATE.sub("\ufffd", batch.text).translate(_ROUND_BRACKETS))
        marks = np.repeat([ord("]"), ord("[")], [len(closes), len(opens)])
        marked = np.insert(codes, np.r_[closes, opens], marks)
        return cls(marked.tobytes().decode("utf-32-le"), opens, closes)

    def boundary(self, offsets: Array) -> Array:
        """Where offsets lie now: after a bracket that closes there, before one that opens."""
        return (
            offsets + self.opens.searchsorted(offsets) + self.closes.searchsorted(offsets, "right")
        )


def make_windows(
    batch: Batch, rows: Array, tokenizer: PieceTokenizer, *, reach: int | None, join: bool = True
) -> Windows:
    """Windows for the mentions in `rows`, each of `reach` words either side.

    With no reach they are the Namesakes paper's chunks: as many whole sentences as fit.
    """
    bracketed = Bracketed.of(batch)
    order = np.argsort(batch.start[rows], kind="stable")
    rows = rows[order]
    lows, highs, firsts = _regions(batch, rows, reach, join)
    lows, highs = bracketed.boundary(lows), bracketed.boundary(highs)
    texts = [bracketed.text[low:high] for low, high in zip(lows, highs, strict=True)]
    spans = np.c_[
        bracketed.boundary(batch.start[rows]) + 1, bracketed.boundary(batch.end[rows]) - 1
    ]

    room = tokenizer.max_length - len(tokenizer.prefix) - len(tokenizer.suffix)
    inputs: list[list[int]] = []
    located = np.zeros((len(rows), 3), np.int64)
    for region, encoding in enumerate(tokenizer.split(texts)):
        members = np.arange(firsts[region], firsts[region + 1])
        ids = encoding.ids
        bounds = np.fromiter(chain.from_iterable(encoding.offsets), np.int64).reshape(-1, 2)
        start, end = (spans[members] - lows[region]).T
        first = np.minimum(bounds[:, 1].searchsorted(start, "right"), len(ids) - 1)
        last = np.maximum(bounds[:, 0].searchsorted(end), first + 1)
        for low, high in _chunks(texts[region], bounds, first, last, room):
            inside = (low <= first) & (first < high)
            if inside.any():
                shift, mentions = len(tokenizer.prefix) - low, order[members[inside]]
                located[mentions, 0] = len(inputs)
                located[mentions, 1] = first[inside] + shift
                located[mentions, 2] = np.minimum(last[inside], high) + shift
                inputs.append(tokenizer.prefix + ids[low:high] + tokenizer.suffix)
    lengths = np.array([len(ids) for ids in inputs], np.int64)
    pieces = Ragged.from_lengths(lengths, np.fromiter(chain.from_iterable(inputs), np.int64))
    return Windows(pieces, *located.T)


def _regions(
    batch: Batch, rows: Array, reach: int | None, join: bool
) -> tuple[Array, Array, Array]:
    """The stretches of text to tokenise: their starts, their ends, and their first mentions."""
    if reach is None:
        documents, firsts = np.unique(batch.document[rows], return_index=True)
        starts = batch.text_starts
        return starts[documents], starts[documents + 1] - 1, np.append(firsts, len(rows))

    low_words, high_words = batch.reach(rows, reach)
    leaders: list[int] = []
    opened = closed = -1
    for place, (low, high) in enumerate(zip(low_words.tolist(), high_words.tolist(), strict=True)):
        if not join or low >= closed or high - opened > _JOINED_REACH * reach:
            leaders.append(place)
            opened = low
        closed = high
    firsts = np.array(leaders, np.int64)
    words, empty = batch.words.values, low_words == high_words
    start, end = batch.start[rows], batch.end[rows]
    lows = np.where(empty, start, np.minimum(np.append(words.start, 0)[low_words], start))
    highs = np.where(empty, end, np.maximum(np.append(0, words.end)[high_words], end))
    return (
        np.minimum.reduceat(lows, firsts),
        np.maximum.reduceat(highs, firsts),
        np.append(firsts, len(rows)),
    )


def _chunks(
    text: str, bounds: Array, first: Array, last: Array, room: int
) -> Iterator[tuple[int, int]]:
    """Ranges of at most `room` pieces. A cut is between sentences, or at least outside mentions."""
    low, count = 0, len(bounds)
    if count > room:
        depth = np.zeros(count + 2, np.int64)
        np.add.at(depth, first, 1)
        np.add.at(depth, last + 1, -1)
        outside = np.flatnonzero(np.cumsum(depth) == 0)
        ends = [match.end() for match in _SENTENCE_END.finditer(text)]
        between_sentences = np.intersect1d(bounds[:, 1].searchsorted(ends, "right"), outside)
        while count - low > room:
            for cuts in (between_sentences, outside, np.array([low + room])):
                place = cuts.searchsorted(low + room, "right") - 1
                if place >= 0 and cuts[place] > low:
                    break
            yield low, int(cuts[place])
            low = int(cuts[place])
    yield low, count
