import pickle
from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Span

from spacy_namesake import Entity, NamesakeError

FINDER, LINKER = "namesake_finder", "namesake_linker"
NAMES = ["Michael Collins", "George Washington", "Acme Inc", "IT", "Will", "Bank", "Bank of York"]


@pytest.fixture(scope="module")
def core(core_linker, kb_of):
    return replace(core_linker("fast"), kb=kb_of({name: [name] for name in [*NAMES, "李娜"]}))


def pipeline(core, lang="en"):
    nlp = spacy.blank(lang)
    nlp.add_pipe(FINDER)
    nlp.add_pipe(LINKER, config={"preset": "fast"}).core = core
    return nlp


@pytest.fixture(scope="module")
def nlp(core):
    return pipeline(core)


def marks(doc):
    text = doc.text
    for ent in reversed(doc.ents):
        text = f"{text[: ent.start_char]}{{{ent.text}}}{text[ent.end_char :]}"
    return text


@pytest.mark.parametrize(
    "text",
    [
        "{Michael Collins}'s book is at the {Bank of York}, not the river bank.",
        "{MICHAEL COLLINS} and {Collins} but not Collinsville",
        "{Phil Collins} sang. {Kelly Collins} and {Sally Collins} met {Will Collins}.",
        "I met {McCoy Collins} and {P. Collins} on {Collins Street}.",
        "Later {Collins} wrote. Eventually {Collins} left. When {Collins} came, it rained.",
        'He said: "Yesterday {Collins} won." On Monday {Collins} lost.',
        "Astronaut {Michael Collins} read about {George Washington Carver}.",
        "It was {IT}. Will you ask {Will}?",
        "They sued {Acme Inc.} today.",
    ],
)
def test_names_are_found_whole(nlp, text):
    assert marks(nlp(text.replace("{", "").replace("}", ""))) == text


def test_a_stranger_with_a_known_surname_is_not_linked(nlp):
    assert [ent.kb_id_ for ent in nlp("Phil Collins sang.").ents] == ["NIL"]


def test_other_languages(core):
    assert marks(pipeline(core, "de")("Dem Piloten Collins Glück")) == "Dem Piloten {Collins} Glück"
    assert marks(pipeline(core, "zh")("昨天李娜赢了")) == "昨天{李娜}赢了"


def test_entities_that_are_there_stay(nlp):
    doc = nlp.make_doc("Michael Collins met George Washington")
    doc.set_ents([Span(doc, 0, 1, "PERSON")], default="missing")
    for _ in range(2):
        labelled = [(ent.text, ent.label_) for ent in nlp(doc).ents]
        assert labelled == [("Michael", "PERSON"), ("George Washington", "NAME")]


def test_it_follows_edits(core):
    nlp = pipeline(core)
    nlp.get_pipe(LINKER).add(entities=[Entity("zq", "Zelda Quill")])
    nlp.get_pipe(LINKER).remove("Michael Collins")
    assert marks(nlp("Zelda Quill met Michael Collins")) == "{Zelda Quill} met Michael Collins"


def test_a_sourced_finder_reads_the_linker_of_its_new_pipeline(core, kb_of):
    nlp = spacy.blank("en")
    nlp.add_pipe(FINDER, source=pipeline(core))
    nlp.add_pipe(LINKER).core = replace(core, kb=kb_of({"zq": ["Zelda Quill"]}))
    assert marks(nlp("Zelda Quill met Michael Collins")) == "{Zelda Quill} met Michael Collins"


def test_it_works_while_the_linker_is_disabled(pipeline_folder):
    nlp = spacy.load(pipeline_folder("fast"), disable=[LINKER])
    assert [(ent.text, ent.kb_id_) for ent in nlp("To Portland").ents] == [("Portland", "")]


def test_it_names_the_linker_that_it_lacks():
    nlp = spacy.blank("en")
    nlp.add_pipe(FINDER, config={"linker": "people"})
    nlp.add_pipe(LINKER)
    with pytest.raises(NamesakeError, match="called 'people'"):
        nlp("Ann")


TEXT, MARKED = "Ann met Michael Collins", "Ann met {Michael Collins}"


def test_it_survives_renaming_its_linker(core, tmp_path):
    nlp = pipeline(core)
    nlp.rename_pipe(LINKER, "people")
    nlp.rename_pipe(FINDER, "names")
    nlp.to_disk(tmp_path)
    assert marks(nlp(TEXT)) == marks(spacy.load(tmp_path)(TEXT)) == MARKED


def test_both_components_can_be_sourced_under_new_names(core):
    source, nlp = pipeline(core), spacy.blank("en")
    nlp.add_pipe(FINDER, source=source)
    nlp.add_pipe(LINKER, name="people", source=source).add(entities=[Entity("zq", "Zelda Quill")])
    assert marks(nlp(f"{TEXT} and Zelda Quill")) == f"{MARKED} and {{Zelda Quill}}"


def test_a_pickled_finder_asks_the_pickled_linker(core):
    nlp = pickle.loads(pickle.dumps(pipeline(core)))
    nlp.get_pipe(LINKER).add(entities=[Entity("zq", "Zelda Quill")])
    assert marks(nlp(f"{TEXT} and Zelda Quill")) == f"{MARKED} and {{Zelda Quill}}"
