"""What the user has said, in a KB or in the inputs of a build, and what replacing it would undo."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..reading.contexts import Places
from ..records import NIL, Document, Entity
from .examples import is_labelled
from .journal import Subject, alias_digest, id_digest, place_digests
from .store import KnowledgeBase


@dataclass(frozen=True)
class Statements:
    """Each is under the digest that a journal has for it."""

    rows: dict[int, Entity]
    """For every entity. One that is in no list has only its id."""
    labels: dict[int, str]
    names: list[tuple[str, str]]
    """Each id with each of its names."""
    mentions: Counter[int]
    """How many labelled ones each entity has."""

    @classmethod
    def of_kb(cls, kb: KnowledgeBase) -> Self:
        rows = kb.stored_rows
        ids = np.array([id or NIL for id in kb.ids(rows)], object)
        examples, names = kb.examples_of(rows), kb.select(lambda e: e.names, rows)
        has_label = is_labelled(kb.of_examples(lambda each: each.source, examples.values))
        places = kb.of_examples(
            lambda each: Places(each.occurrence.document, each.span), examples.values[has_label]
        )
        counts = kb.select(lambda e: e.mentions, rows).tolist()
        return cls(
            rows={id_digest(entity.id): entity for entity in kb.listed(kb.rows)},
            labels=dict(zip(place_digests(places), ids[examples.owners[has_label]], strict=True)),
            names=list(zip(ids[names.owners], names.values.text.tolist(), strict=True)),
            mentions=Counter(dict(zip(map(id_digest, ids), counts, strict=True))),
        )

    @classmethod
    def of_inputs(cls, documents: Sequence[Document] = (), entities: Sequence[Entity] = ()) -> Self:
        """Those of the KB that a build would make, without the long work."""
        given = ((m.entity, d.name(m)) for d in documents for m in d.mentions)
        placed = zip(place_digests(Places.of(documents)), given, strict=True)
        labelled = {place: (id, name) for place, (id, name) in placed if id}
        names = [(id, name) for id, name in labelled.values() if id != NIL]
        everyone = *(Entity(id) for id in {id for id, _ in names}), *entities
        return cls(
            rows={id_digest(entity.id): entity for entity in everyone},
            labels={place: id for place, (id, _) in labelled.items()},
            names=names + [(e.id, name) for e in entities for name in (e.name, *e.aliases)],
            mentions=Counter(id_digest(id) for id, _ in names),
        )


def undone_edits(kb: KnowledgeBase, successor: KnowledgeBase | Statements) -> str:
    """Which edits of `kb` its successor lacks, in words. Empty if none."""
    if not len(kb.journal):
        return ""
    if isinstance(successor, KnowledgeBase):
        if successor.journal.continues(kb.journal):
            return ""
        successor = Statements.of_kb(successor)
    old, new, edited = Statements.of_kb(kb), successor, kb.journal.digests
    changed = [p for p in edited(Subject.LABEL) if old.labels.get(p) != new.labels.get(p)]
    gained = {alias_digest(*name) for name in set(new.names) - set(old.names)}
    lost = {
        "listed entities added or changed": [
            id
            for id in edited(Subject.ROW) & old.rows.keys()
            if id not in new.rows or _sorted(old.rows[id]) != _sorted(new.rows[id])
        ],
        "mentions added or answered": [place for place in changed if place in old.labels],
        "mentions retracted": [place for place in changed if place not in old.labels],
        "aliases removed": edited(Subject.ALIAS) & gained,
        # An id that was added again may return, but not with the examples that it had before.
        "entities removed or merged away": [
            id
            for id in edited(Subject.REMOVAL) & new.rows.keys()
            if id not in old.rows or new.mentions[id] > old.mentions[id]
        ],
        "entities, or examples of theirs, from before edits were recorded": [
            id
            for id in edited(Subject.SUMMED) & old.rows.keys()
            if id not in new.rows or new.mentions[id] < old.mentions[id]
        ],
    }
    return "; ".join(f"{noun}: {len(each):,}" for noun, each in lost.items() if each)


def _sorted(entity: Entity) -> Entity:
    return replace(entity, name="", aliases=tuple(sorted({entity.name, *entity.aliases} - {""})))
