from dataclasses import replace

import pytest

from spacy_namesake import NamesakeError, audit


def relabelled(document, old, new):
    mentions = (replace(m, entity=new) if m.entity == old else m for m in document.mentions)
    return replace(document, mentions=tuple(mentions))


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_wrong_label_is_flagged(core_linker, train_documents, marked, preset):
    text = "The probe went into orbit around {Mercury|freddie-mercury}, the planet nearest the Sun."
    wrong = marked(text, "wrong")
    linker = core_linker(preset).add([wrong])[0]
    result = audit(linker, [*train_documents, wrong])
    suspect = next(suspect for suspect in result.suspects if suspect.document == "wrong")
    assert (suspect.label, suspect.suggestion) == ("freddie-mercury", "mercury-planet")
    assert wrong.text[suspect.start : suspect.end] == "Mercury"
    assert "around [Mercury], the planet" in suspect.excerpt

    doubts = [suspect.doubt for suspect in result.suspects]
    assert doubts == sorted(doubts, reverse=True)
    assert len(doubts) < result.checked / 10


def test_a_mistyped_id_is_flagged(core_linker, train_documents, marked):
    wrong = marked("{Nirvana|amazon-river} released the album Nevermind with Kurt Cobain.", "wrong")
    result = audit(core_linker("fast").add([wrong])[0], [*train_documents, wrong])
    assert ("wrong", "nirvana-band") in [(s.document, s.suggestion) for s in result.suspects]


def test_a_rare_alias_is_not_flagged(core_linker, train_documents, marked):
    alias = marked("{Pen Cap Chew|nirvana-band} was an early name of the band.", "alias")
    result = audit(core_linker("fast"), [*train_documents, alias])
    assert "alias" not in [suspect.document for suspect in result.suspects]


def test_an_entity_with_two_ids_is_flagged(core_linker, train_documents):
    own = [d for d in train_documents if any(m.entity == "nirvana-band" for m in d.mentions)]
    train = [relabelled(d, "nirvana-band", "twin") if d in own[::3] else d for d in train_documents]
    twins = audit(core_linker("fast"), train).twins
    assert ("nirvana-band", "twin") in [(pair.keep, pair.other) for pair in twins]
    assert twins == sorted(twins, key=lambda pair: -pair.overlap)
    assert len(twins) <= 8


def test_examples_with_nothing_to_compare_are_counted_and_not_flagged(core_linker, marked):
    documents = [marked("{Zadok|a} met {Zadok|a} and {Bo|NIL}.", "1"), marked("{Zadok|b}.", "2")]
    for some, unchecked in (documents, 3), (documents[:1], 2):
        result = audit(core_linker("fast"), some)
        assert (result.checked, result.unchecked, result.suspects) == (0, unchecked, [])


def test_a_file_with_no_example_is_refused(core_linker, marked):
    with pytest.raises(NamesakeError, match="No mention is labelled"):
        audit(core_linker("fast"), [marked("{Zadok} met {Bo|NIL}.")])
