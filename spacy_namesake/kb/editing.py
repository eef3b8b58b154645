"""Changes to a KB. Each alters some entities' sources, and derives those entities again."""

from collections.abc import Sequence

import numpy as np

from ..columns import Array, Ragged, Strings, concat
from ..errors import NamesakeError
from ..settings import Settings
from .adjustment import readjust
from .entities import Sources, id_keys
from .examples import Source, is_self_labelled
from .listing import unlisted
from .merging import merge_rows
from .store import KnowledgeBase


def absorb(kb: KnowledgeBase, rows: Sources, settings: Settings) -> KnowledgeBase:
    """Add rows to the entities that have their keys, and make new entities of the rest."""
    known = kb.select(lambda e: e.sources(), np.setdiff1d(kb.find_keys(rows.key), [-1]))
    return _replaced(kb, concat([known, rows]), settings)


def retract(kb: KnowledgeBase, rows: Array, examples: Array, settings: Settings) -> KnowledgeBase:
    """Take examples out of these entities. One that has no other source goes too."""
    rows = np.unique(rows)
    if not len(examples):
        return kb
    own = kb.examples_of(rows)
    stays = ~np.isin(own.values, examples)
    left = Ragged.from_owners(
        own.owners[stays], kb.of_examples(lambda each: each, own.values[stays]), len(rows)
    )
    sources = kb.select(lambda e: e.sources(), rows).replace(examples=left)
    is_named = (left.values.count > 0) & (
        ~is_self_labelled(left.values.source) | sources.is_stranger[left.owners]
    )
    lasts = np.bincount(left.owners, is_named, len(rows)) > 0
    lasts |= (sources.name.lengths > 0) | (sources.aliases.lengths > 0)
    return _replaced(remove(kb, rows[~lasts], settings), sources[np.flatnonzero(lasts)], settings)


def retract_sources(
    kb: KnowledgeBase, rows: Array, sources: Sequence[Source], settings: Settings
) -> KnowledgeBase:
    """Take all the examples of some kinds out of these entities."""
    own = kb.examples_of(rows)
    goes = np.isin(kb.of_examples(lambda each: each.source, own.values), sources)
    return retract(kb, rows[own.owners[goes]], own.values[goes], settings)


def remove(kb: KnowledgeBase, rows: Array, settings: Settings) -> KnowledgeBase:
    if settings.kb.adjust and len(rows):
        return readjust(kb.without(rows), kb[rows])
    return kb.without(rows)


def hand_over(kb: KnowledgeBase, rows: Array, heir: str, settings: Settings) -> KnowledgeBase:
    """Remove these entities, and give their examples to another."""
    ids = Strings.of([heir] * len(rows))
    inherited = unlisted(ids, id_keys(ids), kb.select(lambda e: e.examples, rows))
    return absorb(remove(kb, rows, settings), inherited, settings)


def find_all(kb: KnowledgeBase, ids: Sequence[str]) -> Array:
    rows = kb.find(ids)
    if missing := [id for id, row in zip(ids, rows, strict=True) if row < 0]:
        raise NamesakeError(f"Not in the KB: {', '.join(map(repr, missing))}. Check the ids.")
    return rows


def _replaced(kb: KnowledgeBase, sources: Sources, settings: Settings) -> KnowledgeBase:
    if not len(sources):
        return kb
    merged = merge_rows(sources, settings)
    kb = kb.with_entities(merged)
    return readjust(kb, merged) if settings.kb.adjust else kb
