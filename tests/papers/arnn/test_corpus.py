from dataclasses import replace

import numpy as np
import torch
from torch import nn

from spacy_namesake import Document, Entity
from spacy_namesake.kb.intake import Intake
from spacy_namesake.papers.arnn.corpus import Corpus
from spacy_namesake.papers.arnn.corruption import all_entity, near_misses
from spacy_namesake.papers.arnn.skip_gram import fit_embeddings
from spacy_namesake.papers.arnn.vocabulary import PADDING, word_hashes
from spacy_namesake.text.batch import Batch


def corpus_of(documents, settings, entities=()):
    return Corpus.of(next(Intake(documents, entities, settings.kb).parts()), entities, settings)


def hashes(text):
    return word_hashes(Batch.of([Document("", text)]))


def test_a_context_skips_stop_words_and_stays_in_its_document(marked, narrow):
    documents = [
        marked("Apples {Eve|1} pears"),
        marked("Red, green and the blue {Eve|2} of gold is silver"),
        marked("{Eve|1} plums"),
    ]
    vocabulary = corpus_of(documents, narrow()).vocabulary(1)
    left, right = vocabulary.contexts(Batch.of(documents), np.array([1]), 4)[0].tolist()
    assert PADDING not in vocabulary.ids(hashes("red green blue silver gold apples plums"))
    assert left == [PADDING, *vocabulary.ids(hashes("red green blue"))]
    assert right == [PADDING, PADDING, *vocabulary.ids(hashes("silver gold"))]


def test_rare_words_are_left_out(marked, narrow):
    corpus = corpus_of([marked("red {Eve|1} green"), marked("red {Eve|2} blue")], narrow())
    assert corpus.vocabulary(2).hashes.tolist() == hashes("red").tolist()


def test_a_whole_description_is_its_entitys_article(marked, narrow):
    entity = Entity("2", "Eve", description="filler " * 80 + "finale")
    corpus = corpus_of([marked("red {Eve|1}")], narrow(), [entity])
    for word, id in (("finale", "2"), ("red", "1")):
        owners = corpus.article_entities[corpus.article_words == hashes(word)[0]]
        assert corpus.kb.ids(owners) == [id]


def test_all_entity_draws_evenly_from_all_but_the_right_one():
    corrupt = all_entity(np.full(600, 2), 4, 5, np.random.default_rng(0))
    assert corrupt.shape == (600, 5)
    assert np.allclose(np.bincount(corrupt.ravel()), [1000, 1000, 0, 1000], rtol=0.1)


def test_near_misses_are_the_other_candidates_where_there_are_some(namesakes, narrow):
    corpus = corpus_of(namesakes, narrow())
    corrupt = near_misses(corpus.gold, corpus.rivals, 3, 5, np.random.default_rng(0))
    drawn = {
        id: set(corpus.kb.ids(corrupt[corpus.gold == corpus.kb.find([id])].ravel()))
        for id in ("planet", "metal", "goddess")
    }
    assert drawn == {"planet": {"metal"}, "metal": {"planet"}, "goddess": {"planet", "metal"}}


def test_a_given_list_supplies_the_near_misses(namesakes, narrow):
    first = namesakes[0]
    listed = replace(first.mentions[0], candidates=("goddess", "planet"))
    corpus = corpus_of([replace(first, mentions=(listed,)), *namesakes[4:]], narrow())
    rivals = corpus.rivals[np.flatnonzero(corpus.gold == corpus.kb.find(["planet"]))]
    assert corpus.kb.ids(rivals.values) == ["goddess"]


def test_skip_gram_factorises_the_pmi_matrix():
    counts = np.array([[300, 100], [100, 300], [200, 200]])
    pairs = np.repeat(np.argwhere(counts), counts.ravel(), axis=0)
    torch.manual_seed(0)
    words, entities = nn.Embedding(3, 8, sparse=True), nn.Embedding(2, 8, sparse=True)
    with torch.sparse.check_sparse_tensor_invariants():
        fit_embeddings(words, entities, pairs, 100, np.random.default_rng(0))
    products = words.weight @ nn.functional.normalize(entities.weight).T
    assert np.allclose(products.detach(), np.log(counts / 200), atol=0.15)
