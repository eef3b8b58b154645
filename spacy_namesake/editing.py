"""Exact edits: each leaves the KB as if the corrected sources had been given at first."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace

import numpy as np

from .columns import Array, slices
from .encoding.base import Vectors
from .errors import NamesakeError
from .intake import Part
from .kb import editing, listing
from .kb.entities import Sources
from .kb.examples import Source, is_self_labelled
from .kb.labels import Found, Places
from .kb.store import KnowledgeBase
from .names import Namings
from .observation import Observer
from .records import Document, Entity
from .scoring.pairs import fitting_names

LISTED_AT_ONCE = 10_000


def part_rows(part: Part, observer: Observer, vectors: Vectors | None = None) -> Sources:
    """A row for each labelled mention. `vectors` are those of `part.observed`, if they exist."""
    seen, rows = observer.observe(part.batch), np.union1d(part.examples, part.observed)
    source = Source.LABELLED if part.source is None else part.source[rows]
    return seen.labelled_rows(rows, seen.examples(rows, part.observed, source, vectors))


def add_parts(kb: KnowledgeBase, parts: Iterable[Part], observer: Observer) -> KnowledgeBase:
    for part in parts:
        rows = part_rows(part, observer)
        kb = editing.absorb(_without_guesses(kb, rows, observer), rows, observer.settings)
    return kb


def add_listed(kb: KnowledgeBase, entities: Sequence[Entity], observer: Observer) -> KnowledgeBase:
    """Each row takes the place of the entity's earlier one. Its mentions stay."""
    for some in (entities[part] for part in slices(len(entities), LISTED_AT_ONCE)):
        rows = kb.find([entity.id for entity in some])
        known, is_changed = np.flatnonzero(rows >= 0), np.ones(len(some), bool)
        for place, old in zip(known.tolist(), listed_entities(kb, rows[known]), strict=True):
            is_changed[place] = (old.name, old.about) != (some[place].name, some[place].about)
        outdated = rows[known[is_changed[known]]]
        kb = editing.retract_sources(kb, outdated, [Source.DESCRIPTION], observer.settings)
        kb = editing.absorb(kb, observer.listed_rows(some, read=is_changed), observer.settings)
    return kb


def retract(kb: KnowledgeBase, documents: Sequence[Document], observer: Observer) -> KnowledgeBase:
    found = Found.labels_at(kb, Places.of(documents))[1]
    if not len(found):
        raise NamesakeError(
            "The KB has no label for any of these mentions. Give them with the very text and "
            "offsets that they were added with."
        )
    return editing.retract(kb, found.row, found.example, observer.settings)


def remove_aliases(
    kb: KnowledgeBase, id: str, aliases: Sequence[str], observer: Observer
) -> KnowledgeBase:
    """The mentions that were written so go too, or the name would go on meaning the entity."""
    row = editing.find_all(kb, [id])
    (entity,), names = listed_entities(kb, row), kb.select(lambda e: e.names, row).values.text
    if missing := [alias for alias in aliases if alias not in names.tolist()]:
        known = ", ".join(map(repr, names.tolist()[:10]))
        raise NamesakeError(f"{id!r} has no alias {missing[0]!r}. Its names include {known}.")
    if entity.name in aliases or set(names.tolist()) <= set(aliases):
        raise NamesakeError(
            f"That would leave {id!r} without its name. List it under another, or remove it."
        )
    if left_out := set(entity.aliases) & set(aliases):
        kept = tuple(alias for alias in entity.aliases if alias not in left_out)
        kb = add_listed(kb, [replace(entity, aliases=kept)], observer)
        row = kb.find([id])
    examples = kb.examples_of(row).values
    written = kb.of_examples(lambda each: each.occurrence.naming.name, examples).tolist()
    goes = np.array([name in aliases for name in written], bool)
    return editing.retract(kb, row, examples[goes], observer.settings)


def merge(kb: KnowledgeBase, keep: str, others: Sequence[str], observer: Observer) -> KnowledgeBase:
    """Give all that is known of `others` to `keep`, whose own fields win."""
    if keep in others or not others:
        raise NamesakeError(f"To merge into {keep!r}, name one or more other entities.")
    ids, settings = [keep, *dict.fromkeys(others)], observer.settings
    listed = listed_entities(kb, editing.find_all(kb, ids))
    given = {
        field.name: next(filter(None, (getattr(e, field.name) for e in listed)), None)
        for field in fields(Entity)
    }
    heir = replace(listed[0], **{name: value for name, value in given.items() if value})
    names = dict.fromkeys(name for entity in listed for name in (entity.name, *entity.aliases))
    heir = replace(
        heir,
        aliases=tuple(name for name in names if name not in ("", heir.name)),
        related=tuple(dict.fromkeys(id for e in listed for id in e.related if id not in ids)),
    )
    kb = editing.retract_sources(kb, kb.find(ids[1:]), [Source.DESCRIPTION], settings)
    kb = editing.hand_over(kb, kb.find(ids[1:]), keep, settings)
    return kb if heir == listed[0] else add_listed(kb, [heir], observer)


def listed_entities(kb: KnowledgeBase, rows: Array) -> list[Entity]:
    return listing.as_entities(lambda column: kb.select(column, rows))


def namesakes_of(kb: KnowledgeBase, new_ids: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """For each of these ids that the KB has, the other entities that its name could mean."""
    rows = kb.find(new_ids)
    rows = rows[rows >= 0]
    ids = kb.ids(rows)
    namesakes: dict[str, tuple[str, ...]] = dict.fromkeys(ids, ())
    # Nobody checks a long list of new ids by hand.
    name, bearer = fitting_names(Namings.of(kb.titles(rows[:LISTED_AT_ONCE])), kb)
    is_old = ~np.isin(bearer, rows)
    for place, id in zip(name[is_old].tolist(), kb.ids(bearer[is_old]), strict=True):
        namesakes[ids[place]] += (id,)
    return namesakes


def _without_guesses(kb: KnowledgeBase, rows: Sources, observer: Observer) -> KnowledgeBase:
    """A label takes the place of the self-labelled examples of its chain."""
    labelled = rows.examples.values.occurrence
    found = Found.in_documents(kb, labelled.document)
    chains = kb.of_examples(lambda each: each.occurrence.chain, found.example)
    is_replaced = np.isin(
        found.place.document + chains.astype(np.uint64),
        labelled.document + labelled.chain.astype(np.uint64),
    ) | np.isin(found.place.key, Places(labelled.document, rows.examples.values.span).key)
    goes = np.flatnonzero(is_replaced & is_self_labelled(found.source))
    return editing.retract(kb, found.row[goes], found.example[goes], observer.settings)
