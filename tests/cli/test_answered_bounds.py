"""An answer comes back with its own bounds, and goes to no other mention."""

import json

import pytest
import spacy

from spacy_namesake import Entity, Mention, learn
from spacy_namesake.pipeline import folders

CAR, BANK = "He drove a Jaguar E-Type to see the old boy.", "The Bank of England met."
TEI = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>%s</p></body></text></TEI>'


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory, marked):
    nlp = folders.new_pipeline("fast")
    linker = folders.linker_in(nlp)
    names = {"maker": "Jaguar", "model": "Jaguar E-Type", "bank": "Bank of England"}
    linker.fit(entities=[Entity(id, name) for id, name in (names | {"bo": "Bo Lind"}).items()])
    nested = marked("The {Bank of England|bank} met.")
    nested = nested.with_mentions([*nested.mentions, Mention(12, 19)])
    linker.learn([marked("He drove a {Jaguar|maker} E-Type to see {the old boy|bo}."), nested])
    folders.save(nlp, path := tmp_path_factory.mktemp("bounds") / "linker")
    return path


@pytest.fixture
def linked(namesake, pipeline, tmp_path, json_lines):
    def link(*rows):
        file = tmp_path / "texts.jsonl"
        file.write_text("\n".join(map(json.dumps, rows)))
        return [
            [
                (row["text"][m["start"] : m["end"]], m["entity"], m["reason"])
                for m in row["mentions"]
            ]
            for row in json_lines(namesake("link", pipeline, file).out)
        ]

    return link


def test_on_raw_text(linked, pipeline):
    expected = [("Jaguar", "maker", "answered"), ("the old boy", "bo", "answered")]
    assert linked({"text": CAR}) == [expected]
    doc = spacy.load(pipeline)(CAR)
    assert [(ent.text, ent.kb_id_, ent._.kb_reason) for ent in doc.ents] == expected


def test_given_spans_are_corrected_and_keep_their_fields(namesake, pipeline, json_lines):
    row = {"text": CAR, "mentions": [{"start": 11, "end": 24, "text": "Jaguar E-Type", "n": 7}]}
    [row] = json_lines(namesake("link", pipeline, "-", stdin=json.dumps(row).encode()).out)
    assert row["mentions"] == [
        {"start": 11, "end": 17, "text": "Jaguar", "n": 7}
        | {"entity": "maker", "score": 1, "reason": "answered"}
    ]


@pytest.mark.parametrize("key", [None, "names"])
def test_the_component_corrects_another_components_spans(pipeline, key):
    nlp = spacy.load(pipeline, exclude=["namesake_finder"])
    nlp.get_pipe("namesake_linker").spans_key = key
    doc = nlp.make_doc(CAR)
    doc.ents = doc.spans["names"] = [doc.char_span(11, 24, "PRODUCT")]
    spans = nlp(doc).spans[key] if key else nlp(doc).ents
    assert [(s.text, s.label_, s.kb_id_) for s in spans] == [("Jaguar", "PRODUCT", "maker")]


def test_a_nested_name_keeps_its_own_link_in_any_batch(linked):
    outer, inner = {"start": 4, "end": 19}, {"start": 12, "end": 19}
    [alone] = linked({"text": BANK, "mentions": [inner]})
    assert [(name, reason == "answered") for name, _, reason in alone] == [("England", False)]
    together = linked(
        {"text": BANK, "mentions": [outer, inner]}, {"text": BANK, "mentions": [inner]}
    )
    assert together == [[("Bank of England", "bank", "answered"), *alone], alone]


def test_the_core_gives_an_answer_only_to_its_very_span(pipeline, marked):
    core = folders.load(pipeline)[1].core
    [[link]] = core.link([marked("He drove a {Jaguar E-Type} to see the old boy.")])
    assert (link.entity, link.reason) == ("model", "name_only")


def test_an_answer_that_is_given_again_with_other_bounds_is_moved(pipeline, marked):
    wider = marked("He drove {a Jaguar|maker} E-Type to see the old boy.")
    core = learn(folders.load(pipeline)[1].core, [wider])[0]
    assert core.labels(marked("He drove a {Jaguar} E-Type to see {the old boy}.")) == [None, "bo"]


def test_tei_that_disagrees_with_an_answer_is_reported_and_left(namesake, pipeline, tmp_path):
    source, output = tmp_path / "letter.xml", tmp_path / "linked.xml"
    tags = 'He drove a <name>Jaguar E-Type</name> to see <name ref="#cy">the old boy</name>.'
    source.write_text(TEI % tags)
    printed = namesake("link", pipeline, source, "--output", output).err
    assert "'Jaguar E-Type' is left as it is, but your answer marks 'Jaguar'" in printed
    assert "'the old boy' is left as it is, but your answer is bo, and not cy" in printed
    assert output.read_text() == source.read_text()


def test_tei_gets_tags_for_answers_on_request(namesake, pipeline, tmp_path):
    source, output = tmp_path / "letter.xml", tmp_path / "linked.xml"
    source.write_text(TEI % CAR)
    namesake("link", pipeline, source, "--output", output, "--tag-names")
    tags = [f'<name ref="#{id}" cert="high">' for id in ("maker", "bo")]
    assert output.read_text() == TEI % (
        "He drove a {}Jaguar</name> E-Type to see {}the old boy</name>.".format(*tags)
    )
