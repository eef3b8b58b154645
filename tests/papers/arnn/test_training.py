from dataclasses import replace

import numpy as np
import pytest
import torch

from spacy_namesake import NIL, Entity, NamesakeError, build, evaluate
from spacy_namesake.encoding.base import unit
from spacy_namesake.kb.profiles import Profiles


@pytest.fixture(scope="module")
def linker(namesakes, narrow):
    return build(namesakes, narrow(width=32, epochs=30, skip_gram_epochs=30))[0]


def first_link(linker, document):
    return next(linker.link([document]))[0]


def test_it_beats_the_most_probable_sense(core_linker, test_documents):
    evaluation = evaluate(core_linker("arnn"), test_documents)
    assert evaluation.metrics()["micro_p_at_1"] > evaluation.baseline_metrics()["micro_p_at_1"]


def test_context_decides_and_only_bearers_are_candidates(linker, marked):
    assert first_link(linker, marked("A probe saw a crater on {Mercury}.")).entity == "planet"
    link = first_link(linker, marked("{Mercury} is a toxic liquid."))
    assert [id for id, _ in link.candidates] == [link.entity, "planet"] == ["metal", "planet"]
    assert first_link(linker, marked("{Mercury Records} is toxic.")).reason == "no_candidate"


def test_a_given_list_replaces_the_bearers(linker, marked):
    document = marked("A myth of love: the temple of {Mercury}.")
    mention = replace(document.mentions[0], candidates=("goddess", "metal", "unknown"))
    link = first_link(linker, replace(document, mentions=(mention,)))
    assert [id for id, _ in link.candidates] == ["goddess", "metal"]


def test_the_threshold_gives_nil(linker, marked):
    document = marked("{Mercury} is a toxic liquid.")
    assert next(linker.link([document], threshold=1.01))[0].entity == NIL


def test_each_gru_reads_a_mention_once(linker, namesakes, monkeypatch):
    monkeypatch.setattr("spacy_namesake.papers.arnn.encoder._PAIRS_AT_ONCE", 1)
    read = []
    gru = linker.observer.encoder.network.grus[0]
    with gru.register_forward_pre_hook(lambda _, inputs: read.append(len(inputs[0]))):
        links = [link for own in linker.link(namesakes) for link in own]
    assert sum(read) == len(links) < sum(len(link.candidates) for link in links)
    assert [link.entity for link in links] == [d.mentions[0].entity for d in namesakes]


def test_an_added_entity_is_told_from_its_namesakes(linker, marked):
    edited, _ = linker.add([marked("The myth and temple of {Mercury|god}.")])
    assert first_link(edited, marked("A statue of {Mercury} in a temple.")).entity == "god"
    assert first_link(edited, marked("A probe saw a crater on {Mercury}.")).entity == "planet"


def test_a_list_alone_builds(narrow, marked):
    entities = [Entity("a", "Ann"), Entity("b", "Bob"), Entity("c", "Bob")]
    linker, _ = build([], narrow(), entities=entities)
    links = next(linker.link([marked("{Ann} met {Bob}.")]))
    assert [(link.entity, link.reason) for link in links] == [
        ("a", "name_only"),
        (NIL, "below_threshold"),
    ]


def test_one_entity_builds(namesakes, narrow):
    assert first_link(build(namesakes[:1], narrow())[0], namesakes[1]).entity == "planet"


@pytest.mark.parametrize(
    "change", [{"attention": False}, {"corruption": "all_entity"}, {"skip_gram_epochs": 0}]
)
def test_each_variant_is_seeded_and_its_own(namesakes, narrow, change):
    state = torch.get_rng_state()
    usual, once, again = (
        list(build(namesakes, narrow(**arnn))[0].link(namesakes)) for arnn in ({}, change, change)
    )
    assert usual != once == again
    assert torch.equal(state, torch.get_rng_state())


def test_adapting_keeps_what_the_new_corpus_never_shows(
    pipeline_folder, core_linker, small_config, narrow, marked, train_documents
):
    settings = narrow(**small_config("arnn")["settings"]["arnn"], skip_gram_epochs=0)
    bare = [marked("{Jaguar|jaguar-cars}"), marked("{Jaguar|new} zzz")]
    adapted, _ = build(bare, settings.updated({"encoder": {"name": str(pipeline_folder("arnn"))}}))
    earlier = core_linker("arnn")
    assert len(adapted.kb) == 2
    assert len(adapted.observer.encoder.vocabulary) == len(earlier.observer.encoder.vocabulary) + 1
    ours, theirs = (
        unit(Profiles.of(e.kb, e.kb.find(["jaguar-cars"])).vectors("context"))[0]
        for e in (adapted, earlier)
    )
    assert ours @ theirs > 0.8
    words = [e.observer.encoder.network.words.weight[1:].detach() for e in (adapted, earlier)]
    places = adapted.observer.encoder.vocabulary.ids(earlier.observer.encoder.vocabulary.hashes)
    assert np.array_equal(words[0][places - 1], words[1])


def test_what_cannot_be_adapted_is_refused(namesakes, narrow, pipeline_folder, tmp_path):
    for folder, message in ((tmp_path, "nothing to adapt"), (pipeline_folder("arnn"), "width")):
        with pytest.raises(NamesakeError, match=message):
            build(namesakes, narrow().updated({"encoder": {"name": str(folder)}}))
