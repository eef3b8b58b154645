import random
from statistics import mode
from string import ascii_lowercase

import pytest

from spacy_namesake import Entity, discover
from spacy_namesake.curation import blocking, grouping
from spacy_namesake.names import parse_names

CHEMIST = [
    "{Zadok Quill} mixed the acid with a catalyst in the laboratory.",
    "In the laboratory, {Zadok Quill} measured how the catalyst sped the reaction.",
    "The chemist {Zadok Quill} published a reaction of an acid with a catalyst.",
    "A laboratory chemist, {Zadok Quill}, distilled the acid after the reaction.",
]
KEEPER = [
    "Goalkeeper {Zadok Quill} saved a penalty in the league match.",
    "The league's best goalkeeper, {Zadok Quill}, kept a clean sheet in the match.",
    "After the penalty the striker shot, and goalkeeper {Zadok Quill} saved again.",
]


@pytest.fixture
def corpus(marked):
    return lambda texts: [marked(text, str(number)) for number, text in enumerate(texts)]


def members(proposals):
    return [[int(document.id) for document in proposal.documents] for proposal in proposals]


@pytest.mark.parametrize("preset", ["default", "fast", "paper"])
def test_two_strangers_of_one_name_are_told_apart(core_linker, corpus, preset):
    proposals = discover(core_linker(preset), iter(corpus(KEEPER + CHEMIST)))
    assert members(proposals) == [[3, 4, 5, 6], [0, 1, 2]]
    assert [(p.name, p.mentions) for p in proposals] == [("Zadok Quill", 4), ("Zadok Quill", 3)]


def test_added_proposals_take_their_mentions(core_linker, corpus):
    linker, documents = core_linker("fast"), corpus(CHEMIST + KEEPER)
    chemist, keeper = discover(linker, documents)
    linker = linker.add([*chemist.documents, *keeper.documents])[0]
    answers = [links[0].entity for links in linker.link(documents)]
    assert answers == [chemist.id] * 4 + [keeper.id] * 3
    assert discover(linker, documents) == []


def test_short_forms_join_and_conflicting_names_never_do(core_linker, corpus):
    texts = [
        "{Zadok Quill} is a chemist. {Quill} has a laboratory.",
        "The laboratory of the chemist {Z. Quill} burned.",
        "{Miriam Quill} is a chemist and has a laboratory.",
    ]
    proposals = discover(core_linker("fast"), corpus(texts))
    assert members(proposals) == [[0, 1], [2]]
    assert (proposals[0].name, proposals[0].mentions) == ("Zadok Quill", 3)


def test_only_nil_mentions_are_proposed_and_labels_are_not_read(core_linker, marked):
    document = marked("{Zadok|Q1} saw the planet {Mercury} in orbit near the Sun.")
    [proposal] = discover(core_linker("fast"), [document])
    assert proposal.documents == [marked(f"{{Zadok|{proposal.id}}}{document.text[5:]}")]
    assert proposal.resembles is None
    proposals = discover(core_linker("fast"), [document], threshold=1)
    assert [proposal.resembles for proposal in proposals] == [None, "mercury-planet"]


def test_ids_collide_neither_with_the_kb_nor_across_corpora(core_linker, corpus):
    linker, documents = core_linker("fast"), corpus(CHEMIST)
    [proposal] = discover(linker, documents)
    crowded = linker.add(entities=[Entity(proposal.id, "Somebody Else")])[0]
    others = discover(crowded, documents)[0].id, discover(linker, corpus(KEEPER))[0].id
    assert len({proposal.id, *others}) == 3
    assert discover(linker, documents) == [proposal]


def test_more_chains_than_are_grouped_at_once(core_linker, corpus, monkeypatch):
    monkeypatch.setattr(grouping, "_AT_ONCE", 8)
    texts = [*CHEMIST, *CHEMIST, *KEEPER, *KEEPER, "{Zadok Quill} left.", "{Miriam Quill} left."]
    groups = members(discover(core_linker("fast"), corpus(texts)))
    assert [[n for n in group if n != 14] for group in groups] == [
        list(range(8)),
        list(range(8, 14)),
        [15],
    ]


def test_many_strangers_of_one_name(core_linker, corpus):
    rng = random.Random(0)
    topics = [["".join(rng.choices(ascii_lowercase, k=6)) for _ in range(12)] for _ in range(15)]
    texts = ["{Zadok} " + " ".join(rng.sample(topic, 8)) for topic in topics for _ in range(6)]
    groups = members(discover(core_linker("fast"), corpus(texts)))
    assert sorted(mode(n // 6 for n in group) for group in groups) == list(range(15))


def test_names_are_compared_in_small_sets_however_many_share_a_surname(monkeypatch):
    rng = random.Random(0)
    given = sorted({"".join(rng.choices(ascii_lowercase, k=9)).title() for _ in range(300)})
    compared = []
    affinity = blocking._affinity
    monkeypatch.setattr(blocking, "_affinity", lambda t: compared.append(len(t)) or affinity(t))
    found = blocking.find_blocks(parse_names(f"{name} Quill" for name in given * 2))
    assert sorted(block.chains.tolist() for block in found) == [[n, n + 300] for n in range(300)]
    assert max(compared) <= 24


def test_a_father_and_a_son_or_a_husband_and_a_wife_are_never_joined(core_linker, corpus):
    names = ["Zadok Quill", "Zadok Quill Jr.", "Mr Yorick", "Mrs Yorick", "Quill, Zadok"]
    texts = [f"{{{name}}} mixed the acid in the laboratory." for name in names]
    assert members(discover(core_linker("fast"), corpus(texts))) == [[0, 4], [1], [2], [3]]


def test_odd_input(core_linker, marked):
    linker = core_linker("fast")
    assert discover(linker, []) == discover(linker, [marked("No names.")]) == []
    proposals = discover(linker, [marked("{???}"), marked("{???}"), marked("{李白}")])
    assert [(p.id.rpartition("-")[0], p.mentions) for p in proposals] == [
        ("entity", 2),
        ("李白", 1),
    ]
