import pytest
import spacy

from spacy_namesake import NIL, Entity
from spacy_namesake.scoring.explanation import explain

PLANET = "The probe entered orbit around {Mercury}, the planet closest to the Sun."


@pytest.mark.parametrize("preset", ["default", "fast", "paper"])
def test_it_explains_the_link_that_was_made(core_linker, marked, train_documents, preset):
    linker, document = core_linker(preset), marked("{Amazon} aside. " + PLANET)
    link, explanation = next(linker.link([document]))[1], linker.explain(document, 1)
    assert (explanation.mention, explanation.entity) == ("Mercury", link.entity)
    assert (explanation.score, explanation.reason) == (link.score, link.reason)
    assert [(c.id, c.score) for c in explanation.candidates] == list(link.candidates)

    labels = {(d.id, m.start, m.end): m.entity for d in train_documents for m in d.mentions}
    for candidate in explanation.candidates:
        nearest, sizes = candidate.nearest, [abs(value) for value in candidate.factors.values()]
        assert labels[nearest.document, nearest.start, nearest.end] == candidate.id
        assert nearest.snippet is None
        assert sizes and sizes == sorted(sizes, reverse=True)


def test_the_context_counts_for_the_right_entity(core_linker, marked):
    candidates = core_linker("fast").explain(marked(PLANET), 0).candidates
    words = {candidate.id: candidate.factors.get("nearby words", 0) for candidate in candidates}
    assert words["mercury-planet"] > max(0, words["freddie-mercury"])


def test_the_papers_factors_add_up_to_its_score(planted):
    """T is the product of the two embeddings, 0.6. The query's best cosine is 0.96."""
    linker = planted.linker([("Ann", (1, 0), "a"), ("Ann", (0.6, 0.8), "a")])
    (candidate,) = linker.explain(planted.document("Ann", (0.8, 0.6)), 0).candidates
    assert candidate.score == pytest.approx(0.96 / 0.6, abs=0.01)
    expected = {"mention vector": 0.96, "entity's thresholds": 0.64}
    assert candidate.factors == pytest.approx(expected, abs=0.011)


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_the_nearest_example_has_its_text_only_on_request(core_linker, marked, preset):
    texts = ["{Zadok|z} mixed\nan acid \x1b[2J.", "A penalty was saved by {Zadok|z} at last."]
    examples = [marked(text, f"d{number}") for number, text in enumerate(texts)]
    linker = core_linker(preset).with_settings({"kb": {"snippets": True}}).add(examples)[0]
    for example in examples:
        explanation = linker.explain(example, 0)
        nearest = explanation.candidates[0].nearest
        assert (nearest.document, nearest.snippet) == (example.id, example.text)
        assert "\x1b" not in str(explanation)
    assert "nearest: document d0 at 0-5: Zadok mixed an acid" in str(linker.explain(examples[0], 0))


def test_listed_entities_have_their_description_or_nothing(core_linker, marked):
    entities = [Entity("described", "Zadok", description="A chemist"), Entity("bare", "Zadok")]
    explanation = core_linker("fast").add(entities=entities)[0].explain(marked("{Zadok} left."), 0)
    nearest = {candidate.id: candidate.nearest for candidate in explanation.candidates}
    assert nearest["bare"] is None
    assert str(nearest["described"]) == "its description"


@pytest.mark.parametrize("preset", ["default", "fast", "paper"])
def test_an_unknown_name_has_no_candidates(core_linker, marked, preset):
    explanation = core_linker(preset).explain(marked("{Zadok} left."), 0)
    assert (explanation.entity, explanation.reason) == (NIL, "no_candidate")
    assert explanation.candidates == ()


def test_several_mentions_at_once_are_explained_as_each_alone(core_linker, marked):
    linker, document = core_linker("fast"), marked("{Amazon} and {Zadok}. " + PLANET)
    together = explain(document, [2, 0], linker.scorer, linker.kb, linker.observer, None)
    assert together == [linker.explain(document, 2), linker.explain(document, 0)]


def test_the_component_explains_any_span(pipeline_folder, marked):
    nlp = spacy.load(pipeline_folder("fast"))
    linker, doc = nlp.get_pipe("namesake_linker"), nlp(marked(PLANET).text)
    explanation = linker.explain(doc.ents[0])
    assert (explanation.entity, explanation.score) == ("mercury-planet", doc.ents[0]._.kb_score)
    assert linker.explain(doc[1:2]).reason == "no_candidate"
