import numpy as np

from spacy_namesake import Document
from spacy_namesake.reading.years import read_years, year_terms
from spacy_namesake.text.batch import Batch


def test_only_four_digits_in_a_likely_range_are_a_year():
    words = Batch.of([Document("", "1066 2099 999 0999 2100 19145 19a4 year 1914–18")]).words
    years = read_years(words.values.letters)
    assert years[years > 0].tolist() == [1066, 2099, 1914]


def test_years_share_more_the_closer_they_are():
    years = np.array([1900, 1904, 1920, 1950, 1990])
    place, decade, closeness = year_terms(years)
    vectors = np.zeros((len(years), decade.max() + 1))
    vectors[place, decade] = closeness
    shared = vectors @ vectors[0] / np.linalg.norm(vectors, axis=1)
    assert (np.diff(shared) < 0).all()
    assert shared[-1] == 0
