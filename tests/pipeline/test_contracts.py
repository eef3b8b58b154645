"""What every config owes to spaCy and to its users. None of this depends on good links."""

import gc
import pickle
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

from spacy_namesake import Document, Entity, Mention
from spacy_namesake.records import Reason
from spacy_namesake.settings import PRESETS

LINKER = "namesake_linker"
TEXT = "In 1969 Michael Collins flew to the Moon. Years on he moved to Portland, far from Georgia."


@pytest.fixture(scope="module", params=PRESETS)
def preset(request):
    return request.param


@pytest.fixture(scope="module")
def nlp(preset, pipeline_folder):
    return spacy.load(pipeline_folder(preset))


@pytest.fixture(scope="module")
def texts(test_documents):
    return [document.text for document in test_documents[:24]]


@pytest.fixture(scope="module")
def expected(nlp, texts):
    return [answers(doc.ents) for doc in nlp.pipe(texts)]


def answers(spans):
    return [(s.text, s._.kb_id, s._.kb_reason, s._.kb_score, s._.kb_candidates) for s in spans]


def assert_same(docs, expected):
    """Sums taken in another order may differ in their last digits."""
    for doc, wanted in zip(docs, expected, strict=True):
        found = answers(doc.ents)
        assert [answer[:3] for answer in found] == [answer[:3] for answer in wanted]
        assert [a[3] for a in found] == pytest.approx([a[3] for a in wanted], abs=1e-3)


def with_core(core, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe(LINKER, config=config).core = core
    return nlp


def test_answers_are_plain_data_that_agree_with_each_other(nlp, preset, texts):
    ents = [ent for doc in nlp.pipe(texts) for ent in doc.ents]
    assert sum(bool(ent._.kb_candidates) for ent in ents) > 15
    for ent in ents:
        scores = [candidate["score"] for candidate in ent._.kb_candidates]
        assert {ent._.kb_id} == {ent.kb_id_} == {token.ent_kb_id_ for token in ent}
        assert type(ent._.kb_reason) is str
        assert Reason(ent._.kb_reason)
        assert {type(score) for score in (ent._.kb_score, *scores)} == {float}
        assert scores == sorted(scores, reverse=True)
        if ent.kb_id_ != "NIL":
            assert ent._.kb_candidates[0] == {"id": ent.kb_id_, "score": ent._.kb_score}
        if preset != "paper":
            assert 0 <= ent._.kb_score <= 1


def test_links_do_not_depend_on_the_batch(nlp, texts, expected):
    assert_same(map(nlp, texts), expected)
    assert_same(nlp.pipe(texts[::-1], batch_size=5), expected[::-1])


def test_threads_get_the_serial_links(preset, pipeline_folder, texts, expected):
    unused = spacy.load(pipeline_folder(preset))
    with ThreadPoolExecutor(4) as pool:
        assert_same(pool.map(unused, texts), expected)


def test_a_saved_pipeline_can_be_moved(nlp, tmp_path, texts, expected):
    nlp.to_disk(tmp_path / "here")
    shutil.move(tmp_path / "here", tmp_path / "over there")
    assert_same(spacy.load(tmp_path / "over there").pipe(texts), expected)


def test_a_pipeline_survives_bytes(nlp, texts, expected):
    restored = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert_same(restored.pipe(texts), expected)


def test_a_pipeline_survives_pickling(nlp, texts, expected):
    assert_same(pickle.loads(pickle.dumps(nlp)).pipe(texts), expected)


def test_the_components_can_be_sourced(preset, pipeline_folder, texts, expected):
    source, nlp = spacy.load(pipeline_folder(preset)), spacy.blank("en")
    for name in source.pipe_names:
        nlp.add_pipe(name, source=source)
    assert_same(nlp.pipe(texts), expected)


def test_links_survive_what_spacy_does_to_docs(nlp):
    doc = nlp(TEXT)
    wanted = answers(doc.ents)
    docbin = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    json = doc.to_json(["kb_id", "kb_score", "kb_reason", "kb_candidates"])
    copies = [
        next(DocBin(store_user_data=True).from_bytes(docbin).get_docs(spacy.blank("en").vocab)),
        Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes()),
        Doc(spacy.blank("en").vocab).from_json(json),
        pickle.loads(pickle.dumps(doc)),
        doc.copy(),
        doc[1:].as_doc(copy_user_data=True),
        Doc.from_docs([nlp("Nothing here."), doc]),
        spacy.pipeline.functions.merge_entities(doc),
    ]
    assert len(wanted) == 3
    assert [answers(copy.ents) for copy in copies] == [wanted] * len(copies)


def test_nothing_but_the_links_is_touched(nlp):
    doc = nlp.make_doc(TEXT)
    doc.set_ents([Span(doc, 2, 4, "PERSON", span_id="mine")], default="missing")
    doc.user_data["note"] = 1
    columns = ["ORTH", "ENT_IOB", "ENT_TYPE", "ENT_ID", "SENT_START"]
    before = doc.to_array(columns).tolist()
    nlp.get_pipe(LINKER)(doc)
    assert doc.ents[0].kb_id_
    assert (doc.to_array(columns).tolist(), doc.user_data["note"]) == (before, 1)


def test_empty_inputs(nlp):
    assert list(nlp.pipe([])) == []
    assert [doc.ents for doc in nlp.pipe(["", " ", "\n\n", "no names"])] == [()] * 4
    assert nlp("").ents == ()
    assert nlp.get_pipe(LINKER).predict([]) == []


AWKWARD = [
    "{Michael. Collins} crosses a sentence boundary.",
    "\n" * 1000 + "{Portland}",
    "x7" * 2500 + " {Portland}",
    "{" + "Michael Collins and " * 150 + "Portland}",
    "{\u200b} has no word pieces, { } is blank, {} is empty and {?} is a mark.",
    "{SEP} and {MASK} went to {Portland} [SEP].",
    "[[{Portland}]] {[Georgia]} ][",
    "{Po\u0301rtland}\u0301 e\u0301 😀 {Georgia}",
    "{Portland}ers and South{Georgia}",
    "{Портленд} {波特兰}和{Portland}",
    "\ud800 {Portland} \0",
    "{}",
    "{ }",
]


def test_awkward_text_gets_an_answer_and_disturbs_no_other_document(nlp, marked):
    core, plain = nlp.get_pipe(LINKER).core, marked("He flew from {Portland} to {Georgia}.")
    (wanted,) = core.link([plain])
    documents = [document for text in AWKWARD for document in (marked(text), plain)]
    linked = list(core.link(documents))
    for document, links in zip(documents, linked, strict=True):
        for mention, link in zip(document.mentions, links, strict=True):
            name = document.name(mention)
            assert -2 < link.score < 11
            if name in ("Portland", "Po\u0301rtland", "Georgia", "[Georgia]"):
                assert any(name[-4:-1] in id for id, _ in link.candidates)
            elif len(name) < 5:
                assert (link.entity, link.reason) == ("NIL", "no_candidate")
    for links in linked[1::2]:
        assert [x.score for x in links] == pytest.approx([x.score for x in wanted], abs=1e-3)


def test_awkward_text_can_be_added_and_given_candidates(nlp, marked):
    documents = [marked(text.replace("}", "|odd}")) for text in AWKWARD]
    core, _ = nlp.get_pipe(LINKER).core.add(documents, [Entity("odd", description="Unusual")])
    asked = [
        Document("", d.text, tuple(Mention(m.start, m.end, None, ("odd",)) for m in d.mentions))
        for d in documents
    ]
    for document in asked:
        for link in next(core.link([document])):
            assert [id for id, _ in link.candidates] == ["odd"]
            assert -2 < link.score < 11


def test_overlapping_and_equal_spans_are_all_linked(nlp):
    grouped = with_core(nlp.get_pipe(LINKER).core, spans_key="names")
    doc = grouped.make_doc(TEXT)
    bounds = [(2, 4), (3, 4), (2, 4), (14, 15), (3, 6), (5, 5)]
    doc.spans["names"] = [Span(doc, *pair, "NAME", span_id="mine") for pair in bounds]
    spans = list(grouped(doc).spans["names"])
    assert [(span.start, span.end, span.id_) for span in spans] == [(*b, "mine") for b in bounds]
    assert all(span.kb_id_ and span._.kb_reason for span in spans)
    assert answers(spans[:1]) == answers(spans[2:3])
    assert "portland" in spans[3]._.kb_candidates[0]["id"]
    assert not any(token.ent_kb_id for token in doc)


def test_the_threshold_can_be_overridden(nlp, as_doc, marked):
    core, document = nlp.get_pipe(LINKER).core, marked("Off to {Portland}.")
    for threshold, is_linked in ((0.0, True), (99.0, False)):
        other = with_core(core, threshold=threshold)
        (ent,) = other(as_doc(other, document)).ents
        assert (ent.kb_id_ != "NIL", bool(ent._.kb_candidates)) == (is_linked, True)


def test_edits_take_effect_and_leave_the_old_linker_alone(nlp, marked, as_doc):
    core = nlp.get_pipe(LINKER).core
    before = {name: array.tobytes() for name, array in core.arrays()}
    edited = with_core(core)
    linker, document = edited.get_pipe(LINKER), marked("The poet {Zelda Quill|zq} wrote odes.")

    def candidates():
        return [c["id"] for c in edited(as_doc(edited, document)).ents[0]._.kb_candidates]

    assert candidates() == []
    linker.add([as_doc(edited, document, labelled=True), marked("{Zelda Quill|zq} rhymes.")])
    assert candidates() == ["zq"]
    linker.merge("jaguar-cars", "zq")
    assert candidates() == ["jaguar-cars"]
    linker.remove("jaguar-cars")
    assert candidates() == []
    assert {name: array.tobytes() for name, array in core.arrays()} == before


def test_an_explanation_is_of_the_answer_given(nlp):
    for ent in nlp(TEXT).ents:
        explanation = nlp.get_pipe(LINKER).explain(ent)
        assert (explanation.mention, explanation.entity) == (ent.text, ent.kb_id_)
        assert [c.id for c in explanation.candidates] == [c["id"] for c in ent._.kb_candidates]
        assert ent.text in str(explanation)


def test_nlp_evaluate_scores_the_gold_spans(nlp, as_doc, test_documents):
    gold = [as_doc(nlp, document, labelled=True) for document in test_documents[:30]]
    scores = nlp.evaluate([Example(nlp.make_doc(doc.text), doc) for doc in gold])
    linker = nlp.get_pipe(LINKER)
    linked = linker.pipe(as_doc(nlp, document) for document in test_documents[:30])
    right = [
        ent.kb_id_ == label.kb_id_
        for doc, reference in zip(linked, gold, strict=True)
        for ent, label in zip(doc.ents, reference.ents, strict=True)
        if label.kb_id_
    ]
    assert scores["namesake_accuracy"] == pytest.approx(sum(right) / len(right))
    assert scores.keys() >= nlp.get_pipe_meta(LINKER).default_score_weights.keys()
    assert scores["namesake_most_probable_sense"]["accuracy"] > 0


def test_memory_zones_leave_nothing_behind(nlp):
    def link(number):
        with nlp.memory_zone():
            doc = nlp(f"Word{number} and word{number}x saw Portland.")
            return doc.ents[0].kb_id_, len(doc.ents[0]._.kb_candidates)

    link(0)
    strings = len(nlp.vocab.strings)
    assert all(id and candidates == 3 for id, candidates in map(link, range(1, 10)))
    assert len(nlp.vocab.strings) == strings


@pytest.mark.slow
def test_memory_levels_off_with_ever_new_strings(nlp):
    # A cache with a limit levels off too, but only after tens of thousands of strings.
    nlp(TEXT)
    kind = type(lru_cache(len))
    caches = [each for each in gc.get_objects() if type(each) is kind]
    bounded = [cache for cache in caches if cache.cache_info().maxsize]

    def link(batches, pipe):
        for batch in batches:
            with nlp.memory_zone():
                list(pipe(f"w{batch}x{i} Qq{batch}z{i} Collins in Georgia" for i in range(50)))
        for cache in bounded:
            cache.cache_clear()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        link(range(40), nlp.tokenizer.pipe)  # spaCy's own tables grow for a while.
        warm, later = link(range(40, 45), nlp.pipe), link(range(45, 65), nlp.pipe)
    finally:
        tracemalloc.stop()
    assert later - warm < 50_000
