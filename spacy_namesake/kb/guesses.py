"""Give entities their self-labelled examples, as the texts' guesses and the labels stand now."""

from dataclasses import replace

import numpy as np

from ..base.columns import Array, Ragged, concat
from ..settings import Settings
from .examples import is_self_labelled
from .labels import are_superseded
from .merging import merge_rows
from .store import KnowledgeBase
from .texts import Unlabelled


def with_guesses(
    kb: KnowledgeBase, goes: Array, comes: Unlabelled, settings: Settings
) -> KnowledgeBase:
    """With other mentions of texts in the place of those at `goes`. They come last."""
    assert kb.texts
    old = kb.texts.mentions
    keys = np.r_[old.guesses[goes].values.key, comes.guesses.values.key]
    mentions = concat([old[np.delete(np.arange(len(old)), goes)] if len(goes) else old, comes])
    return refreshed(replace(kb, texts=replace(kb.texts, mentions=mentions)), keys, settings)


def refreshed(kb: KnowledgeBase, keys: Array, settings: Settings) -> KnowledgeBase:
    """With the entities and strangers that have these keys derived again."""
    assert kb.texts
    mentions, rows = kb.texts.mentions, kb.rows_of(keys)
    guesses = np.flatnonzero(np.isin(mentions.guesses.values.key, keys))
    owners = mentions.guesses.owners[guesses]
    chains = mentions.example.occurrence.chain[owners]
    guessed = mentions.rows(guesses[~are_superseded(kb, mentions.places[owners], chains)])

    own = kb.select(lambda entities: entities.sources(), rows)
    each = own.examples
    said = np.flatnonzero(~is_self_labelled(each.values.source))
    own = own.replace(examples=Ragged.from_owners(each.owners[said], each.values[said], len(own)))
    own = own[np.flatnonzero(~own.is_stranger | (own.examples.lengths > 0))]
    sources = concat([own, guessed, kb.texts.involved_rows(own.key)])
    kb = kb.without(rows)
    return kb.with_entities(merge_rows(sources, settings)) if len(sources) else kb
