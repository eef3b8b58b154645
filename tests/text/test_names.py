import pytest

from spacy_namesake.text.names import parse_names


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("John Smith", "JOHN  SMITH"),
        ("John Smith", "John Smith’s"),
        ("John Smith", "Smith, John"),
        ("John Smith", "Dr. John Smith Jr."),
        ("John Smith", "Ｊｏｈｎ Smith\u200b"),
        ("Johann Strauß", "Johann Strauss"),
        ("Jean-Luc Mélenchon", "Jean Luc Me\u0301lenchon"),
        ("Acme", "Acme, Inc."),
    ],
)
def test_variants_have_one_core(name, variant):
    first, second = parse_names([name, variant]).core
    assert first == second


def test_different_names_differ():
    names = ["John Smith", "Jane Smith", "Smith", "John John Smith", "Dr", "Sir", "?", "!", ""]
    assert len(set(parse_names(names).core)) == len(names)


def test_titles_still_tell_names_apart():
    names = parse_names(["Mr Smith", "Mrs Smith"])
    assert names.core[0] == names.core[1]
    assert names.whole[0] != names.whole[1]


def test_acronyms_spell_initials():
    names = parse_names(["International Business Machines", "IBM", "I.B.M.", "Ibm"])
    assert (names.acronym == names.initials[0]).tolist() == [False, True, True, False]


def test_every_name_has_a_word_and_none_has_too_many():
    lengths = parse_names(["", " ", "\u200b", "\u0301", "'s", ",", "word " * 500]).words.lengths
    assert lengths.min() == 1
    assert lengths.max() < 50
    assert len(parse_names([])) == 0
