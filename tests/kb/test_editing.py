from dataclasses import replace

import pytest

from spacy_namesake import NIL, Entity, Linker, NamesakeError, Runtime
from spacy_namesake.kb import storage
from spacy_namesake.papers import adjustment
from spacy_namesake.reading.contexts import id_keys

CHEMIST = [
    "{Zadok Quill|chemist} mixed the acid with a catalyst in the laboratory.",
    "In the laboratory, {Zadok Quill|chemist} measured how the catalyst sped the reaction.",
    "The chemist {Zadok Quill|chemist} published a reaction of an acid with a polymer.",
]
KEEPER = [
    "Goalkeeper {Zadok Quill|keeper} saved a penalty in the league match.",
    "The league's best goalkeeper, {Zadok Quill|keeper}, kept a clean sheet in the match.",
    "After the penalty, the striker shot again, and {Zadok Quill|keeper} saved the goal.",
]


@pytest.fixture(params=["default", "fast", "paper"])
def linker(request, core_linker):
    return core_linker(request.param)


@pytest.fixture
def documents(marked):
    return lambda texts: [marked(text, text[:12]) for text in texts]


def first_link(linker, document):
    return next(linker.link([document]))[0]


def saved(linker, folder):
    folder.mkdir(exist_ok=True)
    storage.write_folder(folder, linker.settings.model_dump(), linker.arrays())
    return Linker.restore(storage.read_folder(folder), Runtime(backend="fp32"))


def answers(linker, documents):
    links = [link for own in linker.link(documents) for link in own]
    return [link.entity for link in links], pytest.approx([link.score for link in links], abs=1e-5)


def test_a_new_entity_links_at_once_and_after_saving(linker, documents, tmp_path):
    examples = documents(CHEMIST)
    edited, summary = linker.add(examples)
    assert (summary.entities, summary.examples) == (len(linker.kb) + 1, 3)
    assert first_link(linker, examples[0]).entity == NIL
    assert first_link(edited, examples[0]).entity == "chemist"
    assert first_link(saved(edited, tmp_path), examples[0]).entity == "chemist"


def test_a_second_entity_under_a_name_is_ordinary(core_linker, documents, marked):
    edited = core_linker("fast").add(documents(CHEMIST))[0].add(documents(KEEPER))[0]
    texts = {
        "chemist": "A new catalyst for the reaction came from the laboratory of {Zadok Quill}.",
        "keeper": "Late in the match {Zadok Quill}, the goalkeeper, saved a penalty.",
    }
    for id, text in texts.items():
        assert first_link(edited, marked(text)).entity == id


def test_links_under_unrelated_names_stay_as_they_were(linker, documents, test_documents):
    others = [d for d in test_documents if "jaguar" not in d.text.lower()][:40]
    edited = linker.add(documents(CHEMIST + KEEPER))[0].remove(["atari-jaguar"])
    edited = edited.merge("jaguar-cars", ["jaguar-animal"])
    entities, scores = answers(linker, others)
    assert answers(edited, others)[0] == entities
    assert [link.score for own in edited.link(others) for link in own] == scores


def test_an_alias_brings_its_entity_up(linker, marked):
    document = marked("The {Zorblatt} were loud.")
    edited = linker.add(entities=[Entity("nirvana-band", aliases=("Zorblatt",))])[0]
    assert not first_link(linker, document).candidates
    assert first_link(edited, document).candidates[0][0] == "nirvana-band"
    assert edited.kb.titles(edited.kb.find(["nirvana-band"])) == ["Nirvana"]


def test_edits_refresh_the_thresholds_of_the_neighbours(core_linker, marked):
    def thresholds(kb):
        rows = kb.find(sorted(kb.ids(kb.rows)))
        return kb[rows].centres.values.threshold.tolist()

    linker = core_linker("paper")
    rival = [marked(text.replace("Zadok Quill", "Nirvana")) for text in CHEMIST]
    added = linker.add(rival)[0]
    assert added.kb[added.kb.find(["nirvana-band"])].similar.lengths.tolist() == [1]
    for edited in added, added.remove(["chemist"]), added.merge("amazon-river", ["chemist"]):
        assert thresholds(edited.kb) == pytest.approx(thresholds(adjustment.adjust(edited.kb)))
    assert thresholds(added.remove(["chemist"]).kb) == pytest.approx(thresholds(linker.kb))


def test_removing_leaves_no_trace_in_the_saved_files(linker, marked, tmp_path):
    linker = linker.with_settings({"kb": {"snippets": True}})
    examples = [
        marked(text.replace("Quill|chemist", "Bush|secret-id"), "letter") for text in CHEMIST
    ]
    listed = Entity("secret-id", "Zadok Bush", ("Zeddy",), "A poisoner", "https://example.org/zb")
    added = saved(linker.add(examples, [listed])[0], tmp_path)
    row = added.kb[added.kb.find(["secret-id"])]
    stored = row.examples.values.contexts.values
    vectors = *stored.first.direction, *stored.context.direction, *stored.static.direction
    traces = [b"secret-id", b"Zadok", b"Zeddy", b"poisoner", b"example.org", b"letter", b"catalyst"]
    traces += [id_keys(row.id).tobytes(), *(v.tobytes() for v in vectors if len(v))]

    def found():
        data = b"".join(f.read_bytes() for f in tmp_path.iterdir() if "encoder" not in f.name)
        return [trace for trace in traces if trace in data]

    assert found() == traces
    removed = saved(added.remove(["secret-id"]), tmp_path)
    assert found() == []
    assert len(removed.kb) == len(linker.kb)


def test_merging_pools_the_names_and_counts_under_the_kept_id(linker, documents):
    listed = [Entity("chemist", "Z. Quill", url="https://a.example"), Entity("keeper", "Quilly")]
    both = linker.add(documents(CHEMIST + KEEPER), listed)[0]
    merged = both.merge("chemist", ["keeper"])
    row = merged.kb[merged.kb.find(["chemist"])]
    assert "keeper" not in merged.kb
    assert (row.name.tolist(), row.url.tolist()) == (["Z. Quill"], ["https://a.example"])
    assert row.mentions.tolist() == [6]
    assert row.names.values.text.tolist() == ["Zadok Quill", "Quilly", "Z. Quill"]
    assert [id for id, _ in first_link(merged, documents(KEEPER)[0]).candidates] == ["chemist"]


def test_bad_ids_are_refused(core_linker):
    linker = core_linker("fast")
    with pytest.raises(NamesakeError, match="Not in the KB: 'nobody'"):
        linker.remove(["nirvana-band", "nobody"])
    with pytest.raises(NamesakeError, match="Not in the KB: 'nobody'"):
        linker.merge("nobody", ["nirvana-band"])
    for others in [], ["nirvana-band"]:
        with pytest.raises(NamesakeError, match="other entities"):
            linker.merge("nirvana-band", others)


def test_a_described_entity_says_so_until_examples_arrive(core_linker, documents, marked):
    entity = Entity("chemist", "Zadok Quill", description="Chemist who won a prize")
    listed = core_linker("fast").add(entities=[entity])[0]
    document = marked("In the laboratory the chemist {Zadok Quill} tried an acid in the reaction.")
    before = first_link(listed, document)
    after = first_link(listed.add(documents(CHEMIST))[0], document)
    assert (before.entity, before.reason) == ("chemist", "description")
    assert (after.entity, after.reason) == ("chemist", "matched")
    assert after.score > before.score


def test_a_corrected_description_replaces_the_old_one(linker, documents):
    right = Entity("keeper", "Zadok Quill", description="Goalkeeper who saved a penalty")
    wrong = replace(right, description="Chemist with a catalyst laboratory")
    corrected = linker.add(entities=[wrong])[0].add(entities=[right])[0]
    for document in documents(CHEMIST + KEEPER):
        expected = first_link(linker.add(entities=[right])[0], document).score
        assert first_link(corrected, document).score == pytest.approx(expected, abs=1e-3)
