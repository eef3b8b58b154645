import pytest

from spacy_namesake import NIL, Entity, NamesakeError, Reason, read_labelled
from spacy_namesake.kb.answers import with_answered_bounds
from spacy_namesake.pipeline import folders
from spacy_namesake.review.answers import AnswerFile, sole_use

PLANET = "mercury-planet"


@pytest.fixture
def documents(marked):
    return [marked("{Mercury} sang, and {Jo} {Quill} played.", "a"), marked("{Mercury} rose.", "b")]


def on_disk(session):
    documents = read_labelled(session.keeper.file.path).documents
    return [(d.name(m), m.entity) for d in documents for m in d.mentions if m.entity]


def test_answers_survive_a_kill_and_are_learnt_at_the_next_start(sit, saved, documents):
    killed = sit(documents)
    killed.answer((0, "random"), PLANET, others=[3])
    killed.answer((1, "chosen"), None)
    assert on_disk(killed) == [("Mercury", PLANET)] * 2
    assert saved().labels(documents[1]) == [PLANET]

    resumed = sit(documents)
    assert resumed.turn() == (2, "chosen")
    [link] = next(saved().link(documents[1:]))
    assert (link.entity, link.reason) == (PLANET, Reason.ANSWERED)


def test_undo_takes_back_what_was_learnt_and_the_entity_that_was_made(sit, saved, documents):
    session = sit(documents)
    session.answer((3, "chosen"), NIL)
    session.answer((2, "random"), Entity("quill", "Jo Quill", description="A drummer"))
    session.save()
    assert saved().entities(["quill"])[0].description == "A drummer"
    assert read_labelled(session.keeper.file.path).entities[0].name == "Jo Quill"

    session.undo()
    assert session.turn() == (2, "random") and on_disk(session) == [("Mercury", NIL)]
    session.save()
    assert "quill" not in saved().kb and saved().labels(documents[1]) == [NIL]


def test_new_bounds_take_the_place_of_the_mentions_that_they_cover(sit, saved, documents):
    session = sit(documents)
    session.answer((2, "chosen"), Entity("quill", "Jo Quill"), bounds=(18, 26))
    [document] = read_labelled(session.keeper.file.path).documents
    assert [document.name(mention) for mention in document.mentions] == ["Mercury", "Jo Quill"]
    assert set(sit(documents).done) == {1, 2}
    [corrected, _] = with_answered_bounds(saved().kb, documents)
    assert [corrected.name(mention) for mention in corrected.mentions] == ["Mercury", "Jo Quill"]
    link = next(saved().link([corrected]))[1]
    assert (link.entity, link.reason) == ("quill", Reason.ANSWERED)


@pytest.mark.slow
def test_another_commands_edit_is_neither_lost_nor_undone(sit, saved, own_pipeline, documents):
    session = sit(documents)
    session.answer((0, "chosen"), PLANET)
    session.save()
    with folders.editing(own_pipeline) as linker:
        linker.remove(PLANET)
    session.answer((1, "chosen"), NIL)
    session.save()
    assert PLANET not in saved().kb and saved().labels(documents[0]) == [None, NIL, None]


def test_bad_answers_and_stale_skips_change_nothing(sit, documents):
    session = sit(documents)
    session.answer((0, "chosen"), PLANET)
    session.answer((0, "chosen"), None)
    for entity, bounds, cause in [
        ("nobody", None, "no id 'nobody'"),
        (Entity(PLANET, "Hermes"), None, "is taken"),
        (NIL, (8, 12), "have to overlap"),
    ]:
        with pytest.raises(NamesakeError, match=cause):
            session.answer((0, "chosen"), entity, bounds=bounds)
    assert on_disk(session) == [("Mercury", PLANET)]


def test_a_file_of_another_kind_or_in_use_is_left_alone(assets, tmp_path):
    with pytest.raises(NamesakeError, match="not as the review page writes"):
        AnswerFile.read(assets / "dev.jsonl")
    path = tmp_path / "answers.jsonl"
    with sole_use(path), pytest.raises(NamesakeError, match="Another"), sole_use(path):
        pass
    assert not list(tmp_path.iterdir())
