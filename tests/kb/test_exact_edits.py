"""An edit leaves the KB as if the corrected data had been given at first."""

from dataclasses import replace

import numpy as np
import pytest

from spacy_namesake import NIL, Entity, NamesakeError, Settings, build, learn
from spacy_namesake.base.columns import flatten

LAB = "{Zadok Quill|chemist} mixed the acid with a catalyst in the laboratory."
PAPER = "The chemist {Zadok Quill|chemist} published a reaction of an acid with a polymer."
GOAL = "Goalkeeper {Zadok Quill|keeper} saved a penalty in the league match."
MATCH = "The best goalkeeper, {Zadok Quill|keeper}, kept a clean sheet in the match."


@pytest.fixture(params=["default", "fast", "paper"])
def linker(request, core_linker, marked):
    return core_linker(request.param).add([marked(t) for t in (LAB, PAPER, GOAL, MATCH)])[0]


@pytest.fixture
def fast(core_linker, marked):
    return core_linker("fast").add([marked(t) for t in (LAB, PAPER, GOAL, MATCH)])[0]


def contents(linker):
    """Every stored byte of every entity and stranger, whatever their order."""
    kb = linker.kb
    rows = kb.stored_rows[np.argsort(kb.select(lambda e: e.key, kb.stored_rows))]
    return {name: array.tobytes() for name, array in flatten(kb[rows], "kb")}


def stored_bytes(linker):
    return b"".join(array.tobytes() for _, array in linker.kb.arrays())


def first_link(linker, document):
    return next(linker.link([document]))[0]


@pytest.mark.parametrize("preset", ["default", "fast", "paper", "arnn"])
def test_adding_the_training_file_again_changes_nothing(core_linker, train_documents, preset):
    again, summary = core_linker(preset).add(train_documents)
    assert contents(again) == contents(core_linker(preset))
    assert (summary.repeated, summary.new) == (summary.examples + summary.strangers, {})


def test_a_newer_label_replaces_the_older(linker, marked):
    text = "{Zadok Quill|%s} dived to his left, and the crowd cheered."
    corrected, summary = linker.add([marked(text % "chemist")])[0].add([marked(text % "keeper")])
    assert contents(corrected) == contents(linker.add([marked(text % "keeper")])[0])
    assert summary.relabelled == 1
    assert corrected.labels(marked(text % "")) == ["keeper"]


def test_within_one_file_the_last_label_counts(fast, marked):
    text = "{Zadok Quill|%s} dived."
    both, summary = fast.add([marked(text % "chemist"), marked(text % "keeper")])
    assert contents(both) == contents(fast.add([marked(text % "keeper")])[0])
    assert "Labels that replace an earlier one: 1" in str(summary)


def test_retracting_undoes_adding(linker, marked):
    documents = [marked("{Zed|keeper} met {Ann Oake|NIL}."), marked("{Bo|new} and {Bo|new} left.")]
    added = linker.add(documents)[0]
    assert added.labels(documents[0]) == ["keeper", NIL]
    assert contents(added.retract(documents)) == contents(linker)
    with pytest.raises(NamesakeError, match="no label for any of these"):
        linker.retract(documents)


def test_the_order_of_adding_does_not_matter(fast, marked):
    documents = [
        marked(f"{{Zed|keeper}} saved shot {n}, and {{Zed|keeper}} ran.") for n in range(6)
    ]
    one_by_one = fast
    for document in reversed(documents):
        one_by_one = one_by_one.add([document])[0]
    assert contents(one_by_one) == contents(fast.add(documents)[0])


def test_contexts_are_bounded_and_labels_are_not(fast, marked):
    documents = [marked(f"{{Zed|zed}} saved shot {n}.") for n in range(9)]
    linker = fast.with_settings({"kb": {"max_examples": 4}})
    linker = linker.add(documents[:6])[0].add(documents[6:])[0]
    assert linker.kb.context_counts(linker.kb.find(["zed"])).tolist() == [4]
    assert [linker.labels(document) for document in documents] == [["zed"]] * 9


def test_a_row_that_is_listed_again_replaces_the_old_one(linker):
    old = Entity(
        "keeper", "Zadok Quill", ("Zeddy",), "A poisoner", "https://old.example", born=1901
    )
    new = Entity("keeper", "Zadok Quill", description="Goalkeeper")
    corrected = linker.add(entities=[old])[0].add(entities=[new])[0]
    assert contents(corrected) == contents(linker.add(entities=[new])[0])
    assert not any(word in stored_bytes(corrected) for word in (b"Zeddy", b"poison", b"old.exa"))


def test_every_field_of_a_row_comes_back(fast):
    entity = Entity(
        "q", "Ada Quill", ("A. Q.",), "Painter", "https://q.example", "Person", "f", "1901-05-02",
        "1980", 12.5, ("keeper", "nobody"), (("school", "Leeds"),),
    )  # fmt: skip
    assert fast.add(entities=[entity])[0].entities(["q"]) == [entity]
    assert fast.entities(["keeper"]) == [Entity("keeper", "Zadok Quill")]


def test_an_alias_can_be_taken_out(fast, marked):
    listed = Entity("keeper", "Zadok Quill", ("Zeddy", "The Wall"))
    with_aliases = fast.add([marked("{Zeddy|keeper} dived.")], [listed])[0]
    without = with_aliases.remove_aliases("keeper", ["Zeddy"])
    assert contents(without) == contents(fast.add([], [replace(listed, aliases=("The Wall",))])[0])
    for alias, message in ("Nobody", "has no alias 'Nobody'"), ("Zadok Quill", "without its name"):
        with pytest.raises(NamesakeError, match=message):
            with_aliases.remove_aliases("keeper", [alias])


def test_labelled_strangers_keep_their_like_from_being_linked(fast, marked):
    query = marked("The baker {Zadok Quill} sold bread and cakes from his oven.")
    strangers = [
        marked("{Zadok Quill|NIL} baked bread in his oven."),
        marked("The baker {Zadok Quill|NIL} iced the cakes."),
    ]
    wary = fast.add(strangers)[0]
    assert first_link(fast, query).entity != NIL
    assert (first_link(wary, query).entity, len(wary.kb)) == (NIL, len(fast.kb))
    assert first_link(wary, marked(GOAL + " Again.")).entity == "keeper"


def test_the_summary_names_new_ids_and_who_bears_their_names(fast, marked):
    summary = fast.add([marked("{Zadok Quill|keepr} dived."), marked("{Ulla Brandt|ub} came.")])[1]
    assert {id: set(others) for id, others in summary.new.items()} == {
        "keepr": {"chemist", "keeper"},
        "ub": set(),
    }
    assert "New id: keepr (also so named: " in str(summary)


def test_a_build_names_the_labels_that_its_list_lacks(marked):
    entities = [Entity("keeper", "Zadok Quill")]
    summary = build([marked(LAB), marked(GOAL)], Settings.load("fast"), entities=entities)[1]
    assert summary.new == {"chemist": ("keeper",)}


@pytest.mark.parametrize("answer", ["chemist", NIL])
def test_an_answer_comes_back_whatever_the_evidence(linker, marked, answer):
    document = marked(f"Goalkeeper {{Zadok Quill|{answer}}} saved a penalty in the cup match.")
    taught = learn(linker, [document])[0]
    link = first_link(taught, document)
    assert (link.entity, link.score, link.reason) == (answer, 1, "answered")
    assert next(taught.link([document], held_out=True))[0].reason != "answered"
    corrected = taught.add([marked(document.text.replace("Zadok Quill", "{Zadok Quill|keeper}"))])[
        0
    ]
    assert (first_link(corrected, document).entity, first_link(corrected, document).reason) == (
        "keeper",
        "answered",
    )


def test_retracting_gives_back_the_contexts_that_there_was_no_room_for(fast, marked):
    few, many = (
        [marked(f"{{Zed|zed}} saved {what} {n}.") for n in range(count)]
        for what, count in (("shot", 60), ("penalty", 200))
    )
    linker = fast.add(few)[0]
    crowded = linker.add(many)[0]
    assert crowded.kb.context_counts(crowded.kb.find(["zed"])).tolist() == [64]
    assert contents(crowded.retract(many)) == contents(linker)


def test_no_label_is_contradicted(linker, marked):
    document = marked("Goalkeeper {Zadok Quill|NIL} saved a penalty in the cup match.")
    assert first_link(linker.add([document])[0], document).entity == NIL


def test_an_answer_is_kept_though_the_paper_wants_two_mentions(core_linker, marked):
    document = marked("{Ulla Brandt|ub} came.")
    assert first_link(learn(core_linker("paper"), [document])[0], document).entity == "ub"
