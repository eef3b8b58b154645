from dataclasses import replace

import pytest

from spacy_namesake import NIL, Document, Link, Mention, NamesakeError, Reason, evaluate
from spacy_namesake.evaluation.metrics import Judged


def test_the_metrics_of_a_case_worked_by_hand(evaluation):
    one, two = Document("1", "x"), Document("2", "x")
    cases = [  # Document, gold, answer, score, candidates.
        (one, "a", "a", 0.95, "ab"),
        (one, "a", "a", 0.95, "ab"),
        (one, "a", "b", 0.95, "ba"),
        (two, "b", NIL, 0.55, "b"),
        (two, "c", NIL, 0.55, ""),
        (two, NIL, "a", 0.55, "a"),
        (two, NIL, NIL, 0.55, "a"),
    ]
    judged = [
        Judged(d, Mention(0, 1), gold, Link(id, p, Reason.MATCHED, tuple((c, 0) for c in ids)), "a")
        for d, gold, id, p, ids in cases
    ]
    result = replace(evaluation, judged=judged)
    assert result.metrics() == pytest.approx(
        {
            "familiar_wrong": 1 / 5,
            "familiar_unlinked": 2 / 5,
            "stranger_linked": 1 / 2,
            "accuracy": 3 / 7,
            "precision": 2 / 4,
            "recall": 2 / 5,
            "f1": 4 / 9,
            "micro_p_at_1": 3 / 5,
            "macro_p_at_1": (2 / 3 + 1 / 2) / 2,
            "candidate_recall": 4 / 5,
            "calibration_error": (3 * (0.95 - 2 / 3) + 4 * (0.55 - 1 / 4)) / 7,
        }
    )
    assert result.baseline_metrics()["accuracy"] == pytest.approx(3 / 7)


def test_unlabelled_mentions_are_not_strangers_but_unknown_ids_are(core_linker, marked):
    document = marked("{Zadok}, {Yorick|NIL}, {Bo|not-in-the-kb} and {Nirvana|nirvana-band}.")
    results = evaluate(core_linker("fast"), [document]).to_dict()
    assert (results["familiar"], results["strangers"], results["unlabelled"]) == (1, 2, 1)
    with pytest.raises(NamesakeError, match="No mention is labelled"):
        evaluate(core_linker("fast"), [marked("{Zadok}")])


def test_the_baseline_is_the_names_most_frequent_bearer(core_linker, marked):
    linker = core_linker("fast").add([marked("{Bo|a}, {Bo|b}, {Bo|b}, {Al|a}, {Al|a}, {Al|a}")])[0]
    judged = evaluate(linker, [marked("{Bo|a} and {Zadok|a}")]).judged
    assert [item.baseline for item in judged] == ["b", NIL]
