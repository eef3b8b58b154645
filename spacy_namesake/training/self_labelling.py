"""Learn from texts that have no labels: read their mentions, guess them, and fit the ranker."""

from dataclasses import replace

import numpy as np

from ..base.columns import Array, concat, group_ranks
from ..base.progress import progress
from ..kb.examples import Examples, Source
from ..kb.guesses import refreshed, with_guesses
from ..kb.labels import are_superseded
from ..kb.rows import as_examples
from ..kb.store import KnowledgeBase
from ..kb.summary import SelfLabelling
from ..kb.texts import HashedNames, Texts, Unlabelled
from ..linker import Linker, batched
from ..reading.observation import name_hashes
from ..scoring.guessing import guess_by_context, guess_by_name
from ..text.batch import Batch
from . import ranker as trainer
from .sampling import Sample

# Further mentions of a chain mostly repeat these.
_MENTIONS_A_CHAIN = 2


def self_label(linker: Linker, sample: Sample) -> tuple[Linker, SelfLabelling]:
    """The linker with the sample's mentions as examples, in the place of those texts' earlier."""
    settings, kb = linker.settings, _without_earlier(linker, sample)
    examples, has_bearer = _read(replace(linker, kb=kb), sample)
    names = HashedNames.of(examples.occurrence)
    known, unknown = np.flatnonzero(has_bearer), np.flatnonzero(~has_bearer)
    # A name that nobody bears waits for an entity that is added later.
    waiting = Unlabelled.unguessed(examples[unknown], names[unknown])
    kb = with_guesses(kb, np.arange(0), waiting, settings)
    examples, names = examples[known], names[known]
    start = len(kb.texts.mentions) if kb.texts else 0
    kb, others = guess_by_name(kb, examples, names, settings)
    ranker = trainer.fit(replace(linker, kb=kb))
    kb = guess_by_context(kb, examples[others], names[others], ranker, settings)
    return replace(linker, kb=kb, scorer=ranker), _summary(kb, start, sample)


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


def _read(linker: Linker, sample: Sample) -> tuple[Examples, Array]:
    """Some mentions of each chain that has no label, and whether the KB has the surname of each.

    They are weighted by how much they stand for. Only those that it has are worth encoding.
    """
    parts, has_bearer = [linker.kb.of_examples(lambda each: each, np.arange(0))], [np.arange(0) > 0]
    for documents in progress(list(batched(sample.documents, lambda d: d)), "Reading"):
        seen = linker.observer.observe(Batch.of(documents))
        # A short form's context is the better example of a short form's.
        turn = group_ranks(seen.chain, seen.occurrences.naming.antecedent.lengths == 0)
        has_label = are_superseded(linker.kb, seen.places, seen.occurrences.chain)
        rows = np.flatnonzero((turn < _MENTIONS_A_CHAIN) & ~has_label)
        surnames = name_hashes(seen.namings)[2][rows].tolist()
        has_bearer.append(np.array([surname in sample.weights for surname in surnames], bool))
        vectors = seen.vectors(rows[has_bearer[-1]])[rows]
        share = 1 / np.bincount(seen.chain[rows]).astype(np.float32)[seen.chain[rows]]
        counts = share * np.array([sample.weights.get(s, 1) for s in surnames], np.float32)
        examples = as_examples(seen, rows, rows, Source.INFERRED, vectors)
        parts.append(examples.replace(count=counts, documents=counts, weight=np.sqrt(share)))
    return concat(parts), np.concatenate(has_bearer)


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
