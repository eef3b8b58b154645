"""Exact edits: each leaves the KB as if the corrected sources had been given at first."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace

import numpy as np

from ..base.columns import Array, Ragged, Strings, concat, slices
from ..errors import NamesakeError
from ..reading.contexts import Places, id_keys
from ..reading.observation import Observer
from ..records import Document, Entity
from .entities import Entities, Sources
from .examples import Source, is_self_labelled
from .intake import Intake
from .journal import Subject, alias_digest, id_digest, place_digests
from .labels import Found
from .listing import unlisted
from .merging import merge_rows
from .rows import Part, labelled_rows, listed_rows
from .store import KnowledgeBase
from .texts import Texts

LISTED_AT_ONCE = 10_000


class Editor:
    """One edit, in any number of steps. Each alters some entities, and derives them again."""

    def __init__(self, kb: KnowledgeBase, observer: Observer) -> None:
        self.kb = kb
        """The result so far."""
        self._before, self._observer = kb, observer
        self._touched = [np.zeros(0, np.uint64)]

    def changed(self) -> tuple[Entities, Entities]:
        """The entities that the edit has touched: as they were, and as they are."""
        keys = np.unique(np.concatenate(self._touched))
        before, after = (kb[kb.rows_of(keys)] for kb in (self._before, self.kb))
        return before, after

    def add(self, intake: Intake) -> None:
        """Labels and rows of a list, each in the place of an earlier one."""
        if old := intake.superseded:
            self._retract_labels(old)
        self._note(Subject.LABEL, place_digests(intake.labelled))
        self._note(Subject.ROW, (id_digest(entity.id) for entity in intake.entities))
        self.add_parts(intake.parts())
        self.add_listed(intake.entities)

    def add_parts(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self._absorb(labelled_rows(part, self._observer))

    def add_listed(self, entities: Sequence[Entity]) -> None:
        """Each row takes the place of the entity's earlier one. Its mentions stay."""
        for some in (entities[part] for part in slices(len(entities), LISTED_AT_ONCE)):
            rows = self.kb.find([entity.id for entity in some])
            known, is_changed = np.flatnonzero(rows >= 0), np.ones(len(some), bool)
            for place, old in zip(known.tolist(), self.kb.listed(rows[known]), strict=True):
                is_changed[place] = (old.name, old.about) != (some[place].name, some[place].about)
            self.retract_sources(rows[known[is_changed[known]]], [Source.DESCRIPTION])
            self._absorb(listed_rows(some, self._observer, read=is_changed))

    def retract(self, documents: Sequence[Document]) -> None:
        found = Found.labels_at(self.kb, Places.of(documents))[1]
        if not len(found):
            raise NamesakeError(
                "The KB has no label for any of these mentions. Give them with the very text and "
                "offsets that they were added with."
            )
        self._retract_labels(found)

    def remove_aliases(self, id: str, aliases: Sequence[str]) -> None:
        """The mentions that were written so go too, or the name would go on meaning the entity."""
        row = self.kb.find_all([id])
        (entity,) = self.kb.listed(row)
        names = self.kb.select(lambda entities: entities.names, row).values.text.tolist()
        if missing := [alias for alias in aliases if alias not in names]:
            known = ", ".join(map(repr, names[:10]))
            raise NamesakeError(f"{id!r} has no alias {missing[0]!r}. Its names include {known}.")
        if entity.name in aliases or set(names) <= set(aliases):
            raise NamesakeError(
                f"That would leave {id!r} without its name. List it under another, or remove it."
            )
        examples = self.kb.examples_of(row).values
        written = self.kb.of_examples(lambda each: each.occurrence.naming.name, examples).tolist()
        self._retract(row, examples[np.array([name in aliases for name in written], bool)])
        kept = tuple(alias for alias in entity.aliases if alias not in aliases)
        if kept != entity.aliases:
            self.add_listed([replace(entity, aliases=kept)])
        self._note(Subject.ALIAS, (alias_digest(id, alias) for alias in aliases))

    def remove(self, ids: Sequence[str]) -> None:
        self._remove(self.kb.find_all(ids))
        self._note(Subject.REMOVAL, map(id_digest, ids))

    def merge(self, keep: str, others: Sequence[str]) -> None:
        """Give all that is known of `others` to `keep`, whose own fields win."""
        if keep in others or not others:
            raise NamesakeError(f"To merge into {keep!r}, name one or more other entities.")
        ids = [keep, *dict.fromkeys(others)]
        listed = self.kb.listed(self.kb.find_all(ids))
        self.retract_sources(self.kb.find(ids[1:]), [Source.DESCRIPTION])
        rows, heirs = self.kb.find(ids[1:]), Strings.of([keep] * (len(ids) - 1))
        inherited = unlisted(heirs, id_keys(heirs), self.kb.select(lambda e: e.examples, rows))
        self._hand_over_guesses(id_keys(Strings.of(ids)))
        self.remove(ids[1:])
        self._absorb(inherited)
        if (heir := _joined(listed)) != listed[0]:
            self.add_listed([heir])

    def _absorb(self, rows: Sources) -> None:
        """Add rows to the entities that have their keys, and make new entities of the rest."""
        known = self.kb.select(lambda entities: entities.sources(), self.kb.rows_of(rows.key))
        self._derive(concat([known, rows]))

    def _retract(self, rows: Array, examples: Array) -> None:
        """Take examples out of these entities. One that has no other source goes too."""
        if not len(examples):
            return
        kb, rows = self.kb, np.unique(rows)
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
        self._remove(rows[~lasts])
        self._derive(sources[np.flatnonzero(lasts)])

    def retract_sources(self, rows: Array, sources: Sequence[Source]) -> None:
        """Take all the examples of some kinds out of these entities."""
        own = self.kb.examples_of(rows)
        goes = np.isin(self.kb.of_examples(lambda each: each.source, own.values), sources)
        self._retract(rows[own.owners[goes]], own.values[goes])

    def _retract_labels(self, found: Found) -> None:
        self._note(Subject.LABEL, place_digests(found.place))
        self._retract(found.row, found.example)

    def _note(self, subject: Subject, digests: Iterable[int]) -> None:
        self.kb = replace(self.kb, journal=self.kb.journal.noting(subject, digests))

    def _hand_over_guesses(self, keys: Array) -> None:
        """To the first of these keys, from the others."""
        if texts := self.kb.texts:
            guesses = texts.mentions.guesses
            guessed = np.where(np.isin(guesses.values.key, keys), keys[0], guesses.values.key)
            guesses = Ragged(guesses.offsets, guesses.values.replace(key=guessed))
            involved = texts.involvements.entity
            texts = Texts(
                texts.mentions.replace(guesses=guesses),
                texts.involvements.replace(
                    entity=np.where(np.isin(involved, keys), keys[0], involved)
                ),
            )
            self.kb = replace(self.kb, texts=texts)

    def _remove(self, rows: Array) -> None:
        self._touched.append(self.kb.select(lambda entities: entities.key, rows))
        self.kb = self.kb.without(rows)

    def _derive(self, sources: Sources) -> None:
        if len(sources):
            self._touched.append(sources.key)
            self.kb = self.kb.with_entities(merge_rows(sources, self._observer.settings))


def _joined(listed: Sequence[Entity]) -> Entity:
    """The first row, with the others' names and relations, and their fields where it has none."""
    given = {
        field.name: next(filter(None, (getattr(e, field.name) for e in listed)), None)
        for field in fields(Entity)
    }
    heir = replace(listed[0], **{name: value for name, value in given.items() if value})
    ids = {entity.id for entity in listed}
    names = dict.fromkeys(name for entity in listed for name in (entity.name, *entity.aliases))
    return replace(
        heir,
        aliases=tuple(name for name in names if name not in ("", heir.name)),
        related=tuple(dict.fromkeys(id for e in listed for id in e.related if id not in ids)),
    )
