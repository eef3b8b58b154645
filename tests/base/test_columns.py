from dataclasses import dataclass

import numpy as np

from spacy_namesake.base import columns
from spacy_namesake.base.columns import Array, Ragged, Strings, Table


@dataclass(frozen=True)
class People(Table):
    age: Array
    names: Ragged[Strings]


def people(*rows):
    names = Strings.of(name for _, own in rows for name in own)
    lengths = np.array([len(own) for _, own in rows], np.int64)
    return People(np.array([age for age, _ in rows], np.int64), Ragged.from_lengths(lengths, names))


def as_rows(table):
    names, bounds = table.names.values.tolist(), table.names.offsets.tolist()
    return [(age, names[bounds[i] : bounds[i + 1]]) for i, age in enumerate(table.age.tolist())]


ROWS = [(30, ["Ann", "Änn"]), (41, []), (52, ["", "李", "\ud800"])]


def test_rows_of_nested_columns_can_be_repeated_reordered_or_none():
    for rows in ([2, 0, 2, 1], []):
        assert as_rows(people(*ROWS)[np.array(rows, np.int64)]) == [ROWS[row] for row in rows]


def test_concat_joins_nested_columns_and_empty_ones():
    assert as_rows(columns.concat([people(*ROWS[:1]), people(), people(*ROWS[1:])])) == ROWS


def test_flat_arrays_give_the_table_back():
    arrays = dict(columns.flatten(people(*ROWS), "people"))
    assert all(array.dtype != object for array in arrays.values())
    assert as_rows(columns.unflatten(People, "people", arrays)) == ROWS


def test_ranges_skip_empty_ones():
    owners, values = columns.ranges(np.array([5, 9, 0]), np.array([7, 9, 1]))
    assert (owners.tolist(), values.tolist()) == ([0, 0, 2], [5, 6, 0])


def test_group_ranks_break_ties_by_later_keys():
    groups, first, second = np.array([[1, 0, 1, 1], [2, 9, 1, 2], [1, 0, 7, 0]])
    assert columns.group_ranks(groups, first, second).tolist() == [2, 0, 0, 1]


def test_group_max_fills_empty_groups():
    assert columns.group_max(np.array([2, 2]), np.array([-3.0, -2]), 3, -5).tolist() == [-5, -5, -2]


def test_unique_pairs_are_sorted_and_can_be_undone():
    left, right, place = columns.unique_pairs(np.array([1, 0, 1]), np.array([2**31, 4, 2**31]))
    assert (left.tolist(), right.tolist(), place.tolist()) == ([0, 1], [4, 2**31], [1, 0, 1])


def test_find_marks_missing_needles():
    assert columns.find(np.array([2, 4]), np.array([4, 3, 9, 2])).tolist() == [1, -1, -1, 0]
    assert columns.find(np.arange(0), np.array([1])).tolist() == [-1]
