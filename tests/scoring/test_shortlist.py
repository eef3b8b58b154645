import numpy as np
import pytest

from spacy_namesake import Document, Mention, Settings, build
from spacy_namesake.names import Naming, parse_names
from spacy_namesake.scoring.candidates.shortlist import shortlist


@pytest.fixture(scope="module")
def kb(kb_of):
    return kb_of(
        {
            "smith": ["John Smith"],
            "garcia": ["José García"],
            "ibm": ["International Business Machines"],
            "who": ["WHO"],
            "bernie": ["Bernie Sanders"],
            "deion": ["Deion Sanders"],
            "tolstoy": ["Лев Толстой"],
            "li": ["李娜"],
        }
    )


def found(kb, *names, **options):
    candidates = shortlist([*map(Naming, parse_names(names))], kb, **options)
    return [set(kb.ids(candidates.row[candidates.mention == i])) for i in range(len(names))]


@pytest.mark.parametrize(
    ("id", "variants"),
    [
        ("smith", ["JOHN SMITH", "john smith", "John Smith's", "Dr. John Smith", "Smith, John"]),
        ("smith", ["J. Smith", "John F. Smith", "Smith", "Mr Smith"]),
        ("smith", ["Jonh Smith", "John Smiht", "John Smth", "John Smitth", "Smyth"]),
        ("garcia", ["Jose Garcia", "Jose\u0301 Garci\u0301a"]),
        ("ibm", ["IBM", "I.B.M."]),
        ("who", ["World Health Organization"]),
        ("tolstoy", ["ТОЛСТОЙ", "Толстом"]),
        ("li", ["李娜"]),
    ],
)
def test_variants_of_a_name_find_its_bearer(kb, id, variants):
    assert [name for name in variants if id not in found(kb, name)[0]] == []


@pytest.mark.parametrize("name", ["Zebedee Quux", "Dr.", "J.", "", " ", "[]"])
def test_unrelated_names_find_nobody(kb, name):
    assert found(kb, name) == [set()]


def test_a_common_word_brings_in_few_but_every_bearer_of_the_name_is_kept(kb_of):
    letters = np.random.default_rng(0).choice(list("bcdfghklmnprst"), (3000, 8))
    names = {f"other{i}": [f"John {''.join(row).title()}"] for i, row in enumerate(letters)}
    namesakes = {f"smith{i}": ["John Smith"] for i in range(100)}
    kb = kb_of(names | namesakes)
    assert len(found(kb, "John")[0]) <= 20
    assert found(kb, "John Smith") == [set(namesakes)]
    assert "other7" in found(kb, names["other7"][0])[0]


def test_given_candidates_take_the_place_of_the_names(kb):
    given = [("ibm", "unknown id"), (), None]
    assert found(kb, *["John Smith"] * 3, given=given) == [{"ibm"}, set(), {"smith"}]


def test_a_bare_surname_brings_up_all_its_bearers_in_a_register(kb_of):
    letters = np.random.default_rng(0).choice(list("bcdfghklmnprst"), (60, 6))
    names = {f"e{i}": [f"{''.join(row).title()} Escher"] for i, row in enumerate(letters)}
    assert found(kb_of(names), "Escher", "Hr. Escher") == [set(names)] * 2


def test_a_name_is_hidden_from_the_only_document_that_uses_it():
    document = Document("", "Zelda Quill sang.", (Mention(0, 11, "zq"),))
    kb = build([document], Settings.load("fast"))[0].kb
    (key,) = kb.select(lambda entities: entities.names, kb.rows).values.only_in
    held_out = np.array([key, key ^ np.uint64(1), 0], np.uint64)
    assert found(kb, *["Zelda Quill"] * 3, held_out=held_out) == [set(), {"zq"}, {"zq"}]
