"""The sheet: a row a question, with a cell for the answer.

A row holds a short context and a reference to its mention, so it can be sorted anywhere.
Reading finds the whole documents by their fingerprints, or else makes do with the contexts.
"""

import logging
import os
import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from urllib.parse import parse_qs, urlencode

from ..errors import NamesakeError
from ..records import ASKED, NIL, Document, Entity, Mention, text_key
from .documents import read_rows
from .files import InvalidRow, Record, Source, extension
from .labels import DIGITS, HOW_TO_ANSWER, LETTERS, new_id, read_answer
from .tables import TABLE_EXTENSIONS, Layout, has_header, read_table, write_table
from .validation import plain_key, show

_CANDIDATE, _ID = "candidate ", " | id: "
_BEFORE = {"question": 10, "mention": 20, "context": 70, "answer": 14}
_AFTER = {"otherwise": 24, "asked": 9, "document": 14, "source": 14, "reference": 14}
_CANDIDATE_WIDTH = 36
_HEADINGS = (*_BEFORE, *(_CANDIDATE + mark for mark in DIGITS + LETTERS), *_AFTER)
_LAYOUT = Layout({plain_key(each): each for each in _HEADINGS}, required=("answer", "reference"))

_REACH = 160
"""Characters of context on each side, and of a description: about four lines of a cell."""
_NEIGHBOURS, _NEARBY = 12, 100
"""For texts that come without spans, a row keeps 12 other mentions, of the 100 on each side."""
_START = attrgetter("start")
_BLANK = re.compile(r"[\s\x00-\x1f]")
_SPAN = re.compile(r"(\d{1,9})-(\d{1,9})")

_Held = Callable[[Document], Sequence[str | None]]

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Question:
    document: Document
    mention: Mention
    candidates: Sequence[tuple[str, float]] = ()
    """Ids and their scores, best first."""
    answer: str = ""
    """What the cell holds to begin with."""


@dataclass(frozen=True, slots=True)
class _Row:
    """A row that is answered."""

    line: int
    excerpt: Document
    """The context, with the one mention."""
    key: int
    mention: Mention
    """In the whole text, as are the neighbours."""
    neighbours: tuple[Mention, ...]
    source: tuple[str, str]
    """The path and the encoding of the texts."""
    new_id: str
    """Its entity, if it says that this is new."""


def write_sheet(
    path: str | Path,
    questions: Sequence[Question],
    entities: Iterable[Entity],
    source: Path,
    encoding: str = "utf-8",
) -> None:
    """Write CSV or Excel. `entities` describe the candidates, and `source` holds the documents."""
    known = {entity.id: entity for entity in entities}
    # Where ids are numbers, the answer 2 could be either.
    marks = LETTERS if any(id.isdigit() for id in known) else DIGITS
    place = _relative(source, Path(path).parent)
    documents = {question.document.text: question.document for question in questions}
    keys = {text: text_key(text) for text in documents}
    ordered = {text: sorted(d.mentions, key=_START) for text, d in documents.items()}

    def row(rank: int, question: Question) -> list[object]:
        document, mention = question.document, question.mention
        cells = [_describe(known[id], score) for id, score in question.candidates[: len(marks)]]
        return [
            *(rank, _BLANK.sub(" ", document.name(mention)), _context(document, mention)),
            *(question.answer, *cells, *[""] * (len(marks) - len(cells))),
            *("NIL, id: ID, or new: ID", mention.asked, document.id, place),
            _reference(question, keys[document.text], ordered[document.text], encoding),
        ]

    widths = _BEFORE | {_CANDIDATE + mark: _CANDIDATE_WIDTH for mark in marks} | _AFTER
    write_table(path, list(widths), (row(*each) for each in enumerate(questions, 1)), widths=widths)


def is_sheet(source: Source) -> bool:
    """Whether a file is a table that `write_sheet` wrote."""
    is_table = extension(source.path) in TABLE_EXTENSIONS and source.path.is_file()
    return is_table and has_header(source, _LAYOUT)


def read_sheet(
    source: Source,
    texts: Iterable[Document] = (),
    is_known: Callable[[str], bool] | None = None,
    held: _Held = lambda document: (),
) -> list[Document]:
    """The documents of the rows that are answered, from `texts` or from where the sheet says.

    `is_known` tells the ids of the KB, and `held` gives the labels that it has for a document.
    """
    rows = _read_rows(source, is_known)
    by_text: dict[int, list[_Row]] = {}
    for row in _without_taken_ids(source, rows, is_known, held) if is_known else rows:
        by_text.setdefault(row.key, []).append(row)

    places = {row.source for own in by_text.values() for row in own}
    documents = []
    for candidates in (texts, *(_texts_at(source, *place) for place in sorted(places))):
        for document in candidates if by_text else ():
            if own := by_text.pop(text_key(document.text), None):
                documents.append(_answered(source, document, own))
            if not by_text:
                break
    excerpts = [row.excerpt for own in by_text.values() for row in own]
    if excerpts:
        logger.warning(
            "The texts of %d answers have moved or changed, so only the sheet's contexts are read. "
            "`namesake learn --texts` can say where they are.",
            len(excerpts),
        )
    return documents + excerpts


def _relative(path: Path, folder: Path) -> str:
    """A sheet is passed around, and should not tell more of its owner's folders than it must."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # They are on different drives.
        return path.resolve().as_posix()


def _describe(entity: Entity, score: float) -> str:
    dates = f" ({entity.born}–{entity.died})" if entity.born or entity.died else ""
    about = entity.about[:_REACH] + "…" * (len(entity.about) > _REACH)
    words = f"{entity.name}{dates}{': ' * bool(about)}{about}"
    return f"{_BLANK.sub(' ', words)} | {score:.0%}{_ID}{entity.id}"


def _context(document: Document, mention: Mention) -> str:
    """The name keeps its length, so that its offsets in the whole text can be told from it."""
    text, start, end = document.text, max(mention.start - _REACH, 0), mention.end + _REACH
    before, after = (
        re.sub(r"([ \[])\1+", r"\1", _BLANK.sub(" ", part))
        for part in (text[start : mention.start], text[mention.end : end])
    )
    name = _BLANK.sub(" ", document.name(mention))
    return f"{'…' * (start > 0)}{before}[[{name}]]{after}{'…' * (end < len(text))}".strip()


def _reference(question: Question, key: int, mentions: Sequence[Mention], encoding: str) -> str:
    """Of the sorted `mentions` nearby, it keeps first those that share a word with the name."""
    document, mention = question.document, question.mention
    words, place = set(document.name(mention).split()), bisect(mentions, mention.start, key=_START)
    nearby = mentions[max(place - _NEARBY, 0) : place + _NEARBY]
    others = sorted(
        (m for m in nearby if m.span != mention.span),
        key=lambda m: (words.isdisjoint(document.name(m).split()), abs(m.start - mention.start)),
    )
    fields = {
        "text": f"{key:x}",
        "spans": "_".join(f"{m.start}-{m.end}" for m in (mention, *others[:_NEIGHBOURS])),
        "label": mention.label,
        "date": document.date,
        "encoding": "" if encoding == "utf-8" else encoding,
    }
    return urlencode({name: value for name, value in fields.items() if value})


def _read_rows(source: Source, is_known: Callable[[str], bool] | None) -> list[_Row]:
    """An id that the KB lacks has to be declared as new, so that a slip makes no entity."""
    records = list(read_table(source, _LAYOUT))
    declared = {new_id(record.fields["answer"]) for record in records}
    is_id = is_known and (lambda id: id in declared or is_known(id))
    rows: dict[tuple[int, int, int], _Row] = {}
    for record in records:
        offered = {
            mark: record.fields[_CANDIDATE + mark].rpartition(_ID)[2].strip()
            for mark in DIGITS + LETTERS
            if _CANDIDATE + mark in record.fields
        }
        try:
            if not (entity := read_answer(record.fields["answer"], offered, is_id)):
                continue
            if is_id and entity != NIL and not is_id(entity):
                raise InvalidRow(f"the KB has no id {show(entity)}; answer with {HOW_TO_ANSWER}")
            row = _row(record, entity)
            first = rows.setdefault((row.key, row.mention.start, row.mention.end), row)
            if first.mention.entity != entity:
                raise InvalidRow(f"row {first.line} gives this question another answer")
        except InvalidRow as cause:
            source.reject(record.line, cause)
    return list(rows.values())


def _without_taken_ids(
    source: Source, rows: list[_Row], is_known: Callable[[str], bool], held: _Held
) -> Iterator[_Row]:
    """The KB may have a `new` id only because it has learnt this very sheet before."""
    known = [row for row in rows if row.new_id and is_known(row.new_id)]
    learnt = {row.new_id for row in known if row.new_id in held(row.excerpt)}
    taken = {row.new_id for row in known} - learnt
    for row in rows:
        if row.new_id in taken:
            source.reject(
                row.line,
                f"the KB already has the id {show(row.new_id)}; write {show(f'id: {row.new_id}')} "
                "for that entity, or give the new one another id",
            )
        else:
            yield row


def _row(record: Record, entity: str) -> _Row:
    cells = record.fields
    reference = {name: values[0] for name, values in parse_qs(cells["reference"].strip()).items()}
    spans = [Mention(int(a), int(b)) for a, b in _SPAN.findall(reference.get("spans", ""))]
    if not re.fullmatch("[0-9a-f]{1,16}", reference.get("text", "")) or not spans:
        raise InvalidRow(f"the reference {show(cells['reference'])} is damaged; copy it back")
    asked = cells.get("asked", "").strip()
    mention = replace(
        spans[0],
        entity=entity,
        label=reference.get("label", ""),
        asked=asked if asked in ASKED else "",
    )
    length, context = mention.end - mention.start, cells.get("context", "").strip()
    marked = re.search(rf"\[\[(.{{{length}}})\]\]", context) if length > 0 else None
    if not marked:
        raise InvalidRow(_mismatch(context))
    key, lead = int(reference["text"], 16), marked.start()
    excerpt = Document(
        cells.get("document", "").strip(),
        context[:lead] + marked[1] + context[marked.end() :],
        (replace(mention, start=lead, end=lead + length),),
        date=reference.get("date", ""),
        origin=(key, mention.start - lead),
    )
    declared = new_id(cells["answer"])
    source = cells.get("source", "").strip(), reference.get("encoding", "utf-8")
    return _Row(record.line, excerpt, key, mention, tuple(spans[1:]), source, declared)


def _mismatch(context: str) -> str:
    return f"the context {show(context)} is not that of its reference; sort and copy whole rows"


def _texts_at(sheet: Source, path: str, encoding: str) -> Iterator[Document]:
    """A path is from the sheet's folder. If the sheet has moved, it may be from the current one."""
    for place in dict.fromkeys(
        folder / path for folder in (sheet.path.resolve().parent, Path.cwd())
    ):
        with suppress(NamesakeError, OSError):
            if path and (place.is_file() or place.is_dir()):
                rows = read_rows(
                    place, encoding=encoding, on_invalid=lambda fault: None, shards=True, quiet=True
                )
                yield from (row.document for row in rows)


def _answered(source: Source, document: Document, rows: Iterable[_Row]) -> Document:
    mentions = {m.span: replace(m, entity=None, asked="") for m in document.mentions}
    for row in rows:
        name, seen = document.name(row.mention), row.excerpt.name(row.excerpt.mentions[0])
        # Saving in a narrow code page changes the letters that it lacks, but no others.
        if len(name) != len(seen) or any(
            a != b for a, b in zip(name, seen, strict=True) if a.isascii() and a.isalnum()
        ):
            source.reject(row.line, _mismatch(row.excerpt.text))
            continue
        for other in () if document.mentions else row.neighbours:
            if other.start < other.end <= len(document.text):
                mentions.setdefault((other.start, other.end), other)
        given = row.mention
        own = mentions.get(given.span, given)
        mentions[given.start, given.end] = replace(given, candidates=own.candidates)
    return replace(document, mentions=tuple(mentions[span] for span in sorted(mentions)))
