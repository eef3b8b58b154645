"""Guess who the mentions of unlabelled texts are: the pseudo-labels of self-labelling.

Only what a text settles by itself is kept: a full name, or a name that the others of its document
leave no doubt about. The KB's examples are not read, so no guess confirms itself. A person's
full name, cut down to its short form, is an example of the mentions that are hard.
"""

from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter

import numpy as np

from ..base.attributes import PERSON
from ..base.columns import Array, Ragged, Strings, concat, group_max, whole_groups
from ..kb.entities import Entities
from ..kb.examples import Examples, Source, is_labelled
from ..kb.guesses import refreshed, with_guesses
from ..kb.index import stranger_keys
from ..kb.listing import as_entities
from ..kb.store import KnowledgeBase
from ..kb.texts import Guesses, HashedNames, Unlabelled, as_inferred, written_as
from ..names import Naming, has_given_name, parse_name, short_form
from ..names.matching import is_personal
from ..names.variants import variants
from ..reading.contexts import Places, stored_terms, term_matrix
from ..reading.observation import name_hashes
from ..reading.terms import without_words
from ..records import Entity
from ..settings import Settings
from ..text.batch import stems_of
from ..text.words import split_texts
from . import features
from .features.coherence import COHERENCE
from .features.declaration import starting_weights
from .pairs import Pairs, fitting_names
from .probabilities import softmax_with_nil
from .queries import Queries, StoredQueries

_LIKELY_NAME, _SURE_BY_NAME, _SURE_BY_DOCUMENT = 0.4, 0.65, 0.9
# Below these log odds a name is another's. Above, it may only be a common one.
_ANOTHERS_NAME = -4
_EXAMPLES_AT_ONCE = 4000


def settle(queries: Queries, kb: KnowledgeBase) -> Array:
    """For each mention, the key of the entity or stranger that its own text settles, or 0."""
    pairs = Pairs.of(queries, kb, np.zeros(0), held_out=False, reads_examples=False)
    mention, occurrences = pairs.evidence.mention, queries.occurrences
    is_free = occurrences.given.lengths == 0
    is_full = is_free & _are_full(queries.namings)
    logits = pairs.inputs @ starting_weights(features.LEXICAL)
    scores, nil = softmax_with_nil(logits, mention, len(queries))
    is_supported = is_free[mention] & (pairs.inputs[:, features.LEXICAL.index(COHERENCE)] > 1)
    # A common full name may be a stranger's. It is settled if no other candidate comes near.
    is_named = (scores >= _LIKELY_NAME) & (scores >= _SURE_BY_NAME * (1 - nil[mention]))
    is_sure = np.where(is_full[mention], is_named, is_supported & (scores >= _SURE_BY_DOCUMENT))
    sure = np.flatnonzero(is_sure & ~pairs.evidence.is_stranger)
    keys = np.zeros(len(queries), np.uint64)

    name_odds = group_max(mention, pairs.name_odds, len(queries), empty=-np.inf)
    others = np.flatnonzero(is_full & (name_odds < _ANOTHERS_NAME)).tolist()
    # An unknown word before a surname is more often an office than a stranger's given name.
    others = [row for row in others if has_given_name(queries.namings[row].fullest)]
    short = (parse_name(short_form(queries.namings[row].fullest.text)) for row in others)
    name, bearer = fitting_names(map(Naming, short), kb)
    strangers = np.array(others, int)[name[_may_be_people(kb, bearer)]]
    keys[strangers] = stranger_keys(occurrences.identity[strangers])
    keys[mention[sure]] = kb.select(attrgetter("key"), pairs.evidence.row[sure])
    return keys


def as_guessed(
    examples: Examples, names: HashedNames, keys: Array, kb: KnowledgeBase
) -> Unlabelled:
    """The examples with the keys that `settle` gave. One with none waits for a later entity."""
    rows = kb.find_keys(keys)
    is_person = keys > 0
    is_person[rows >= 0] = _may_be_people(kb, rows[rows >= 0])
    is_person &= _are_full(examples.occurrence.naming)
    people, others = np.flatnonzero(is_person), np.flatnonzero(~is_person)
    stored = concat([_cut_down(examples[people]), as_inferred(examples[others])])
    order = np.r_[people, others]
    known = keys[order][keys[order] > 0]
    guesses = Guesses(known, np.ones(len(known), np.float32))
    return Unlabelled(stored, names[order], Ragged.from_lengths(keys[order] > 0, guesses))


def guess_again(
    kb: KnowledgeBase, before: Entities, after: Entities, settings: Settings
) -> KnowledgeBase:
    """After an edit of these entities: guess again the mentions whose candidates it changed."""
    assert kb.texts
    mentions = kb.texts.mentions
    again, namings = written_as(mentions, _changed_names(before, after))
    gone = np.setdiff1d(before.key[~before.is_stranger], after.key)
    orphans = np.setdiff1d(np.flatnonzero(mentions.guessed_as(gone)), again)
    if len(again) or len(orphans):
        kb = with_guesses(kb, np.r_[again, orphans], mentions[orphans].without(gone), settings)

    # A label hides the guesses of its chain, whoever they are for.
    old, new = (_labelled_places(entities) for entities in (before, after))
    documents = np.r_[
        old.document[~np.isin(old.key, new.key)], new.document[~np.isin(new.key, old.key)]
    ]
    beside = np.flatnonzero(np.isin(mentions.places.document, documents))
    kb = refreshed(kb, np.r_[before.key, after.key, mentions.guesses[beside].values.key], settings)
    if not len(again):
        return kb

    examples = mentions.example[again]
    form, identity, _ = name_hashes(namings)
    examples = examples.replace(
        occurrence=examples.occurrence.replace(naming=namings, form=form, identity=identity)
    )
    guessed = []
    for some in whole_groups(examples.occurrence.document, _EXAMPLES_AT_ONCE):
        keys = settle(StoredQueries.of(examples[some], kb), kb)
        guessed.append(as_guessed(examples[some], mentions.name[again[some]], keys, kb))
    return with_guesses(kb, np.arange(0), concat(guessed), settings)


def _are_full(namings: Iterable[Naming]) -> Array:
    return np.fromiter((naming.fullest.is_full for naming in namings), bool)


def _may_be_people(kb: KnowledgeBase, rows: Array) -> Array:
    """By their types, or else by their names. A known stranger is a person."""
    types, names = (kb.select(attrgetter(column), rows).tolist() for column in ("type", "name"))
    return np.array(
        [
            type == PERSON if type else not name or is_personal(parse_name(name))
            for type, name in zip(types, names, strict=True)
        ],
        bool,
    )


def _changed_names(before: Entities, after: Entities) -> set[str]:
    """The names of the entities whose rows differ, and those that bring another variant."""
    old, new = _rows_and_names(before), _rows_and_names(after)
    changed: set[str] = set()
    for id in old.keys() | new.keys():
        (row, names), (new_row, new_names) = old.get(id, (None, set())), new.get(id, (None, set()))
        if row != new_row:
            changed |= names | new_names
        elif names != new_names:
            known = {core for name in names & new_names for core in variants(parse_name(name))}
            changed |= {name for name in names ^ new_names if parse_name(name).core not in known}
    return changed


def _rows_and_names(entities: Entities) -> dict[str, tuple[Entity | None, set[str]]]:
    names, bounds = entities.names.values.text.tolist(), pairwise(entities.names.offsets.tolist())
    rows = as_entities(lambda column: column(entities))
    return {row.id: (row, set(names[a:b])) for row, (a, b) in zip(rows, bounds, strict=True)}


def _labelled_places(entities: Entities) -> Places:
    examples = entities.examples.values
    return Places(examples.occurrence.document, examples.span)[is_labelled(examples.source)]


def _cut_down(examples: Examples) -> Examples:
    """With short forms for names, and nothing left of the full names that they follow."""
    naming, contexts = examples.occurrence.naming, examples.contexts
    antecedents = naming.antecedent.tolist()
    names = zip(naming.name.tolist(), antecedents, strict=True)
    short = Strings.of(name if antecedent else short_form(name) for name, antecedent in names)
    naming = naming.replace(name=short, antecedent=Strings.of([""] * len(short)))
    form, identity, _ = name_hashes(naming)
    words, _ = split_texts(antecedents)
    stems = Ragged(words.offsets, stems_of(words.values.letters))
    terms = stored_terms(without_words(term_matrix(contexts.values.terms), stems))
    return examples.replace(
        source=np.full(len(examples), Source.NAMED, np.uint8),
        occurrence=examples.occurrence.replace(naming=naming, form=form, identity=identity),
        contexts=Ragged(contexts.offsets, contexts.values.replace(terms=terms)),
    )
