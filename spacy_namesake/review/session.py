"""One sitting at the page: the question at hand, the answers so far, and learning from them."""

import logging
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

from ..errors import NamesakeError
from ..linker import Linker
from ..pipeline import folders
from ..pipeline.component import NamesakeLinker
from ..records import NIL, Entity, Link, Mention
from .answers import AnswerFile, Span, span_of
from .estimate import Estimate
from .learner import catch_up
from .pool import Pool
from .selection import RANDOM_EVERY, Selector, Turn

_PAUSE = 15
"""Seconds without an answer until the pipeline is saved, which rewrites all its files."""
_QUEUED = 50
"""Questions that are chosen ahead, for the time that the next refit takes."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Snapshot:
    """All that follows from one state of the linker. It is made in the background."""

    linker: Linker
    selector: Selector
    queue: Sequence[int]
    estimate: Estimate


class Session:
    """Any thread may call its methods. An answer is on disk when `answer` returns."""

    def __init__(
        self,
        pipeline: Path,
        linker: NamesakeLinker,
        pool: Pool,
        file: AnswerFile,
        *,
        device: str | None = None,
    ) -> None:
        self.pool, self.file = pool, file
        self.fault = ""
        """Why the last refit or save failed, if it did."""
        self.is_learning = False
        self.lock = threading.RLock()
        self._pipeline, self._device = pipeline, device
        self._scratch, self._saved = linker, linker.core
        self._history: list[tuple[Turn, dict[int, Mention | None]]] = []
        self._turn: Turn | None = None
        self._wake, self._is_closed = threading.Event(), False
        if file.unlearnt():  # The last sitting was cut off.
            self.save()
        self.answers = file.answers_in(pool)
        if missing := sum(not any(self._saved.labels(d)) for d in file.documents()):
            logger.warning(
                "%s lacks the answers on %d documents in %s. Give that file to `namesake learn`.",
                *(pipeline, missing, file.path),
            )
        links = pool.links(self._saved, linker.threshold)
        held = pool.held(self._saved, links)
        self._held = {n: label for n, label in held.items() if n not in self.answers}
        """Labels from elsewhere. The page's own are in `answers`, where they can be undone."""
        self.snapshot = self._look(self._saved, links)

    @contextmanager
    def learning(self) -> Iterator[Self]:
        """Refit in the background while the block runs, and save the pipeline at its end."""
        thread = threading.Thread(target=self._keep_learning, daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self._is_closed = True
            self._wake.set()
            thread.join()
            self.save()

    @property
    def done(self) -> Collection[int]:
        return self._held.keys() | self.answers.keys()

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def turn(self) -> Turn | None:
        """The question at hand. It stays the same until it is answered, in any tab."""
        with self.lock:
            done, selector = self.done, self.snapshot.selector
            if self._turn is None or self._turn[0] in done:
                if (len(self._history) + 1) % RANDOM_EVERY:
                    queued = next((n for n in self.snapshot.queue if n not in done), None)
                    number = next(selector.useful(done), None) if queued is None else queued
                    self._turn = None if number is None else (number, "chosen")
                else:
                    self._turn = next(((n, "random") for n in self.pool.drawn(done)), None)
            return self._turn

    def answer(
        self,
        turn: Turn,
        entity: str | Entity | None,
        *,
        bounds: Span | None = None,
        others: Sequence[int] = (),
    ) -> None:
        """Answer with an id, NIL or a new entity, here and for `others`. None skips."""
        number, asked = turn
        document, mention = self.pool[number]
        id = entity.id if isinstance(entity, Entity) else entity
        if id and bounds:
            start, end = bounds
            if not (
                0 <= start < mention.end and max(start, mention.start) < end <= len(document.text)
            ):
                raise NamesakeError("The new bounds have to overlap the name. Move them back.")
            mention = replace(mention, start=start, end=end)
        answers: dict[int, Mention | None] = {
            other: replace(self.pool[other][1], entity=id, asked="chosen") for other in others if id
        }
        answers[number] = replace(mention, entity=id, asked=asked)
        with self.lock:
            is_known = id == NIL or id in self.file.entities or bool(id and id in self._saved.kb)
            if isinstance(entity, Entity) and (id == NIL or self._is_taken(entity.id)):
                raise NamesakeError(f"The id {id!r} is taken. Choose another, or search for it.")
            if isinstance(entity, str) and not is_known:
                raise NamesakeError(f"The KB has no id {id!r}. Search again, or make the entity.")
            if not id and number in self.done:  # A skip in a stale tab must not cost an answer.
                return
            before = {n: self.file.own_answer(*self.pool[n]) for n in answers}
            self._record(answers, [entity] if isinstance(entity, Entity) else [])
            self._history.append((turn, before))

    def undo(self) -> None:
        """Take back the last answer, and ask its question again."""
        with self.lock:
            if self._history:
                turn, before = self._history[-1]
                self._record(before, [])
                self._history.pop()
                self._turn = turn

    def refit(self) -> None:
        with self.lock:
            lines, made = self.file.unlearnt(), self.file.entities
        self._scratch.core = self._saved
        catch_up(self._scratch, lines, made)
        linker = self._scratch.core
        self.snapshot = self._look(linker, self.pool.links(linker, self._scratch.threshold))

    def save(self) -> None:
        """Teach the pipeline as it now is on disk, so that another command's edit is not lost."""
        with self.lock:
            lines, made = self.file.unlearnt(), self.file.entities
        if lines:
            with folders.editing(self._pipeline, device=self._device) as component:
                catch_up(component, lines, made)
            with self.lock:
                self._saved = component.core
                self.file.mark_learnt(lines)

    def _is_taken(self, id: str) -> bool:
        """An entity whose answers were all undone leaves its id free."""
        if id in self.file.entities:
            return any(m.entity == id for d in self.file.documents() for m in d.mentions)
        return id in self._saved.kb

    def _record(self, answers: dict[int, Mention | None], entities: Sequence[Entity]) -> None:
        asked = ((self.pool[number], answer) for number, answer in answers.items())
        self.file.record(((d, span_of(m), answer) for (d, m), answer in asked), entities)
        self.answers = self.file.answers_in(self.pool)
        self.is_learning = True
        self._wake.set()

    def _look(self, linker: Linker, links: Sequence[Link]) -> Snapshot:
        done = self._held | {number: mention.entity for number, mention in self.answers.items()}
        selector = Selector.of(self.pool, links)
        estimate = Estimate.of(self.pool, linker, done, self._scratch.threshold)
        return Snapshot(linker, selector, list(islice(selector.useful(done), _QUEUED)), estimate)

    def _keep_learning(self) -> None:
        while True:
            has_news = self._wake.wait(_PAUSE)
            self._wake.clear()
            if self._is_closed:
                return
            try:
                self.refit() if has_news else self.save()
                self.fault = ""
            except Exception as error:  # The answers are safe, and the page has to say so.
                self.fault = str(error)
                logger.error("Cannot learn from the answers: %s", error)
            with self.lock:
                self.is_learning = self._wake.is_set()
