"""Bracket the mentions, and cut the text around them into inputs for a transformer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Literal, Self

import numpy as np

from ..base.columns import Array, Ragged, ranges
from ..text.batch import Batch
from ..text.words import code_points
from .base import DESCRIPTION_WORDS, are_descriptions
from .pieces import PieceTokenizer

_SENTENCE_END = re.compile(r"""[.!?…]['"’”»)\]]*\s+|[。！？]|\n\s*""")
# Windows that overlap are joined, up to this many times a mention's reach.
_JOINED_REACH = 6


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
class _Bracketed:
    """Stretches of a batch's text, with mentions in square brackets and no other such brackets."""

    text: str
    """The stretches, with a line break between each two."""
    starts: Array
    """Where each starts in `text`, and where one more would."""
    spans: Array
    """Where the mentions that were asked for lie in `text`. Shape (mentions, 2)."""

    @classmethod
    def of(cls, batch: Batch, rows: Array, region: Array, lows: Array, highs: Array) -> Self:
        """Mention `rows[i]` is in the stretch `region[i]`, and stretches may overlap."""
        document = batch.text_starts.searchsorted(lows, "right") - 1
        places = np.c_[document, np.c_[lows, highs] - batch.text_starts[document, None]]
        texts = (batch.documents[d].text[low:high] for d, low, high in places.tolist())
        starts = np.r_[0, np.cumsum(highs - lows + 1)]
        shifts = starts[:-1] - lows

        def inside(offsets: Array, side: Literal["left", "right"]) -> Array:
            offsets = np.unique(offsets[batch.start < batch.end])
            owner, place = ranges(
                offsets.searchsorted(lows, side), offsets.searchsorted(highs, side)
            )
            return offsets[place] + shifts[owner]

        opens, closes = inside(batch.start, "left"), inside(batch.end, "right")

        def moved(offsets: Array, side: Literal["left", "right"]) -> Array:
            """To before or after the brackets that are put in at those very offsets."""
            return offsets + opens.searchsorted(offsets, side) + closes.searchsorted(offsets, side)

        marks = np.repeat([ord("]"), ord("[")], [len(closes), len(opens)])
        codes = np.insert(_plain("\n".join(texts)), np.r_[closes, opens], marks)
        start, end = batch.start[rows] + shifts[region], batch.end[rows] + shifts[region]
        spans = np.c_[moved(start, "right"), moved(end, "left")]
        return cls(codes.tobytes().decode("utf-32-le"), moved(starts, "left"), spans)

    def stretches(self) -> list[str]:
        return [self.text[low : high - 1] for low, high in pairwise(self.starts.tolist())]


def make_windows(
    batch: Batch, rows: Array, tokenizer: PieceTokenizer, *, reach: int | None, join: bool = True
) -> Windows:
    """Windows for the mentions in `rows`, each of `reach` words either side.

    With no reach they are the Namesakes paper's chunks: as many whole sentences as fit.
    """
    order = np.argsort(batch.start[rows], kind="stable")
    lows, highs, firsts = _regions(batch, rows[order], reach, join)
    region = np.empty(len(rows), np.int64)
    region[order] = Ragged(firsts, order).owners
    bracketed = _Bracketed.of(batch, rows, region, lows, highs)
    texts = bracketed.stretches()
    pieces, bounds = _split(texts, tokenizer)

    # Pieces are numbered through all the regions, and so are the characters of their bounds.
    begin, finish = (bounds + bracketed.starts[pieces.owners, None]).T.copy()
    first = finish.searchsorted(bracketed.spans[:, 0], "right")
    first = np.minimum(first, pieces.offsets[region + 1] - 1)
    last = np.maximum(begin.searchsorted(bracketed.spans[:, 1]), first + 1)

    prefix, suffix = tokenizer.prefix, tokenizer.suffix
    room = tokenizer.max_length - len(prefix) - len(suffix)
    cuts = pieces.offsets.tolist()
    for long in np.flatnonzero(pieces.lengths > room).tolist():
        low, high, members = cuts[long], cuts[long + 1], order[firsts[long] : firsts[long + 1]]
        own = _cuts(texts[long], bounds[low:high], first[members] - low, last[members] - low, room)
        cuts += [low + cut for cut in own]
    chunks = Ragged(np.sort(cuts), pieces.values)
    chunk = chunks.offsets.searchsorted(first, "right") - 1
    used, window = np.unique(chunk, return_inverse=True)
    shift = len(prefix) - chunks.offsets[chunk]
    end = np.minimum(last, chunks.offsets[chunk + 1])
    return Windows(_framed(chunks[used], prefix, suffix), window, first + shift, end + shift)


def _plain(text: str) -> Array:
    """Code points, with round brackets for square ones and nothing that a tokenizer refuses."""
    codes = code_points(text).copy()
    # Some tokenizers take the full-width brackets for the ordinary ones.
    for square, plain in zip("[]［］", "()（）", strict=True):
        if square in text:
            codes[codes == ord(square)] = ord(plain)
    codes[(codes >= 0xD800) & (codes < 0xE000)] = 0xFFFD
    return codes


def _split(texts: list[str], tokenizer: PieceTokenizer) -> tuple[Ragged[Array], Array]:
    """Each text's pieces, of which there is at least one, and their bounds. Shape (pieces, 2)."""
    encodings = tokenizer.split(texts)
    ids = [encoding.ids or [0] for encoding in encodings]
    offsets = chain.from_iterable(encoding.offsets or [(0, 0)] for encoding in encodings)
    lengths = np.fromiter(map(len, ids), np.int64)
    pieces = Ragged.from_lengths(lengths, np.fromiter(chain.from_iterable(ids), np.int64))
    return pieces, np.fromiter(chain.from_iterable(offsets), np.int64).reshape(-1, 2)


def _framed(chunks: Ragged[Array], prefix: list[int], suffix: list[int]) -> Ragged[Array]:
    """Each chunk between the special pieces."""
    places = np.repeat(
        np.c_[chunks.offsets[:-1], chunks.offsets[1:]], [len(prefix), len(suffix)], 1
    )
    values = np.insert(chunks.values, places.ravel(), (prefix + suffix) * len(chunks))
    return Ragged.from_lengths(chunks.lengths + len(prefix) + len(suffix), values)


def _regions(
    batch: Batch, rows: Array, reach: int | None, join: bool
) -> tuple[Array, Array, Array]:
    """The stretches of text to tokenise: their starts, their ends, and their first mentions."""
    if reach is None:
        documents, firsts = np.unique(batch.document[rows], return_index=True)
        starts = batch.text_starts
        return starts[documents], starts[documents + 1] - 1, np.append(firsts, len(rows))

    low_words, high_words = np.where(
        are_descriptions(batch, rows),
        batch.reach(rows, max(reach, DESCRIPTION_WORDS)),
        batch.reach(rows, reach),
    )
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


def _cuts(text: str, bounds: Array, first: Array, last: Array, room: int) -> Iterator[int]:
    """Where to cut pieces into runs of at most `room`: between sentences, or outside mentions."""
    low, count = 0, len(bounds)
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
        low = int(cuts[place])
        yield low
