"""Guess who the mentions of unlabelled texts are: the pseudo-labels of self-labelling.

A full name settles who is meant: an entity, or a stranger. Cut down to its short form, it is an
example of the mentions that are hard. The ranker then guesses the other mentions, in rounds, each
of which sees what the last one found in the other documents.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..base.columns import Array, Ragged, Strings, Table, concat, whole_groups
from ..base.progress import progress
from ..kb.entities import Entities
from ..kb.examples import Examples, Source, is_labelled
from ..kb.guesses import refreshed, with_guesses
from ..kb.listing import as_entities
from ..kb.store import KnowledgeBase
from ..kb.texts import Guesses, HashedNames, Unlabelled, as_inferred, written_as
from ..names import has_given_name, parse_name, short_form
from ..names.variants import variants
from ..reading.contexts import Places, stored_terms, term_matrix
from ..reading.observation import name_hashes
from ..reading.terms import without_words
from ..records import Entity
from ..settings import Settings
from ..text.batch import stems_of
from ..text.words import split_texts
from . import features
from .features.declaration import KIND
from .network import softmax_with_nil
from .pairs import fitting_names
from .queries import StoredQueries
from .ranker import ALWAYS_ENCODE, Ranker

# A full name settles a mention if it gives these odds by itself, and the context does not object.
_SURE_BY_NAME, _SURE = 0.5, 0.6
_SURE_STRANGER = 0.9
# With a higher bar, the rival who is a little ahead in the first round takes all.
_LEAST_INFERRED = 0.2
# Without full names to hold on to, later rounds only confirm the first one's mistakes.
_ROUNDS, _FEWEST_NAMED_FOR_ROUNDS = 3, 25
_EXAMPLES_AT_ONCE = 4000


@dataclass(frozen=True)
class _Judged(Table):
    """Pairs of an example and a row of the KB."""

    example: Array
    row: Array
    is_stranger: Array
    logit: Array
    name_odds: Array
    may_be_no_name: Array
    """The mention may be an ordinary word, or a thing of another kind than its contenders."""


def guess_by_name(
    kb: KnowledgeBase, examples: Examples, names: HashedNames, settings: Settings
) -> tuple[KnowledgeBase, Array]:
    """The KB with the examples that a full name settles, and the places of the others."""
    occurrences, cut = examples.occurrence, _cut_down(examples)
    is_full = cut.occurrence.identity != occurrences.identity
    full = np.flatnonzero(is_full & (occurrences.given.lengths == 0))
    if not len(full):
        return kb, np.arange(len(examples))
    pairs = _judged(Ranker.untrained(settings), kb, examples[full])
    pairs = pairs[np.flatnonzero(~pairs.is_stranger)]
    scores, _ = softmax_with_nil(pairs.logit, pairs.example, len(full))
    name_scores, name_nil = softmax_with_nil(pairs.name_odds, pairs.example, len(full))
    sure = pairs[np.flatnonzero((scores >= _SURE) & (name_scores >= _SURE_BY_NAME))]
    strangers = full[name_nil >= _SURE_STRANGER]
    # An unknown word before a surname is more often an office than a stranger's given name.
    is_personal = [has_given_name(naming.fullest) for naming in occurrences.naming[strangers]]
    strangers = strangers[np.flatnonzero(is_personal)]
    strangers = strangers[np.unique(fitting_names(cut.occurrence.naming[strangers], kb)[0])]

    places = np.r_[full[sure.example], strangers]
    keys = np.r_[kb.select(lambda entities: entities.key, sure.row), names.core[strangers]]
    guesses = Ragged(np.arange(len(keys) + 1), Guesses(keys, np.ones(len(keys), np.float32)))
    named = Unlabelled(cut[places], names[places], guesses)
    others = np.delete(np.arange(len(examples)), places)
    return with_guesses(kb, np.arange(0), named, settings), others


def guess_by_context(
    kb: KnowledgeBase, examples: Examples, names: HashedNames, ranker: Ranker, settings: Settings
) -> KnowledgeBase:
    """The KB with each example for all whom it may well mean, weighted by how likely that is."""
    assert kb.texts
    if not len(examples):
        return kb
    settled, nameless = kb, as_inferred(examples)
    named = np.count_nonzero(kb.texts.mentions.example.source == Source.NAMED)
    rounds = _ROUNDS if named >= _FEWEST_NAMED_FOR_ROUNDS else 1
    for _ in progress(range(rounds), "Self-labelling"):
        inferred = Unlabelled(nameless, names, _inferred(ranker, kb, examples, names))
        kb = with_guesses(settled, np.arange(0), inferred, settings)
    return kb


def guess_again(
    kb: KnowledgeBase, before: Entities, after: Entities, ranker: Ranker, settings: Settings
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

    examples, names = mentions.example[again], mentions.name[again]
    form, identity, _ = name_hashes(namings)
    examples = examples.replace(
        occurrence=examples.occurrence.replace(naming=namings, form=form, identity=identity)
    )
    kb, others = guess_by_name(kb, examples, names, settings)
    return guess_by_context(kb, examples[others], names[others], ranker, settings)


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


def _inferred(
    ranker: Ranker, kb: KnowledgeBase, examples: Examples, names: HashedNames
) -> Ragged[Guesses]:
    pairs = _judged(ranker, kb, examples)
    scores, nil = softmax_with_nil(pairs.logit, pairs.example, len(examples))
    usable = np.flatnonzero(~pairs.may_be_no_name)
    # Those who are never named in full make one stranger for each short form.
    unnamed = np.unique(pairs.example[usable])
    places = np.r_[pairs.example[usable], unnamed]
    keys = np.r_[kb.select(lambda entities: entities.key, pairs.row[usable]), names.core[unnamed]]
    guesses = Guesses(keys, np.r_[scores[usable], nil[unnamed]].astype(np.float32))
    kept = np.flatnonzero(guesses.probability >= _LEAST_INFERRED)
    kept = kept[np.argsort(places[kept], kind="stable")]
    return Ragged.from_owners(places[kept], guesses[kept], len(examples))


def _judged(ranker: Ranker, kb: KnowledgeBase, examples: Examples) -> _Judged:
    if ranker.exit_confidence:  # The vectors are there already.
        ranker = replace(ranker, exit_confidence=np.array(ALWAYS_ENCODE))
    of_kind = np.array([f.weight * (f.kind == KIND) for f in features.LEXICAL], np.float32)
    parts = []
    for some in whole_groups(examples.occurrence.document, _EXAMPLES_AT_ONCE):
        judgement = ranker.judge(StoredQueries.of(examples[some], kb), kb)
        pairs, evidence = judgement.pairs, judgement.pairs.evidence
        judged = _Judged(
            example=some[evidence.mention],
            row=evidence.row,
            is_stranger=evidence.is_stranger,
            logit=ranker.calibrated(judgement.logits, evidence.is_stranger),
            name_odds=pairs.name_odds,
            may_be_no_name=evidence.over_contenders(pairs.inputs @ of_kind < 0) > 0,
        )
        parts.append(judged)
    return concat(parts)
