"""Equations 1, 2 and 5 of the Namesakes paper."""

import pytest

from spacy_namesake import adjust

ANN = [("Ann Lee", [1, 0, 0], "ann"), ("Ann Lee", [0.6, 0.8, 0], "ann")]  # T = 0.6
BOB = [("Bob Lee", [0.8, -0.6, 0], "bob"), ("Bobby", [0.64, -0.48, 0.6], "bob")]  # T = 0.8


def about(value):
    return pytest.approx(value, abs=0.01)


@pytest.fixture(scope="module")
def linker(planted):
    return planted.linker(ANN + BOB)


def test_equation_1_divides_by_the_entity_threshold(planted, linker):
    # The mention's unit vector is (0.6, 0, 0.8). Its best products are 0.6 and 0.864.
    link = planted.link(linker, "Lee", [3, 0, 4])
    assert link.candidates == (("bob", about(0.864 / 0.8)), ("ann", about(0.6 / 0.6)))
    assert (link.entity, link.score, link.reason) == ("bob", about(1.08), "matched")


def test_equation_1_uses_each_embeddings_own_raised_threshold(planted, linker):
    # Bob raises the first of Ann's to 0.808. The second keeps T.
    scores = dict(planted.link(adjust(linker), "Ann", [3, 0, 4]).candidates)
    assert scores == {"ann": about(max(0.6 / 0.808, 0.36 / 0.6))}
    scores = dict(planted.link(adjust(linker), "Ann", [0, 1, 0]).candidates)
    assert scores == {"ann": about(0.8 / 0.6)}


def test_equation_2_links_from_the_threshold_up(planted, linker):
    score = planted.link(linker, "Lee", [3, 0, 4]).score
    assert planted.link(linker, "Lee", [3, 0, 4], threshold=score).entity == "bob"
    link = planted.link(linker, "Lee", [3, 0, 4], threshold=score + 1e-3)
    assert (link.entity, link.reason, len(link.candidates)) == ("NIL", "below_threshold", 2)


def test_every_stored_embedding_links_to_its_entity_at_threshold_1(planted, linker):
    for name, vector, id in ANN + BOB:
        assert dict(planted.link(linker, name, vector).candidates)[id] >= 1


@pytest.mark.parametrize(
    ("name", "ids"),
    [("Lee", {"ann", "bob"}), ("Ann Zed", {"ann"}), ("Ann Bobby", {"ann", "bob"}), ("Le", set())],
)
def test_equation_5_takes_every_entity_that_shares_a_word(planted, linker, name, ids):
    assert {id for id, _ in planted.link(linker, name, [1, 0, 0]).candidates} == ids


def test_an_opposite_vector_is_never_linked(planted):
    scattered = planted.linker([("Lee", [1, 0.1], "a"), ("Lee", [-1, 0.1], "a")])
    assert planted.link(scattered, "Lee", [0, -1]).entity == "NIL"
