"""Format 2. Its guesses were only among the entities' examples, and it kept no spare contexts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.columns import Array, Ragged, Strings, concat, empty_rows, flatten, unflatten
from ..kb.entities import Entities
from ..kb.examples import Source
from ..kb.index import Index, stranger_keys
from ..kb.journal import Journal, Subject
from ..kb.storage import Stored
from ..kb.texts import Guesses, HashedNames, Involvements, Texts, Unlabelled
from ..reading.contexts import Contexts
from ..reading.regions import Regions
from ..scoring.features import ALL, LEXICAL
from ..scoring.network import Network
from .network import translated

_EXAMPLES = "kb.examples.values"
_RETRACTION = 3
_RENAMED = {"glance": "static", "leader": "antecedent"}


def upgraded(stored: Stored) -> Stored:
    arrays = {
        ".".join(_RENAMED.get(part, part) for part in name.split(".")): array
        for name, array in stored.arrays.items()
    }
    if "scorer.unknown_is_nil" in arrays:
        # It took a name of one word for a name like any other.
        arrays["scorer.unknown_is_nil"] = arrays["scorer.unknown_is_nil"][[0, 0, 1]]
        for name, declared in (("scorer.lexical", LEXICAL), ("scorer.full", ALL)):
            arrays |= flatten(translated(unflatten(Network, name, arrays), declared), name)
    contexts = unflatten(Ragged[Contexts], f"{_EXAMPLES}.contexts", arrays)
    arrays |= flatten(empty_rows(len(contexts), contexts.values), f"{_EXAMPLES}.spare_contexts")
    arrays[f"{_EXAMPLES}.is_nested"] = np.zeros(len(contexts), bool)
    arrays |= flatten(Regions.blank(len(contexts)), f"{_EXAMPLES}.occurrence.region")
    arrays["kb.position"] = np.full((len(arrays["kb.key"]), 2), np.nan, np.float32)
    entities = unflatten(Entities, "kb", arrays)
    index = concat([unflatten(Index, "index", arrays), Index.of_facts(entities)])
    arrays |= flatten(index.sorted(entities.prominence, entities.key), "index")
    arrays["index.made_with"] = np.zeros(0, np.uint8)
    arrays |= flatten(_journal(arrays.pop("journal", np.zeros((0, 4), np.int64))), "journal")
    arrays |= _texts(entities)
    return replace(stored, arrays=arrays)


def _journal(entries: Array) -> Journal:
    """An entry had its kind, a key, its entity's digest, and a digest of what was said."""
    kind, key, entity = entries[:, 0], entries[:, 1], entries[:, 2]
    subject = np.where(kind == _RETRACTION, Subject.LABEL, kind).astype(np.uint8)
    return Journal(subject, np.where(np.isin(subject, (Subject.LABEL, Subject.ALIAS)), key, entity))


def _texts(entities: Entities) -> Iterator[tuple[str, Array]]:
    examples, owners = entities.examples.values, entities.examples.owners
    guessed = np.flatnonzero(np.isin(examples.source, (Source.NAMED, Source.INFERRED)))
    involvements = _involvements(entities)
    if not len(guessed) and not len(involvements):
        return
    examples, owners, size = examples[guessed], owners[guessed], len(guessed)
    keys, nothing = entities.key[owners], np.zeros(size, np.uint64)
    # Of a full name that settled a mention, only a stranger's key is left.
    of_full_names = np.where(entities.is_stranger[owners], keys, nothing)
    is_named = examples.source == Source.NAMED
    names = HashedNames(
        core=np.where(is_named, of_full_names, stranger_keys(examples.occurrence.identity)),
        outline=nothing,
        affixes=Strings.of(["{}"] * size),
        is_short_form=np.zeros(size, bool),
    )
    guesses = Ragged(np.arange(size + 1), Guesses(keys, np.ones(size, np.float32)))
    yield from flatten(Texts(Unlabelled(examples, names, guesses), involvements), "texts")


def _involvements(entities: Entities) -> Involvements:
    """Only their number was kept. The examples show which documents some of them were."""
    examples, occurrences = entities.examples.values, entities.examples.values.occurrence
    is_guess = (examples.source >= Source.NAMED)[occurrences.involves.owners]
    pairs = np.c_[occurrences.document[occurrences.involves.owners], occurrences.involves.values]
    known = Involvements(*np.unique(pairs[is_guess], axis=0).T)
    parts = [known[np.arange(0)]]
    for place in np.flatnonzero(examples.source == Source.INVOLVED):
        key = entities.key[entities.examples.offsets.searchsorted(place, "right") - 1]
        count = int(examples.weight[place])
        documents = known.document[known.entity == key][:count]
        documents = np.pad(documents, (0, count - len(documents)))
        parts.append(Involvements(documents, np.full(count, key)))
    return concat(parts)
