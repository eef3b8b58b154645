import numpy as np
import pytest

from spacy_namesake import Document, Mention
from spacy_namesake.encoding.base import DESCRIPTION, unit
from spacy_namesake.encoding.static import StaticSpace
from spacy_namesake.text.batch import Batch

NO_CENTRES = np.zeros((2, 3), np.float32)


def static_vectors(documents, centres=NO_CENTRES):
    """The pieces are the letters a, b and c, each with its own direction. c is rarer."""
    space = StaticSpace(np.eye(3, dtype=np.int8), np.array([1, 1, 2], np.float32), centres)
    batch = Batch.of(documents)
    return space.static_vectors(batch, np.arange(len(batch)), lambda w: ["abc".index(c) for c in w])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a {X} c", [1, 0, 2]),
        ("{X} a b", [1 / 9, 1 / 10, 0]),
        ("aaaa {X} b", [2, 1, 0]),
        ("{A b} , a c b", [0, 0, 1]),
        ("{X} " + "a " * 40 + "b", [1, 0, 0]),
        ("{X}!", [0, 0, 0]),
    ],
    ids=["rare", "close", "many pieces", "own words", "reach", "no words"],
)
def test_what_each_word_counts_for(marked, text, expected):
    np.testing.assert_allclose(
        static_vectors([marked(text)]), unit(np.array([expected])), atol=1e-6
    )


def test_a_description_is_read_evenly_and_has_its_own_centre(marked):
    description = Document("", "X, a" + " ." * 60 + " b", (Mention(0, 1, label=DESCRIPTION),))
    centres = np.array([[0, 1, 0], [0, 0, 1]], np.float32)
    vectors = static_vectors([description, marked("{X} a"), marked("{X}")], centres)
    expected = unit(np.array([[1, 1, -(2**0.5)], [1, -1, 0], [0, 0, 0]]))
    np.testing.assert_allclose(vectors, expected, atol=1e-6)


def test_a_static_vector_does_not_depend_on_its_neighbours(marked):
    documents = [marked(text) for text in ("ab c {cc} {ba} cab", "{X}", "c {X} ba ab")]
    np.testing.assert_array_equal(
        static_vectors(documents), np.vstack([static_vectors([d]) for d in documents])
    )
    assert static_vectors([]).shape == (0, 3)
