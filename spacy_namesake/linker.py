"""A fitted linker over plain records. The spaCy component and the commands are layers over it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self, TypeVar

import numpy as np

from .base.columns import Array, concat, flatten, unflatten
from .encoding.base import Runtime
from .kb.editing import Editor
from .kb.intake import Intake
from .kb.labels import Found
from .kb.revision import Revision
from .kb.storage import Stored
from .kb.store import KnowledgeBase
from .kb.summary import Summary
from .migration import upgraded
from .reading.contexts import Places
from .reading.observation import Observer
from .reading.terms import Lexicon
from .records import Document, Entity, Link
from .scoring.base import Scorer
from .scoring.explanation import Explanation, explain
from .scoring.guessing import guess_again
from .scoring.links import decide, with_labels
from .scoring.pairs import namesakes_of
from .settings import Settings
from .stages import encoder_class, scorer_class
from .text.batch import Batch

_T = TypeVar("_T")

_BATCH_MENTIONS = 1024
_BATCH_CHARACTERS = 400_000


@dataclass(frozen=True)
class Linker:
    """A value: an edit gives a new linker, so other threads can go on with the old one."""

    observer: Observer
    kb: KnowledgeBase
    scorer: Scorer

    @classmethod
    def restore(cls, stored: Stored, runtime: Runtime) -> Self:
        stored = upgraded(stored)
        settings, arrays = Settings.model_validate(stored.settings), stored.arrays
        encoder = encoder_class(settings).from_arrays(arrays, settings, runtime)
        lexicon = unflatten(Lexicon, "lexicon", arrays)
        scorer = scorer_class(settings).from_arrays(arrays, settings)
        kb = KnowledgeBase.from_arrays(arrays)
        linker = cls(Observer(settings, encoder, lexicon), kb, scorer)
        return linker.revised(Revision.from_json(stored.pending)) if stored.pending else linker

    def arrays(self) -> Iterator[tuple[str, Array]]:
        yield from self.observer.encoder.arrays()
        yield from flatten(self.observer.lexicon, "lexicon")
        yield from self.scorer.arrays()
        yield from self.kb.arrays()

    @property
    def settings(self) -> Settings:
        return self.observer.settings

    def with_settings(self, overrides: dict[str, object]) -> Self:
        observer = replace(self.observer, settings=self.settings.updated(overrides))
        return replace(self, observer=observer)

    def link(
        self,
        documents: Iterable[Document],
        *,
        threshold: float | None = None,
        held_out: bool = False,
    ) -> Iterator[list[Link]]:
        """For each document, a link for each of its mentions. Their labels are never read.

        With `held_out`, each is linked as if the KB had no label from it.
        """
        if threshold is None:
            threshold = self.settings.scorer.threshold
        for group in batched(documents, lambda document: document):
            links: list[Link] = []
            if with_mentions := [document for document in group if document.mentions]:
                seen = self.observer.observe(Batch.of(with_mentions))
                scores = self.scorer.score(seen, self.kb, held_out=held_out)
                links = decide(scores, len(seen), self.kb, threshold)
                links = links if held_out else with_labels(links, seen.places, self.kb)
            each = iter(links)
            yield from (list(islice(each, len(document.mentions))) for document in group)

    def explain(
        self, document: Document, mention: int, *, threshold: float | None = None
    ) -> Explanation:
        """Explain the link of `document.mentions[mention]`."""
        return explain(document, [mention], self.scorer, self.kb, self.observer, threshold)[0]

    def entities(self, ids: Sequence[str]) -> list[Entity]:
        """The list's rows. An entity that is in no list has its most frequent name."""
        rows = self.kb.find_all(ids)
        listed = zip(self.kb.listed(rows), self.kb.titles(rows), strict=True)
        return [entity if entity.name else replace(entity, name=name) for entity, name in listed]

    def labels(self, document: Document) -> list[str | None]:
        """The label that the KB holds for each of the document's mentions."""
        mentions, found = Found.labels_at(self.kb, Places.of([document]))
        held = dict(zip(mentions.tolist(), found.labels(self.kb), strict=True))
        return [held.get(place) for place in range(len(document.mentions))]

    def add(
        self,
        documents: Sequence[Document] = (),
        entities: Sequence[Entity] = (),
        *,
        answered: bool = False,
    ) -> tuple[Self, Summary]:
        """Add labelled mentions and rows of a list, each in the place of an earlier one.

        Nothing is retrained. A mention that is `answered` gets its label back when it is linked.
        """
        intake = Intake(documents, entities, self.settings.kb, self.kb, answered=answered)
        editor = Editor(self.kb, self.observer)
        editor.add(intake)
        linker = self._edited(editor)
        new = namesakes_of(linker.kb, intake.new_ids)
        return linker, replace(intake.summary(linker.kb), new=new)

    def retract(self, documents: Sequence[Document]) -> Self:
        """Take out the labels of these mentions, whatever they are."""
        editor = Editor(self.kb, self.observer)
        editor.retract(documents)
        return self._edited(editor)

    def remove_aliases(self, id: str, aliases: Sequence[str]) -> Self:
        """Take names from an entity, with the examples that were written so."""
        editor = Editor(self.kb, self.observer)
        editor.remove_aliases(id, aliases)
        return self._edited(editor)

    def remove(self, ids: Sequence[str]) -> Self:
        editor = Editor(self.kb, self.observer)
        editor.remove(ids)
        return self._edited(editor)

    def merge(self, keep: str, others: Sequence[str]) -> Self:
        editor = Editor(self.kb, self.observer)
        editor.merge(keep, others)
        return self._edited(editor)

    def revised(self, revision: Revision) -> Self:
        """With the answers of a review added, and without those that were undone."""
        linker, made = self, {entity.id: entity for entity in revision.made}
        undone = {label for document in revision.undone for label in self.labels(document) if label}
        if undone:
            linker = linker.retract(revision.undone)
        answered = {m.entity for document in revision.answers for m in document.mentions}
        new = [entity for id, entity in made.items() if id in answered and id not in linker.kb]
        linker = linker.add(revision.answers, new, answered=True)[0]
        rows = np.setdiff1d(linker.kb.find(sorted(undone & made.keys())), [-1])
        unused = linker.kb.listed(rows[linker.kb.select(lambda e: e.mentions, rows) == 0])
        # One that has been given another row since is no longer the review's own.
        return linker.remove([entity.id for entity in unused if entity == made[entity.id]])

    def _edited(self, editor: Editor) -> Self:
        kb = editor.kb
        if kb.texts:
            kb = guess_again(kb, *editor.changed(), self.settings)
        if self.settings.kb.adjust:
            kb = self.scorer.adjusted(kb, concat(editor.changed()))
        return replace(self, kb=kb)


def batched(items: Iterable[_T], document_of: Callable[[_T], Document]) -> Iterator[list[_T]]:
    """Groups that are large enough to be fast, and small enough that memory stays flat."""
    group: list[_T] = []
    mentions = characters = 0
    for item in items:
        group.append(item)
        mentions += max(len(document_of(item).mentions), 1)
        characters += len(document_of(item).text)
        if mentions >= _BATCH_MENTIONS or characters >= _BATCH_CHARACTERS:
            yield group
            group, mentions, characters = [], 0, 0
    if group:
        yield group
