"""Which mentions of one document are likely to mean the same."""

import numpy as np

from ..columns import Array, Strings, find, unique_pairs
from ..names import Namings, parse_names
from ..text.batch import Batch
from ..text.hashing import hash_rows
from ..text.names import Names


def read_namings(batch: Batch, *, use_document: bool) -> tuple[Namings, Array]:
    """What the texts say of each mention's name, and each mention's chain.

    Chains are equal for the mentions of one document that are likely to mean the same.
    """
    places = {text: row for row, text in enumerate(dict.fromkeys(batch.names))}
    texts, name = [*places, ""], np.array([places[text] for text in batch.names], np.int64)
    names = parse_names(texts)
    scope = batch.document if use_document else np.arange(len(batch))
    leader = with_abbreviations(names, name, find_leaders(names, name, scope), scope, batch.start)
    namings = Namings.of(batch.names).replace(
        leader=Strings.of(texts[row] for row in leader.tolist()),
        label=Strings.of(mention.label for mention in batch.mentions),
    )
    return namings, find_chains(names, name, leader, scope)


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


def with_abbreviations(
    names: Names, name: Array, leader: Array, document: Array, start: Array
) -> Array:
    """Let "B." follow the last name before it whose first or last word begins so."""
    letters, is_short = names.words.values.letters, names.is_abbreviated[name]
    short, spelled_out = np.flatnonzero(is_short & (leader < 0)), np.flatnonzero(~is_short)
    leader, full_name = leader.copy(), np.where(leader < 0, name, leader)
    lengths = letters.lengths[names.first[name[short]]]
    for length in np.unique(lengths).tolist():
        asking = short[lengths == length]
        mention = np.r_[asking, spelled_out, spelled_out]
        word = np.r_[names.first[name[np.r_[asking, spelled_out]]], names.last[name[spelled_out]]]
        beginnings = np.unique(hash_rows(letters, limit=length), return_inverse=True)[1]
        slot = unique_pairs(document[mention], beginnings[word])[2]
        order = np.lexsort((start[mention], slot))
        mention, slot = mention[order], slot[order]
        latest = np.maximum.accumulate(np.arange(len(order)) * ~is_short[mention])
        follows = is_short[mention] & ~is_short[mention[latest]] & (slot[latest] == slot)
        leader[mention[follows]] = full_name[mention[latest[follows]]]
    return leader


def find_chains(names: Names, name: Array, leader: Array, document: Array) -> Array:
    """Number the mentions so that those with one name in a document, or its short form, agree."""
    wholes = np.unique(names.whole, return_inverse=True)[1]
    return unique_pairs(document, wholes[np.where(leader < 0, name, leader)])[2]
