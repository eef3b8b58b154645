"""The page's answers, in a labelled file that is whole on disk after each of them."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..base.atomic import SCRATCH_PREFIX, replacing_file
from ..errors import NamesakeError
from ..formats import read_labelled
from ..formats.files import Source
from ..formats.jsonl import read_json
from ..formats.labelled import document_fields
from ..records import Document, Entity, Mention
from .pool import Pool

Span = tuple[int, int]
Change = tuple[Document, Span, Mention | None]
"""A mention as it was asked, and as it was answered. With no entity it was skipped. None undoes."""


@dataclass(frozen=True)
class Answered:
    """One line of the file."""

    document: Document
    """With the mentions as they were asked."""
    answers: dict[Span, Mention] = field(default_factory=dict)
    unlearnt: frozenset[Span] = frozenset()
    """The spans whose answer has changed since the pipeline was last saved."""

    def answer_for(self, mention: Mention) -> Mention | None:
        """Its own answer, or one whose bounds were moved over it."""
        covering = (m for m in self._moved if m.start < mention.end and mention.start < m.end)
        return self.answers.get(span_of(mention)) or next(covering, None)

    @cached_property
    def labelled(self) -> Document:
        unasked = (m for m in self.document.mentions if not self.answer_for(m))
        skips_first = sorted(self.answers.values(), key=lambda m: bool(m.entity))
        mentions = {span_of(m): m for m in (*unasked, *skips_first)}
        return replace(self.document, mentions=tuple(mentions[s] for s in sorted(mentions)))

    @cached_property
    def _moved(self) -> list[Mention]:
        return [m for span, m in self.answers.items() if span != span_of(m)]


class AnswerFile:
    """JSON lines as `learn` reads them. A line's key `review` has what is needed to carry on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[str, Answered] = {}
        """By text."""
        self.entities: dict[str, Entity] = {}
        """Those that were made on the page."""
        self._encoded: dict[str, bytes] = {}
        if path.exists():
            self._read()

    def record(self, changes: Iterable[Change], entities: Iterable[Entity] = ()) -> None:
        """Nothing changes here unless it has reached the disk."""
        changed: dict[str, Answered] = {}
        for document, span, answer in changes:
            line = changed.get(document.text) or self.lines.get(document.text) or Answered(document)
            answers = dict(line.answers)
            touched = {span_of(m) for m in (answers.pop(span, None), answer) if m and m.entity}
            if answer:
                answers[span] = answer
            changed[document.text] = Answered(document, answers, line.unlearnt | touched)
        self._write(changed, self.entities | {entity.id: entity for entity in entities})

    def documents(self) -> list[Document]:
        """Those that have an answer."""
        lines = self.lines.values()
        return [line.labelled for line in lines if any(m.entity for m in line.answers.values())]

    def answers_in(self, pool: Pool) -> dict[int, Mention]:
        """The answers and skips, by number. A mention that new bounds cover has their answer."""
        answers = {}
        for text, line in self.lines.items():
            for number, mention in pool.mentions_of(text):
                if answer := line.answer_for(mention):
                    answers[number] = answer
        return answers

    def own_answer(self, document: Document, mention: Mention) -> Mention | None:
        line = self.lines.get(document.text)
        return line.answers.get(span_of(mention)) if line else None

    def unlearnt(self) -> list[Answered]:
        return [line for line in self.lines.values() if line.unlearnt]

    def mark_learnt(self, lines: Iterable[Answered]) -> None:
        """A line that has changed since `unlearnt` gave it stays to be learnt."""
        same = (line for line in lines if self.lines.get(line.document.text) is line)
        learnt = {line.document.text: replace(line, unlearnt=frozenset()) for line in same}
        self._write(learnt, self.entities)

    def _write(self, changed: dict[str, Answered], entities: dict[str, Entity]) -> None:
        encoded = self._encoded | {text: _encode(line, entities) for text, line in changed.items()}
        with replacing_file(self.path) as file:
            file.writelines(encoded.values())
        self.lines, self.entities, self._encoded = self.lines | changed, entities, encoded

    def _read(self) -> None:
        states = [record.fields.get("review") for record in read_json(Source(self.path))]
        contents = read_labelled(self.path)
        self.entities = {entity.id: entity for entity in contents.entities}
        try:
            for document, state in zip(contents.documents, states, strict=True):
                self.lines[document.text] = line = _decode(document, state)
                self._encoded[document.text] = _encode(line, self.entities)
        except (KeyError, TypeError, ValueError) as error:
            raise NamesakeError(
                f"{self.path} is not as the review page writes its answers, and carrying on would "
                "rewrite it. Give it to `namesake learn`, and name another file with --answers."
            ) from error


@contextmanager
def sole_use(path: Path) -> Iterator[None]:
    """A second command on the same file would write over the answers of the first."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.with_name(f"{SCRATCH_PREFIX}{path.name}.review"), blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise NamesakeError(
            f"Another `namesake review` is writing {path}. Use its page, or stop it."
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows refuses, and there filelock removes the file itself.
            Path(lock.lock_file).unlink()
        lock.release()


def span_of(mention: Mention) -> Span:
    return mention.start, mention.end


def _encode(line: Answered, entities: dict[str, Entity]) -> bytes:
    if not line.answers and not line.unlearnt:
        return b""
    fields = document_fields(line.labelled)
    ids = dict.fromkeys(m.entity for m in line.answers.values())
    if made := [entities[id] for id in ids if id in entities]:
        fields["entities"] = [
            {"id": e.id, "name": e.name, "description": e.description} for e in made
        ]
    fields["review"] = {
        "moved": [[*span, *span_of(m)] for span, m in line.answers.items() if span != span_of(m)],
        "unlearnt": sorted(line.unlearnt),
    }
    return f"{json.dumps(fields, ensure_ascii=False)}\n".encode()


def _decode(document: Document, state: Any) -> Answered:
    def answers() -> Iterator[tuple[Span, Mention]]:
        marked = {span_of(m): m for m in document.mentions if m.asked or m.entity}
        yield from marked.items()
        for start, end, *bounds in state["moved"]:
            if (span := (bounds[0], bounds[1])) in marked:
                yield (start, end), marked[span]

    plain = tuple(replace(m, entity=None, asked="") for m in document.mentions)
    unlearnt = frozenset((start, end) for start, end in state["unlearnt"])
    return Answered(replace(document, mentions=plain), dict(answers()), unlearnt)
