"""Learn from texts that have no labels.

A full name settles who is meant: an entity, or a stranger. Cut down to its short form, it is an
example of the mentions that are hard, and trains the ranker. The ranker then labels the other
mentions, in rounds, each of which sees what the last one found in the other documents.
"""

from dataclasses import replace

import numpy as np

from ..columns import Array, Ragged, Strings, concat, group_ranks
from ..kb import editing, listing
from ..kb.entities import Sources
from ..kb.examples import Examples, Source
from ..kb.index import stranger_keys
from ..kb.labels import Found
from ..kb.store import KnowledgeBase
from ..linker import Linker, batched
from ..names import Namings, short_form
from ..observation import name_hashes
from ..progress import progress
from ..scoring.network import softmax_with_nil
from ..scoring.pairs import fitting_names
from ..scoring.queries import StoredQueries
from ..scoring.ranker import ALWAYS_ENCODE, Ranker
from ..summary import Taught
from ..text.batch import Batch
from . import ranker as trainer
from .lessons import whole_documents
from .sampling import Sample

# Further mentions of a chain mostly repeat these.
_MENTIONS_A_CHAIN = 2
# A full name settles a mention if it gives these odds by itself, and the context does not object.
_SURE_BY_NAME, _SURE = 0.6, 0.8
_SURE_STRANGER = 0.9
_LEAST_INFERRED = 0.2
_ROUNDS = 3


def self_label(linker: Linker, sample: Sample) -> tuple[Linker, Taught]:
    """The linker with the sample's mentions as examples, in the place of earlier such."""
    settings = linker.settings
    guesses = [Source.NAMED, Source.INFERRED]
    kb = editing.retract_sources(linker.kb, linker.kb.stored_rows, guesses, settings)
    linker = replace(linker, kb=kb)
    examples = _read(linker, sample)
    if examples is None:
        return replace(linker, scorer=trainer.fit(linker)), Taught(sample.total, 0, 0, 0, 0, 0)

    places, named = _named(linker, examples)
    others = examples[np.setdiff1d(np.arange(len(examples)), places)]
    settled = replace(linker, kb=editing.absorb(kb, named, settings))
    settled = linker = replace(settled, scorer=trainer.fit(settled))
    for _ in progress(range(_ROUNDS), "Self-labelling"):
        inferred = _inferred(linker, others)
        linker = replace(linker, kb=editing.absorb(settled.kb, inferred, settings))
    if REFIT:
        linker = replace(linker, scorer=trainer.fit(linker))

    rows = concat([named, inferred])
    taught = Taught(
        documents=sample.total,
        sampled=len(sample.documents),
        named=len(named),
        strangers_named=int(named.is_stranger.sum()),
        inferred=int((inferred.examples.values.weight[~inferred.is_stranger] > 0.5**0.5).sum()),
        entities=len(np.unique(rows.key[~rows.is_stranger])),
    )
    return linker, taught


REFIT = 0


def _read(linker: Linker, sample: Sample) -> Examples | None:
    """Some mentions of each chain that has no label, weighted by how much they stand for."""
    parts = []
    for documents in progress(list(batched(sample.documents, lambda d: d)), "Reading"):
        seen = linker.observer.observe(Batch.of(documents))
        labelled, _ = Found.labels_at(linker.kb, seen.places)
        surnames = name_hashes(seen.occurrences.naming)[2].tolist()
        weights = np.array([sample.weights.get(surname, 0) for surname in surnames], np.float32)
        # A short form's context is the better example of a short form's.
        is_led = seen.occurrences.naming.leader.lengths > 0
        turn = group_ranks(seen.chain, ~is_led)
        is_chosen = (turn < _MENTIONS_A_CHAIN) & ~np.isin(seen.chain, seen.chain[labelled])
        rows = np.flatnonzero(is_chosen & (weights > 0))
        share = 1 / np.bincount(seen.chain[rows]).astype(np.float32)[seen.chain[rows]]
        examples = seen.examples(rows, rows, Source.INFERRED)
        counts = share * weights[rows]
        parts.append(examples.replace(count=counts, documents=counts, weight=np.sqrt(share)))
    return concat(parts) if sum(map(len, parts)) else None


def _named(linker: Linker, examples: Examples) -> tuple[Array, Sources]:
    """The examples that a full name settles: their places, and rows with that name cut down."""
    kb, occurrences = linker.kb, examples.occurrence
    names = occurrences.naming.name.tolist()
    is_led = occurrences.naming.leader.lengths > 0
    short = Strings.of(n if led else short_form(n) for n, led in zip(names, is_led, strict=True))
    naming = occurrences.naming.replace(name=short, leader=Strings.of([""] * len(names)))
    form, identity, _ = name_hashes(naming)
    is_full = (identity != occurrences.identity) & (occurrences.given.lengths == 0)
    full = np.flatnonzero(is_full)

    ranker = trainer.untrained(linker.settings)
    mention, row, _, logits, by_name = _judged(ranker, kb, examples[full], entities_only=True)
    scores, _ = softmax_with_nil(logits, mention, len(full))
    name_scores, name_nil = softmax_with_nil(by_name, mention, len(full))
    sure = np.flatnonzero((scores >= _SURE) & (name_scores >= _SURE_BY_NAME))
    strangers = full[name_nil >= _SURE_STRANGER]
    strangers = strangers[np.unique(fitting_names(naming[strangers], kb)[0])]

    places = np.r_[full[mention[sure]], strangers]
    cut = examples.replace(
        source=np.full(len(examples), Source.NAMED, np.uint8),
        occurrence=occurrences.replace(naming=naming, form=form, identity=identity),
    )
    rows = np.r_[row[sure], np.full(len(strangers), -1)]
    return places, _as_rows(kb, rows, cut[places], occurrences.identity[places])


def _inferred(linker: Linker, examples: Examples) -> Sources:
    """Each example for each entity or stranger that it may well mean, weighted by how likely."""
    assert isinstance(linker.scorer, Ranker)
    mention, row, is_stranger, logits, _ = _judged(linker.scorer, linker.kb, examples)
    logits = linker.scorer.calibrated(logits, is_stranger)
    scores, nil = softmax_with_nil(logits, mention, len(examples))
    # Those who are never named in full make one stranger for each short form.
    unnamed = np.unique(mention)
    mention, row = np.r_[mention, unnamed], np.r_[row, np.full(len(unnamed), -1)]
    scores = np.r_[scores, nil[unnamed] * UNNAMED].astype(np.float32)
    kept = np.flatnonzero(scores >= _LEAST_INFERRED)
    chosen, scores = examples[mention[kept]], scores[kept]
    chosen = chosen.replace(
        # Only its hashes are read again, and it may be a stranger's name.
        occurrence=chosen.occurrence.replace(naming=Namings.of([""] * len(chosen))),
        count=chosen.count * scores,
        documents=chosen.documents * scores,
        weight=chosen.weight * scores,
    )
    return _as_rows(linker.kb, row[kept], chosen, chosen.occurrence.identity)


UNNAMED = 1


def _judged(
    ranker: Ranker, kb: KnowledgeBase, examples: Examples, *, entities_only: bool = False
) -> tuple[Array, ...]:
    """For each pair: its example, its row, whether that is a stranger's, and two log odds.

    Those are the ranker's, and those of the names alone.
    """
    if ranker.exit_confidence:  # The vectors are there already.
        ranker = replace(ranker, exit_confidence=np.array(ALWAYS_ENCODE))
    parts = []
    for some in whole_documents(examples.occurrence.document):
        judgement = ranker.judge(StoredQueries.of(examples[some], kb), kb)
        evidence = judgement.pairs.evidence
        columns = some[evidence.mention], evidence.row, evidence.is_stranger, judgement.logits
        kept = ~(evidence.is_stranger & entities_only)
        parts.append([column[kept] for column in (*columns, judgement.pairs.name_odds)])
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def _as_rows(kb: KnowledgeBase, rows: Array, examples: Examples, identity: Array) -> Sources:
    """Each example for the entity in its row, or where that is -1 for the stranger so named."""
    known = np.flatnonzero(rows >= 0)
    ids, keys = np.full(len(rows), "", object), stranger_keys(identity)
    ids[known], keys[known] = kb.ids(rows[known]), kb.select(lambda e: e.key, rows[known])
    return listing.unlisted(Strings.of(ids), keys, Ragged(np.arange(len(rows) + 1), examples))
