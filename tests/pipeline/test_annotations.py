import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.tokens.underscore import Underscore

from spacy_namesake import Entity, NamesakeError

TEXT = "In 1969 Michael Collins orbited the Moon in Apollo 11."
ASTRONAUT = "michael-collins-astronaut"


@pytest.fixture
def nlp():
    return spacy.blank("en")


@pytest.fixture
def add(nlp, core_linker):
    """Add a linker. With an `id`, its KB calls the astronaut that."""

    def linker(name, id=None, **config):
        component = nlp.add_pipe("namesake_linker", name, config={"preset": "fast"} | config)
        component.core = core_linker("fast")
        if id:
            component.add(entities=[Entity(id, "Michael Collins")])
            component.merge(id, ASTRONAUT)
        return component

    return linker


@pytest.fixture
def doc(nlp):
    doc = nlp.make_doc(TEXT)
    doc.ents = [Span(doc, 2, 4, "PERSON")]
    return doc


def details(span):
    return span._.kb_score, span._.kb_reason, span._.kb_candidates, span._.kb_linker


NOTHING = (None, None, [], None)


def test_replaced_entities_show_no_old_answer(add, doc):
    add("a")(doc)
    doc.ents = [Span(doc, 2, 4, "PERSON", kb_id="other")]
    assert (doc.ents[0]._.kb_id, details(doc.ents[0])) == ("other", NOTHING)
    assert details(doc[2:4]) == NOTHING


def test_a_second_run_leaves_nothing_stale(add, doc):
    linker = add("a")
    linker(doc)
    linker.remove(ASTRONAUT)
    (ent,) = linker(doc).ents
    assert ent.kb_id_ != ASTRONAUT
    assert ASTRONAUT not in str(doc.user_data)
    doc.ents = []
    assert linker(doc).user_data == {}


def test_a_correction_is_written_through_and_outlives_the_next_run(add, doc):
    linker = add("a")
    linker(doc).ents[0]._.kb_id = "mine"
    assert [token.ent_kb_id_ for token in doc[2:4]] == ["mine", "mine"]
    assert details(doc.ents[0]) == NOTHING
    assert Doc(doc.vocab).from_json(doc.to_json(["kb_id"])).ents[0].kb_id_ == "mine"
    (ent,) = linker(doc).ents
    assert (ent.kb_id_, ent._.kb_reason, ent._.kb_score) == ("mine", "kept", None)


def test_a_correction_in_a_group_leaves_the_entity_alone(add, doc):
    doc.spans["names"] = [Span(doc, 2, 4, "NAME", span_id="x")]
    add("a")(doc)
    add("b", spans_key="names")(doc)
    for span in doc.spans["names"]:
        span._.kb_id = "mine"
    (span,) = doc.spans["names"]
    assert (span.kb_id_, span.id_, details(span)) == ("mine", "x", NOTHING)
    assert (doc.ents[0].kb_id_, doc.ents[0]._.kb_linker) == (ASTRONAUT, "a")


def test_json_gives_the_links_back_in_any_order(add, doc):
    json = add("a")(doc).to_json(["kb_id", "kb_score", "kb_reason", "kb_candidates"])
    json["underscore_span"] = dict(sorted(json["underscore_span"].items(), reverse=True))
    (ent,) = Doc(doc.vocab).from_json(json).ents
    assert (ent.kb_id_, details(ent)[:3]) == (ASTRONAUT, details(doc.ents[0])[:3])


def test_the_first_of_two_linkers_keeps_its_links(nlp, add, doc):
    add("a"), add("b", "Q1")
    for _ in range(2):
        (ent,) = nlp(doc).ents
        assert (ent.kb_id_, ent._.kb_linker, ent._.kb_reason) == (ASTRONAUT, "a", "matched")


def test_the_second_linker_takes_what_the_first_left(nlp, add, doc):
    add("a", threshold=2.0), add("b", "Q1")
    for _ in range(2):
        (ent,) = nlp(doc).ents
        assert (ent.kb_id_, ent._.kb_linker, ent._.kb_candidates[0]["id"]) == ("Q1", "b", "Q1")


def test_a_linker_with_nothing_to_say_keeps_the_others_candidates(nlp, add, doc):
    add("a", threshold=2.0), add("b", labels_discard=["PERSON"])
    (ent,) = nlp(doc).ents
    assert (ent.kb_id_, ent._.kb_candidates[0]["id"]) == ("NIL", ASTRONAUT)


def test_equal_bounds_in_entities_and_groups_keep_their_own_answers(nlp, add, doc):
    add("a", "Q1", spans_key="x"), add("b"), add("c", spans_key="y", threshold=2.0)
    doc.spans["x"] = doc.spans["y"] = list(doc.ents)
    for _ in range(2):
        nlp(doc)
        joined = Doc.from_docs([nlp.make_doc("First."), doc])
        for copy in (doc, joined, Doc(nlp.vocab).from_bytes(doc.to_bytes())):
            spans = copy.spans["x"][0], copy.ents[0], copy.spans["y"][0]
            assert [(s.kb_id_, s._.kb_linker) for s in spans] == [
                ("Q1", "a"),
                (ASTRONAUT, "b"),
                ("NIL", "c"),
            ]
            assert all(span._.kb_score is not None for span in spans)


def test_linkers_that_agree_each_still_own_their_spans(nlp, add, doc):
    linkers = add("a"), add("b", spans_key="x")
    doc.spans["x"] = list(doc.ents)
    nlp(doc)
    for linker in linkers:
        linker.threshold = 2.0
    nlp(doc)
    assert (doc.ents[0].kb_id_, doc.spans["x"][0].kb_id_) == ("NIL", "NIL")


def test_a_link_copied_from_a_group_keeps_its_score(add, doc):
    doc.spans["x"] = list(doc.ents)
    doc.ents = list(add("a", spans_key="x")(doc).spans["x"])
    wanted = details(doc.spans["x"][0])
    add("b")(doc)
    assert details(doc.ents[0]) == details(doc.spans["x"][0]) == wanted


def test_equal_spans_in_one_group_keep_their_own_reasons(add, doc):
    doc.spans["x"] = [
        Span(doc, 2, 4, "PERSON"),
        Span(doc, 2, 4, "DATE"),
        Span(doc, 2, 4, "PERSON", kb_id="theirs"),
    ]
    linker = add("a", spans_key="x", threshold=2.0)
    for _ in range(2):
        reasons = [span._.kb_reason for span in linker(doc).spans["x"]]
        assert reasons == ["below_threshold", "discarded", "kept"]


def test_another_packages_extension_is_not_taken_over(nlp, monkeypatch):
    monkeypatch.setattr(Underscore, "span_extensions", {})
    Span.set_extension("kb_id", default="theirs")
    with pytest.raises(NamesakeError, match=r"Span\._\.kb_id"):
        nlp.add_pipe("namesake_linker")
    assert list(Underscore.span_extensions) == ["kb_id"]
    assert nlp("Ann")[:]._.kb_id == "theirs"
