"""Equations 4 and 6 of the Namesakes paper."""

import numpy as np
import pytest

from spacy_namesake import adjust

WORDS = ["al", "bea", "cole", "david", "evelyn", "francis"]


def similar_to(linker, id):
    kb = linker.kb
    similar = kb[kb.find([id])].similar.values
    return dict(zip(kb.ids(kb.find_keys(similar.key)), similar.overlap.tolist(), strict=True))


def named(planted, names):
    return adjust(planted.linker([(n, [1, 0], id) for id, own in names.items() for n in own]))


def random_examples(rng, entities, width=6):
    return [
        (" ".join(rng.choice(WORDS, rng.integers(1, 3), False)), rng.normal(1, 1, width), f"e{i}")
        for i in range(entities)
        for _ in range(rng.integers(1, 7))
    ]


def assert_no_rival_links(planted, linker):
    kb, trials = linker.kb, []
    for id in kb.ids(kb.rows):
        name = kb.titles(kb.find([id]))[0]
        for vector in kb.embeddings(kb.find(list(similar_to(linker, id)))).values.unit().tolist():
            trials.append(planted.document(name, vector, candidates=(id,)))
    assert trials
    assert {links[0].entity for links in linker.link(trials, threshold=1)} == {"NIL"}


def test_equation_4_by_hand(planted):
    linker = named(
        planted, {"a": ["John Smith", "Smith"], "b": ["Jane Smith", "John Doe"], "c": ["Zoe"]}
    )
    # From a: "Jane Smith" shares 5 letters with each of two names, and "John Doe" 4 with one.
    assert similar_to(linker, "a") == {"b": 10}
    # From b: "John Smith" shares "Smith" with one name and "John" with the other.
    assert similar_to(linker, "b") == {"a": 9}
    assert similar_to(linker, "c") == {}


@pytest.mark.parametrize("seed", range(3))
def test_the_ten_most_similar_are_those_of_a_plain_loop(planted, seed):
    examples = random_examples(np.random.default_rng(seed), 20)
    linker = adjust(planted.linker(examples))
    names = {id: {name for name, _, own in examples if own == id} for _, _, id in examples}
    for id, own in names.items():
        expected = {
            other: max(
                sum(len(word) for k in own for word in set(k.split()) & set(m.split()))
                for m in names[other]
            )
            for other in names.keys() - {id}
        }
        found = similar_to(linker, id)
        assert found == {other: expected[other] for other in found}
        assert sorted(found.values()) == sorted(filter(None, expected.values()))[-10:]


def test_equation_6_by_hand(planted):
    # T is 0.6. The rival's products with a's two embeddings are 0.8 and 0, and the bystander,
    # which shares no word with a, counts for nothing.
    a = [("Ann Lee", [1, 0], "a"), ("Ann Lee", [0.6, 0.8], "a")]
    linker = adjust(planted.linker([*a, ("Bob Lee", [0.8, -0.6], "b"), ("Cy", [0.6, 0.8], "c")]))
    centres = linker.kb[linker.kb.find(["a"])].centres.values
    thresholds = centres.threshold[np.argsort(centres.embedding.unit()[:, 1])]
    assert thresholds == pytest.approx([1.01 * 0.8, -1], abs=0.003)


@pytest.mark.parametrize("seed", range(5))
def test_after_adjustment_no_embedding_of_a_similar_entity_can_link(planted, seed):
    examples = random_examples(np.random.default_rng(seed), 15)
    examples += [(name, vector, "twin") for name, vector, _ in examples[:3]]
    plain = planted.linker(examples)
    assert_no_rival_links(planted, adjust(plain))
    assert (plain.kb[plain.kb.rows].centres.values.threshold == -1).all()


@pytest.mark.parametrize("seed", range(3))
def test_that_still_holds_after_edits(planted, seed):
    rng = np.random.default_rng(seed)
    linker = adjust(planted.linker(random_examples(rng, 8)))
    linker, _ = linker.add([planted.document(*example) for example in random_examples(rng, 14)])
    assert_no_rival_links(planted, linker)
    assert_no_rival_links(planted, linker.remove(["e1", "e9"]).merge("e2", ["e3"]))


def test_removing_a_rival_lowers_the_thresholds_again(planted):
    examples = [("Lee", [1, 0], "a"), ("Lee", [0.6, 0.8], "a"), ("Lee", [0.9, 0.1], "b")]
    kb = adjust(planted.linker(examples)).remove(["b"]).kb
    assert kb[kb.rows].centres.values.threshold.tolist() == [-1, -1]
