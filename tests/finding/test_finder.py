import re

import pytest

from spacy_namesake.finding.finder import find_names

NAMES = [
    "Cordelia Rhys",
    "Catherine Cortez",
    "Glenn Robbins III",
    "Anna Stone",
    "Halden Cranes Ltd",
    "Oslo",
    "Apollo 11",
    "C",
    "quicksilver",
]


@pytest.fixture(scope="module")
def kb(kb_of):
    return kb_of({name: [name] for name in NAMES})


@pytest.mark.parametrize(
    "text",
    [
        "Secretary of State {Cordelia Rhys} and Home Secretary {Rhys} met.",
        "Councillor {Maria Ocampo-Cortez} met {Catherine Cortez}'s aide.",
        "{Glenn Robbins III} scored in Act III, as {Glenn Robbins Jr.} once did.",
        "Why {Cordelia Rhys} Quit Her Job",
        "COURT FINES {HALDEN CRANES} OVER SPILL",
        "{Halden Cranes} ({HC}) lost. {Halden} will appeal.",
        "Stone walls stood there, {Stone} said.",
        "The {University of Oslo} is in {Oslo}.",
        "{Apollo 12} followed {Apollo 11}.",
        "It is written in {C++}, with {quicksilver}.",
        "Thanks to #{CordeliaRhys} and #nobody",
        "They laid the Stone in {Oslo}.",
        "",
    ],
)
def test_names_have_their_own_bounds(kb, text):
    plain = re.sub("[{}]", "", text)
    assert [plain[a:b] for a, b in find_names([plain], kb, "en")[0]] == re.findall("{(.*?)}", text)


def test_german_nouns_are_not_surnames(kb_of):
    kb = kb_of({name: [name] for name in ["Thomas Mann", "Ludwig Häusser", "Jonas Furrer"]})
    text = "Mein Mann ist zu Hause, und Furrers Brief liegt bei Herrn Mann."
    assert [text[start:end] for start, end in find_names([text], kb)[0]] == ["Furrers", "Mann"]
    assert find_names([text], kb)[0][1][0] == text.rindex("Mann")
