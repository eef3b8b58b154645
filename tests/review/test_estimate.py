import pytest

from spacy_namesake import NIL
from spacy_namesake.review.estimate import Estimate, Share
from spacy_namesake.review.pool import Pool


@pytest.fixture(scope="module")
def judged(core_linker, test_documents):
    """The pool, the linker, and each mention's label and link."""
    pool, linker = Pool.of(test_documents), core_linker("fast")
    gold = [mention.entity for document in test_documents for mention in document.mentions]
    return pool, linker, gold, [link.entity for link in pool.links(linker)]


def test_only_the_random_sample_counts(judged):
    pool, linker, gold, links = judged
    sample = pool.shuffled[:40].tolist()
    hard = [n for n in pool.shuffled[50:].tolist() if links[n] != gold[n]]
    estimate = Estimate.of(pool, linker, {n: gold[n] for n in sample + hard})
    assert estimate.mentions == Share(sum(links[n] == gold[n] for n in sample), 40)
    assert estimate.links.size == sum(links[n] != NIL for n in sample)
    assert "40 random answers" in str(estimate)


def test_a_gap_does_not_end_the_sample(judged):
    pool, linker, gold, _ = judged
    labels = {n: gold[n] for n in pool.shuffled[1:12].tolist()}
    assert Estimate.of(pool, linker, labels).mentions.size == 11
    assert "once 5 random questions" in str(Estimate.of(pool, linker, {}))


def test_an_answer_does_not_vouch_for_itself(judged):
    pool, linker, gold, links = judged
    number = next(n for n in pool.shuffled.tolist() if links[n] != gold[n] != NIL)
    taught, _ = linker.add(pool.labelled({number: gold[number]}), answered=True)
    skipped = dict.fromkeys(range(len(pool)))
    assert pool.links(taught)[number].entity == gold[number]
    assert Estimate.of(pool, taught, skipped | {number: gold[number]}).mentions == Share(0, 1)


def test_training_labels_are_not_asked_about_and_are_no_sample(core_linker, train_documents):
    pool, linker = Pool.of(train_documents[:20]), core_linker("fast")
    done = pool.held(linker)
    assert len(done) >= 20 and Estimate.of(pool, linker, done).mentions.size == 0
