import pytest

from spacy_namesake.finding.phrases import find_phrases
from spacy_namesake.text.words import split_texts


@pytest.fixture(scope="module")
def kb(kb_of):
    return kb_of({"a": ["José García"], "b": ["Bank of York"], "c": ["quicksilver"], "d": ["李娜"]})


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("😀 JOSE\nGARCIA's", ["JOSE\nGARCIA"]),
        ("the Bank of York, not the bank of york or York", ["Bank of York"]),
        ("Quicksilver is quicksilver", ["Quicksilver", "quicksilver"]),
        ("Garciano", []),
        ("昨天李娜赢了", ["李娜"]),
        ("", []),
    ],
)
def test_names_are_found_as_whole_words(kb, text, phrases):
    assert [text[start:end] for start, end in find_phrases(*split_texts([text]), kb)[0]] == phrases


def test_a_name_never_runs_into_the_next_text(kb):
    texts = ["At the Bank of", "York", "", "Bank of York"]
    assert find_phrases(*split_texts(texts), kb) == [[], [], [], [(0, 12)]]
    assert find_phrases(*split_texts([]), kb) == []
