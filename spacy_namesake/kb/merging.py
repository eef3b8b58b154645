"""Fold rows that have one key into one entity, and derive the rest of it from its sources.

Building and every edit come to this, so the result does not depend on the way there.
"""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from ..base.columns import Array, Ragged, Strings, concat, group_max, group_ranks, unique_pairs
from ..reading.contexts import Embeddings, Terms, stored_terms
from ..reading.terms import VIEW_SHIFT, View, as_matrix
from ..settings import Settings
from ..text.hashing import mix
from .embeddings import central_embeddings, entity_thresholds
from .entities import UNADJUSTED, Centres, Entities, Sources, Sums, SurfaceNames, no_similar
from .examples import Examples, Source, is_labelled, is_self_labelled

# With no more contexts than this, storing their sum would cost more room than it saves time.
_MOST_UNSUMMED = 3
# A sum keeps this many terms for each context, counting up to a limit.
_TERMS_A_CONTEXT = {
    View.TOUCHING: 4,
    View.NEARBY: 45,
    View.CAPITALISED: 15,
    View.YEARS: 5,
    View.PASSAGE: 75,
    View.COMPANY: 12,
    View.INVOLVED: 3,
}
_MOST_CONTEXTS = 16


def merge_rows(rows: Sources, settings: Settings) -> Entities:
    """One entity a key, with all its examples. Of two rows of a list, the later wins."""
    keys, firsts, entity = np.unique(rows.key, return_index=True, return_inverse=True)
    is_listed = np.flatnonzero(rows.details.lengths)
    chosen = np.maximum(group_max(entity[is_listed], is_listed, len(keys)), firsts)
    examples = _gathered(rows.examples, entity, len(keys), settings.kb.max_examples)
    columns = {name: column[chosen] for name, column in vars(rows).items() if name != "examples"}
    sources = Sources(**columns, examples=examples)

    owners, each = examples.owners, examples.values
    contexts = Ragged(each.contexts.offsets[examples.offsets], each.contexts.values)
    vectors = Ragged(contexts.offsets, contexts.values.first)
    wanted = settings.kb.embeddings * settings.scorer.reads_centres
    centres = central_embeddings(vectors, wanted)
    unadjusted = np.full(len(centres.values), UNADJUSTED, np.float32)
    uses = np.bincount(owners, each.count, len(keys))
    labelled = np.bincount(owners, each.count * ~is_self_labelled(each.source), len(keys))
    # The list's own signs of fame only break ties.
    fame = np.log1p(np.nan_to_num(sources.popularity)) + (sources.description.lengths > 0)
    return Entities(
        **vars(sources),
        mentions=np.rint(labelled).astype(np.int32),
        documents=np.bincount(owners, each.documents, len(keys)).astype(np.float32),
        prominence=(uses + fame / 100).astype(np.float32),
        names=_names(sources),
        sums=_sums(examples, contexts.lengths),
        centres=Ragged(centres.offsets, Centres(centres.values, unadjusted)),
        threshold=entity_thresholds(centres),
        similar=no_similar(len(keys)),
    )


def weighted_terms(terms: Ragged[Terms], weights: Array, bounds: Array) -> csr_array:
    """The weighted sum of the rows between each two bounds."""
    scaled = terms.values.weight * weights.repeat(terms.lengths)
    return as_matrix(Ragged(terms.offsets[bounds], terms.values.term), scaled)


def weighted_vectors(vectors: Embeddings, weights: Array, bounds: Array) -> Array:
    """The same for vectors. Shape (bounds - 1, width)."""
    parts = weights.astype(np.float32), np.arange(len(weights)), bounds
    return csr_array(parts, shape=(len(bounds) - 1, len(weights))) @ vectors.vectors()


def _gathered(
    examples: Ragged[Examples], entity: Array, entities: int, most: int
) -> Ragged[Examples]:
    """Each entity's examples in a fixed order, with the contexts of only `most` of them in use."""
    each, owner = examples.values, entity[examples.owners]
    document, labelled = each.occurrence.document, is_labelled(each.source)
    fellows = unique_pairs(owner, np.unique(document, return_inverse=True)[1])[2]
    # Mentions in one document repeat each other, so each counts for less.
    share = 1 / np.bincount(fellows, labelled).clip(1).astype(np.float32)[fellows]
    # One mention of each document goes before a second of any. The rest is as if by chance.
    chance = mix(document + mix(each.span[:, 0]) + each.span[:, 1].astype(np.uint64))
    stored = concat([each.contexts.values, each.spare_contexts.values])
    is_spare = each.spare_contexts.lengths > 0
    is_unread = (each.contexts.lengths == 0) & ~is_spare
    spare_starts = each.spare_contexts.offsets[:-1] + len(each.contexts.values)
    context = np.where(is_spare, spare_starts, each.contexts.offsets[:-1])
    turn = group_ranks(fellows, is_unread, chance) * (each.source > Source.SUMMED)
    kind = np.minimum(each.source, Source.NAMED)
    ranks = group_ranks(owner, is_unread, kind, turn, chance)

    order = np.lexsort((ranks, owner))
    own = is_self_labelled(each.source) & ~is_unread
    order = order[(ranks[order] < most) | ~own[order]]
    is_read = ~is_unread & ((ranks < most) | (each.source <= Source.SUMMED))
    contexts, spare = (
        Ragged.from_lengths(has[order], stored[context[order[has[order]]]])
        for has in (is_read, ~is_read & ~is_unread)
    )
    # The self-labelled examples that stay stand for those that go.
    group = owner * 2 + (each.source == Source.NAMED)
    whole, kept = (np.bincount(group, each.documents * m) for m in (own, own & (ranks < most)))
    scale = np.where(own, (whole / kept.clip(1e-6))[group], 1).astype(np.float32)
    weighed = each.replace(
        count=each.count * scale,
        documents=np.where(labelled, share, each.documents * scale),
        weight=np.where(labelled, np.sqrt(share), each.weight),
    )
    columns = {
        name: column[order] for name, column in vars(weighed).items() if "contexts" not in name
    }
    values = Examples(**columns, contexts=contexts, spare_contexts=spare)
    return Ragged.from_owners(owner[order], values, entities)


def _names(sources: Sources) -> Ragged[SurfaceNames]:
    """Those of the list and of the labelled mentions. A stranger has none."""
    owners, each = sources.examples.owners, sources.examples.values
    named = np.flatnonzero(
        (each.count > 0) & ~is_self_labelled(each.source) & ~sources.is_stranger[owners]
    )
    texts, documents = each.occurrence.naming.name[named], each.occurrence.document[named]
    counts: Counter[tuple[int, str]] = Counter()
    only_in: dict[tuple[int, str], int] = {}
    for name, count, document in zip(
        zip(owners[named].tolist(), texts.tolist(), strict=True),
        each.count[named].astype(int).tolist(),
        documents.tolist(),
        strict=True,
    ):
        counts[name] += count
        only_in[name] = document if only_in.get(name, document) == document else 0
    aliases = zip(sources.aliases.owners.tolist(), sources.aliases.values.tolist(), strict=True)
    only_in |= {name: 0 for name in (*enumerate(sources.name.tolist()), *aliases) if name[1]}

    ordered = sorted(only_in, key=lambda name: (name[0], -counts[name], name[1]))
    values = SurfaceNames(
        Strings.of(text for _, text in ordered),
        np.array([counts[name] for name in ordered], np.int32),
        np.array([only_in[name] for name in ordered], np.uint64),
    )
    return Ragged.from_owners(np.array([o for o, _ in ordered], np.int64), values, len(sources))


def _sums(examples: Ragged[Examples], contexts: Array) -> Ragged[Sums]:
    """For the entities that have enough `contexts`."""
    each, is_summed = examples.values, contexts > _MOST_UNSUMMED
    read = np.flatnonzero(is_summed[examples.owners] & (each.contexts.lengths > 0))
    summed, weights = each.contexts.values[each.contexts.offsets[read]], each.weight[read]
    bounds = np.r_[0, np.cumsum(contexts[is_summed])]
    # A summed example stands for many contexts.
    is_chosen = np.bincount(examples.owners, each.source == Source.SUMMED, len(examples)) > 0
    allowance = np.where(is_chosen, _MOST_CONTEXTS, contexts.clip(0, _MOST_CONTEXTS))[is_summed]
    sums = Sums(
        terms=_heaviest(weighted_terms(summed.terms, weights, bounds), allowance),
        static=Embeddings.of(weighted_vectors(summed.static, weights, bounds)),
        context=Embeddings.of(weighted_vectors(summed.context, weights, bounds)),
    )
    return Ragged.from_lengths(is_summed, sums)


def _heaviest(sums: csr_array, allowance: Array) -> Ragged[Terms]:
    owners, view = Ragged(sums.indptr, sums.data).owners, sums.indices >> VIEW_SHIFT
    limits = allowance[owners] * np.array([_TERMS_A_CONTEXT[each] for each in View])[view]
    sums.data[group_ranks(owners * len(View) + view, -sums.data) >= limits] = 0
    sums.eliminate_zeros()
    return stored_terms(sums)
