import pytest

from spacy_namesake import Entity, evaluate

MARKUP = "\"'><img src=x onerror=alert(1)></p><script>document.title='run'</script>&amp;"


@pytest.fixture(scope="session")
def markup():
    """Text that would break out of an element or an attribute."""
    return MARKUP


@pytest.fixture(scope="session")
def evaluation(core_linker, test_documents, marked):
    """The sample's test split, and errors whose text, ids and URLs hold markup."""
    entities = [
        Entity(MARKUP, "Zadok", url="https://example.org/" + MARKUP),
        Entity("scripted", "Yorick", url="javascript:alert(1)"),
    ]
    planet = "The probe entered orbit around {Mercury|%s}, the planet closest to the Sun. "
    documents = [marked(planet % id + MARKUP, MARKUP) for id in (MARKUP, "scripted")]
    linker = core_linker("fast").add(entities=entities)[0]
    return evaluate(linker, [*test_documents, *documents])
