"""Changes to a KB. They work on stored vectors and counts, and need no earlier text."""

from collections.abc import Sequence

import numpy as np

from ..columns import Array, Ragged, Strings, concat
from ..errors import NamesakeError
from ..settings import KBSettings
from ..text.terms import VIEWS
from .adjustment import readjust
from .entities import Entities, id_keys
from .merging import merge_rows
from .store import KnowledgeBase


def absorb(kb: KnowledgeBase, rows: Entities, settings: KBSettings) -> KnowledgeBase:
    """Add rows to the entities that have their ids, and make new entities of the rest."""
    known = kb[np.setdiff1d(kb.find_keys(rows.key), [-1])]
    merged = merge_rows(concat(_described_once(known, rows)), embeddings=settings.embeddings)
    kb = kb.with_entities(merged)
    return readjust(kb, merged) if settings.adjust else kb


def remove(kb: KnowledgeBase, ids: Sequence[str], settings: KBSettings) -> KnowledgeBase:
    rows = _find_all(kb, ids)
    return readjust(kb.without(rows), kb[rows]) if settings.adjust else kb.without(rows)


def merge(
    kb: KnowledgeBase, keep: str, others: Sequence[str], settings: KBSettings
) -> KnowledgeBase:
    """Give all that is known of `others` to `keep`, whose own name and description win."""
    if keep in others or not others:
        raise NamesakeError(f"To merge into {keep!r}, name one or more other entities.")
    ids = [*dict.fromkeys(others), keep]
    renamed = Strings.of([keep] * len(ids))
    rows = kb[_find_all(kb, ids)].replace(id=renamed, key=id_keys(renamed))
    return absorb(remove(kb, ids, settings), rows, settings)


def _find_all(kb: KnowledgeBase, ids: Sequence[str]) -> Array:
    rows = kb.find(ids)
    if missing := [id for id, row in zip(ids, rows, strict=True) if row < 0]:
        raise NamesakeError(f"Not in the KB: {', '.join(map(repr, missing))}. Check the ids.")
    return rows


def _described_once(known: Entities, rows: Entities) -> tuple[Entities, Entities]:
    """Keep a list that is added again, perhaps corrected, from piling up.

    A new description replaces an old one, unless that is summed with examples and so cannot be
    taken out. Then at least the same one is not counted twice.
    """
    is_described = rows.description.lengths > 0
    if not len(known) or not is_described.any():
        return known, rows
    is_replaced = (known.mentions == 0) & np.isin(known.key, rows.key[is_described])
    lasting = known[np.flatnonzero(~is_replaced)]
    counted = set(zip(lasting.key.tolist(), lasting.description.tolist(), strict=True))
    given = zip(rows.key.tolist(), rows.description.tolist(), strict=True)
    is_repeated = is_described & [pair in counted for pair in given]
    return _without_context(known, is_replaced), _without_context(rows, is_repeated)


def _without_context(rows: Entities, is_chosen: Array) -> Entities:
    def emptied(column: Ragged) -> Ragged:
        kept = np.flatnonzero(~is_chosen[column.owners])
        return Ragged.from_lengths(column.lengths * ~is_chosen, column.values[kept])

    return rows.replace(
        context=rows.context.replace(norm=rows.context.norm * ~is_chosen),
        **{name: emptied(getattr(rows, name)) for name in ("examples", *VIEWS)},
    )
