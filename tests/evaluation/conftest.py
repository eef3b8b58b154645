import pytest

from spacy_namesake import Entity, evaluate


@pytest.fixture(scope="session")
def evaluation(core_linker, test_documents, marked, markup):
    """The sample's test split, and errors whose text, ids and URLs hold markup."""
    entities = [
        Entity(markup, "Zadok", url="https://example.org/" + markup),
        Entity("scripted", "Yorick", url="javascript:alert(1)"),
    ]
    planet = "The probe entered orbit around {Mercury|%s}, the planet closest to the Sun. "
    documents = [marked(planet % id + markup, markup) for id in (markup, "scripted")]
    linker = core_linker("fast").add(entities=entities)[0]
    return evaluate(linker, [*test_documents, *documents])
