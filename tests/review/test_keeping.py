"""The page, its file and other commands: the latest thing that the user said wins."""

import json
import time

import pytest
import spacy

from spacy_namesake import NIL, Entity, NamesakeError, read_labelled, write_labelled
from spacy_namesake.kb import storage
from spacy_namesake.review.search import id_for
from spacy_namesake.review.views import Views

PLANET, METAL, SINGER = "mercury-planet", "mercury-element", "freddie-mercury"


@pytest.fixture
def documents(marked):
    return [marked("{Mercury} rose over Zanzibar.", "a"), marked("{Mercury} fell.", "b")]


@pytest.fixture
def held(saved, documents):
    return lambda: [label for document in documents for label in saved().labels(document)]


@pytest.fixture
def session(sit, documents):
    session = sit(documents)
    session.answer((0, "chosen"), PLANET)
    return session


def in_file(session):
    documents = read_labelled(session.keeper.file.path).documents
    return [m.entity for document in documents for m in document.mentions if m.entity]


def correct(session, change):
    """Change the first line of the file, as an editor would."""
    path = session.keeper.file.path
    first, *others = map(json.loads, path.read_text("utf8").splitlines())
    change(first)
    path.write_text("".join(json.dumps(row) + "\n" for row in (first, *others)))


def test_any_program_has_an_answer_at_once_and_the_pipeline_none_of_its_text(
    session, own_pipeline, documents, contents
):
    [ent] = spacy.load(own_pipeline)(documents[0].text).ents
    assert (ent.kb_id_, ent._.kb_reason) == (PLANET, "answered")
    assert b"Zanzibar" not in b"".join(contents(own_pipeline).values())
    session.undo()
    assert spacy.load(own_pipeline)(documents[0].text).ents[0]._.kb_reason != "answered"


def test_a_killed_sittings_answers_get_their_contexts_at_the_next_start(
    session, sit, documents, saved, own_pipeline
):
    expected = session.keeper.refitted(session.keeper.linker, session.keeper.file)
    sit(documents)
    assert storage.read_folder(own_pipeline / "namesake_linker").pending is None
    assert list(saved().link(documents)) == list(expected.link(documents))


@pytest.mark.parametrize(
    ("edit", "page"),
    [
        ("remove", "open"),
        ("remove", "closed"),
        ("merge", "open"),
        ("merge", "killed"),
        ("add", "open"),
        ("add", "closed"),
        ("retract", "killed"),
    ],
)
def test_a_later_edit_stands(
    namesake, session, sit, documents, own_pipeline, tmp_path, held, saved, marked, edit, page
):
    if page == "closed":
        session.save()
    write_labelled(
        file := tmp_path / "one.jsonl", [marked(f"{{Mercury|{SINGER}}} rose over Zanzibar.")]
    )
    arguments, expected = {
        "remove": ([PLANET], None),
        "merge": ([METAL, PLANET], METAL),
        "add": ([file], SINGER),
        "retract": ([file], None),
    }[edit]
    namesake("kb", edit, own_pipeline, *arguments)
    if page != "open":
        status = 0 if expected else 1
        namesake("learn", own_pipeline, session.keeper.file.path, status=status)
        session = sit(documents)
    session.answer((1, "chosen"), NIL)
    session.save()
    assert held() == [expected, NIL]
    assert in_file(session) == [*filter(None, [expected]), NIL]
    assert (PLANET in saved().kb) == (edit in ("add", "retract"))


def test_the_open_page_follows_the_pipeline(namesake, session, own_pipeline, tmp_path):
    views = Views(session)

    def found(words):
        return [entity["id"] for entity in views.search(words)["found"]]

    assert PLANET in found("mercury") and not found("hermes")
    (listed := tmp_path / "list.csv").write_text("id,name\ngod,Hermes\n")
    namesake("kb", "add", own_pipeline, listed)
    namesake("kb", "remove", own_pipeline, PLANET)
    assert PLANET not in found("mercury") and found("hermes") == ["god"]
    assert PLANET not in [entity["id"] for entity in views.state()["question"]["candidates"]]
    with pytest.raises(NamesakeError, match="has no id"):
        session.answer((1, "chosen"), PLANET)
    session.answer((1, "chosen"), "god")


@pytest.mark.parametrize(
    ("reader", "is_saved"), [("open page", False), ("next page", True), ("learn", True)]
)
@pytest.mark.parametrize("entity", [METAL, None])
def test_a_correction_in_the_file_is_learnt(
    namesake, session, sit, documents, own_pipeline, held, is_saved, reader, entity
):
    def change(row):
        del row["mentions"][0]["entity"]
        row["mentions"][0].update({"entity": entity} if entity else {})

    if is_saved:
        session.save()
    correct(session, change)
    if reader == "learn":
        namesake("learn", own_pipeline, session.keeper.file.path)
    else:
        (session if reader == "open page" else sit(documents)).save()
    assert held() == [entity, None]


def test_a_correction_and_an_edit_of_another_answer_both_stand(
    namesake, session, sit, documents, own_pipeline, held
):
    session.answer((1, "chosen"), SINGER)
    session.save()
    correct(session, lambda row: row["mentions"][0].update(entity=NIL))
    namesake("kb", "merge", own_pipeline, METAL, SINGER)
    sit(documents)
    assert held() == [NIL, METAL]


def test_a_corrected_description_is_learnt(session, sit, documents, saved):
    session.answer((0, "chosen"), Entity("god", "Hermes", description="A goat"))
    session.save()
    correct(session, lambda row: row["entities"][0].update(description="A god"))
    sit(documents)
    assert saved().entities(["god"])[0].description == "A god"


def test_a_mistyped_correction_is_refused_and_stays_in_the_file(session, sit, documents):
    correct(session, lambda row: row["mentions"][0].update(entity="mercury-plant"))
    for attempt in (lambda: sit(documents), lambda: session.answer((1, "chosen"), NIL)):
        with pytest.raises(NamesakeError, match="now has the id 'mercury-plant'"):
            attempt()
    assert in_file(session) == ["mercury-plant"]


def test_a_pipeline_that_was_built_again_is_told_the_answers_that_it_can_take(
    namesake, session, sit, documents, own_pipeline, tmp_path, held, caplog
):
    session.answer((1, "chosen"), METAL)
    (listed := tmp_path / "list.csv").write_text(f"id,name\n{PLANET},Mercury\n")
    build = "build", own_pipeline, "--entities", listed, "--config", "fast"
    assert "mentions added or answered: 2" in namesake(*build, status=1).err
    namesake(*build, "--discard-edits")
    assert in_file(sit(documents)) == [PLANET, METAL] and held() == [PLANET, None]
    assert f"such as {METAL!r}" in caplog.text


def test_a_failed_save_is_shown_until_one_succeeds(session, monkeypatch, held):
    def fail(*arguments):
        raise OSError("No space left on device")

    def wait_for(is_there):
        deadline = time.monotonic() + 30
        while ("No space left" in Views(session).progress()["fault"]) != is_there:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    for name in ("_PAUSE", "_LOOK"):
        monkeypatch.setattr(f"spacy_namesake.review.session.{name}", 0.01)
    with session.learning():
        with monkeypatch.context() as patch:
            patch.setattr(storage, "write_folder", fail)
            wait_for(True)
            session.refit()
            assert Views(session).progress()["fault"]
        wait_for(False)
    assert held() == [PLANET, None]


def test_a_new_entity_gets_an_id_that_every_file_can_hold(session, sit, documents, held):
    for id in ("N/A", "nan", "nil", "12.0", NIL):
        with pytest.raises(NamesakeError, match="would not be read as an id"):
            session.answer((1, "chosen"), Entity(id, "Nan"))
    session.answer((1, "chosen"), Entity(id_for("Nan"), "Nan"))
    sit(documents)
    assert held() == [PLANET, "nan-1"]
