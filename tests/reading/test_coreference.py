import re

import pytest

from spacy_namesake import Document, Mention
from spacy_namesake.names import Namings
from spacy_namesake.names.surroundings import Cue
from spacy_namesake.reading.coreference import read_namings
from spacy_namesake.text.batch import Batch

FILLER = "Nothing of note took place that day. "


def read(*texts, use_document=True):
    """Of texts whose mentions are in braces."""
    documents = []
    for text in texts:
        marks = enumerate(re.finditer("{.*?}", text))
        mentions = tuple(Mention(m.start() - 2 * i, m.end() - 2 * i - 2) for i, m in marks)
        documents.append(Document("", re.sub("[{}]", "", text), mentions))
    namings, chains = read_namings(Batch.of(documents), use_document=use_document)
    return Namings.packed(namings), chains


@pytest.mark.parametrize(
    ("text", "antecedents"),
    [
        ("{Bernie Sanders} spoke. {Sanders} left.", ["", "Bernie Sanders"]),
        ("{Mr Sanders} left. See {Sanders, Bernie}.", ["Sanders, Bernie", ""]),
        ("{Sanders} met {Jones}.", ["", ""]),
        ("{Clara Schumann} played, and {Clara} sang.", ["", "Clara Schumann"]),
        ("{Gary Tolland} won. {G. Tolland} and {M. Tolland} left.", ["", "Gary Tolland", ""]),
        ("The {Bank of England} met. The {BOE} acted.", ["", "Bank of England"]),
        ("{Jan Kowalewski} jest tu. Idę z {Kowalewskim}.", ["", "Jan Kowalewski"]),
        ("{Mr Paul Ode} and {Ms Ann Ode} came. Mr {Ode} left.", ["", "", "Mr Paul Ode"]),
        ("{Carl Jordan} was born in {Jordan}.", ["", ""]),
        ("The {University of Oslo} is big, and so is {Oslo}.", ["", ""]),
        (
            "{Brahms} and {B.}, {Bruckner} and {B} or {Bra.}",
            ["", "Brahms", "", "Bruckner", "Brahms"],
        ),
        ("{B.} or {Brahms} or {Bra}", ["", "", ""]),
    ],
)
def test_a_short_form_follows_a_marked_full_name(text, antecedents):
    assert read(text)[0].antecedent.tolist() == antecedents


@pytest.mark.parametrize(
    ("text", "antecedent"),
    [
        ("Mike Tolland spoke. {Tolland} left.", "Mike Tolland"),
        ("{Tolland} left. Councillor Zebulon J. Tolland had spoken.", "Zebulon J. Tolland"),
        ("Willem van der Berg spoke. {Berg's} speech was long.", "Willem van der Berg"),
        ("Yesterday Tolland spoke. Senator Tolland left. {Tolland} slept.", ""),
        ("Der Brigadecommandant Ritter und der Schüler Ritter, nicht {Ritter}.", ""),
    ],
)
def test_a_short_form_follows_a_full_name_that_is_not_marked(text, antecedent):
    assert read(text)[0].antecedent.tolist() == [antecedent]


def test_of_two_full_names_the_nearer_is_the_antecedent():
    close, _ = read("Bernie Sanders met Deion Sanders. {Sanders} left.")
    apart, _ = read(f"Bernie Sanders spoke. {FILLER * 60}Deion Sanders ran. {{Sanders}} left.")
    assert close.antecedent.tolist() == apart.antecedent.tolist() == ["Deion Sanders"]
    assert [bool(n.cues[0] & Cue.CONTESTED) for n in (close, apart)] == [True, False]


def test_a_full_name_is_forgotten_unless_its_short_form_is_used():
    gap = FILLER * 100
    assert read(f"Bernie Sanders spoke. {gap * 2}{{Sanders}}")[0].antecedent.tolist() == [""]
    kept_up, _ = read(f"Bernie Sanders spoke. {gap}{{Sanders}} left. {gap}{{Sanders}}")
    assert kept_up.antecedent.tolist() == ["Bernie Sanders"] * 2


def test_chains_end_with_a_document_or_a_long_gap():
    first = f"{{Bernie Sanders}}, {{Sanders}}, {{Jones}}. {FILLER * 200}{{Jones}}"
    chains = read(first, "{Sanders}")[1]
    assert chains[0] == chains[1]
    assert len(set(chains)) == 4


def test_the_document_can_be_left_unread():
    namings, chains = read("{Bernie Sanders} spoke. {Sanders} left.", use_document=False)
    assert namings.antecedent.tolist() == ["", ""]
    assert chains[0] != chains[1]


def test_titles_and_the_language_are_read_from_the_text():
    namings, _ = read("Ich sprach mit Hrn. Dr. {Funk}.", "He met the President. {Smith} was late.")
    assert namings.title.tolist() == ["Hrn. Dr.", ""]
    assert namings.language.tolist() == ["de", "en"]


def test_namings_come_back_from_their_stored_form():
    text = "In 1990 Bernie Sanders met Jürgen Sanders, and Mr Sanders said no."
    mentions = Mention(8, 22, label="PERSON"), Mention(27, 41), Mention(50, 57)
    namings = read_namings(Batch.of([Document("", text, mentions)]), use_document=True)[0]
    assert all(any(column) for column in zip(*namings, strict=True))
    assert list(Namings.packed(namings)) == namings
