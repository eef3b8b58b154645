import numpy as np
import pytest

from spacy_namesake import Document, Mention, NamesakeError
from spacy_namesake.records import MAX_DOCUMENT_LENGTH
from spacy_namesake.text.batch import Batch


def test_mentions_are_located_among_words(marked):
    batch = Batch.of([marked("We met {Ann Lee}."), marked(""), marked("{Emerson}ian prose")])
    assert batch.names == ["Ann Lee", "Emerson"]
    assert batch.document.tolist() == [0, 2]
    assert (batch.first_word.tolist(), batch.end_word.tolist()) == ([2, 5], [4, 6])


def test_reach_stops_at_the_document(marked):
    batch = Batch.of([marked("a b c"), marked("d {E} f g h i"), marked("j k")])
    low, high = batch.reach(np.arange(1), 3)
    assert (low.tolist(), high.tolist()) == ([3], [8])
    assert batch.reach(np.arange(1), 30)[1].tolist() == [9]


@pytest.mark.parametrize("bounds", [(-1, 2), (2, 1), (0, 4)])
def test_offsets_outside_the_text_are_refused(bounds):
    with pytest.raises(NamesakeError, match="outside its 3 characters"):
        Batch.of([Document("d", "Ann", (Mention(*bounds),))])


def test_the_length_limit_is_stated():
    with pytest.raises(NamesakeError, match=f"{MAX_DOCUMENT_LENGTH:,}"):
        Batch.of([Document("d", " " * (MAX_DOCUMENT_LENGTH + 1))])
