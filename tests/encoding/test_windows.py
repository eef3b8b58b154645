import re
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from spacy_namesake import Document, Mention
from spacy_namesake.encoding.base import DESCRIPTION, DESCRIPTION_WORDS
from spacy_namesake.encoding.windows import make_windows
from spacy_namesake.text.batch import Batch


class WholeWords:
    """A tokenizer whose pieces can be read back."""

    def __init__(self, max_length):
        self.max_length, self.prefix, self.suffix = max_length, [1], [2]
        self.words = ["?", "<", ">"]

    def split(self, texts):
        found = [list(re.finditer(r"\w+|\S", text)) for text in texts]
        return [
            SimpleNamespace(ids=[self._id(m[0]) for m in own], offsets=[m.span() for m in own])
            for own in found
        ]

    def _id(self, word):
        self.words.append(word)
        return len(self.words) - 1


def read(documents, *, reach, room=100, rows=None, **options):
    """The text of each window, and of each mention in its window."""
    batch, tokenizer = Batch.of(documents), WholeWords(room + 2)
    rows = np.arange(len(batch)) if rows is None else np.array(rows, np.int64)
    windows = make_windows(batch, rows, tokenizer, reach=reach, **options)
    words = [tokenizer.words[id] for id in windows.pieces.values]
    inputs = [words[low:high] for low, high in pairwise(windows.pieces.offsets)]
    assert all(own[0] + own[-1] == "<>" and len(own) <= room + 2 for own in inputs)
    places = zip(windows.window, windows.first, windows.end, strict=True)
    names = [" ".join(inputs[window][first:end]) for window, first, end in places]
    return [" ".join(own[1:-1]) for own in inputs], names


def test_a_description_is_read_beyond_the_reach():
    text = "Ann, " + "word " * 200
    documents = [Document("", text, (Mention(0, 3, label=label),)) for label in ("", DESCRIPTION)]
    assert [own.count("word") for own in read(documents, reach=5)[0]] == [4, DESCRIPTION_WORDS - 1]


def test_mentions_get_square_brackets_and_others_become_round(marked):
    assert read([marked("See [1] ［2］: {Ann [Lee]}{Bob}")], reach=None) == (
        ["See ( 1 ) （ 2 ） : [ Ann ( Lee ) ] [ Bob ]"],
        ["Ann ( Lee )", "Bob"],
    )


def test_chunks_are_as_many_whole_sentences_as_fit(marked):
    document = marked("{A} b. C d. {E} f g h. I j k l m n o. P q r s t. {U} v.")
    assert read([document], reach=None, room=9) == (
        ["[ A ] b . C d .", "[ E ] f g h .", "[ U ] v ."],
        ["A", "E", "U"],
    )


def test_a_full_stop_inside_a_mention_ends_no_sentence(marked):
    texts, _ = read([marked("A b. C {J. Smith} d")], reach=None, room=8)
    assert texts == ["C [ J . Smith ] d"]


def test_a_sentence_that_is_too_long_is_cut_outside_its_mentions(marked):
    assert read([marked("a b c {D E} f")], reach=None, room=6) == (["[ D E ] f"], ["D E"])


def test_a_mention_that_is_too_long_keeps_its_beginning(marked):
    _, names = read([marked("a {B C D E F G} and {H}")], reach=None, room=4)
    assert names == ["B C D", "H"]


def test_windows_hold_only_nearby_words_and_are_shared_where_they_overlap(marked):
    documents = [marked("a b c {D} e {F} g h i j k l {M}"), marked("{N} o p q")]
    texts, names = read(documents, reach=2)
    assert texts == ["b c [ D ] e [ F ] g h", "k l [ M ]", "[ N ] o p"]
    assert names == ["D", "F", "M", "N"]
    assert read(documents, reach=2, join=False)[0][:2] == ["b c [ D ] e [ F ]", "[ D ] e [ F ] g h"]


def test_rows_come_back_in_the_order_asked_for_and_others_keep_their_brackets(marked):
    documents = [marked("{A} {B} c"), marked("{D}")]
    assert read(documents, reach=1, rows=[2, 0]) == (["[ A ] [ B ]", "[ D ]"], ["D", "A"])


@pytest.mark.parametrize("reach", [None, 3])
def test_no_rows_give_no_windows(marked, reach):
    assert read([marked("{A} b")], reach=reach, rows=[]) == ([], [])


@pytest.mark.parametrize("reach", [None, 3])
def test_an_empty_mention_takes_nothing_from_another_document(marked, reach):
    texts, names = read([marked("{A}"), marked("{}"), marked("b {}c")], reach=reach)
    assert (texts, names) == (["[ A ]", "?", "b c"], ["A", "?", "c"])


@pytest.mark.parametrize("reach", [None, 1, 5])
def test_no_mention_is_ever_lost(reach):
    rng = np.random.default_rng(0)
    documents, expected = [], []
    for _ in range(40):
        gaps = rng.choice([" ", " ", ". ", "\n\n", " [", "] "], rng.integers(1, 60))
        text = "".join(f"w{i}{gap}" for i, gap in enumerate(gaps))
        words = list(re.finditer(r"\w+", text))
        spans = np.sort(rng.integers(len(words), size=(rng.integers(8), 2)))
        mentions = tuple(Mention(words[i].start(), words[j].end()) for i, j in spans)
        documents.append(Document("", text, mentions))
        expected += [words[i][0] for i, _ in spans]
    _, names = read(documents, reach=reach, room=10)
    assert [name.split()[0] for name in names] == expected


def test_passes_hold_each_mention_once(train_documents):
    batch = Batch.of(train_documents[:50])
    windows = make_windows(batch, np.arange(len(batch)), WholeWords(64), reach=8)
    passes = windows.passes(100)
    assert len(passes) > 3
    assert sorted(np.concatenate(passes)) == list(range(len(batch)))

    def first_pieces(part):
        return part.pieces.values[part.pieces.offsets[part.window] + part.first].tolist()

    for mentions in passes:
        assert first_pieces(windows.of_mentions(mentions)) == [
            first_pieces(windows)[mention] for mention in mentions
        ]


@pytest.mark.parametrize("reach", [None, 8])
@pytest.mark.parametrize(
    "before",
    [
        "",
        "\n" * 1000,
        "x7" * 2500 + " ",
        "[sic] [SEP] ",
        "e\u0301 😀 \ud800 李 ",
        "{\u200b} ",
        "un",
    ],
    ids=["nothing", "newlines", "long token", "brackets", "unicode", "no pieces", "cut token"],
)
def test_real_tokenizers_find_a_mention_after_anything(checkpoint, spell, marked, reach, before):
    batch = Batch.of([marked(before + "{Portland}ers sang.")])
    windows = make_windows(batch, np.arange(len(batch)), checkpoint.tokenizer, reach=reach)
    assert windows.pieces.lengths.max() <= checkpoint.tokenizer.max_length
    assert (windows.first < windows.end).all()
    ids = windows.pieces[windows.window[-1:]].values[windows.first[-1] : windows.end[-1]]
    pieces = spell(ids.tolist())
    assert "".join(pieces).replace("#", "").lower() == "portland"


def test_people_called_sep_or_mask_stay_ordinary_words(checkpoint, spell, marked):
    batch = Batch.of([marked("{SEP} met {MASK}, {PAD} and {CLS}.")])
    windows = make_windows(batch, np.arange(4), checkpoint.tokenizer, reach=None)
    pieces = spell(windows.pieces.values.tolist())
    assert not {"[SEP]", "[MASK]", "[PAD]", "[CLS]"} & set(pieces[1:-1])
    assert len(set(windows.first)) == 4
