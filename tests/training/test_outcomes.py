import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from spacy_namesake import NIL, NamesakeError
from spacy_namesake.training.outcomes import Outcomes, representative


def outcomes(*groups, **columns):
    """Each group is a score, what became of its mentions, and how many they are."""
    score, kind = (np.repeat([g[i] for g in groups], [g[2] for g in groups]) for i in (0, 1))
    alone = np.arange(len(score))
    made = Outcomes(score, kind == "right", kind == "stranger", alone, alone, len(score), 10_000)
    return replace(made, **columns)


MIXED = outcomes(
    (0.9, "right", 200), (0.7, "right", 80), (0.7, "wrong", 20), (0.6, "stranger", 100)
)


@pytest.mark.parametrize(("precision", "threshold"), [(0.6, 0.5), (0.88, 0.7), (0.95, 0.9)])
def test_the_lowest_threshold_that_gives_the_precision(precision, threshold):
    # From the top, the links are 100%, 93% and 70% right.
    assert MIXED.threshold_for_precision(precision, 0.5) == threshold


def test_a_refusal_says_how_many_more_answers_would_do():
    with pytest.raises(
        NamesakeError, match=r"cannot support a precision of 95.0%.* 5 held-out"
    ) as refusal:
        outcomes((0.9, "right", 5)).threshold_for_precision(0.95, 0.5)
    enough = 5 + int(re.search(r"about (\d+) more", str(refusal.value))[1])
    assert outcomes((0.9, "right", enough)).threshold_for_precision(0.95, 0.5) == 0.5
    for hopeless in (outcomes((0.9, "right", enough - 6)), outcomes((0.2, "right", 500))):
        with pytest.raises(NamesakeError, match="cannot support"):
            hopeless.threshold_for_precision(0.95, 0.5)
    with pytest.raises(NamesakeError, match=r"only 80\.0% are right"):
        outcomes((0.9, "right", 80), (0.9, "wrong", 20)).threshold_for_precision(0.9, 0.5)


@pytest.mark.parametrize("unit", ["document", "entity"])
def test_many_mentions_of_a_few_documents_or_entities_are_few_trials(unit):
    with pytest.raises(NamesakeError, match="more answers"):
        outcomes((0.9, "right", 500), **{unit: np.arange(500) % 5}).threshold_for_precision(
            0.9, 0.5
        )


def test_where_some_entities_are_frequent_one_that_was_not_met_may_be_too():
    even = outcomes((0.9, "right", 200), entity=np.arange(200) // 4)
    assert even.threshold_for_precision(0.85, 0.5) == 0.5
    with pytest.raises(NamesakeError, match="more answers"):
        replace(even, entity=np.minimum(np.arange(200), 49)).threshold_for_precision(0.85, 0.5)


def test_a_dev_set_that_has_every_entity_needs_no_others():
    small = outcomes((0.9, "right", 500), entity=np.arange(500) % 5, kb_size=5)
    assert small.threshold_for_precision(0.9, 0.5) == 0.5


def test_the_promise_holds_where_an_entitys_mentions_stand_or_fall_together():
    rng, reached = np.random.default_rng(0), []
    for _ in range(100):
        # Scores are true chances, and uniform: the precision is halfway from the threshold to 1.
        chance, entity = (
            rng.uniform(0.5, 1, 400),
            np.repeat(np.arange(400), rng.geometric(0.2, 400)),
        )
        is_right, alone = (rng.random(400) < chance)[entity], np.arange(len(entity))
        dev = Outcomes(chance[entity], is_right, ~is_right, alone, entity, len(entity), 10_000)
        with suppress(NamesakeError):
            reached.append((1 + dev.threshold_for_precision(0.8, 0.5)) / 2)
    assert len(reached) > 70 and sum(precision < 0.8 for precision in reached) <= 10


def test_of_a_review_only_the_random_answers_count(marked):
    plain = marked("{Lee|a} {Kim|b} {Poe|c}")
    marks = zip(plain.mentions, ("random", "chosen", ""), strict=True)
    reviewed = replace(plain, mentions=tuple(replace(m, asked=asked) for m, asked in marks))
    labels = [[m.entity for m in d.mentions] for d in representative([reviewed, plain])]
    assert labels == [["a", None, None], ["a", "b", "c"]]


def test_the_share_of_strangers_is_not_assumed(core_linker, test_documents):
    def familiar(asked):
        return [
            replace(
                d, mentions=tuple(replace(m, asked=asked) for m in d.mentions if m.entity != NIL)
            )
            for d in test_documents
        ]

    with pytest.raises(NamesakeError, match="no stranger"):
        Outcomes.on(core_linker("fast"), familiar("")).threshold_for_precision(0.5, 0.1)
    assert (
        Outcomes.on(core_linker("fast"), familiar("random")).threshold_for_precision(0.5, 0.1)
        == 0.1
    )


def test_the_threshold_with_the_fewest_errors():
    assert MIXED.threshold_for_fewest_errors() == 0.7
