"""The page's answers, in a labelled file that is whole on disk after each of them.

A line's key `review` repeats what the pipeline was last told. So whichever of the two no longer
agrees with that, the file or the pipeline, is the one that the user has changed since.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from ..base.atomic import SCRATCH_PREFIX, replacing_file
from ..errors import NamesakeError
from ..formats import read_labelled
from ..formats.files import Source
from ..formats.jsonl import read_json
from ..formats.labelled import document_fields
from ..kb.revision import Revision
from ..records import Document, Entity, Mention
from .pool import Pool

Span = tuple[int, int]
Change = tuple[Document, Span, Mention | None]
"""A mention as it was asked, and as it was answered. With no entity it was skipped. None undoes."""


@dataclass(frozen=True)
class Line:
    """A document of the file."""

    document: Document
    """With the mentions as they were asked."""
    answers: Mapping[Span, Mention] = field(default_factory=dict)
    unlearnt: frozenset[Span] = frozenset()
    """The spans whose answer has changed since the pipeline was last fitted and saved."""
    told: Mapping[Span, str] | None = None
    """The answers that the pipeline had when the file was written, if the file says."""

    def answer_for(self, mention: Mention) -> Mention | None:
        """Its own answer, or one whose bounds were moved over it."""
        covering = (moved for moved in self._moved if moved.overlaps(mention))
        return self.answers.get(mention.span) or next(covering, None)

    @cached_property
    def labelled(self) -> Document:
        unasked = (m for m in self.document.mentions if not self.answer_for(m))
        skips_first = sorted(self.answers.values(), key=lambda m: bool(m.entity))
        mentions = {m.span: m for m in (*unasked, *skips_first)}
        return self.document.with_mentions(mentions[span] for span in sorted(mentions))

    @cached_property
    def labels(self) -> dict[Span, str]:
        return {m.span: m.entity for m in self.labelled.mentions if m.entity}

    @cached_property
    def _moved(self) -> list[Mention]:
        return [m for span, m in self.answers.items() if span != m.span]


@dataclass(frozen=True)
class AnswerFile:
    """JSON lines as `learn` reads them. It is a value, and only `write` touches the disk."""

    path: Path
    lines: Mapping[str, Line] = field(default_factory=dict)
    """By text."""
    entities: Mapping[str, Entity] = field(default_factory=dict)
    """Those that were made on the page."""
    corrected: tuple[Entity, ...] = ()
    """Those of them that were changed in the file since it was written."""
    _encoded: dict[str, tuple[Line, bytes]] = field(default_factory=dict, compare=False)

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.exists():
            return cls(path)
        documents = read_labelled(path).documents
        rows = [record.fields for record in read_json(Source(path))]
        try:
            pairs = zip(documents, rows, strict=True)
            lines = {document.text: _decode(document, row["review"]) for document, row in pairs}
            entities = [entity for row in rows for entity in _made(row)]
            told = {entity.id: entity for row in rows for entity in _made(row["review"])}
        except (KeyError, TypeError, ValueError) as error:
            raise NamesakeError(
                f"{path} is not as the review page writes its answers, and carrying on would "
                "rewrite it. Give it to `namesake learn`, and name another file with --answers."
            ) from error
        corrected = tuple(e for e in entities if e != told.get(e.id, e))
        return cls(path, lines, {e.id: e for e in (*entities, *corrected)}, corrected)

    def write(self) -> None:
        """The pipeline has to have been told all its answers first."""
        for text, line in self.lines.items():
            if text not in self._encoded or self._encoded[text][0] is not line:
                self._encoded[text] = line, _encode(line, self.entities)
        with replacing_file(self.path) as file:
            file.writelines(self._encoded[text][1] for text in self.lines)

    def changed(self, changes: Iterable[Change], entities: Iterable[Entity] = ()) -> Self:
        lines = dict(self.lines)
        for document, span, answer in changes:
            line = lines.get(document.text) or Line(document)
            answers = dict(line.answers)
            touched = {m.span for m in (answers.pop(span, None), answer) if m and m.entity}
            if answer:
                answers[span] = answer
            lines[document.text] = Line(document, answers, line.unlearnt | touched)
        return replace(self, lines=lines, entities={**self.entities, **{e.id: e for e in entities}})

    def learnt(self) -> Self:
        lines = {
            text: replace(line, unlearnt=frozenset()) if line.unlearnt else line
            for text, line in self.lines.items()
        }
        return replace(self, lines=lines, corrected=())

    def revision(self) -> Revision:
        """The answers that are unlearnt."""
        answers, undone = [], []
        for line in (line for line in self.lines.values() if line.unlearnt):
            document = line.labelled
            if not line.unlearnt.isdisjoint(line.labels):
                mentions = (
                    m if m.span in line.unlearnt else replace(m, entity=None)
                    for m in document.mentions
                )
                answers.append(document.with_mentions(mentions))
            if spans := sorted(line.unlearnt - line.labels.keys()):
                undone.append(document.with_mentions(Mention(*span) for span in spans))
        return Revision(answers, undone, list(self.entities.values()))

    def documents(self) -> list[Document]:
        """Those that have an answer."""
        return [line.labelled for line in self.lines.values() if line.labels]

    def uses(self, id: str) -> bool:
        """Whether some answer is this id."""
        return any(id in line.labels.values() for line in self.lines.values())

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
        return line.answers.get(mention.span) if line else None


def is_answer_file(path: Path) -> bool:
    """Whether the page wrote a file."""
    if path.suffix != ".jsonl" or not path.is_file():
        return False
    with suppress(NamesakeError), closing(read_json(Source(path, quiet=True))) as records:
        states = [record.fields.get("review") for record in records]
        return bool(states) and all(isinstance(s, dict) and "moved" in s for s in states)
    return False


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


def _made(fields: Mapping[str, Any]) -> list[Entity]:
    return [Entity(**row) for row in fields.get("entities", ())]


def _encode(line: Line, entities: Mapping[str, Entity]) -> bytes:
    if not line.answers and not line.unlearnt:
        return b""
    made = [entities[id] for id in dict.fromkeys(line.labels.values()) if id in entities]
    rows = [{"id": e.id, "name": e.name, "description": e.description} for e in made]
    listed = {"entities": rows} if rows else {}
    state = {
        "moved": [[*span, *m.span] for span, m in line.answers.items() if span != m.span],
        "unlearnt": sorted(line.unlearnt),
        "told": [[*span, id] for span, id in line.labels.items()],
    }
    fields = document_fields(line.labelled) | listed | {"review": state | listed}
    return f"{json.dumps(fields, ensure_ascii=False)}\n".encode()


def _decode(document: Document, state: Any) -> Line:
    answers = {m.span: m for m in document.mentions if m.asked or m.entity}
    moves = (((start, end), (a, b)) for start, end, a, b in state["moved"])
    answers |= {asked: answers[span] for asked, span in moves if span in answers}
    plain = document.with_mentions(replace(m, entity=None, asked="") for m in document.mentions)
    unlearnt = frozenset((start, end) for start, end in state["unlearnt"])
    told = {(start, end): id for start, end, id in state["told"]} if "told" in state else None
    return Line(plain, answers, unlearnt, told)
