"""The full names in a document that no mention marks, though one may be short for them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..base.columns import Array, find, ranges
from ..names import parse_name, rules, vocabulary
from ..names.bounds import whole_name
from ..text.batch import Batch

_LONGEST_PARTICLE = 3
_LONGEST_DEFINITION = 120
_WORD_START = re.compile(r"\b\w")


def unmarked_names(
    batch: Batch, is_short: Sequence[bool], languages: Sequence[str]
) -> dict[int, list[tuple[int, str]]]:
    """For each document, the start and text of the names that have a short mention's word.

    The other arguments have a row a mention.
    """
    words = batch.words.values
    word, row = _repeats(batch, np.flatnonzero(is_short))
    documents = batch.document[row]
    starts, ends = (at[word] - batch.text_starts[documents] for at in (words.start, words.end))
    found: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for document, start, end, own in zip(
        *(c.tolist() for c in (documents, starts, ends, row)), strict=True
    ):
        text = batch.documents[document].text
        if text[start - 1 : start] + text[end : end + 1] == "()" and text[start:end].isupper():
            found[document] += _definition(text, start, end)
            continue
        first, last = whole_name(text, start, end, languages[own])
        if last - first > end - start and _is_sure(text[first:last], first < start, languages[own]):
            found[document].append((first, text[first:last]))
    return found


def _is_sure(text: str, grew_left: bool, language: str) -> bool:
    """A wrong leader costs a link, so "the Diem Government" and "Baurath Menne" are none."""
    name = parse_name(text)
    first = name.words[0]
    if name.legal_form or name.is_thing or not grew_left:
        return bool(name.legal_form)
    if "\n" in text.partition(" ")[0] and len(name.spoken) > 2:  # The end of one line of a list.
        return False
    if first in name.surnames and first.plain not in rules.SURNAMES_FIRST:  # Kennedy-Ayub talks.
        return False
    if first.is_initial or vocabulary.is_given_name(first):
        return True
    is_surname = not vocabulary.is_noun(name.words[-1])
    return is_surname and not rules.language_rules(language).capitalises_nouns


def _definition(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """The name before an acronym in brackets, if it has those initials."""
    acronym = text[start:end]
    starts = _WORD_START.finditer(text, max(start - _LONGEST_DEFINITION, 0), start)
    for word in reversed([word for word in starts if word[0].upper() == acronym[0]]):
        name = text[word.start() : start - 1].rstrip()
        if acronym.lower() in parse_name(name).initials:
            yield word.start(), name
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
