"""Which edits a build would undo."""

from dataclasses import replace
from pathlib import Path
from shutil import unpack_archive

import pytest

from spacy_namesake import Entity, Linker, Runtime, Settings, build
from spacy_namesake.kb import storage
from spacy_namesake.kb.statements import Statements, undone_edits
from spacy_namesake.records import text_key

ADA, BO = Entity("ada", "Ada King", ("Ada", "Lady King"), "A countess"), Entity("bo", "Bo Lind")
FAST, ZOE = Settings.load("fast"), Entity("zoe", "Zoe Ash")


@pytest.fixture(scope="module")
def linker():
    return build([], FAST, entities=[ZOE])[0]


@pytest.fixture
def lost(marked):
    """What a build from some marked texts and entities would lose of a linker's edits.

    The inputs have to tell the same as the KB that they make.
    """

    def lost(linker, *inputs):
        documents = [marked(each) for each in inputs if isinstance(each, str)]
        entities = [ZOE, *(each for each in inputs if isinstance(each, Entity))]
        foreseen = undone_edits(linker.kb, Statements.of_inputs(documents, entities))
        assert foreseen == undone_edits(linker.kb, build(documents, FAST, entities=entities)[0].kb)
        return foreseen

    return lost


def test_the_inputs_of_a_build_are_no_edits(lost, marked):
    assert lost(build([marked("{Ada|ada} wrote.")], FAST, entities=[ADA])[0], BO) == ""


def test_a_row_has_to_be_given_as_it_was_last_added(linker, lost):
    corrected = replace(ADA, description="A mathematician")
    edited = linker.add(entities=[ADA])[0].add(entities=[corrected])[0]
    assert lost(edited, BO) == lost(edited, ADA) == "listed entities added or changed: 1"
    assert lost(edited, replace(corrected, aliases=("Ada",)))
    assert lost(edited, replace(corrected, aliases=("Lady King", "Ada")), BO) == ""


def test_a_mention_has_to_be_given_with_its_latest_label(linker, lost, marked):
    edited = linker.add([marked("{Ada|ada} met {Bo}."), marked("{Ada|NIL} met {Bo}.")])[0]
    assert lost(edited, "{Ada|ada} met Bo.") == "mentions added or answered: 1"
    assert lost(edited, "{Ada|NIL} met Cy.")
    assert lost(edited, "{Ada|NIL} met {Bo|bo}.") == ""


def test_an_excerpt_stands_for_its_place_in_the_whole_text(linker, lost, marked):
    excerpt = replace(marked("{Ada|ada} wrote."), origin=(text_key("Then Ada wrote."), 5))
    assert lost(linker.add([excerpt])[0], "Then {Ada|ada} wrote.") == ""


def test_a_retracted_mention_may_not_be_labelled(linker, lost, marked):
    edited = linker.add([marked("{Ada|ada} wrote.")])[0].retract([marked("{Ada} wrote.")])
    assert lost(edited, "{Ada|bo} wrote.") == "mentions retracted: 1"
    assert lost(edited, "{Ada} wrote.", "{Ada|ada} read.") == ""


def test_an_alias_that_was_removed_may_not_return(lost, marked):
    built = build([marked("{Ada|ada} wrote.")], FAST, entities=[ADA])[0]
    edited = built.remove_aliases("ada", ["Ada"])
    assert lost(edited, "{Ada|ada} read.") == lost(edited, ADA) == "aliases removed: 1"
    assert lost(edited, "{Ada King|ada} read.", "{Ada|bo} sang.") == ""


def test_a_removed_entity_may_return_only_as_it_was_added_again(linker, lost, marked):
    edited = linker.add([marked("{Ada|ada} wrote.")], [ADA])[0].remove(["ada"])
    assert lost(edited, BO) == ""
    for returning in (ADA, "{Ada|ada} read."):
        assert lost(edited, returning) == "entities removed or merged away: 1"
    again = edited.add(entities=[ADA])[0]
    assert lost(again, ADA) == ""
    assert lost(again, ADA, "{Ada|ada} wrote.")


def test_merged_mentions_have_to_bear_the_id_that_stays(lost, marked):
    built = build([], FAST, entities=[ADA])[0]
    edited = built.add([marked("{Bo|bo} sang.")], [BO])[0].merge("ada", ["bo"])
    assert lost(edited, "{Bo|ada} sang.") == ""
    assert lost(edited, "{Bo|bo} sang.") == (
        "mentions added or answered: 1; entities removed or merged away: 1"
    )


def test_a_linker_may_replace_the_one_that_it_was_edited_from(linker):
    earlier = linker.add(entities=[ADA, BO])[0]
    later = earlier.remove(["bo"])
    assert undone_edits(earlier.kb, later.kb) == undone_edits(later.kb, later.kb) == ""
    assert undone_edits(later.kb, earlier.kb) == "entities removed or merged away: 1"


def test_format_1_may_have_gained_any_entity_or_example_by_an_edit(tmp_path, lost):
    unpack_archive(Path(__file__).parents[1] / "fixtures/version-1/fast.zip", tmp_path)
    old = Linker.restore(storage.read_folder(tmp_path / "namesake_linker"), Runtime())
    ids, counts = old.kb.ids(old.kb.rows), old.kb.select(lambda e: e.mentions, old.kb.rows)
    texts = [
        f"{{X|{id}}} {id} {n}" for id, all in zip(ids, counts, strict=True) for n in range(all)
    ]
    assert lost(old, *texts, "{Cy|cy} is new.") == ""
    assert lost(old, *texts[1:]).endswith("from before edits were recorded: 1")
    assert lost(old.remove(ids[:1]), *texts[counts[0] :]) == ""
