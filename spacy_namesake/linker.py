"""A fitted linker over plain records. The spaCy component and the commands are layers over it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self, TypeVar

import numpy as np

from .columns import Array, flatten, slices, unflatten
from .encoding.base import Runtime
from .explanation import Explanation, explain
from .intake import Intake, Part, Summary
from .kb import editing
from .kb.store import KnowledgeBase
from .observation import Observer
from .records import Document, Entity, Link
from .scoring.base import Scorer
from .scoring.links import decide
from .settings import Settings
from .stages import ENCODERS, SCORERS
from .storage import Stored
from .text.batch import Batch
from .text.terms import Lexicon

_T = TypeVar("_T")

LISTED_AT_ONCE = 10_000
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
        settings, arrays = Settings.model_validate(stored.settings), stored.arrays
        encoder = ENCODERS[settings.encoder.kind].implementation.from_arrays(
            arrays, settings, runtime
        )
        lexicon = unflatten(Lexicon, "lexicon", arrays) if "lexicon.rarity" in arrays else None
        scorer = SCORERS[settings.scorer.kind].implementation.from_arrays(arrays, settings)
        return cls(Observer(settings, encoder, lexicon), KnowledgeBase.from_arrays(arrays), scorer)

    def arrays(self) -> Iterator[tuple[str, Array]]:
        yield from self.observer.encoder.arrays()
        if self.observer.lexicon:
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
        self, documents: Iterable[Document], *, threshold: float | None = None
    ) -> Iterator[list[Link]]:
        """For each document, a link for each of its mentions. Their labels are never read."""
        if threshold is None:
            threshold = self.settings.scorer.threshold
        for group in batched(documents, lambda document: document):
            links: Iterator[Link] = iter(())
            if with_mentions := [document for document in group if document.mentions]:
                batch = Batch.of(with_mentions)
                scores = self.scorer.score(batch, self.kb, self.observer)
                links = iter(decide(scores, len(batch), self.kb, threshold))
            yield from (list(islice(links, len(document.mentions))) for document in group)

    def explain(
        self, document: Document, mention: int, *, threshold: float | None = None
    ) -> Explanation:
        """Explain the link of `document.mentions[mention]`."""
        return explain(document, [mention], self.scorer, self.kb, self.observer, threshold)[0]

    def add(
        self, documents: Sequence[Document] = (), entities: Sequence[Entity] = ()
    ) -> tuple[Self, Summary]:
        """Add examples, entities and aliases. Nothing is retrained."""
        intake = Intake(documents, entities, self.settings.kb, self.kb)
        linker = self.extended(intake.parts(), entities)
        return linker, intake.summary(linker.kb)

    def extended(self, parts: Iterable[Part], entities: Sequence[Entity]) -> Self:
        """`add`, for data that an `Intake` has checked."""
        kb, observer, settings = self.kb, self.observer, self.settings.kb
        for part in parts:
            if len(part.examples):
                seen = observer.observe(part.batch, np.intersect1d(part.observed, part.examples))
                kb = editing.absorb(kb, observer.mention_rows(seen, part.examples), settings)
        for some in slices(len(entities), LISTED_AT_ONCE):
            kb = editing.absorb(kb, observer.listed_rows(entities[some]), settings)
        return replace(self, kb=kb)

    def remove(self, ids: Sequence[str]) -> Self:
        return replace(self, kb=editing.remove(self.kb, ids, self.settings.kb))

    def merge(self, keep: str, others: Sequence[str]) -> Self:
        return replace(self, kb=editing.merge(self.kb, keep, others, self.settings.kb))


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
