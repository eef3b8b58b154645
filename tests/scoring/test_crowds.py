from spacy_namesake import Document, Mention
from spacy_namesake.scoring.candidates.crowds import BEST_KNOWN
from spacy_namesake.text.batch import Batch


def about(id, topic, entity=None):
    return Document(id, f"John Smith works on w{topic}x and v{topic}y.", (Mention(0, 10, entity),))


def test_a_crowded_name_brings_few_bearers_and_the_right_one_among_them(core_linker):
    bearers = 10 * BEST_KNOWN
    linker, _ = core_linker("fast").add([about(str(n), n, f"smith-{n}") for n in range(bearers)])
    topics = range(0, bearers, 16)
    queries = [about("query", n) for n in topics]

    scores = linker.scorer.score(linker.observer.observe(Batch.of(queries)), linker.kb)
    assert len(scores.row) < 2 * BEST_KNOWN * len(queries)
    assert linker.kb.ids(scores.row[scores.best(linker.kb)]) == [f"smith-{n}" for n in topics]
