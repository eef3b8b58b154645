import pytest

from spacy_namesake.names import parse_name, parse_names, short_form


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
    assert [parse_name(name).acronym for name in ("IBM", "I.B.M.", "Ibm")] == ["ibm", "ibm", ""]
    assert parse_name("Bank of England").initials == {"be", "boe"}


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("U. Alexis Johnson", "Johnson"),
        ("Ambassador Henry Cabot Lodge, Jr.", "Ambassador Lodge"),
        ("Irwin, John Nichol, II", "Irwin"),
        ("García Márquez, Gabriel", "García"),
        ("Carl Feer-Herzog", "Feer"),
        ("Willem van der Berg", "Berg"),
        ("Al Gore", "Gore"),
        ("Smith J. A.", "Smith"),
        ("Kim Jae-won", "Kim"),
        ("Jae-won Kim", "Kim"),
        ("Jane Doe, PhD", "Doe"),
    ],
)
def test_the_short_form_is_the_surname(name, short):
    assert short_form(name) == short
    assert parse_names([name]).surname == parse_names([short]).surname


def test_parts():
    name = parse_name("Prof. Dr. Anna von Arx-Keller III (chemist)")
    assert name.titles == ("prof", "dr")
    assert [word.plain for word in name.words] == ["anna", "arx", "keller"]
    assert [word.plain for word in name.surnames] == ["arx", "keller"]
    assert name.numbers == {"3"}


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("Acme Pty Ltd", "ltd"),
        ("Acme S.p.A.", "spa"),
        ("Acme sp. z o.o.", "spzoo"),
        ("Acme GmbH & Co. KG", "gmbhandcokg"),
        ("ООО Ромашка", "ooo"),
        ("Bath Spa", ""),
        ("Smith, A. G.", ""),
    ],
)
def test_legal_forms(name, form):
    assert parse_name(name).legal_form == form


def test_every_name_has_a_word_and_none_has_too_many():
    names = parse_names(["", " ", "\u200b", "\u0301", "'s", ",", "word " * 500])
    lengths = [len(name.words) for name in names]
    assert min(lengths) == 1
    assert max(lengths) < 50
    assert len(parse_names([])) == 0
