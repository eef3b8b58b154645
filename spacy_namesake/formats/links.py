"""Read the documents to link, and write them out again with their links."""

import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from ..errors import NamesakeError
from ..records import MAX_DOCUMENT_LENGTH, NIL, Document, Link
from .docbin import read_docbin
from .files import SKIP_REMEDY, STANDARD_STREAM, InvalidRow, Record, Source, extension, raise_faults
from .jsonl import read_json, write_json
from .mention_tables import UNLABELLED_TABLE, gives_span, span_of
from .tables import TABLE_EXTENSIONS, read_table, write_table
from .validation import as_string, as_text, circumstances, given_spans, require, to_mention

_TEXT_EXTENSIONS = (".txt", ".text", ".md")
_UNWRITTEN_EXTENSIONS = (".spacy", ".xls", ".parquet")
_PLACE_COLUMNS = ("mention", "start", "end")
_LINK_COLUMNS = (*_PLACE_COLUMNS, "entity", "name", "score", "reason")
_LONGEST_CELL = 32_000  # Excel spills a cell of over 32,767 characters into the rows below.


@dataclass(frozen=True, slots=True)
class Row:
    """A document to link, and what the user gave with it."""

    document: Document
    """Its mentions are unlabelled, and in the user's order."""
    fields: Mapping[str, Any]
    """The user's keys and values for the document, without its spans."""
    spans: Sequence[Mapping[str, Any]] | None = None
    """The user's keys and values for each mention. None where the input gave no spans."""
    columns: tuple[str, ...] = ()
    """The order of the user's columns, if the row is from a table."""

    @property
    def has_mentions(self) -> bool:
        """Whether to keep the document's mentions, even if there are none, or to find some."""
        return self.spans is not None


_Result = tuple[Row, Document, Sequence[Link]]
_Names = Callable[[list[str]], Mapping[str, str]]


def read_rows(
    path: str | Path,
    *,
    encoding: str = "utf-8",
    on_invalid: Callable[[str], None] | None = None,
    shards: bool = False,
    quiet: bool = False,
) -> Iterator[Row]:
    """Stream JSON, a table, a DocBin, a text file, a folder of text files, or `-` for stdin.

    `on_invalid` gets a message for each bad row. Without it, one error at the end lists them.
    With `shards`, a folder's other files of documents are read too. `quiet` logs no warning.
    """
    path, faults = Path(path), list[str]()
    on_invalid = on_invalid or faults.append
    if path != STANDARD_STREAM and path.is_dir():
        for file in find_shards(path) if shards else _text_files(path):
            try:
                yield from _file_rows(
                    Source(file, encoding, on_invalid, quiet=quiet),
                    file.relative_to(path).as_posix(),
                )
            except NamesakeError as error:  # In a folder, a file is a row.
                on_invalid(str(error))
    else:
        yield from _file_rows(Source(path, encoding, on_invalid, quiet=quiet), path.name)
    raise_faults(faults, SKIP_REMEDY)


def write_links(path: str | Path | None, results: Iterable[_Result], *, names: _Names) -> None:
    """Write JSON lines, or for .csv and .tsv a row a mention. None is standard output.

    A result is a row, the document that holds the linked mentions, and a link for each mention.
    `names` gives the names of those entities that have one, for tables.
    """
    if path is not None and extension(path) in TABLE_EXTENSIONS:
        _write_link_table(path, results, names)
    elif path is not None and extension(path) in _UNWRITTEN_EXTENSIONS:
        raise NamesakeError(
            f"Links cannot be written as {extension(path)}. Name a .jsonl, .csv or .tsv file."
        )
    else:
        write_json(path or STANDARD_STREAM, (_linked_fields(*result) for result in results))


def find_shards(folder: Path) -> dict[Path, Path]:
    """The files below a folder that `read_rows` takes, each with its output's relative path."""
    kept = (".jsonl", ".ndjson", *TABLE_EXTENSIONS)
    shards = {}
    for file in _files_below(folder, (*kept, ".json", ".spacy", *_TEXT_EXTENSIONS)):
        name = file.relative_to(folder)
        shards[file] = name if extension(name) in kept else name.with_name(f"{name.name}.jsonl")
    if not shards:
        raise NamesakeError(
            f"{folder} is not a folder of JSON lines, tables, DocBins or texts. Name one that is."
        )
    if twice := [name for name, count in Counter(shards.values()).items() if count > 1]:
        raise NamesakeError(f"Two files in {folder} would be linked to {twice[0]}. Rename one.")
    return shards


def _files_below(folder: Path, extensions: Sequence[str]) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if extension(file) in extensions
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and file.is_file()
    )


def _text_files(folder: Path) -> list[Path]:
    files = _files_below(folder, _TEXT_EXTENSIONS)
    if not files:
        raise NamesakeError(
            f"{folder} holds no text files ({', '.join(_TEXT_EXTENSIONS)}). Name a file to read, "
            "or give --output a folder to link each file in it."
        )
    return files


def _file_rows(source: Source, name: str) -> Iterator[Row]:
    suffix = extension(source.path)
    if suffix in TABLE_EXTENSIONS:
        return _join(_to_rows(source, read_table(source, UNLABELLED_TABLE), _table_row))
    if suffix in _TEXT_EXTENSIONS:
        return _to_rows(source, _read_text(source, name), _json_row)
    records = read_docbin(source) if suffix == ".spacy" else read_json(source)
    return _to_rows(source, records, _json_row)


def _read_text(source: Source, name: str) -> Iterator[Record]:
    with source.open_text() as stream:
        yield Record(1, {"id": name, "text": stream.read(MAX_DOCUMENT_LENGTH + 1)})


def _to_rows(
    source: Source, records: Iterable[Record], to_row: Callable[[Source, Record], Row]
) -> Iterator[Row]:
    for record in records:
        try:
            yield to_row(source, record)
        except InvalidRow as cause:
            source.reject(record.line, cause)


def _json_row(source: Source, record: Record) -> Row:
    fields = record.fields
    spans = given_spans(fields)
    if fields.pop("mentions", None) is None:
        fields.pop("spans", None)
    return Row(_document(source, record, spans), fields, spans)


def _table_row(source: Source, record: Record) -> Row:
    cells = record.fields
    columns = tuple(key for key in cells if key not in _PLACE_COLUMNS)
    if not gives_span(cells):
        return Row(
            _document(source, record, None), {key: cells[key] for key in columns}, None, columns
        )
    spans = [span_of(cells)]
    fields = {key: cell for key, cell in cells.items() if key not in spans[0]}
    return Row(_document(source, record, spans), fields, spans, columns)


def _document(
    source: Source, record: Record, spans: Sequence[Mapping[str, Any]] | None
) -> Document:
    require(record.fields, ("text",))
    text = as_text(record.fields["text"], "text")
    id = as_string(record.fields.get("id"), "id") or str(record.line)
    mentions = tuple([to_mention(text, span) for span in spans or ()])
    return Document(id, text, mentions, *circumstances(source, record))


def _join(rows: Iterable[Row]) -> Iterator[Row]:
    """Make one document of neighbouring rows that give mentions in the same text."""
    for fields, run in groupby(rows, lambda row: row.fields if row.has_mentions else None):
        if fields is None:
            yield from run
            continue
        group = list(run)
        mentions = tuple(mention for row in group for mention in row.document.mentions)
        spans = [span for row in group for span in row.spans or ()]
        first = group[0]
        yield Row(replace(first.document, mentions=mentions), fields, spans, first.columns)


def _own_spans(row: Row, document: Document) -> Sequence[Mapping[str, Any]]:
    return [{}] * len(document.mentions) if row.spans is None else row.spans


def _linked_fields(row: Row, document: Document, links: Sequence[Link]) -> dict[str, Any]:
    spans = [
        {
            **own,
            "start": mention.start,
            "end": mention.end,
            "entity": None if link.entity == NIL else link.entity,
            "score": _score(link),
            "reason": link.reason,
        }
        for own, mention, link in zip(
            _own_spans(row, document), document.mentions, links, strict=True
        )
    ]
    return {**row.fields, "mentions": spans}


def _score(link: Link) -> float | None:
    return None if link.score is None else float(link.score)


def _write_link_table(path: str | Path, results: Iterable[_Result], names: _Names) -> None:
    # The header depends on the last row too, since JSON rows differ in their keys.
    columns: dict[str, None] = {}
    entities: set[str] = set()
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        for row, document, links in results:
            fields = {key: _cell(value) for key, value in row.fields.items()}
            mentions = list(_mention_cells(row, document, links))
            for keys in (row.columns, fields, *(own for own, *_ in mentions)):
                columns.update(dict.fromkeys(keys))
            entities.update(link.entity for link in links)
            spool.write(json.dumps([fields, mentions]) + "\n")
        spool.seek(0)
        named = names(list(entities))
        rows = (
            [*map((fields | own).get, columns), *place, entity, named.get(entity), *grounds]
            for fields, mentions in map(json.loads, spool)
            for own, place, entity, *grounds in mentions
        )
        write_table(path, [*columns, *_link_headings(columns)], rows)


def _mention_cells(row: Row, document: Document, links: Sequence[Link]) -> Iterator[list[Any]]:
    """For each mention: the user's cells, its place, and its entity, score and reason."""
    for own, mention, link in zip(_own_spans(row, document), document.mentions, links, strict=True):
        cells = {
            f"mention_{key}" if key in row.fields else key: _cell(value)
            for key, value in own.items()
            if key not in _PLACE_COLUMNS
        }
        place = [document.name(mention), mention.start, mention.end]
        yield [cells, place, link.entity, _score(link), link.reason]


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and len(value) > _LONGEST_CELL:
        return value[:_LONGEST_CELL] + "…"
    return value


def _link_headings(columns: Iterable[str]) -> Iterator[str]:
    taken = {column.lower() for column in columns}
    for heading in _LINK_COLUMNS:
        while heading in taken:
            heading = f"linked_{heading}"
        yield heading
