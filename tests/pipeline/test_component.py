"""The linker's options and life cycle, which are the same for every config."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
from spacy.cli import app
from spacy.tokens import DocBin, Span
from spacy.training import Example
from typer.testing import CliRunner

from spacy_namesake import Entity, NamesakeError, Settings, audit
from spacy_namesake.pipeline.sources import as_documents
from spacy_namesake.settings import PRESETS

LINKER = "namesake_linker"
TEXT = "In 1969 Michael Collins orbited the Moon in Apollo 11."
ASTRONAUT = "michael-collins-astronaut"


@pytest.fixture
def pipeline(core_linker):
    def make(**config):
        nlp = spacy.blank("en")
        nlp.add_pipe(LINKER, config={"preset": "fast"} | config).core = core_linker("fast")
        return nlp

    return make


def tagged(nlp, kb_id="", more=""):
    doc = nlp.make_doc(TEXT + more)
    doc.ents = [Span(doc, 1, 2, "DATE"), Span(doc, 2, 4, "PERSON", kb_id=kb_id)]
    return doc


def summary(doc):
    return [(ent.kb_id_, ent._.kb_reason) for ent in doc.ents]


def test_dates_and_numbers_are_skipped_by_default(pipeline):
    nlp = pipeline()
    doc = nlp(tagged(nlp))
    assert summary(doc) == [("NIL", "discarded"), (ASTRONAUT, "matched")]
    assert (doc.ents[0]._.kb_score, doc.ents[0]._.kb_candidates) == (None, [])
    nlp = pipeline(labels_discard=["PERSON"])
    assert summary(nlp(tagged(nlp))) == [("NIL", "no_candidate"), ("NIL", "discarded")]


@pytest.mark.parametrize(
    ("config", "before", "after"),
    [
        ({}, "theirs", ("theirs", "kept")),
        ({}, "NIL", (ASTRONAUT, "matched")),
        ({"overwrite": True}, "theirs", (ASTRONAUT, "matched")),
        ({"overwrite": True, "labels_discard": ["PERSON"]}, "theirs", ("theirs", "kept")),
    ],
)
def test_ids_from_other_components(pipeline, config, before, after):
    nlp = pipeline(**config)
    doc = nlp(tagged(nlp, before))
    assert summary(doc)[1] == after
    assert summary(nlp(doc))[1] == after


def test_a_missing_span_group_stays_missing(pipeline):
    nlp = pipeline(spans_key="names")
    doc = nlp(tagged(nlp))
    assert (dict(doc.spans), summary(doc)) == ({}, [("", None)] * 2)


def test_predict_changes_nothing(pipeline):
    nlp = pipeline()
    doc = tagged(nlp)
    before = doc.to_bytes()
    predictions = nlp.get_pipe(LINKER).predict([doc])
    assert doc.to_bytes() == before
    nlp.get_pipe(LINKER).set_annotations([doc], predictions)
    assert doc.ents[1].kb_id_ == ASTRONAUT


def test_pipe_is_lazy_and_batches_documents(pipeline):
    nlp = pipeline()
    docs = iter([tagged(nlp) for _ in range(7)])
    assert next(nlp.get_pipe(LINKER).pipe(docs, batch_size=3)).ents[1].kb_id_ == ASTRONAUT
    assert len(list(docs)) == 4


def test_a_linker_with_no_kb_says_what_to_do_even_after_saving(pipeline, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe(LINKER)
    pipeline().to_disk(tmp_path)
    nlp.to_disk(tmp_path)
    nlp.initialize()
    for empty in (nlp, spacy.load(tmp_path), pipeline().from_bytes(nlp.to_bytes())):
        with pytest.raises(NamesakeError, match=r"no knowledge base.*\.fit\(docs\)"):
            empty("Hello")
        with pytest.raises(NamesakeError, match="no knowledge base"):
            list(empty.pipe(["Hello"]))


def test_the_error_handler_gets_the_batch_and_the_stream_goes_on(pipeline, monkeypatch):
    monkeypatch.setattr("spacy_namesake.text.batch.MAX_DOCUMENT_LENGTH", len(TEXT))
    nlp, failures = pipeline(), []
    nlp.set_error_handler(lambda name, pipe, docs, error: failures.append((name, docs, error)))
    long = nlp.make_doc(TEXT * 2)
    long.ents = [Span(long, 2, 4, "PERSON")]
    assert [doc.text for doc in nlp.pipe([long, tagged(nlp)], batch_size=1)] == [TEXT]
    assert nlp(long) is long
    assert [(name, docs) for name, docs, _ in failures] == [(LINKER, [long])] * 2
    assert "Split it" in str(failures[0][2])


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_its_config_file(preset):
    assert spacy.blank("en").add_pipe(LINKER, config={"preset": preset}).settings == Settings.load(
        preset
    )


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"preset": "configs/fast.cfg"}, "no preset 'configs/fast.cfg'"),
        ({"settings": {"kb": {"size": 1}}}, "kb.size"),
        ({"backend": "gpu"}, "'gpu' is no back end"),
    ],
)
def test_a_bad_config_fails_when_the_pipe_is_added(config, message):
    with pytest.raises(NamesakeError, match=message):
        spacy.blank("en").add_pipe(LINKER, config=config)


def test_a_saved_pipeline_does_not_need_its_encoders_folder(tiny_bert, tmp_path, train_documents):
    encoder = shutil.copytree(tiny_bert, tmp_path / "encoder")
    settings = {"encoder": {"name": str(encoder)}, "tuning": {"steps": 0}}
    nlp = spacy.blank("en")
    nlp.add_pipe(LINKER, config={"preset": "paper", "settings": settings}).fit(train_documents)
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(encoder)
    loaded = spacy.load(tmp_path / "pipeline")
    assert (
        loaded(tagged(loaded)).ents[1]._.kb_candidates == nlp(tagged(nlp)).ents[1]._.kb_candidates
    )
    assert loaded.get_pipe(LINKER).to_bytes() == nlp.get_pipe(LINKER).to_bytes()


def test_fit_replaces_the_kb_and_accounts_for_every_name(pipeline):
    nlp = pipeline()
    linker, docs = nlp.get_pipe(LINKER), [tagged(nlp, id, f" {id}") for id in ("mc", "NIL", "")]
    counts = linker.fit(doc for doc in docs)
    assert (counts.entities, counts.examples, counts.strangers, counts.unlabelled) == (1, 1, 1, 1)
    assert [c["id"] for c in nlp(tagged(nlp)).ents[1]._.kb_candidates] == ["mc"]


def test_labelled_data_comes_in_any_form(pipeline, tmp_path):
    nlp = pipeline()
    linker, doc = nlp.get_pipe(LINKER), tagged(nlp, "mc")
    DocBin(docs=[doc]).to_disk(tmp_path / "train.spacy")
    for source in (doc, [doc], DocBin(docs=[doc]), tmp_path / "train.spacy"):
        assert linker.add(source).examples == 1
    assert linker.add(entities=Entity("zq", "Zelda Quill")).listed == 1
    assert linker.add([]).entities == len(linker.core.kb)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "would be empty"),
        ({"docs": []}, "would be empty"),
        ({"docs": ["Some text"]}, "Item 1 of the labelled data is a str"),
        ({"entities": [{"id": "a"}]}, "holds a dict"),
    ],
)
def test_a_refused_fit_keeps_the_old_kb(pipeline, arguments, message):
    nlp = pipeline()
    with pytest.raises(NamesakeError, match=message):
        nlp.get_pipe(LINKER).fit(**arguments)
    assert nlp(tagged(nlp)).ents[1].kb_id_ == ASTRONAUT


def test_initialize_fits_on_the_examples_unless_there_is_a_kb(pipeline):
    empty, fitted = spacy.blank("en"), pipeline()
    empty.add_pipe(LINKER, config={"preset": "fast"})
    for nlp in (empty, fitted):
        nlp.initialize(lambda nlp=nlp: [Example(nlp.make_doc(TEXT), tagged(nlp, "mc"))])
    assert "mc" in empty.get_pipe(LINKER).core.kb
    assert "mc" not in fitted.get_pipe(LINKER).core.kb


LISTED = [Entity("ada", "Ada Quill"), Entity("bo", "Bo Quill")]
TEXTS = [f"Ada Quill proved theorem {n} in Zanzibar. Quill is a mathematician." for n in range(4)]


@pytest.mark.parametrize("has_finder", [True, False])
def test_fit_learns_from_raw_texts_and_keeps_their_words_out_of_the_vocabulary(has_finder):
    nlp = spacy.blank("xx")
    if has_finder:
        nlp.add_pipe("namesake_finder")
    linker = nlp.add_pipe(LINKER, "mine", config={"preset": "fast"})
    taught = linker.fit(entities=LISTED, texts=iter(TEXTS)).taught
    assert (taught.documents, taught.entities) == (4, 1)
    assert "Zanzibar" not in nlp.vocab.strings
    assert len(nlp.pipe_names) == 1 + has_finder


def test_initialize_reads_the_configs_list_and_texts(tmp_path):
    (tmp_path / "list.csv").write_text("id,name\nada,Ada Quill\n")
    (tmp_path / "text.txt").write_text(TEXTS[0])
    paths = {
        "paths.entities": str(tmp_path / "list.csv"),
        "paths.texts": str(tmp_path / "text.txt"),
    }
    config = spacy.util.load_config(config_file("fast"), paths)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    nlp.initialize()
    kb = nlp.get_pipe(LINKER).core.kb
    assert kb[kb.rows].documents.tolist() == [1]


def test_an_answer_comes_back_until_it_is_retracted():
    nlp = spacy.blank("en")
    linker = nlp.add_pipe(LINKER, "other", config={"preset": "fast"})
    linker.fit(entities=[Entity("mc", "Michael Collins"), *LISTED])
    linker.learn(tagged(nlp, "NIL"), texts=TEXTS)
    assert summary(nlp(tagged(nlp)))[1] == ("NIL", "answered")
    linker.retract(tagged(nlp))
    assert summary(nlp(tagged(nlp)))[1][1] != "answered"


def test_retracting_one_mention_spares_its_context(pipeline, marked):
    linker = pipeline().get_pipe(LINKER)
    linker.add(both := marked("{Ada Quill|ada} met {Bo Quill|bo}."))
    assert linker.retract(marked("{Ada Quill|NIL} met {Bo Quill}.")) == 1
    assert linker.core.labels(both) == [None, "bo"]


def test_a_docs_date_and_labels_reach_the_linker():
    nlp = spacy.blank("xx")
    linker = nlp.add_pipe(LINKER, config={"preset": "fast"})
    linker.fit(
        entities=[
            Entity("elder", "Ada Quill", type="person", born="1800", died="1860"),
            Entity("younger", "Ada Quill", type="person", born="1950"),
            Entity("ship", "Ada Quill", type="organization"),
        ]
    )

    def best(label, **user_data):
        doc = nlp.make_doc("Ada Quill arrived.")
        doc.ents, doc.user_data = [Span(doc, 0, 2, label)], user_data
        return nlp(doc).ents[0]._.kb_candidates[0]["id"]

    assert [best("PERSON", date=year) for year in ("1840", "1990")] == ["elder", "younger"]
    assert best("PERSON", involves=["younger"]) == "younger"
    assert best("ORG") == "ship"


def test_audit_and_discover_take_docs(pipeline, as_doc, marked, train_documents):
    nlp = pipeline()
    linker = nlp.get_pipe(LINKER)
    labelled = [as_doc(nlp, document, labelled=True) for document in train_documents[:60]]
    assert linker.audit(labelled) == audit(linker.core, as_documents(labelled, None))

    texts = [f"The poet {{Zelda Quill}} read her odes and sonnets in {year}." for year in range(4)]
    (proposal,) = linker.discover(as_doc(nlp, marked(text)) for text in texts)
    assert linker.add(proposal.documents).examples == 4


def test_unlabelled_gold_gives_no_scores(pipeline):
    nlp = pipeline()
    assert "namesake_accuracy" not in nlp.evaluate([Example(nlp.make_doc(TEXT), tagged(nlp))])


def test_edits_from_several_threads_are_all_kept(pipeline):
    linker, ids = pipeline().get_pipe(LINKER), [f"new{i}" for i in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda id: linker.add(entities=[Entity(id, "Zelda")]), ids))
    assert all(id in linker.core.kb for id in ids)


@pytest.mark.parametrize(
    "preset", [p if p == "fast" else pytest.param(p, marks=pytest.mark.slow) for p in PRESETS]
)
def test_spacy_assemble_and_evaluate(
    preset, small_config, assets, as_doc, test_documents, tmp_path
):
    block = "--components.namesake_linker.settings"
    overrides = [
        f"{block}.{section}.{key}={json.dumps(value)}"
        for section, values in small_config(preset)["settings"].items()
        for key, value in values.items()
        if preset != "fast" and f"{key} =" in config_file(preset).read_text("utf8")
    ]
    train = f"--paths.train={assets / 'train.jsonl'}"
    run_spacy("assemble", config_file(preset), tmp_path / "out", train, *overrides)

    gold = [as_doc(spacy.blank("en"), d, labelled=True) for d in test_documents[:20]]
    DocBin(docs=gold).to_disk(tmp_path / "gold.spacy")
    run_spacy("evaluate", tmp_path / "out", tmp_path / "gold.spacy", "-o", tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["namesake_candidate_recall"] > 0.8


def config_file(preset):
    return Path(__file__).parents[2] / "configs" / f"{preset}.cfg"


def run_spacy(*arguments):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments])
    assert result.exit_code == 0, (result.output, result.exception)
