from collections import Counter

import pytest

from spacy_namesake import Document, Entity, Mention, NamesakeError
from spacy_namesake.kb import intake
from spacy_namesake.kb.intake import Intake
from spacy_namesake.settings import KBSettings


def labels(part, rows):
    return [part.batch.mentions[row].entity for row in rows]


def test_every_mention_is_accounted_for(marked, kb_of):
    documents = [
        marked("{Ann|a} met {Ann|a}, {Bob|b}, {Cy|NIL} and {Di}."),
        Document("blank label", "Ed", (Mention(0, 2, ""),)),
    ]
    taken = Intake(documents, [Entity("e", "Eve")], KBSettings(min_mentions=2))
    summary = taken.summary(kb_of({"a": ["Ann"], "e": ["Eve"]}))
    assert (summary.entities, summary.examples, summary.listed) == (2, 3, 1)
    assert (summary.strangers, summary.unlabelled, summary.too_rare) == (1, 2, ("b",))
    assert "Left out 1 with too few mentions: b" in str(summary)
    (part,) = taken.parts()
    assert labels(part, part.examples) == ["a", "a"]
    assert labels(part, part.observed) == ["a", "a", "NIL"]


def test_an_entity_that_is_listed_or_known_is_never_too_rare(marked, kb_of):
    documents = [marked("{Ann|a}, {Bob|b} and {Cy|c}")]
    taken = Intake(documents, [Entity("a")], KBSettings(min_mentions=2), kb_of({"b": ["Bob"]}))
    assert taken.too_rare == {"c"}


def test_only_so_many_examples_are_read_but_all_are_counted(marked):
    documents = [marked(f"{{{'Ann|a' if n < 50 else 'Bob|b'}}} spoke {n}.") for n in range(53)]
    (part,) = Intake(documents, (), KBSettings(max_examples=10)).parts()
    assert Counter(labels(part, part.observed)) == {"a": 10, "b": 3}
    assert len(part.examples) == 53


def test_parts_hold_each_example_once(monkeypatch, train_documents):
    monkeypatch.setattr(intake, "_PART_MENTIONS", 100)
    parts = list(Intake(train_documents, (), KBSettings()).parts())
    expected = Counter(m.entity for d in train_documents for m in d.mentions if m.is_example)
    assert len(parts) > 2
    assert Counter(label for part in parts for label in labels(part, part.examples)) == expected


def test_strangers_alone_make_no_kb(marked):
    assert Intake([marked("{Ann|NIL} and {Bob}")], (), KBSettings()).is_empty
    assert list(Intake([], (), KBSettings()).parts()) == []


@pytest.mark.parametrize(
    ("documents", "entities", "message"),
    [
        ([Document("d7", "Ann", (Mention(1, 9, "a"),))], [], "'d7' has a mention at 1-9"),
        ([], [Entity("NIL", "Ann")], "cannot be an entity's id"),
        ([], [Entity("a")], "'a' has no name"),
    ],
)
def test_bad_data_is_refused_at_once(documents, entities, message):
    with pytest.raises(NamesakeError, match=message):
        Intake(documents, entities, KBSettings())
