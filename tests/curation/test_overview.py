from dataclasses import replace

from spacy_namesake import Entity, describe
from spacy_namesake.curation.overview import ContestedName, ThinEntity


def test_it_counts_and_ranks_a_small_kb(core_linker, marked):
    linker = core_linker("fast")
    empty = linker.remove(linker.kb.ids(linker.kb.rows))
    assert describe(empty).entities == 0

    texts = [f"{{Ann Lee|singer}} sang song {n}." for n in range(5)]
    texts += ["{ANN LEE|judge} and {Bo|dog}, {Bo|dog}, {Bo|cat}."]
    listed = [Entity("poet", "Ann Lee", description="A poet"), Entity("town", "Ware")]
    overview = describe(empty.add([marked(text) for text in texts], listed)[0])
    assert (overview.entities, overview.names, overview.mentions) == (6, 3, 9)
    assert (overview.description_only, overview.name_only, overview.shared_names) == (1, 1, 2)
    assert overview.contested == [
        ContestedName("Ann Lee", (("singer", 5), ("judge", 1), ("poet", 0))),
        ContestedName("Bo", (("dog", 2), ("cat", 1))),
    ]
    assert [entity.id for entity in overview.neediest] == ["poet", "judge", "cat", "dog", "town"]
    assert overview.neediest[0] == ThinEntity("poet", "Ann Lee", mentions=0, rivals=2)


def test_top_shortens_the_lists_and_not_the_counts(core_linker):
    full, short = (describe(core_linker("paper"), top=top) for top in (10, 1))
    assert len(full.contested) == 10
    assert short == replace(full, contested=full.contested[:1])
