import sys

import numpy as np
import pytest

from spacy_namesake.text.words import split_texts


def folded(text):
    letters = split_texts([text])[0].values.letters
    return ["".join(map(chr, row)) for row in np.split(letters.values, letters.offsets[1:])[:-1]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("O’Neil's B-52!", ["o", "'", "neil", "'", "s", "b", "-", "52", "!"]),
        ("José Jose\u0301 ŁÓDŹ İzmir", ["jose", "jose", "lodz", "izmir"]),
        ("co\u00adoperate\u00a0now", ["cooperate", "now"]),
        ("Ёлка ΟΔΟΣ οδός", ["елка", "οδοσ", "οδοσ"]),
        ("李娜won", ["李", "娜", "won"]),
        ("किताब कुतुब", ["किताब", "कुतुब"]),
        ("a😀\ud800b", ["a", "😀", "\ud800", "b"]),
        ("", []),
        (" \n\u200b\u0301", []),
    ],
)
def test_words_lose_case_and_accents(text, words):
    assert folded(text) == words


def test_words_keep_their_offsets_and_their_texts():
    texts = ["😀 Jose\u0301 ran", "", "\u0301ab", "cd"]
    words, starts = split_texts(texts)
    joined, bounds = "\n".join(texts), zip(words.values.start, words.values.end, strict=True)
    assert [joined[start:end] for start, end in bounds] == ["😀", "Jose\u0301", "ran", "ab", "cd"]
    assert words.lengths.tolist() == [3, 0, 1, 1]
    assert starts.tolist() == [0, 12, 13, 17, 20]


def test_no_texts_have_no_words():
    assert len(split_texts([])[0]) == 0


@pytest.mark.slow
def test_every_character_can_be_read():
    words = split_texts(["".join(map(chr, range(sys.maxunicode + 1)))])[0].values
    assert (words.start < words.end).all()
    assert (words.end[:-1] <= words.start[1:]).all()
