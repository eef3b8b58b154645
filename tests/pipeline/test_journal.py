"""Which edits a build would undo."""

from dataclasses import replace

import numpy as np
import pytest

from spacy_namesake import Entity
from spacy_namesake.base.columns import Strings, flatten
from spacy_namesake.pipeline.journal import Journal
from spacy_namesake.records import text_key

ADA, BO = Entity("ada", "Ada King", ("Ada", "Lady King"), "A countess"), Entity("bo", "Bo Lind")


@pytest.fixture
def lost(marked):
    """What a build from some marked texts and entities would lose of a saved journal."""

    def lost(journal, *inputs):
        documents = [marked(each) for each in inputs if isinstance(each, str)]
        entities = [each for each in inputs if isinstance(each, Entity)]
        saved = Journal.from_arrays(dict(journal.arrays()), 2)
        return saved.undone_by(Journal.of_build(documents, entities))

    return lost


def test_the_inputs_of_a_build_are_no_edits(lost, marked):
    assert lost(Journal.of_build([marked("{Ada|ada} wrote.")], [ADA]), BO) == ""


def test_a_row_has_to_be_given_as_it_was_last_added(lost):
    corrected = replace(ADA, description="A mathematician")
    journal = Journal().added(entities=[ADA]).added(entities=[corrected])
    assert lost(journal, BO) == lost(journal, ADA) == "listed entities added or changed: 1"
    assert lost(journal, replace(corrected, aliases=("Ada",)))
    assert lost(journal, replace(corrected, aliases=("Lady King", "Ada")), BO) == ""


def test_a_mention_has_to_be_given_with_its_latest_label(lost, marked):
    journal = Journal().added([marked("{Ada|ada} met {Bo}."), marked("{Ada|NIL} met {Bo}.")])
    assert lost(journal, "{Ada|ada} met Bo.") == "mentions added or answered: 1"
    assert lost(journal, "{Ada|NIL} met Cy.")
    assert lost(journal, "{Ada|NIL} met {Bo|bo}.") == ""


def test_an_excerpt_stands_for_its_place_in_the_whole_text(lost, marked):
    excerpt = replace(marked("{Ada|ada} wrote."), origin=(text_key("Then Ada wrote."), 5))
    assert lost(Journal().added([excerpt]), "Then {Ada|ada} wrote.") == ""


def test_a_retracted_mention_may_not_be_labelled(lost, marked):
    journal = Journal().added([marked("{Ada|ada} wrote.")]).retracted([marked("{Ada} wrote.")])
    assert lost(journal, "{Ada|bo} wrote.") == "mentions retracted: 1"
    assert lost(journal, "{Ada} wrote.", "{Ada|ada} read.") == ""


def test_no_example_may_be_written_as_an_alias_that_was_removed(lost, marked):
    journal = Journal().added([marked("{Ada|ada} wrote.")]).unaliased("ada", ["Ada"])
    assert lost(journal, "{Ada|ada} read.") == "aliases removed: 1"
    assert lost(journal, "{Ada King|ada} read.", "{Ada|bo} sang.") == ""


def test_a_removed_entity_may_return_only_as_it_was_added_again(lost, marked):
    journal = Journal().added([marked("{Ada|ada} wrote.")], [ADA]).removed(["ada"])
    assert lost(journal, BO) == ""
    for returning in (ADA, "{Ada|ada} read."):
        assert lost(journal, returning) == "entities removed or merged away: 1"
    assert lost(journal.added(entities=[ADA]), ADA) == ""
    assert lost(journal.added(entities=[ADA]), ADA, "{Ada|ada} wrote.")


def test_merged_mentions_have_to_bear_the_id_that_stays(lost, marked):
    journal = Journal().added([marked("{Bo|bo} sang.")], [BO]).merged("ada", ["bo"])
    assert lost(journal, "{Bo|ada} sang.") == ""
    assert lost(journal, "{Bo|bo} sang.") == (
        "mentions added or answered: 1; entities removed or merged away: 1"
    )


def test_a_saved_linker_has_only_the_edits_of_its_own_journal():
    earlier = Journal().added(entities=[ADA])
    later = earlier.removed(["bo"])
    assert earlier.undone_by(later) == later.undone_by(later) == ""
    assert later.undone_by(earlier) == "entities removed or merged away: 1"


def test_format_1_may_have_gained_any_entity_or_example_by_an_edit(lost):
    arrays = dict(flatten(Strings.of(["ada", "bo"]), "kb.id")) | {"kb.mentions": np.array([2, 0])}
    journal = Journal.from_arrays(arrays, 1)
    twice = ["{Ada|ada} wrote."] * 2
    assert lost(journal, *twice, BO, "{Cy|cy} is new.") == ""
    assert lost(journal, *twice) == lost(journal, twice[0], ADA, BO) != ""
    assert lost(journal.removed(["bo"]), *twice) == ""
