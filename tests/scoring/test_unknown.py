"""Names that are on no list. The list and the texts are model-written."""

from dataclasses import replace

import pytest

from spacy_namesake import NIL, Entity, Settings, build
from spacy_namesake.records import SURE

REGISTER = [
    Entity("father", "George Tannhof", sex="m", description="Her father. They called him Bumble."),
    Entity("writer", "Edith Tannhof", sex="f", related=("mother",)),
    Entity("mother", "Mary Tannhof", sex="f"),
    Entity("friend", "Barbara Hofland", sex="f"),
    Entity("painter", "Benjamin Haydon", sex="m"),
]


@pytest.fixture(scope="module")
def link(marked):
    linker = build([], Settings.load("fast"), entities=REGISTER)[0]
    return lambda text, **more: next(linker.link([replace(marked(text), **more)]))[-1]


@pytest.mark.parametrize(
    ("text", "more", "id"),
    [
        ("Went to town with {Bumble}.", {}, "father"),
        ("Give my love to {your mother}.", {"involves": ("writer",)}, "mother"),
        ("Saw {Barbara Hofland} and {Benjamin Haydon}, and thanked {the good lady}.", {}, "friend"),
    ],
    ids=["a description's word", "a relation", "a person of the document"],
)
def test_a_name_that_is_on_no_list_gets_candidates_and_is_no_sure_stranger(link, text, more, id):
    found = link(text, **more)
    assert id in dict(found.candidates)
    assert found.entity == id or (found.entity == NIL and found.score < SURE)


def test_a_role_with_no_candidate_is_no_sure_stranger(link):
    found = link("Give my love to {your uncle}.")
    assert (found.reason, found.score < SURE) == ("no_candidate", True)


def test_an_unlisted_full_name_is_a_sure_stranger_with_no_candidates(link):
    found = link("Saw {Barbara Hofland} with {Peter Quillfeldt}.", involves=("writer",))
    assert (found.reason, found.candidates, found.score >= SURE) == ("no_candidate", (), True)


def test_the_probabilities_of_a_mentions_answers_add_up_to_at_most_one(link):
    found = link("Give my love to {your mother}.", involves=("writer", "friend"))
    assert found.entity == NIL
    assert found.score + sum(score for _, score in found.candidates) <= 1
