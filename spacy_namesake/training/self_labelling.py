"""Learn from texts that have no labels: read their mentions, guess them, and fit the ranker."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.columns import concat, group_ranks
from ..base.progress import progress
from ..kb.examples import Source
from ..kb.guesses import refreshed, with_guesses
from ..kb.labels import are_superseded
from ..kb.rows import as_examples
from ..kb.store import KnowledgeBase
from ..kb.summary import SelfLabelling
from ..kb.texts import HashedNames, Texts, Unlabelled
from ..linker import Linker, batched
from ..reading.observation import name_hashes
from ..scoring.guessing import as_guessed, settle
from ..text.batch import Batch
from . import ranker as trainer
from .sampling import Sample

# Further mentions of a chain mostly repeat these.
_MENTIONS_A_CHAIN = 2


def self_label(linker: Linker, sample: Sample) -> tuple[Linker, SelfLabelling]:
    """The linker with the sample's mentions as examples, in the place of those texts' earlier."""
    settings, kb = linker.settings, _without_earlier(linker, sample)
    start = len(kb.texts.mentions) if kb.texts else 0
    if read := [*_read(replace(linker, kb=kb), sample)]:
        kb = with_guesses(kb, np.arange(0), concat(read), settings)
    linker = replace(linker, kb=kb)
    return replace(linker, scorer=trainer.fit(linker)), _summary(kb, start, sample)


def _without_earlier(linker: Linker, sample: Sample) -> KnowledgeBase:
    """The KB without the mentions that it had from these texts, and with whom they involve now."""
    kb = linker.kb
    texts = kb.texts or Texts.empty(kb.of_examples(lambda each: each, np.arange(0)))
    mentions, old = texts.mentions, texts.involvements
    is_read = np.isin(old.document, sample.keys)
    involvements = concat([old[~is_read], sample.involvements])
    kb = replace(kb, texts=Texts(mentions, involvements))
    kb = refreshed(kb, np.r_[old.entity[is_read], sample.involvements.entity], linker.settings)
    goes = np.flatnonzero(np.isin(mentions.places.document, sample.keys))
    # What a label hides is not read again, and returns if the label is retracted.
    chains = mentions.example.occurrence.chain[goes]
    goes = goes[~are_superseded(kb, mentions.places[goes], chains)]
    return with_guesses(kb, goes, mentions[np.arange(0)], linker.settings)


def _read(linker: Linker, sample: Sample) -> Iterator[Unlabelled]:
    """Some mentions of each chain that has no label, weighted by how much they stand for.

    A full name that is not settled is kept for an entity that may be added later.
    """
    for documents in progress(list(batched(sample.documents, lambda d: d)), "Reading"):
        seen = linker.observer.observe(Batch.of(documents))
        keys, is_full = settle(seen, linker.kb), [n.fullest.is_full for n in seen.namings]
        # A short form's context is the better example of a short form's.
        turn = group_ranks(seen.chain, seen.occurrences.naming.antecedent.lengths == 0)
        has_label = are_superseded(linker.kb, seen.places, seen.occurrences.chain)
        rows = np.flatnonzero((turn < _MENTIONS_A_CHAIN) & ~has_label & ((keys > 0) | is_full))
        surnames = name_hashes(seen.namings)[2][rows].tolist()
        # Only the surnames that somebody bears are worth the encoder's time.
        has_bearer = np.array([surname in sample.weights for surname in surnames], bool)
        vectors = seen.vectors(rows[has_bearer])[rows]
        share = 1 / np.bincount(seen.chain[rows]).astype(np.float32)[seen.chain[rows]]
        counts = share * np.array([sample.weights.get(s, 1) for s in surnames], np.float32)
        examples = as_examples(seen, rows, rows, Source.INFERRED, vectors)
        examples = examples.replace(count=counts, documents=counts, weight=np.sqrt(share))
        yield as_guessed(examples, HashedNames.of(examples.occurrence), keys[rows], linker.kb)


def _summary(kb: KnowledgeBase, start: int, sample: Sample) -> SelfLabelling:
    """Of the texts' mentions from `start` on."""
    assert kb.texts
    mentions = kb.texts.mentions
    is_new, is_named = np.arange(len(mentions)) >= start, mentions.example.source == Source.NAMED
    keys = kb.select(lambda entities: entities.key, kb.rows)
    is_entity = mentions.guessed_as(keys)
    return SelfLabelling(
        documents=len(sample.keys),
        sampled=len(sample.documents),
        named=int((is_new & is_named).sum()),
        strangers_named=int((is_new & is_named & ~is_entity).sum()),
        inferred=int((is_new & ~is_named & is_entity).sum()),
        entities=len(np.intersect1d(mentions.guesses[np.flatnonzero(is_new)].values.key, keys)),
    )
