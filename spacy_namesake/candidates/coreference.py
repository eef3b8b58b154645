"""Which mentions of one document are likely to mean the same."""

import numpy as np

from ..columns import Array, find, unique_pairs
from ..text.names import Names


def find_leaders(names: Names, name: Array, document: Array) -> Array:
    """For each mention, the longer name that it is short for, or -1.

    "Sanders" follows "Bernie Sanders" where no other full name in the document ends in Sanders.
    `name` and `document` have a row a mention.
    """
    surnames = np.unique(names.words.values.hash[names.last], return_inverse=True)[1]
    is_full = (names.words.lengths > 1)[name]
    slot = unique_pairs(document, surnames[name])[2]
    cores = np.unique(names.core, return_inverse=True)[1]
    slots, _, inverse = unique_pairs(slot[is_full], cores[name[is_full]])
    if not len(slots):
        return np.full(len(name), -1)
    full_names = name[is_full][np.unique(inverse, return_index=True)[1]]
    alone = np.bincount(slots, minlength=len(name))[slot] == 1
    return np.where(alone & ~is_full, full_names[find(slots, slot)], -1)


def find_chains(names: Names, name: Array, leader: Array, document: Array) -> Array:
    """Number the mentions so that those with one name in a document, or its short form, agree."""
    wholes = np.unique(names.whole, return_inverse=True)[1]
    return unique_pairs(document, wholes[np.where(leader < 0, name, leader)])[2]
