import numpy as np
import pytest

from spacy_namesake.candidates.coreference import find_chains, find_leaders, with_abbreviations
from spacy_namesake.text.names import parse_names


@pytest.mark.parametrize(
    ("names", "documents", "leaders"),
    [
        (["Bernie Sanders", "Sanders"], [0, 0], [-1, 0]),
        (["Mr Sanders", "Sanders, Bernie"], [0, 0], [1, -1]),
        (["Bernie Sanders", "Sanders", "Deion Sanders"], [0, 0, 0], [-1, -1, -1]),
        (["Bernie Sanders", "Sanders", "Deion Sanders"], [0, 1, 1], [-1, 2, -1]),
        (["Sanders", "Jones"], [0, 0], [-1, -1]),
    ],
)
def test_a_surname_follows_the_only_full_name_in_its_document(names, documents, leaders):
    found = find_leaders(parse_names(names), np.arange(len(names)), np.array(documents))
    assert found.tolist() == leaders


@pytest.mark.parametrize(
    ("names", "documents", "leaders"),
    [
        (["Brahms", "B."], [0, 0], [-1, 0]),
        (["B.", "Brahms"], [0, 0], [-1, -1]),
        (["Brahms", "B."], [0, 1], [-1, -1]),
        (["Brahms", "B.", "Bruckner", "B", "Bra."], [0] * 5, [-1, 0, -1, 2, 0]),
        (["Clara Schumann", "Schumann", "Sch.", "C.", "W."], [0] * 5, [-1, 0, 0, 0, -1]),
        (["Brahms", "Bra"], [0, 0], [-1, -1]),
    ],
)
def test_an_abbreviation_follows_the_last_name_that_begins_so(names, documents, leaders):
    names, name, document = parse_names(names), np.arange(len(names)), np.array(documents)
    leader = find_leaders(names, name, document)
    assert with_abbreviations(names, name, leader, document, start=name).tolist() == leaders


def test_chains_stay_inside_a_document():
    names = parse_names(["Bernie Sanders", "Sanders", "Jones", "Sanders"])
    name, document = np.arange(4), np.array([0, 0, 0, 1])
    chains = find_chains(names, name, find_leaders(names, name, document), document)
    assert chains[0] == chains[1]
    assert len(set(chains)) == 3
