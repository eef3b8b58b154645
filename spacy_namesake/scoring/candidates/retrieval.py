"""Look names up in the KB's index."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from ...base.columns import Array, unique_pairs
from ...kb import keys
from ...kb.keys import Keys
from ...kb.store import KnowledgeBase
from ...names import Name, Names, Naming, parse_names, vocabulary
from ...names.spelling import plain_forms
from ...text.hashing import mix

Pairs = tuple[Array, Array]
"""Queries, and for each a row of the KB."""
NO_PAIRS: Pairs = np.arange(0), np.arange(0)

_SURNAME_BEARERS = 64
"""A bare surname brings up this many, since only dates and context can tell its bearers apart."""
# The less a key says, the fewer of its bearers are worth the time that a comparison takes.
_CLOSE_BEARERS, _WORD_BEARERS, _DISTANT_BEARERS = 16, 8, 2


def bearers(names: Names, kb: KnowledgeBase, limit: int | None = None) -> Pairs:
    """The entities that have the same name: all, or the best known."""
    return _look_up([keys.exact_keys(names)], kb, limit)


def name_counts(
    names: Names, pairs: Pairs, kb: KnowledgeBase, *, by: Callable[[Names], Array]
) -> Array:
    """For each pair, the entity's labelled mentions whose name has the same hash as the query's."""
    query, row = pairs
    rows, entity = np.unique(row, return_inverse=True)
    stored = kb.select(lambda entities: entities.names, rows)
    pair, name = stored.expand(entity)
    is_same = by(parse_names(stored.values.text.tolist()))[name] == by(names)[query[pair]]
    return np.bincount(pair, stored.values.count[name] * is_same, len(row))


def sharing_a_word(names: Names, kb: KnowledgeBase) -> Pairs:
    """The candidates of the Namesakes paper: every entity that has a word of the name."""
    return union(_look_up([keys.word_keys(names)], kb, None))


def resembling(namings: Sequence[Naming], kb: KnowledgeBase, limit: int | None) -> Pairs:
    """The bearers, up to `limit`, and the best known entities whose names are a little different.

    Only a name that nobody bears is taken for a possible slip, nickname or acronym.
    """
    names = Names.of(naming.name for naming in namings)
    exact = bearers(names, kb, limit)
    unknown = np.delete(np.arange(len(names)), exact[0])
    found = [
        exact,
        _look_up([keys.keys_of(names, _by_surname)], kb, _SURNAME_BEARERS),
        _look_up([keys.keys_of(names, _close)], kb, _CLOSE_BEARERS),
        _look_up([keys.keys_of(names, _by_any_word)], kb, _WORD_BEARERS),
        _look_up([keys.keys_of(names, _distant)], kb, _DISTANT_BEARERS),
    ]
    if len(unknown):
        guessed = _guessed([namings[place] for place in unknown.tolist()])
        queries, rows = _look_up(guessed, kb, _CLOSE_BEARERS)
        found.append((unknown[queries], rows))
    return union(*found)


def with_given(found: Pairs, lists: Sequence[tuple[str, ...] | None], kb: KnowledgeBase) -> Pairs:
    """Where a query has its own list of ids, use those that are in the KB and nothing else."""
    given = [(query, id) for query, ids in enumerate(lists) for id in ids or ()]
    is_free = np.array([ids is None for ids in lists], bool)
    if is_free.all():
        return found
    queries, rows = np.array([q for q, _ in given], np.int64), kb.find([id for _, id in given])
    free = is_free[found[0]]
    return union((found[0][free], found[1][free]), (queries[rows >= 0], rows[rows >= 0]))


def union(*parts: Pairs) -> Pairs:
    """The distinct pairs, sorted."""
    return unique_pairs(*map(np.concatenate, zip(*parts, strict=True)))[:2]


def _by_surname(name: Name) -> Iterator[str]:
    if len(name.words) == 1 and not name.words[0].is_initial:
        yield keys.as_surname(name.words[0].sound)


def _close(name: Name) -> Iterator[str]:
    sounds = [word.sound for word in name.words]
    yield keys.as_whole(*sounds)
    yield keys.as_joined(name)
    if name.is_full:
        yield from keys.with_initials(name)
        # An entity that is known only by a short form.
        yield keys.as_whole(name.surnames[0].sound)


def _by_any_word(name: Name) -> Iterator[str]:
    if not (name.is_full or name.words[0].is_initial):
        yield keys.as_word(name.words[0].sound)


def _distant(name: Name) -> Iterator[str]:
    """These keys seldom find the right entity, but they show what a stranger resembles."""
    if name.is_full:
        yield keys.as_whole(name.words[0].sound)
        yield keys.as_surname(name.surnames[0].sound)
        if name.is_thing:
            yield from (keys.as_word(word.sound) for word in name.words)


def _guessed(namings: Sequence[Naming]) -> Iterator[Keys]:
    """The keys of what these names may be a slip or a variant of."""
    surnames = [naming.name.surnames[0].sound for naming in namings]
    owners, shortened = keys.deletions(surnames)
    yield keys.keys_of(namings, _guesses)
    yield owners, shortened
    yield owners, mix(shortened)
    yield np.arange(len(namings)), mix(keys.hash_keys([*map(keys.as_surname, surnames)]))


def _guesses(naming: Naming) -> Iterator[str]:
    name = naming.name
    first, surname = name.words[0], name.surnames[0]
    forms = plain_forms(surname, naming.language)
    if name.acronym:
        yield keys.as_initials(name.acronym)
    if not name.is_full:
        yield from map(keys.as_surname, forms)
        yield from map(keys.as_word, forms)
        return
    yield keys.as_outline(name)
    yield keys.as_beginning(name)
    yield from map(keys.as_letters, name.initials)
    yield from (keys.with_initial(first.sound[:1], form) for form in forms)
    yield from (keys.with_initial(n[:1], surname.sound) for n in vocabulary.nicknames_of(first))


def _look_up(keyed: Iterable[Keys], kb: KnowledgeBase, limit: int | None) -> Pairs:
    owners, hashes = map(np.concatenate, zip(*keyed, strict=True))
    queries, rows = kb.look_up(hashes, limit)
    return owners[queries], rows
