"""A document's names decide together. The lists and texts are model-written."""

from dataclasses import replace

import pytest

from spacy_namesake import NIL, Entity, Settings, build

FAST = Settings.load("fast")
FAMILIES = [
    Entity("a", "Anna Hartwig", related=("husband",)),
    Entity("b", "Berta Hartwig"),
    Entity("husband", "Karl Lindqvist"),
    Entity("son", "Emil Tannhof", related=("husband",)),
]
COMPANIES = [
    Entity("a", "Norvik", type="organization", related=("group",)),
    Entity("b", "Norvik", type="organization"),
    Entity("group", "Halden Holdings", type="organization"),
    Entity("sister", "Tarnwell", type="organization", related=("group",)),
]
TOWNS = [
    Entity("a", "Marlow", latitude=34.6, longitude=-98.0, popularity=4600),
    Entity("b", "Marlow", latitude=51.6, longitude=-0.8, popularity=14000),
    Entity("near", "Duncan", latitude=34.5, longitude=-98.0),
    Entity("far", "Duncan", latitude=48.8, longitude=-123.7),
]
STATES = {"ok": "Oklahoma", "tx": "Texas", "sc": "South Carolina", "wv": "West Virginia"}
CITIES = [("Marlow", "ok", 4600), ("Marlow", "tx", 50)]
CITIES += [("Charleston", "sc", 120_000), ("Charleston", "wv", 50_000)]


def links_of(entities, *documents):
    return list(build([], FAST, entities=entities)[0].link(documents))


@pytest.mark.parametrize(
    ("entities", "text"),
    [
        (FAMILIES, "We saw {Hartwig} with {Karl Lindqvist}."),
        (FAMILIES, "We saw {Hartwig} with {Emil Tannhof}."),
        (COMPANIES, "We sued {Norvik} and {Tarnwell}."),
        (TOWNS, "We drove from {Marlow} to {Duncan}."),
    ],
    ids=["a relation", "a shared relation", "a group", "a short distance"],
)
def test_a_name_goes_to_the_bearer_who_is_close_to_the_others(marked, entities, text):
    alone = marked(text.partition("}")[0] + "}.", "alone")
    (first, _), (single,) = links_of(entities, marked(text), alone)
    assert first.entity == "a"
    assert single.entity != "a"


def test_two_doubtful_names_settle_each_other(marked):
    (links,) = links_of(TOWNS, marked("We drove from {Marlow} to {Duncan}."))
    assert [link.entity for link in links] == ["a", "near"]


def test_a_name_does_not_vouch_for_itself_by_being_repeated(marked):
    twins = [replace(town, latitude=34.6, longitude=-98.0) for town in TOWNS[:2]]
    placeless = [replace(town, latitude=None, longitude=None) for town in twins]
    text = marked("We left {Marlow}, and came back to {Marlow}.")
    assert links_of(twins, text) == links_of(placeless, text)


def test_other_documents_of_the_batch_count_for_nothing(marked):
    texts = marked("We drove to {Marlow}.", "1"), marked("We drove to {Duncan}.", "2")
    assert links_of(TOWNS, *texts)[0] == links_of(TOWNS, texts[0])[0]


def test_a_main_name_counts_for_more_than_anothers_alias(marked):
    entities = [Entity("alias", "Tarnwell", ("Norvik",)), Entity("main", "Norvik")]
    assert links_of(entities, marked("We drove to {Norvik}."))[0][0].entity == "main"


@pytest.fixture(scope="module", params=["related", "untyped", "described"])
def gazetteer(request):
    type = "place" if request.param == "related" else ""
    entities = [Entity(id, name, type=type) for id, name in STATES.items()]
    for name, state, population in CITIES:
        where = {"related": (state,)}
        if request.param == "described":
            where = {"description": f"City in {STATES[state]}"}
        entities.append(Entity(f"{name} {state}", name, type=type, popularity=population, **where))
    return build([], FAST, entities=entities)[0]


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ("She lives in {Marlow}.", "Marlow ok"),
        ("A fire broke out in {Marlow}, TX on Monday.", "Marlow tx"),
        ("A fire broke out in {Marlow, TX} on Monday.", "Marlow tx"),
        ("A fire broke out in {Marlow, Texas} on Monday.", "Marlow tx"),
        ("{CHARLESTON}, W.Va. - The miners met.", "Charleston wv"),
        ("She lives in {Charleston} (West Virginia).", "Charleston wv"),
        ("She lives in {Marlow}, New Zealand.", NIL),
        ("She saw {Marlow}, New Zealand and Fiji.", "Marlow ok"),
    ],
)
def test_a_region_after_the_name_decides(gazetteer, marked, text, id):
    assert next(gazetteer.link([marked(text)]))[0].entity == id


def test_a_person_is_not_refused_for_a_country_after_the_name(marked):
    entities = [Entity("a", "Tesfu Gebrekidan", description="Arms dealer in Sudan")]
    assert links_of(entities, marked("It came from {Tesfu Gebrekidan}, Kenya."))[0][0].entity == "a"
