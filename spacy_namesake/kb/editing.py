"""Changes to a KB. They work on stored vectors and counts, and need no earlier text."""

from collections.abc import Sequence

import numpy as np

from ..columns import Array, Strings, concat
from ..errors import NamesakeError
from ..settings import KBSettings
from .adjustment import readjust
from .entities import Entities, id_keys
from .merging import merge_rows
from .store import KnowledgeBase


def absorb(kb: KnowledgeBase, rows: Entities, settings: KBSettings) -> KnowledgeBase:
    """Add rows to the entities that have their ids, and make new entities of the rest."""
    known = np.setdiff1d(kb.find_keys(rows.key), [-1])
    merged = merge_rows(concat([kb[known], rows]), embeddings=settings.embeddings)
    kb = kb.with_entities(merged)
    return readjust(kb, merged) if settings.adjust else kb


def remove(kb: KnowledgeBase, ids: Sequence[str], settings: KBSettings) -> KnowledgeBase:
    rows = find_all(kb, ids)
    return readjust(kb.without(rows), kb[rows]) if settings.adjust else kb.without(rows)


def merge(
    kb: KnowledgeBase, keep: str, others: Sequence[str], settings: KBSettings
) -> KnowledgeBase:
    """Give all that is known of `others` to `keep`, whose own name and description win."""
    if keep in others or not others:
        raise NamesakeError(f"To merge into {keep!r}, name one or more other entities.")
    ids = [*dict.fromkeys(others), keep]
    renamed = Strings.of([keep] * len(ids))
    rows = kb[find_all(kb, ids)].replace(id=renamed, key=id_keys(renamed))
    return absorb(remove(kb, ids, settings), rows, settings)


def find_all(kb: KnowledgeBase, ids: Sequence[str]) -> Array:
    rows = kb.find(ids)
    if missing := [id for id, row in zip(ids, rows, strict=True) if row < 0]:
        raise NamesakeError(f"Not in the KB: {', '.join(map(repr, missing))}. Check the ids.")
    return rows
