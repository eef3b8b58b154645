"""Write the documents that were read out again, with their links."""

import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.atomic import naming_failure
from ..errors import NamesakeError
from ..records import NIL, Document, Link, Mention, text_key
from .documents import Row
from .files import STANDARD_STREAM, extension
from .jsonl import write_json
from .mention_tables import PLACE_COLUMNS
from .tables import TABLE_EXTENSIONS, write_table
from .validation import write_origin

Linked = tuple[Row, Document, Sequence[Link]]
"""A row, the document that holds the linked mentions, and a link for each mention."""
Names = Callable[[list[str]], Mapping[str, str]]
"""Gives the name of each id that the KB has."""

_UNWRITTEN_EXTENSIONS = (".spacy", ".xls", ".xlsm", ".ods", ".parquet")
_LINK_COLUMNS = (*PLACE_COLUMNS, "entity", "name", "score", "reason")
_LONGEST_CELL = 32_000  # Excel spills a cell of over 32,767 characters into the rows below.
_LONGEST_REPEATED = 500
"""A table has a document's cells again with each of its mentions, so longer ones are cut."""
_REACH = 200
"""Characters of context on each side: about as far as the words that the linker weighs."""
_SPACE = re.compile(r"\s")


def write_links(
    path: str | Path | None, results: Iterable[Linked], *, names: Names, suggestions: int = 0
) -> None:
    """Write JSON lines, or a table with a row a mention. None is standard output.

    `suggestions` is the number of candidates to give with each mention.
    """
    layout = _Layout(names, suggestions)
    if path is not None and extension(path) in _UNWRITTEN_EXTENSIONS:
        raise NamesakeError(
            f"Links cannot be written as {extension(path)}. Name a .jsonl, .csv or .xlsx file."
        )
    if path is not None and extension(path) in TABLE_EXTENSIONS:
        with naming_failure(path):
            layout.write_table(path, results)
    else:
        write_json(path or STANDARD_STREAM, (layout.fields(*result) for result in results))


@dataclass(frozen=True)
class _Layout:
    names: Names
    suggestions: int

    def fields(self, row: Row, document: Document, links: Sequence[Link]) -> dict[str, Any]:
        spans = [
            {
                **own,
                "start": mention.start,
                "end": mention.end,
                "entity": None if link.entity == NIL else link.entity,
                "score": _score(link),
                "reason": link.reason,
            }
            for own, mention, link in _mentions(row, document, links)
        ]
        if self.suggestions:
            for span, suggested in zip(spans, self._suggested(links), strict=True):
                span["suggestions"] = suggested
        return {**row.fields, "mentions": spans}

    def write_table(self, path: str | Path, results: Iterable[Linked]) -> None:
        # The header depends on the last row too, since JSON rows differ in their keys.
        columns: dict[str, None] = {}
        ids: set[str] = set()
        with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
            for row, document, links in results:
                fields, mentions = self._cells(row, document, links)
                for keys in (row.columns, fields, *(own for own, *_ in mentions)):
                    columns.update(dict.fromkeys(keys))
                ids.update(link.entity for link in links)
                spool.write(json.dumps([fields, mentions]) + "\n")
            spool.seek(0)
            names = self.names(list(ids))
            rows = (
                [*map((fields | own).get, columns), *place, entity, names.get(entity), *grounds]
                for fields, mentions in map(json.loads, spool)
                for own, place, entity, *grounds in mentions
            )
            added = (*_LINK_COLUMNS, "suggestions") if self.suggestions else _LINK_COLUMNS
            write_table(path, [*columns, *_free_headings(added, columns)], rows)

    def _cells(
        self, row: Row, document: Document, links: Sequence[Link]
    ) -> tuple[dict[str, Any], list[list[Any]]]:
        """The document's cells, and each mention's own cells, place, entity and grounds."""
        # A table that came with a row a mention grows no larger by keeping its texts.
        longest = _LONGEST_CELL if row.columns and row.has_mentions else _LONGEST_REPEATED
        is_long = len(document.text) > longest
        fields = {
            key: _cell(value, longest if is_long else _LONGEST_CELL)
            for key, value in row.fields.items()
        }
        key, offset = document.origin or (text_key(document.text) if is_long else 0, 0)
        origin = "origin" if document.origin or "origin" not in fields else "linked_origin"
        if is_long:
            fields.setdefault("id", document.id)
        mentions = []
        for own, mention, link in _mentions(row, document, links):
            cells = {
                f"mention_{heading}" if heading in row.fields else heading: _cell(value)
                for heading, value in own.items()
                if heading not in PLACE_COLUMNS
            }
            if is_long:
                start, end = _context(document.text, mention)
                cells["text"] = document.text[start:end]
                cells[origin] = write_origin((key, offset + start))
            place = [document.name(mention), offset + mention.start, offset + mention.end]
            mentions.append([cells, place, link.entity, _score(link), link.reason])
        if self.suggestions:
            for values, suggested in zip(mentions, self._suggested(links), strict=True):
                values.append(
                    " | ".join("{name} [{id}] {score:.2f}".format(**s) for s in suggested)
                )
        return fields, mentions

    def _suggested(self, links: Sequence[Link]) -> Iterator[list[dict[str, Any]]]:
        best = [link.candidates[: self.suggestions] for link in links]
        names = self.names(list({id for candidates in best for id, _ in candidates}))
        for candidates in best:
            yield [{"id": id, "name": names[id], "score": score} for id, score in candidates]


def _mentions(
    row: Row, document: Document, links: Sequence[Link]
) -> Iterator[tuple[Mapping[str, Any], Mention, Link]]:
    """Names that the pipeline found come after those that the row gave."""
    given = row.spans or ()
    spans = [*given, *[dict[str, Any]()] * (len(document.mentions) - len(given))]
    return zip(spans, document.mentions, links, strict=True)


def _score(link: Link) -> float | None:
    return None if link.score is None else float(link.score)


def _context(text: str, mention: Mention) -> tuple[int, int]:
    """The bounds of the whole words around a mention."""
    start, end = max(mention.start - _REACH, 0), mention.end + _REACH
    if start and (space := _SPACE.search(text, start, mention.start)):
        start = space.end()
    if end < len(text) and (place := text.rfind(" ", mention.end, end)) >= 0:
        end = place
    return start, end


def _cell(value: Any, longest: int = _LONGEST_CELL) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    return f"{value[:longest]}…" if isinstance(value, str) and len(value) > longest else value


def _free_headings(headings: Iterable[str], columns: Iterable[str]) -> Iterator[str]:
    taken = {column.lower() for column in columns}
    for heading in headings:
        while heading in taken:
            heading = f"linked_{heading}"
        yield heading
