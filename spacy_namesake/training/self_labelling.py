"""Learn from texts that have no labels.

A full name settles who is meant: an entity, or a stranger. Cut down to its short form, it is an
example of the mentions that are hard, and trains the ranker. The ranker then labels the other
mentions, in rounds, each of which sees what the last one found in the other documents.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base.columns import Array, Ragged, Strings, Table, concat, group_ranks
from ..base.progress import progress
from ..kb import listing
from ..kb.editing import Editor
from ..kb.entities import Sources
from ..kb.examples import Examples, Source
from ..kb.index import stranger_keys
from ..kb.labels import Found
from ..kb.rows import as_examples, blank_examples, listed_rows
from ..kb.store import KnowledgeBase
from ..kb.summary import SelfLabelling
from ..linker import Linker, batched
from ..names import Namings, has_given_name, short_form
from ..reading.contexts import Places, id_keys, stored_terms, term_matrix
from ..reading.observation import name_hashes
from ..reading.terms import without_words
from ..scoring import features
from ..scoring.features.declaration import KIND
from ..scoring.network import softmax_with_nil
from ..scoring.pairs import fitting_names
from ..scoring.queries import StoredQueries
from ..scoring.ranker import ALWAYS_ENCODE, Ranker
from ..text.batch import Batch, stems_of
from ..text.words import split_texts
from . import ranker as trainer
from .samples import whole_documents
from .sampling import Sample

# Further mentions of a chain mostly repeat these.
_MENTIONS_A_CHAIN = 2
# A full name settles a mention if it gives these odds by itself, and the context does not object.
_SURE_BY_NAME, _SURE = 0.5, 0.6
_SURE_STRANGER = 0.9
# With a higher bar, the rival who is a little ahead in the first round takes all.
_LEAST_INFERRED = 0.2
# Without full names to hold on to, later rounds only confirm the first one's mistakes.
_ROUNDS, _FEWEST_NAMED_FOR_ROUNDS = 3, 25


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


def self_label(linker: Linker, sample: Sample) -> tuple[Linker, SelfLabelling]:
    """The linker with the sample's mentions as examples, in the place of earlier such."""

    def absorbed(kb: KnowledgeBase, rows: Sources) -> KnowledgeBase:
        editor = Editor(kb, linker.observer)
        editor.absorb(rows)
        return editor.kb

    editor = Editor(linker.kb, linker.observer)
    editor.retract_sources(linker.kb.stored_rows, [Source.NAMED, Source.INFERRED, Source.INVOLVED])
    linker = replace(linker, kb=absorbed(editor.kb, _involved(linker, sample)))
    examples = _read(linker, sample)
    if examples is None:
        return replace(linker, scorer=trainer.fit(linker)), SelfLabelling(
            sample.total, 0, 0, 0, 0, 0
        )

    places, named = _named(linker, examples)
    others = examples[np.setdiff1d(np.arange(len(examples)), places)]
    settled = absorbed(linker.kb, named)
    linker = replace(linker, kb=settled)
    linker = replace(linker, scorer=trainer.fit(linker))
    rounds = _ROUNDS if len(named) >= _FEWEST_NAMED_FOR_ROUNDS else 1
    for _ in progress(range(rounds), "Self-labelling"):
        inferred = _inferred(linker, others)
        linker = replace(linker, kb=absorbed(settled, inferred))

    rows = concat([named, inferred])
    taught = SelfLabelling(
        documents=sample.total,
        sampled=len(sample.documents),
        named=len(named),
        strangers_named=int(named.is_stranger.sum()),
        inferred=len(np.unique(_places(inferred.examples.values).key[~inferred.is_stranger])),
        entities=len(np.unique(rows.key[~rows.is_stranger])),
    )
    return linker, taught


def _involved(linker: Linker, sample: Sample) -> Sources:
    """An example for each entity that documents involve, with their number."""
    ids = Strings.of(sample.involved)
    like = listed_rows([], linker.observer).examples.values.contexts.values
    examples = blank_examples([""] * len(ids), Source.INVOLVED, like).replace(
        weight=np.array(list(sample.involved.values()), np.float32)
    )
    return listing.unlisted(ids, id_keys(ids), Ragged(np.arange(len(ids) + 1), examples))


def _read(linker: Linker, sample: Sample) -> Examples | None:
    """Some mentions of each chain that has no label, weighted by how much they stand for."""
    parts = []
    for documents in progress(list(batched(sample.documents, lambda d: d)), "Reading"):
        seen = linker.observer.observe(Batch.of(documents))
        labelled, _ = Found.labels_at(linker.kb, seen.places)
        surnames = name_hashes(seen.occurrences.naming)[2].tolist()
        weights = np.array([sample.weights.get(surname, 0) for surname in surnames], np.float32)
        # A short form's context is the better example of a short form's.
        turn = group_ranks(seen.chain, seen.occurrences.naming.leader.lengths == 0)
        is_chosen = (turn < _MENTIONS_A_CHAIN) & ~np.isin(seen.chain, seen.chain[labelled])
        rows = np.flatnonzero(is_chosen & (weights > 0))
        share = 1 / np.bincount(seen.chain[rows]).astype(np.float32)[seen.chain[rows]]
        examples, counts = as_examples(seen, rows, rows, Source.INFERRED), share * weights[rows]
        parts.append(examples.replace(count=counts, documents=counts, weight=np.sqrt(share)))
    return concat(parts) if sum(map(len, parts)) else None


def _named(linker: Linker, examples: Examples) -> tuple[Array, Sources]:
    """The examples that a full name settles: their places, and rows with that name cut down."""
    kb, occurrences, cut = linker.kb, examples.occurrence, _cut_down(examples)
    is_full = cut.occurrence.identity != occurrences.identity
    full = np.flatnonzero(is_full & (occurrences.given.lengths == 0))
    pairs = _judged(trainer.untrained(linker.settings), kb, examples[full])
    pairs = pairs[np.flatnonzero(~pairs.is_stranger)]
    scores, _ = softmax_with_nil(pairs.logit, pairs.example, len(full))
    name_scores, name_nil = softmax_with_nil(pairs.name_odds, pairs.example, len(full))
    sure = pairs[np.flatnonzero((scores >= _SURE) & (name_scores >= _SURE_BY_NAME))]

    strangers = full[name_nil >= _SURE_STRANGER]
    naming = occurrences.naming[strangers]
    texts = zip(naming.leader.tolist(), naming.name.tolist(), strict=True)
    # An unknown word before a surname is more often an office than a stranger's given name.
    strangers = strangers[np.flatnonzero([has_given_name(lead or name) for lead, name in texts])]
    strangers = strangers[np.unique(fitting_names(cut.occurrence.naming[strangers], kb)[0])]

    places, rows = (
        np.r_[full[sure.example], strangers],
        np.r_[sure.row, np.full(len(strangers), -1)],
    )
    return places, _as_rows(kb, rows, cut[places], occurrences.identity[places])


def _cut_down(examples: Examples) -> Examples:
    """With short forms for names, and nothing left of the full names that they follow."""
    naming, contexts = examples.occurrence.naming, examples.contexts
    leaders = naming.leader.tolist()
    names = zip(naming.name.tolist(), leaders, strict=True)
    short = Strings.of(name if leader else short_form(name) for name, leader in names)
    naming = naming.replace(name=short, leader=Strings.of([""] * len(short)))
    form, identity, _ = name_hashes(naming)
    words, _ = split_texts(leaders)
    stems = Ragged(words.offsets, stems_of(words.values.letters))
    terms = stored_terms(without_words(term_matrix(contexts.values.terms), stems))
    return examples.replace(
        source=np.full(len(examples), Source.NAMED, np.uint8),
        occurrence=examples.occurrence.replace(naming=naming, form=form, identity=identity),
        contexts=Ragged(contexts.offsets, contexts.values.replace(terms=terms)),
    )


def _inferred(linker: Linker, examples: Examples) -> Sources:
    """Each example for each entity or stranger that it may well mean, weighted by how likely."""
    assert isinstance(linker.scorer, Ranker)
    pairs = _judged(linker.scorer, linker.kb, examples)
    scores, nil = softmax_with_nil(pairs.logit, pairs.example, len(examples))
    usable = np.flatnonzero(~pairs.may_be_no_name)
    # Those who are never named in full make one stranger for each short form.
    unnamed = np.unique(pairs.example[usable])
    places = np.r_[pairs.example[usable], unnamed]
    rows = np.r_[pairs.row[usable], np.full(len(unnamed), -1)]
    scores = np.r_[scores[usable], nil[unnamed]].astype(np.float32)
    kept = np.flatnonzero(scores >= _LEAST_INFERRED)
    chosen, scores = examples[places[kept]], scores[kept]
    chosen = chosen.replace(
        # Only its hashes are read again, and it may be a stranger's name.
        occurrence=chosen.occurrence.replace(naming=Namings.of([""] * len(chosen))),
        count=chosen.count * scores,
        documents=chosen.documents * scores,
        weight=chosen.weight * scores,
    )
    return _as_rows(linker.kb, rows[kept], chosen, chosen.occurrence.identity)


def _judged(ranker: Ranker, kb: KnowledgeBase, examples: Examples) -> _Judged:
    if ranker.exit_confidence:  # The vectors are there already.
        ranker = replace(ranker, exit_confidence=np.array(ALWAYS_ENCODE))
    of_kind = np.array([f.weight * (f.kind == KIND) for f in features.LEXICAL], np.float32)
    parts = []
    for some in whole_documents(examples.occurrence.document):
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


def _places(examples: Examples) -> Places:
    return Places(examples.occurrence.document, examples.span)


def _as_rows(kb: KnowledgeBase, rows: Array, examples: Examples, identity: Array) -> Sources:
    """Each example for the entity in its row, or where that is -1 for the stranger so named."""
    known = np.flatnonzero(rows >= 0)
    ids, keys = np.full(len(rows), "", object), stranger_keys(identity)
    ids[known], keys[known] = kb.ids(rows[known]), kb.select(lambda e: e.key, rows[known])
    return listing.unlisted(Strings.of(ids), keys, Ragged(np.arange(len(rows) + 1), examples))
