from dataclasses import replace

import pytest
from spacy.kb import InMemoryLookupKB
from spacy.vocab import Vocab

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import (
    entities_from_spacy_kb,
    is_entity_list,
    read_entities,
    read_entity_list,
    write_entities,
)
from spacy_namesake.records import Entity

ENTITIES = [
    Entity("007", "Bond", ("James", "J. B."), "A spy", "https://a.example"),
    Entity("12", "Q"),
]
LISTS = {
    "a.csv": "Cast\nQID;Name;Aliases;Description;URL\n"
    "007;Bond;James | J. B.;A spy;https://a.example\n12;Q\n12;Q;;;\n",
    "a.jsonl": [
        {"id": "007", "name": "Bond", "aliases": ["James", "J. B."], "description": "A spy"}
        | {"url": "https://a.example"},
        {"id": 12, "name": "Q", "description": None},
    ],
}


@pytest.mark.parametrize("name", LISTS)
def test_lists(write, name):
    path = write(name, LISTS[name])
    assert is_entity_list(path)
    assert read_entities(path) == ENTITIES
    write_entities(path, ENTITIES)
    assert read_entities(path) == ENTITIES


@pytest.mark.parametrize("row", ['1,Roy,"Won, twice"', "1;Roy;Won, twice", "1\tRoy\tWon, twice"])
def test_a_list_without_a_header(write, row):
    path = write("a.csv", row)
    assert is_entity_list(path)
    assert read_entities(path) == [Entity("1", "Roy", description="Won, twice")]


def test_a_real_list(samples):
    first, *others = read_entities(samples / "emerson-entities.csv")
    assert first == Entity("Q312545", "Roy Stanley Emerson", description="Australian tennis player")
    assert len(others) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("key,name\n1,Roy\n", "expected a header with the columns id"),
        ("id,label\n1,Roy\n", r"found \['id', 'label'\]"),
        ("id,name\n1,Roy\n1,Ralph\n", ":3: an earlier row describes '1' differently"),
        ("id,name\nNIL,Roy\n,Al\n", "2 bad rows"),
        ("My list,,\n1,Roy,Won\n", ":1: 'My list' stands alone"),
        ("id,name,popularity\n1,Roy,3\nTotal,,3\n", ":3: 'Total' stands alone"),
        ("1,Roy,Won, twice\n", "needs double quotes"),
        ("Roy Emerson,Q1,Tennis player\n", "has no header"),
        ("kunden_nr,Kunde\n1,Roy Emerson\n", "has no header"),
        ("Emerson,Q1\n", "has no header"),
        ("Emerson,Tennis player\n", "has no header"),
        ("Q1,Tennis player,Roy Emerson\n", "has no header"),
        ("Q1,Australian tennis player\n", "has no header"),
        ("1,Q1,Roy Emerson\n", "has no header"),
        ("Q1,Roy Emerson,https://a.example/roy\n", "has no header"),
    ],
)
def test_bad_lists(write, content, message):
    with pytest.raises(NamesakeError, match=message):
        read_entities(write("a.csv", content))


def test_labelled_files_are_not_lists(write):
    assert not is_entity_list(write("a.csv", "id,Text,mention,entity\n"))
    assert not is_entity_list(write("a.jsonl", [{"id": 1, "name": "a", "text": "Roy"}]))
    assert not is_entity_list(write("a.csv", "id,sentence,name,entity\n1,Roy won,Roy,Q1\n"))
    assert not is_entity_list(write("a.spacy", b""))


def test_a_spacy_kb(tmp_path):
    kb = InMemoryLookupKB(Vocab(), entity_vector_length=2)
    for id in ("Q2", "Q1", "Q3"):
        kb.add_entity(id, 1, [0, 0])
    kb.add_alias("Emerson", ["Q1", "Q2"], [0.5, 0.5])
    kb.add_alias("Roy", ["Q1"], [1])
    with pytest.raises(NamesakeError, match="not a saved InMemoryLookupKB"):
        read_entities(tmp_path)
    kb.to_disk(tmp_path)
    expected = [Entity("Q1", "Roy", ("Emerson",)), Entity("Q2", "Emerson"), Entity("Q3")]
    assert entities_from_spacy_kb(kb) == read_entities(tmp_path) == expected


def test_every_column_is_accounted_for(write):
    lines = [
        "customer_id,Customer Name,Alias 1,Alias 2,Desc,Gender,Date of Birth,Party,VIAF,Spare",
        "12.0,Roy Emerson,Emmo; Emerson,\"['R.', 'Roy']\",A player,Male,3.11.1936,Whig,118531,",
        "13,Ann Lee,,,#N/A,F,19th century,,,",
    ]
    listing = read_entity_list(write("a.csv", "\n".join(lines)))
    roy = Entity("12", "Roy Emerson", ["Emmo", "Emerson", "R.", "Roy"], "A player", sex="m")
    assert listing.entities == [
        replace(roy, born="1936-11-03", extra={"Party": "Whig", "VIAF": "118531"}),
        Entity("13", "Ann Lee", sex="f", extra={"Date of Birth": "19th century"}),
    ]
    for part in (
        "customer_id (as id), Customer Name (as name)",
        "Read as more description: Party.",
        "(codes and URLs): VIAF.",
        "Empty: Spare.",
        "'19th century' is not a date",
    ):
        assert part in listing.columns


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.jsonl"])
def test_every_field_is_written(tmp_path, name):
    full = Entity("a", "=A", ["x; y", "z|"], "D", "", "Film", "f", "-44", "1848-11", 3.5, ["007"])
    full = replace(full, latitude=-33.9, longitude=0)
    entities = [replace(full, extra={"Party": "Whig"}), Entity("b", "B", ["x; y"])]
    write_entities(tmp_path / name, entities)
    assert read_entities(tmp_path / name) == entities


def test_a_gazetteers_columns(write):
    lines = [
        "id;name;Population;Lat;Long",
        "1;Marlow;4 662;34,65;-97,96",
        """2;Nelson;;41°18'S;173° 15' E""",
        "3;Nowhere;;5712345;",
    ]
    listing = read_entity_list(write("a.csv", "\n".join(lines)))
    facts = [(e.popularity, e.latitude, e.longitude) for e in listing.entities]
    assert facts == [(4662, 34.65, -97.96), (None, -41.3, 173.25), (None, None, None)]
    assert "'5712345' is not a number of degrees from -90 to 90" in listing.columns


def test_a_name_in_parts_and_keys_in_any_case(write):
    row = {"ID": 1, "First Name": "Roy", "lastName": "Emerson", "Description": "A player"}
    assert read_entities(write("a.jsonl", [row])) == [Entity("1", "Roy Emerson", (), "A player")]


def test_excels_unicode_text(write):
    path = write("a.txt", "id\tname\r\n1\tZoë\r\n".encode("utf-16"))
    assert is_entity_list(path, encoding="utf-16")
    assert read_entities(path, encoding="utf-16") == [Entity("1", "Zoë")]
