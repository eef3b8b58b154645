"""The mentions whose name fits no candidate: strangers, or entities that are called otherwise.

Pet names, roles and initials are on no list. Their candidates come from the words of descriptions,
from the people of the document, and from those people's relations.
"""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from operator import attrgetter

import numpy as np

from ..base.attributes import PERSON, as_type
from ..base.columns import Array, ranges, unique_pairs
from ..kb.index import description_keys
from ..kb.store import KnowledgeBase
from ..names import Naming, parse_name, rules, vocabulary
from ..names.spelling import Word
from ..text.words import split_texts
from .base import Scores
from .queries import Queries

# A word that more descriptions have points to none of them.
_MOST_DESCRIBED = 12
# The people of a document are those linked so many mentions before and after.
_NEIGHBOURS = 4
# Odds against its meaning somebody to whom nothing points.
_DESCRIBED, _PRESENT, _WITH_THE_INITIAL, _RELATED = 1.0, 0.05, 1.0, 0.05


class Wording(IntEnum):
    """The less a mention is like a name, the less it shows by fitting nobody."""

    FULL_NAME, ONE_WORD, NO_NAME = range(3)


def wordings(namings: Iterable[Naming]) -> Array:
    return np.fromiter(map(_wording, namings), np.int64)


def suggestions(
    queries: Queries, kb: KnowledgeBase, named: Scores, unknown: Array, wording: Array
) -> Scores:
    """Candidates for the `unknown` mentions, each with its chance if an entity is meant."""
    is_free = queries.occurrences.given.lengths[unknown] == 0
    parts = [_described(queries.namings, kb, unknown[is_free & (wording > Wording.FULL_NAME)])]
    if len(vague := unknown[is_free & (wording == Wording.NO_NAME)]):
        parts.append(_of_the_document(queries, kb, named, vague))
    mentions, rows, odds = map(np.concatenate, zip(*parts, strict=True))
    mention, row, pair = unique_pairs(mentions, rows)
    odds = np.bincount(pair, odds)
    return Scores(mention, row, odds / (1 + np.bincount(mention, odds)[mention]))


def _wording(naming: Naming) -> Wording:
    name, text, language = naming.name, naming.name.text, naming.language
    # Things are often named by one word, or by ordinary ones.
    if naming.antecedent or (naming.label and as_type(naming.label) != PERSON):
        return Wording.FULL_NAME
    if name.surnames[0].is_short or (text[:1].islower() and not text.islower()):
        return Wording.NO_NAME
    # Several words with capitals are a name, unless the language gives every noun one.
    has_capitals = name.is_full and all(word.written[0].isupper() for word in name.words)
    if has_capitals and not rules.language_rules(language).capitalises_nouns:
        return Wording.FULL_NAME
    if all(_is_ordinary(word, language) for word in name.words):
        return Wording.NO_NAME
    return Wording.FULL_NAME if name.is_full else Wording.ONE_WORD


def _is_ordinary(word: Word, language: str) -> bool:
    is_word = vocabulary.is_word(word, language) and not vocabulary.is_place(word)
    return is_word or vocabulary.is_capitalised_noun(word, language)


def _described(
    namings: Sequence[Naming], kb: KnowledgeBase, mentions: Array
) -> tuple[Array, Array, Array]:
    """The entities whose descriptions have the mention's last word."""
    last = [namings[mention].name.words[-1] for mention in mentions.tolist()]
    words, _ = split_texts(["" if word.is_initial else word.written for word in last])
    has_word = np.flatnonzero(words.lengths)
    keys = description_keys(words.values.letters[words.offsets[has_word]])
    word, row = kb.look_up(keys, _MOST_DESCRIBED + 1)
    counts = np.bincount(word)[word]
    rare = np.flatnonzero(counts <= _MOST_DESCRIBED)
    return mentions[has_word[word[rare]]], row[rare], _DESCRIBED / counts[rare]


def _of_the_document(
    queries: Queries, kb: KnowledgeBase, named: Scores, mentions: Array
) -> tuple[Array, Array, Array]:
    """Those whom it involves or names nearby, and their relations."""
    occurrences = queries.occurrences
    asker, place = occurrences.involves.expand(mentions)
    involved = kb.find_keys(occurrences.involves.values[place])
    asker, involved = asker[involved >= 0], involved[involved >= 0]
    linked = np.flatnonzero(named.score > 0.5)
    middle = named.mention[linked].searchsorted(mentions)
    owner, place = ranges(
        (middle - _NEIGHBOURS).clip(0), (middle + _NEIGHBOURS).clip(0, len(linked))
    )
    pair = linked[place]
    is_near = occurrences.document[named.mention[pair]] == occurrences.document[mentions[owner]]
    asker, row, _ = unique_pairs(
        np.r_[asker, owner[is_near]], np.r_[involved, named.row[pair[is_near]]]
    )
    related = kb.select(attrgetter("related"), row)
    relation = kb.find_keys(related.values)
    odds = np.r_[np.full(len(row), _PRESENT), np.full(np.count_nonzero(relation >= 0), _RELATED)]
    asker = np.r_[asker, asker[related.owners[relation >= 0]]]
    mention, row = mentions[asker], np.r_[row, relation[relation >= 0]]
    odds *= _fits(queries.namings, mention, row, kb)
    return mention[odds > 0], row[odds > 0], odds[odds > 0]


def _fits(namings: Sequence[Naming], mention: Array, row: Array, kb: KnowledgeBase) -> Array:
    """0 for an entity that "Mrs. H." cannot be, and more than 1 for one with that initial."""

    def fit(naming: Naming, title: str, sex: str, type: str) -> float:
        short = naming.name.surnames[0]
        if type not in ("", PERSON) or {naming.titled.sex, sex} == {"f", "m"}:
            return 0
        if not short.is_short:
            return 1
        has_it = any(word.plain.startswith(short.plain) for word in parse_name(title).words)
        return has_it * _WITH_THE_INITIAL / _PRESENT

    own = (namings[each] for each in mention.tolist())
    sexes, types = (kb.select(attrgetter(column), row).tolist() for column in ("sex", "type"))
    return np.fromiter(map(fit, own, kb.titles(row), sexes, types), float)
