from dataclasses import replace

import numpy as np
import pytest

from spacy_namesake import (
    NamesakeError,
    Settings,
    build,
    calibrate,
    evaluate,
    read_labelled,
)

FAST = Settings.load("fast")


@pytest.fixture(scope="module")
def dev_documents(assets):
    return read_labelled(assets / "dev.jsonl").documents


def relabelled(documents, change):
    return [
        replace(d, mentions=tuple(replace(m, entity=change(m.entity)) for m in d.mentions))
        for d in documents
    ]


def test_scores_are_probabilities_with_no_dev_set(core_linker, test_documents):
    evaluation = evaluate(core_linker("fast"), test_documents)
    assert evaluation.metrics()["accuracy"] > evaluation.baseline_metrics()["accuracy"] + 0.05
    scores = np.array([judged.link.score for judged in evaluation.judged])
    is_right = np.array([judged.link.entity == judged.gold for judged in evaluation.judged])
    assert scores.mean() == pytest.approx(is_right.mean(), abs=0.06)
    assert evaluation.metrics()["calibration_error"] < 0.11
    assert is_right[scores > np.median(scores)].mean() > is_right.mean() + 0.1


def test_a_precision_raises_the_threshold_and_holds(core_linker, dev_documents, test_documents):
    plain = core_linker("fast")
    strict = calibrate(plain, dev_documents, 0.7)
    assert strict.settings.scorer.threshold >= plain.settings.scorer.threshold
    assert evaluate(strict, dev_documents).metrics()["precision"] >= 0.7
    before, after = (evaluate(x, test_documents).metrics() for x in (plain, strict))
    assert after["precision"] >= 0.7 > before["precision"]


def test_a_later_precision_can_lower_the_threshold_again(core_linker, dev_documents):
    strict = calibrate(core_linker("fast"), dev_documents, 0.7)
    lowered, plain = (calibrate(x, dev_documents, 0.5) for x in (strict, core_linker("fast")))
    assert lowered.settings == plain.settings
    assert lowered.settings.scorer.threshold < strict.settings.scorer.threshold


def test_a_precision_that_the_data_cannot_support_is_refused(core_linker, dev_documents):
    with pytest.raises(NamesakeError, match=r"cannot support a precision of 99\.9%"):
        calibrate(core_linker("fast"), dev_documents, 0.999)


def test_a_dev_set_full_of_strangers_makes_the_linker_wary(core_linker, dev_documents):
    plain = core_linker("fast")
    wary = calibrate(plain, relabelled(dev_documents, lambda id: id if id and id < "g" else "NIL"))
    links = [
        sum(link.entity != "NIL" for links in linker.link(dev_documents) for link in links)
        for linker in (plain, wary)
    ]
    assert links[1] < links[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precision": 95}, "For 95%, give 0.95"),
        ({"precision": 0.9}, "Give a dev set"),
        ({"dev": "unlabelled"}, "dev set has no labelled"),
    ],
)
def test_bad_options_are_refused(marked, options, message):
    if "dev" in options:
        options = {"dev": [marked("{Ann}")]}
    with pytest.raises(NamesakeError, match=message):
        build([marked("{Ann|a}")], FAST, **options)


def test_a_kb_that_would_be_empty_says_why(marked):
    with pytest.raises(NamesakeError, match=r"2 mentions of kb\.min_mentions"):
        build([marked("{Ann|a}")], Settings.load("paper"))


def test_data_in_several_parts_gives_the_same_entities(monkeypatch, core_linker, train_documents):
    monkeypatch.setattr("spacy_namesake.kb.intake._PART_MENTIONS", 150)
    whole, parts = core_linker("fast").kb, build(train_documents, FAST)[0].kb
    ids = whole.ids(whole.rows)
    assert len(parts) == len(ids)
    assert parts[parts.find(ids)].mentions.tolist() == whole[whole.rows].mentions.tolist()


@pytest.mark.parametrize("preset", ["fast", "default", "paper"])
def test_awkward_labelled_text_builds(small_config, marked, preset):
    texts = ["{Ann|a}", "{Ann|a}", "{ |b}", "{\u200b|b}", "un{Ann|c}ed [x] {}", "{Ann|c}" * 3]
    settings = Settings.load(preset).updated(small_config(preset)["settings"])
    linker, summary = build([*map(marked, texts), marked("")], settings)
    (link,) = next(linker.link([marked("Dear {Ann},")]))
    assert (summary.entities, {id for id, _ in link.candidates}) == (3, {"a", "c"})
    assert np.isfinite([score for _, score in link.candidates]).all()


def test_the_kb_holds_no_example_text(core_linker):
    stored = b"".join(array.tobytes() for _, array in core_linker("fast").arrays())
    assert b"Portland" in stored
    assert b"quarrymen" not in stored


@pytest.mark.slow
def test_one_entity_kbs_tell_their_entity_from_its_namesakes(train_documents, test_documents):
    ids = sorted({m.entity for d in train_documents for m in d.mentions if m.is_example})[::4]
    own, others = [], []
    for id in ids:
        examples = relabelled(train_documents, lambda label, id=id: label if label == id else None)
        linker, _ = build(examples, Settings.load("default"))
        for judged in evaluate(linker, test_documents).judged:
            if judged.link.candidates:
                (own if judged.gold == id else others).append(judged.link.entity == id)
    assert np.mean(own) > 0.5 > np.mean(others)
