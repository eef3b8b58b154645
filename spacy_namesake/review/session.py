"""One sitting at the page: the question at hand, the answers so far, and learning from them."""

import logging
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

from ..errors import NamesakeError
from ..formats import is_plain_id
from ..linker import Linker
from ..records import NIL, Entity, Mention
from .answers import Span
from .estimate import Estimate
from .keeping import Keeper
from .pool import Pool
from .selection import RANDOM_EVERY, Selector, Turn

_PAUSE = 15
"""Seconds without an answer until the pipeline is saved, which rewrites all its files."""
_LOOK = 1
"""Seconds between looks at whether another command has edited it."""
_QUEUED = 50
"""Questions that are chosen ahead, for the time that the next refit takes."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Snapshot:
    """All that follows from one state of the linker. It is made in the background."""

    linker: Linker
    held: Mapping[int, str | None]
    """Labels from elsewhere. The page's own are in `Session.answers`, where they can be undone."""
    selector: Selector
    queue: Sequence[int]
    estimate: Estimate


class Session:
    """Any thread may call its methods. An answer is on disk when `answer` returns."""

    def __init__(self, keeper: Keeper, pool: Pool) -> None:
        self.keeper, self.pool = keeper, pool
        self.faults: dict[str, str] = {}
        """Why each kind of work in the background failed, until it succeeds."""
        self.is_learning = False
        self.outside_edits = 0
        """How often another command has changed the pipeline, or the user the file."""
        self.lock = threading.RLock()
        self._history: list[tuple[Turn, dict[int, Mention | None]]] = []
        self._turns = 0
        self._turn: Turn | None = None
        self._wake, self._is_closed = threading.Event(), False
        self.answers = keeper.file.answers_in(pool)
        self.refit()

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
        return self.snapshot.held.keys() | self.answers.keys()

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    @property
    def made(self) -> dict[str, Entity]:
        """The entities that were made on the page, and that the saved linker does not have yet."""
        file, kb = self.keeper.file, self.keeper.linker.kb
        return {id: e for id, e in file.entities.items() if id not in kb and file.uses(id)}

    def is_known(self, id: str) -> bool:
        return id in self.keeper.linker.kb or id in self.made

    def turn(self) -> Turn | None:
        """The question at hand. It stays the same until it is answered, in any tab."""
        with self.lock:
            done, selector = self.done, self.snapshot.selector
            if self._turn is None or self._turn[0] in done:
                if (self._turns + 1) % RANDOM_EVERY:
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
            self.follow()
            if isinstance(entity, Entity):
                self._check_new(entity.id)
            elif id and id != NIL and not self.is_known(id):
                raise NamesakeError(f"The KB has no id {id!r}. Search again, or make the entity.")
            if not id and number in self.done:  # A skip in a stale tab must not cost an answer.
                return
            before = {n: self.keeper.file.own_answer(*self.pool[n]) for n in answers}
            self._record(answers, [entity] if isinstance(entity, Entity) else [])
            self._history.append((turn, before))
            self._turns += 1

    def undo(self) -> None:
        """Take back the last answer, and ask its question again."""
        with self.lock:
            self.follow()
            if self._history:
                turn, before = self._history[-1]
                self._record(before, [])
                self._history.pop()
                self._turn, self._turns = turn, self._turns - 1

    def follow(self) -> None:
        """Take in any edit from outside. Answers before it can no longer be undone."""
        with self.lock:
            if self.keeper.follow():
                self._history.clear()
                self.outside_edits += 1
                self._note_change()

    def refit(self) -> None:
        with self.lock:
            saved, file, answers = self.keeper.linker, self.keeper.file, self.answers
        linker, threshold = self.keeper.refitted(saved, file), self.keeper.component.threshold
        held = {n: label for n, label in self.pool.held(linker).items() if n not in answers}
        done = held | {number: mention.entity for number, mention in answers.items()}
        selector = Selector.of(self.pool, self.pool.links(linker, threshold))
        queue = list(islice(selector.useful(done), _QUEUED))
        estimate = Estimate.of(self.pool, linker, done, threshold)
        self.snapshot = Snapshot(linker, held, selector, queue, estimate)

    def save(self) -> None:
        with self.lock:
            self.follow()
            self.keeper.save()

    def _check_new(self, id: str) -> None:
        if not is_plain_id(id):
            raise NamesakeError(f"In a file, {id!r} would not be read as an id. Choose another.")
        # An entity whose answers were all undone leaves its id free.
        file = self.keeper.file
        if self.is_known(id) and (id not in file.entities or file.uses(id)):
            raise NamesakeError(f"The id {id!r} is taken. Choose another, or search for it.")

    def _record(self, answers: dict[int, Mention | None], entities: Sequence[Entity]) -> None:
        asked = ((self.pool[number], answer) for number, answer in answers.items())
        changes = ((document, mention.span, answer) for (document, mention), answer in asked)
        self.keeper.record(self.keeper.file.changed(changes, entities))
        self._note_change()

    def _note_change(self) -> None:
        self.answers = self.keeper.file.answers_in(self.pool)
        self.is_learning = True
        self._wake.set()

    def _keep_learning(self) -> None:
        due = math.inf
        while True:
            has_news = self._wake.wait(_LOOK)
            self._wake.clear()
            if self._is_closed:
                return
            self._attempt("follow the pipeline", self.follow)
            if has_news:
                self._attempt("learn from the answers", self.refit)
                due = time.monotonic() + _PAUSE
            elif time.monotonic() > due:
                is_saved = self._attempt("save what was learnt", self.save)
                due = math.inf if is_saved else time.monotonic() + _PAUSE
            with self.lock:
                self.is_learning = self._wake.is_set()

    def _attempt(self, task: str, work: Callable[[], None]) -> bool:
        try:
            work()
        except Exception as error:  # The answers are safe, and the page has to say so.
            if task not in self.faults:
                logger.error("Cannot %s: %s", task, error)
            self.faults = self.faults | {task: f"Cannot {task}: {error}"}
        else:
            self.faults = {other: fault for other, fault in self.faults.items() if other != task}
        return task not in self.faults
