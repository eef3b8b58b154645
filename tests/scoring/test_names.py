"""What a name is worth, and when its context refuses it. The texts are model-written."""

import re

import pytest

from spacy_namesake import NIL, Entity, Settings, build
from spacy_namesake.records import SURE

FAST = Settings.load("fast")
COMMON = re.split(
    r",\s+",
    """John Smith, Muhammad Khan, Mohamed Ali, Amit Kumar, Jan Kowalski, Hiroshi Sato, Wei Zhang,
    Ivan Ivanov, Maria Santos, Kim Min-jun, Mehmet Yilmaz, Nguyen Van Minh, Chinedu Okafor""",
)
CAKES = "The school choir thanked {%s} for baking the cakes."


@pytest.fixture(scope="module")
def link(marked):
    def linked(text, *entities):
        return next(build([], FAST, entities=entities)[0].link([marked(text)]))[0]

    return linked


@pytest.mark.parametrize("name", COMMON)
def test_a_common_name_of_any_origin_needs_its_context(link, name):
    dealer = Entity("dealer", name, description="arms dealer")
    assert link(CAKES % name, dealer).entity == NIL
    assert link(f"Police arrested the arms dealer {{{name}}}.", dealer).entity == "dealer"


def test_a_name_whose_rarity_is_unknown_is_linked_but_not_surely(link):
    name = "Tesfu Gebrekidan"
    found = link(CAKES % name, Entity("dealer", name, description="arms dealer"))
    assert (found.entity, found.score < SURE) == ("dealer", True)


@pytest.mark.parametrize("known", [{"type": "person"}, {"description": "Glaciologist"}])
@pytest.mark.parametrize(
    ("rest", "id"),
    [
        ("is a 1987 album by a pop band.", NIL),
        ("was a cargo ship built in Bergen.", NIL),
        ("is a film director.", "iv"),
        ("is a film and stage actor.", "iv"),
        ("is a city based lawyer.", "iv"),
        ("was the founder of a company.", "iv"),
    ],
)
def test_a_person_is_not_what_the_text_defines_as_a_thing(link, known, rest, id):
    person = Entity("iv", "Ingeborg Valtersdottir", **known)
    assert link(f"{{Ingeborg Valtersdottir}} {rest}", person).entity == id


@pytest.mark.parametrize("known", [{}, {"type": "vessel"}, {"description": "Oil tanker"}])
def test_a_thing_may_have_a_persons_name(link, known):
    ship = Entity("ship", "Ingeborg Valtersdottir", **known)
    assert link("{Ingeborg Valtersdottir} is a ship from Bergen.", ship).entity == "ship"


@pytest.mark.parametrize(
    ("title", "id"), [("President", "ruler"), ("Ambassador", "envoy"), ("Col.", "aide")]
)
def test_a_title_picks_the_one_who_held_that_office(link, title, id):
    entities = [
        Entity("ruler", "Anna Tannhof", description="President of the republic"),
        Entity("envoy", "Berta Tannhof", description="Ambassador; the President's sister"),
        Entity("aide", "Carl Tannhof", description="Colonel, and aide to the President"),
    ]
    assert link(f"We heard from {title} {{Tannhof}} today.", *entities).entity == id


@pytest.mark.parametrize(
    "text", ["Letter From the Director ({Young}) to the Board", "Present: Sales—Mr. {Young} Spoke"]
)
def test_a_word_in_brackets_or_after_a_title_is_a_name(link, text):
    assert link(text, Entity("y", "Kenneth Young")).entity == "y"
