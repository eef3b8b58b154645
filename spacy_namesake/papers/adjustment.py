"""Similar entities, and the thresholds that keep them apart: equations 4 and 6 of Namesakes."""

import numpy as np

from ..base.columns import Array, Ragged, concat, find, group_max, group_ranks, slices, unique_pairs
from ..kb.embeddings import row_dots
from ..kb.entities import UNADJUSTED, Entities, Similar, SurfaceNames
from ..kb.keys import exact_keys, hash_keys, initial_keys, word_keys
from ..kb.store import KnowledgeBase
from ..names import Names, parse_names

SIMILAR_ENTITIES = 10
MARGIN = 1.01

# All the bearers of a common word tie on it, so a few of them can stand for the rest.
_BEARERS_A_KEY = 3 * SIMILAR_ENTITIES
_ENTITIES_AT_ONCE = 2_000


def adjust(kb: KnowledgeBase) -> KnowledgeBase:
    """Find every entity's similar entities, and raise its thresholds against them."""
    indexed = kb.indexed_as_one()
    return kb.revised(lambda entities: _adjusted(indexed, entities))


def readjust(kb: KnowledgeBase, changed: Entities) -> KnowledgeBase:
    """Adjust again where it matters that `changed` were added, altered or removed."""
    own = _entity_names(changed.names)
    owners, keys = word_keys(own.values)
    queries, rows = kb.look_up(keys)
    rows, causes, _ = unique_pairs(rows, own.owners[owners[queries]])
    neighbours, place = np.unique(rows, return_inverse=True)
    similar = kb.select(lambda entities: entities.similar, neighbours)

    names = _entity_names(kb.select(lambda entities: entities.names, neighbours))
    weakest = -group_max(similar.owners, -similar.values.overlap, len(similar), empty=-(2**30))
    weakest[similar.lengths < SIMILAR_ENTITIES] = 0
    gains = rows[surface_similarity(names, place, own, causes) > weakest[place]]
    had = neighbours[similar.owners[np.isin(similar.values.key, changed.key)]]
    affected = np.setdiff1d(np.concatenate([gains, had, kb.find_keys(changed.key)]), [-1])
    return kb.with_entities(_adjusted(kb, kb[affected])) if len(affected) else kb


def surface_similarity(
    names: Ragged[Names], entities: Array, other_names: Ragged[Names], others: Array
) -> Array:
    """Equation 4, for each pair of an entity and another.

    L is the most that one of the other's names scores. A word of that name scores its length for
    each of the entity's own names that has it.
    """
    words, letters = _words(names.values)
    vocabulary, word_ids = np.unique(words.values, return_inverse=True)
    lengths = group_max(word_ids, letters, len(vocabulary))
    name_ids, word_ids, _ = unique_pairs(words.owners, word_ids)
    known, repeats = np.unique(names.owners[name_ids] << 32 | word_ids, return_counts=True)

    pair, other_name = other_names.expand(others)
    other_words = _words(other_names.values)[0]
    trial, word = other_words.expand(other_name)
    word_ids = find(vocabulary, other_words.values)[word]
    trial, word_ids, _ = unique_pairs(trial[word_ids >= 0], word_ids[word_ids >= 0])
    places = find(known, entities[pair[trial]] << 32 | word_ids)
    scores = np.bincount(trial, (places >= 0) * repeats[places] * lengths[word_ids], len(pair))
    return group_max(pair, scores.astype(np.int32), len(entities))


def raised_thresholds(closest: Array, entity_threshold: Array) -> Array:
    """Equation 6, given each embedding's highest product with those of the similar entities."""
    return np.where(closest >= entity_threshold, MARGIN * closest, UNADJUSTED).astype(np.float32)


def _adjusted(kb: KnowledgeBase, entities: Entities) -> Entities:
    everyone = np.arange(len(entities))
    parts = [_adjust(kb, entities[everyone[p]]) for p in slices(len(everyone), _ENTITIES_AT_ONCE)]
    if not parts:
        return entities
    similar, thresholds = (concat(column) for column in zip(*parts, strict=True))
    centres = entities.centres.values.replace(threshold=thresholds)
    return entities.replace(similar=similar, centres=Ragged(entities.centres.offsets, centres))


def _adjust(kb: KnowledgeBase, entities: Entities) -> tuple[Ragged[Similar], Array]:
    similar, rows = _most_similar(kb, entities)
    distinct, place = np.unique(rows, return_inverse=True)
    rivals = kb.embeddings(distinct)
    pair, own = entities.centres.expand(similar.owners)
    trial, theirs = rivals.expand(place[pair])
    vectors = entities.centres.values.embedding.unit()
    products = row_dots(vectors, own[trial], rivals.values.unit(), theirs)
    closest = group_max(own[trial], products, len(vectors), empty=-1)
    return similar, raised_thresholds(closest, entities.threshold[entities.centres.owners])


def _most_similar(kb: KnowledgeBase, entities: Entities) -> tuple[Ragged[Similar], Array]:
    """Each entity's similar entities, and their rows."""
    names = _entity_names(entities.names)
    keyed = (keys(names.values) for keys in (exact_keys, initial_keys, word_keys))
    name_ids, keys = map(np.concatenate, zip(*keyed, strict=True))
    queries, rows = kb.look_up(keys, _BEARERS_A_KEY)
    owners, rows, _ = unique_pairs(names.owners[name_ids[queries]], rows)

    distinct, place = np.unique(rows, return_inverse=True)
    other_names = _entity_names(kb.select(lambda e: e.names, distinct))
    other_keys = kb.select(lambda e: e.key, distinct)[place]
    overlap = surface_similarity(names, owners, other_names, place)
    overlap[other_keys == entities.key[owners]] = 0
    best = (group_ranks(owners, -overlap, other_keys) < SIMILAR_ENTITIES) & (overlap > 0)
    similar = Similar(other_keys[best], overlap[best])
    return Ragged.from_owners(owners[best], similar, len(entities)), rows[best]


def _words(names: Names) -> tuple[Ragged[Array], Array]:
    """The hashes of each name's words, and the length of every word."""
    counts = np.array([len(name.words) for name in names], np.int64)
    words = [word.plain for name in names for word in name.words]
    return Ragged.from_lengths(counts, hash_keys(words)), np.fromiter(map(len, words), np.int64)


def _entity_names(names: Ragged[SurfaceNames]) -> Ragged[Names]:
    return Ragged(names.offsets, parse_names(names.values.text.tolist()))
