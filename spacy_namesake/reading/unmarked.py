"""The full names in a document that no mention marks, though one may be short for them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..base.columns import Array, find, ranges
from ..names import Name, Naming, parse_name, rules, vocabulary
from ..names.bounds import whole_name
from ..text.batch import Batch

_LONGEST_PARTICLE = 3
_LONGEST_DEFINITION = 120
_WORD_START = re.compile(r"\b\w")


class NameAt(NamedTuple):
    """A name at an offset in its document."""

    start: int
    name: Name


def unmarked_names(batch: Batch, namings: Sequence[Naming]) -> dict[int, list[NameAt]]:
    """For each document, the names that have a word of a short mention."""
    words = batch.words.values
    short_forms = np.flatnonzero([naming.name.is_short_form for naming in namings])
    word, row = _repeats(batch, short_forms)
    documents = batch.document[row]
    starts, ends = (at[word] - batch.text_starts[documents] for at in (words.start, words.end))
    found: dict[int, list[NameAt]] = defaultdict(list)
    for document, start, end, own in zip(
        *(c.tolist() for c in (documents, starts, ends, row)), strict=True
    ):
        text, language = batch.documents[document].text, namings[own].language
        if text[start - 1 : start] + text[end : end + 1] == "()" and text[start:end].isupper():
            found[document] += _definition(text, start, end)
            continue
        first, last = whole_name(text, start, end, language)
        if last - first > end - start:
            name = parse_name(text[first:last])
            if _is_sure(name, first < start, language):
                found[document].append(NameAt(first, name))
    return found


def _is_sure(name: Name, grew_left: bool, language: str) -> bool:
    """A wrong antecedent costs a link, so "the Diem Government" and "Baurath Menne" are none."""
    first = name.words[0]
    if name.legal_form or name.is_thing or not grew_left:
        return bool(name.legal_form)
    if "\n" in name.text.partition(" ")[0] and len(name.spoken) > 2:
        return False  # Its first word ends one line of a list.
    if first in name.surnames and first.plain not in rules.SURNAMES_FIRST:  # Kennedy-Ayub talks.
        return False
    if first.is_initial or vocabulary.is_given_name(first):
        return True
    is_surname = not vocabulary.is_noun(name.words[-1])
    return is_surname and not rules.language_rules(language).capitalises_nouns


def _definition(text: str, start: int, end: int) -> Iterator[NameAt]:
    """The name before an acronym in brackets, if it has those initials."""
    acronym = text[start:end]
    starts = _WORD_START.finditer(text, max(start - _LONGEST_DEFINITION, 0), start)
    for word in reversed([word for word in starts if word[0].upper() == acronym[0]]):
        name = parse_name(text[word.start() : start - 1].rstrip())
        if acronym.lower() in name.initials:
            yield NameAt(word.start(), name)
            return


def _repeats(batch: Batch, rows: Array) -> tuple[Array, Array]:
    """These mentions' words, wherever an unmarked capital is near, each with a mention's row."""
    words, stems = batch.words.values, batch.stems
    lengths = words.letters.lengths
    place, own = ranges(batch.first_word[rows], batch.end_word[rows])
    is_name = (lengths[own] > 1) & words.is_capitalised[own]
    rows, own = rows[place[is_name]], own[is_name]
    wanted, firsts = np.unique(batch.document[rows] << 32 | stems[own], return_index=True)

    is_free = words.is_capitalised.copy()
    is_free[ranges(batch.first_word, batch.end_word)[1]] = False
    word = np.flatnonzero(words.is_capitalised)

    def at(column: Array, offset: int) -> Array:
        return column.take(word + offset, mode="wrap")

    # Between the two may be a full stop, a hyphen or particles.
    is_small, was_small = (at(lengths, offset) <= _LONGEST_PARTICLE for offset in (-1, -2))
    is_near = (
        at(is_free, -1)
        | at(is_free, 1)
        | is_small & (at(is_free, -2) | was_small & at(is_free, -3))
    )
    word = word[is_near | at(words.ends_in_capital, 0) & at(words.is_punctuation, -1)]
    document = np.searchsorted(batch.words.offsets, word, "right") - 1
    found = find(wanted, document << 32 | stems[word])
    return word[found >= 0], rows[firsts[found[found >= 0]]]
