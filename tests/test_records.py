import datetime
from dataclasses import astuple

import pytest

from spacy_namesake.base.attributes import as_date, as_type, as_year
from spacy_namesake.errors import NamesakeError
from spacy_namesake.records import Document, Entity, Mention, text_key

DATES = {
    "1848-11-06": [
        datetime.datetime(1848, 11, 6, 9, 30),
        "+1848-11-06T00:00:00Z",
        "1848/11/6",
        18481106,
        "6.11.1848",
        "6. November 1848",
        "Nov. 6th, 1848",
        "Mon, 06 Nov 1848 08:12:31 +0100",
    ],
    "1848-11-26": ["11/26/1848", "26/11/1848"],
    "1848-11": ["1848-11-00", "novembre 1848", "11/1848"],
    "1848": [1848, 1848.0, "c. 1848", "[1848?]", "1848/49", "1848–1850"],
    "-44": [-44, "44 BC", "um 44 v. Chr."],
    "-0044-03-15": ["15 March 44 BC", "-0044-03-15"],
    "": [None, float("nan"), "?", "N/A", "unknown", "0000-00-00"],
}


@pytest.mark.parametrize(("date", "given"), [(d, g) for d, each in DATES.items() for g in each])
def test_dates(date, given):
    assert as_date(given) == as_date(date) == date


@pytest.mark.parametrize("given", ["06/11/1848", "6/11/48", "1848-13-01", "19th century", 17843])
def test_a_date_is_not_guessed(given):
    with pytest.raises(NamesakeError, match="Cannot use `born` of 'a'"):
        Entity("a", born=given)


def test_a_date_stands_for_its_middle():
    assert [as_year(date) for date in ("1848", "1848-07-16")] == pytest.approx([1848.5, 1848.5417])


def test_records_hold_values_in_one_form():
    given = Entity(12, "Roy", "Emmo", None, type="PER", sex="Male", popularity="1,200", related=[3])
    assert astuple(given) == (
        "12",
        "Roy",
        ("Emmo",),
        "",
        "",
        "person",
        "m",
        "",
        "",
        1200,
        ("3",),
        (),
        None,
        None,
    )
    document = Document(1, "Roy", [Mention(0, 3, 12, [12, "b"])], 1967, "a")
    assert document == Document("1", "Roy", (Mention(0, 3, "12", ("12", "b")),), "1967", ("a",))
    assert document.mentions[0].candidates == ("12", "b")
    assert (document.date, document.involves) == ("1967", ("a",))


def test_a_users_own_type_stays_but_compares_with_ner_labels():
    assert Entity("a", type="Company").type == "Company"
    assert as_type("Company") == as_type("ORG") == as_type("Organisation") != as_type("Film")


def test_about_leaves_out_codes_and_urls():
    extra = {"party": "Whig", "viaf": "118531026", "site": "https://a.example", "term": "1848–1851"}
    assert Entity("a", description="A judge", extra=extra).about == "A judge; Whig; 1848–1851"


def test_no_message_steers_a_terminal():
    assert str(NamesakeError("a\x1b[2Jb\x9b\nc")) == "a\\x1b[2Jb\\x9b\nc"


def test_counts():
    given = ["12,500", "12 500", "12.500,0", "12500,0", 12500, "1.25e4"]
    assert {Entity("a", popularity=count).popularity for count in given} == {12500}
    with pytest.raises(NamesakeError, match="could mark thousands or decimals"):
        Entity("a", popularity="12.500")


def test_a_text_is_known_by_the_same_key_in_every_release():
    assert (
        text_key("Zoë won.")
        == text_key("Zoë won.\r\n")
        == 0x372BA2B804941CFB
        != text_key(" Zoë won.")
    )
