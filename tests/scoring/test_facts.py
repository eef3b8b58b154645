"""Each fact of a list decides between two bearers whom nothing else tells apart."""

from dataclasses import replace

import pytest

from spacy_namesake import NIL, Entity, Settings, build


def linked(marked, first, second, text="We heard from {Hartwig} today.", **document):
    entities = [Entity("a", "Anna Hartwig", **first), Entity("b", "Berta Hartwig", **second)]
    linker = build([], Settings.load("fast"), entities=[*entities, Entity("k", "Karl Lindqvist")])[
        0
    ]
    return linker.explain(replace(marked(text), **document), 0)


@pytest.mark.parametrize(
    ("first", "second", "options", "kind"),
    [
        ({"born": 1820}, {"born": 1875}, {"date": "1860-03"}, "dates"),
        ({"born": 1820}, {"born": 1855}, {"date": "1860"}, "dates"),
        ({"died": 1890}, {"died": 1790}, {"date": "1860"}, "dates"),
        (
            {"description": "Heard 1858-1862"},
            {"description": "Heard 1890-1895"},
            {"date": "1860"},
            "dates",
        ),
        ({}, {}, {"involves": ("a",)}, "people of the document"),
        ({"related": ("k",)}, {}, {"involves": ("k",)}, "people of the document"),
        ({"related": ("k",)}, {}, {"text": "{Hartwig} met {Lindqvist}."}, "people of the document"),
        ({"popularity": 900}, {"popularity": 3}, {}, "popularity"),
    ],
)
def test_a_fact_decides_and_is_shown(marked, first, second, options, kind):
    explanation = linked(marked, first, second, **options)
    best, other = explanation.candidates
    assert (explanation.entity, best.score > 3 * other.score) == ("a", True)
    assert best.factors.get(kind, 0) > other.factors.get(kind, 0)


@pytest.mark.parametrize("known", [{"born": 1820, "died": 1890}, {"popularity": 7}])
@pytest.mark.parametrize("date", ["", "1860"])
def test_a_missing_fact_is_no_evidence(marked, known, date):
    best, other = linked(marked, known, {}, date=date).candidates
    assert best.score == pytest.approx(other.score)


def test_two_that_nothing_tells_apart_are_not_linked_by_chance(marked):
    entities = [Entity(id, "Ingeborg Valtersdottir") for id in "ab"]
    linker = build([], Settings.load("fast"), entities=entities)[0]
    (link,) = next(linker.link([marked("{Ingeborg Valtersdottir} came.")]))
    assert (link.entity, link.reason, len(link.candidates)) == (NIL, "below_threshold", 2)
    assert link.contender is None


def test_the_dead_are_written_about_and_the_unborn_are_not(marked):
    life, text = {"born": 1820, "died": 1890}, "We read of {Anna Hartwig} today."
    assert linked(marked, life, {}, text, date="1930").entity == "a"
    assert linked(marked, life, {}, text, date="1810").entity == NIL
