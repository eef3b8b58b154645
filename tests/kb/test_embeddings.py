"""Equation 3 and appendix B of the Namesakes paper, on vectors at known angles."""

from math import cos, radians, sin

import numpy as np
import pytest

from spacy_namesake.kb.embeddings import MIN_THRESHOLD

# Directions are stored in int8.
ROUNDING = 0.01


def at(degrees, length=1):
    return [length * cos(radians(degrees)), length * sin(radians(degrees))]


def entity(planted, angles, **settings):
    kb = planted.linker([("Ann", at(angle), "a") for angle in angles], **settings).kb
    return kb[kb.rows]


def stored_angles(entities):
    x, y = entities.centres.values.embedding.unit().T
    return sorted(np.degrees(np.arctan2(y, x)).round().tolist())


def test_equation_3_is_the_loneliest_embeddings_best_product(planted):
    # The nearest neighbours are 10, 10, 30 and 45 degrees away.
    assert entity(planted, [0, 10, 40, 85]).threshold == pytest.approx([0.5**0.5], abs=ROUNDING)


@pytest.mark.parametrize("angles", [[0, 90], [0, 170]])
def test_a_threshold_of_zero_or_less_is_raised(planted, angles):
    assert entity(planted, angles).threshold == pytest.approx([MIN_THRESHOLD])


def test_a_single_embedding_has_the_threshold_1(planted):
    assert entity(planted, [30]).threshold.tolist() == [1]


@pytest.mark.parametrize("copies", [2, 20])
def test_duplicates_are_stored_once_and_do_not_raise_the_threshold(planted, copies):
    entities = entity(planted, [0, 60] * copies)
    assert stored_angles(entities) == [0, 60]
    assert entities.threshold == pytest.approx([0.5], abs=ROUNDING)
    assert entities.mentions.tolist() == [2 * copies]


def test_two_entities_may_have_the_same_embedding(planted):
    kb = planted.linker([("Ann", at(0), "a"), ("Ann", at(0), "b")]).kb
    assert kb.context_counts(kb.rows).tolist() == [1, 1]


def test_each_cluster_keeps_the_member_nearest_its_centre(planted):
    angles = [0, 8, 20, 80, 90, 94, 170]
    assert stored_angles(entity(planted, angles, embeddings=3)) == [8, 90, 170]


def test_clusters_are_joined_by_average_linkage(planted):
    # The widest gap is before 100, where single linkage would cut. But the group from 52 to 72 is
    # on average 37 degrees from 100, and 50 from the first group.
    angles = [0, 12, 26, 52, 64, 72, 100]
    assert stored_angles(entity(planted, angles, embeddings=2)) == [12, 72]


def test_norms_and_first_thresholds_are_stored(planted):
    kb = planted.linker([("Ann", at(0, 3), "a"), ("Ann", at(50, 7), "a")]).kb
    examples = kb[kb.rows].centres.values
    assert sorted(examples.embedding.norm) == pytest.approx([3, 7])
    assert examples.threshold.tolist() == [-1, -1]
