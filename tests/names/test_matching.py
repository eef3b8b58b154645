import pytest

from spacy_namesake.names import has_given_name, match, parse_name


def traits(mention, stored, language="en"):
    found = match(parse_name(mention), parse_name(stored), language)[0]
    return " ".join(sorted(found - {"words_shared"}))


@pytest.mark.parametrize(
    ("mention", "stored", "expected"),
    [
        ("Juergen Mueller", "Jürgen Müller", "same_name"),
        ("Dr Ann Lee", "Ann Lee", "other_title same_name"),
        ("Miss Brooke", "Mrs. Brooke", "conflicting_title other_title same_name"),
        ("Acme Ltd", "Acme GmbH", "other_legal_form other_title same_name"),
        ("Who", "WHO", "fewer_capitals other_case same_name"),
        ("James Henry", "Henry James", "reordered same_name"),
        ("Wei Li", "Li Wei", "same_name"),
        ("John F. Smith", "John Smith", "extra_word"),
        ("West Virginia", "Virginia", "extra_first_word extra_word"),
        ("Collins Street", "Collins", "extra_last_word extra_word"),
        ("Dean Rusk", "Rusk, David Dean", "missing_first_word missing_word"),
        ("Hugo", "Hugo Schmidl", "missing_last_word missing_word"),
        ("Herzog", "Carl Feer-Herzog", "missing_word other_surname"),
        ("York", "New York", "missing_word part_of_a_thing"),
        ("Nehru", "Jawaharlal Nehru", "missing_word"),
        ("Henry VI", "Henry VII", "conflict other_number"),
        ("Apollo", "Apollo 11", "missing_number"),
        ("Дмитрий Иваненко", "Dmitry Ivanenko", "respelt"),
        ("Bill Gates", "William Gates", "nickname"),
        ("Anna Meier", "Anna Meyer", "homophone"),
        ("Anna Simth", "Anna Smith", "misspelt"),
        ("Hugo Schm.", "Hugo Schmidl", "shortened"),
        ("David Prince", "David Price", "other_word"),
        ("IBM", "International Business Machines", "acronym no_word_shared"),
    ],
)
def test_how_two_names_differ(mention, stored, expected):
    assert traits(mention, stored) == expected


def test_an_ending_is_a_case_only_in_a_language_that_has_it():
    assert traits("Petra", "Petr", "cs") == "respelt"
    assert "other_word" in traits("Petra", "Petr", "en")


def test_rarity_orders_names():
    names = map(parse_name, ["Smith", "John Smith", "Harold Palmer", "Ottoline Brzezinska"])
    rarities = [match(name, name)[1] for name in names]
    assert rarities == sorted(set(rarities))


def test_an_office_is_no_given_name():
    names = ["Jakob Dubs", "J. Dubs", "Dubs, Jakob", "Baurath Dubs", "Dubs", "Jakob Dubs AG"]
    assert [has_given_name(parse_name(name)) for name in names] == [True] * 3 + [False] * 3
