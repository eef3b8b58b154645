"""Fold rows that have one id into one entity. Building, adding and merging all come to this."""

from collections import Counter

import numpy as np

from ..columns import Array, Ragged, Strings, group_max, group_ranks
from .embeddings import central_examples, entity_thresholds
from .entities import (
    UNADJUSTED,
    Embeddings,
    Entities,
    SurfaceNames,
    Terms,
    no_similar,
    term_matrix,
)

# An entity keeps this many terms for each mention, counting from three mentions up to ten.
_TERMS_A_MENTION = {"touching": 4, "nearby": 30, "capitalised": 10, "years": 3, "passage": 50}
_FEWEST_MENTIONS, _MOST_MENTIONS = 3, 10


def merge_rows(rows: Entities, *, embeddings: int) -> Entities:
    """One row an id, with at most `embeddings` examples. Of two descriptions, the later wins."""
    rows = rows[np.argsort(rows.key, kind="stable")]
    keys, firsts, entity = np.unique(rows.key, return_index=True, return_inverse=True)
    bounds = np.append(firsts, len(rows))
    mentions = np.bincount(entity, rows.mentions).astype(np.int32)

    examples = central_examples(
        Ragged(rows.examples.offsets[bounds], rows.examples.values), embeddings
    )
    unadjusted = np.full(len(examples.values), UNADJUSTED, np.float32)
    allowance = np.clip(mentions, _FEWEST_MENTIONS, _MOST_MENTIONS)
    profiles = {
        view: _heaviest_terms(getattr(rows, view), bounds, allowance * size)
        for view, size in _TERMS_A_MENTION.items()
    }
    return Entities(
        key=keys,
        id=rows.id[firsts],
        name=_last_given(rows.name, entity, firsts),
        description=_last_given(rows.description, entity, firsts),
        url=_last_given(rows.url, entity, firsts),
        mentions=mentions,
        documents=np.bincount(entity, rows.documents).astype(np.float32),
        names=_counted_names(Ragged(rows.names.offsets[bounds], rows.names.values)),
        examples=Ragged(examples.offsets, examples.values.replace(threshold=unadjusted)),
        threshold=entity_thresholds(examples),
        similar=no_similar(len(keys)),
        context=Embeddings.of(
            np.add.reduceat(rows.context.unit() * rows.context.norm[:, None], firsts)
        ),
        **profiles,
    )


def _last_given(strings: Strings, entity: Array, firsts: Array) -> Strings:
    given = np.flatnonzero(strings.lengths)
    return strings[np.maximum(group_max(entity[given], given, len(firsts)), firsts)]


def _counted_names(names: Ragged[SurfaceNames]) -> Ragged[SurfaceNames]:
    totals: Counter[tuple[int, str]] = Counter()
    columns = names.owners.tolist(), names.values.text.tolist(), names.values.count.tolist()
    for owner, text, count in zip(*columns, strict=True):
        totals[owner, text] += count
    ordered = sorted(totals, key=lambda pair: (pair[0], -totals[pair], pair[1]))
    values = SurfaceNames(
        Strings.of(text for _, text in ordered), np.array([totals[p] for p in ordered], np.int32)
    )
    return Ragged.from_owners(np.array([p[0] for p in ordered], np.int64), values, len(names))


def _heaviest_terms(profiles: Ragged[Terms], bounds: Array, limits: Array) -> Ragged[Terms]:
    sums = term_matrix(Ragged(profiles.offsets[bounds], profiles.values))
    summed = Ragged(sums.indptr, sums.data)
    owners = summed.owners
    keep = np.ones(len(owners), bool)
    crowded = np.flatnonzero((summed.lengths > limits)[owners])
    keep[crowded] = group_ranks(owners[crowded], -sums.data[crowded]) < limits[owners[crowded]]
    weights = np.minimum(sums.data[keep], np.finfo(np.float16).max).astype(np.float16)
    return Ragged.from_owners(owners[keep], Terms(sums.indices[keep], weights), len(limits))
