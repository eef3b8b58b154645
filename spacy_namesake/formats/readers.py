"""Choose the files of a folder that hold documents, and the reader for each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import NamesakeError
from ..records import MAX_DOCUMENT_LENGTH
from .aida import read_aida
from .docbin import read_docbin
from .files import Record, Source, extension
from .json_layouts import JSON_LAYOUTS, read_json_rows
from .mediawiki import read_mediawiki
from .mention_tables import LABELLED_TABLE, UNLABELLED_TABLE
from .recognition import (
    DATA_EXTENSIONS,
    TEXT_EXTENSIONS,
    XML_EXTENSIONS,
    files_below,
    is_about_texts,
    recognise_format,
)
from .tables import read_table
from .tei import read_tei
from .validation import show

FORMATS = tuple(sorted([*JSON_LAYOUTS, "aida", "csv", "docbin", "mediawiki", "tei"]))
"""The values of `format`."""

_LONGEST_HEADER = 4096


@dataclass(frozen=True)
class Reader:
    """Reads documents, with their labels or without. The options are those of `read_labelled`."""

    labelled: bool = False
    format: str | None = None
    candidates: str | Path | None = None
    part: str | None = None

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise NamesakeError(
                f"Unknown format {self.format!r}. Choose one of {', '.join(FORMATS)}."
            )

    def files(self, folder: Path) -> list[Path]:
        """A text file has no labels, and those of WikilinksNED have no extension."""
        files = files_below(folder, DATA_EXTENSIONS + (() if self.labelled else TEXT_EXTENSIONS))
        if files := files or (files_below(folder, ("",)) if self.labelled else []):
            return files
        kinds = "TEI, JSON" if self.labelled else "text files, TEI, JSON"
        raise NamesakeError(f"{folder} holds no {kinds}, tables or DocBins. Name a file to read.")

    def records(self, source: Source) -> Iterator[Record]:
        if self.labelled or extension(source.path) not in TEXT_EXTENSIONS:
            format = self.format or recognise_format(source)
        else:
            format = "csv" if _is_unicode_text(source) else "text"
        if format != "aida" and (self.candidates is not None or self.part is not None):
            raise NamesakeError(
                f"--candidates and --part are for AIDA, which {source.name} is not. Leave them out."
            )
        match format:
            case "aida":
                return read_aida(source, self.part, self.candidates)
            case "csv":
                return read_table(source, LABELLED_TABLE if self.labelled else UNLABELLED_TABLE)
            case "docbin":
                return read_docbin(source)
            case "mediawiki" if not self.labelled:
                raise NamesakeError(
                    f"{source.name} is not TEI. For a dump, run `namesake convert` first."
                )
            case "mediawiki":
                return read_mediawiki(source)
            case "tei":
                return read_tei(source, with_entities=self.labelled)
            case "text":
                return _read_text(source)
        return read_json_rows(source, format, labelled=self.labelled)


def find_shards(folder: Path) -> dict[Path, Path]:
    """The files below a folder that `read_rows` takes, each with its output's relative path."""
    kept = (".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", *XML_EXTENSIONS)
    shards = {}
    for file in Reader().files(folder):
        name = file.relative_to(folder)
        shards[file] = name if extension(name) in kept else name.with_name(f"{name.name}.jsonl")
    if twice := [name for name, count in Counter(shards.values()).items() if count > 1]:
        raise NamesakeError(f"Two files in {folder} would be linked to {twice[0]}. Rename one.")
    return shards


def texts_among(folder: Source, files: list[Path], *, shards: bool) -> list[Path]:
    """Beside its texts, a folder to link may hold an entity list or an earlier output."""
    read = {file for file in files if extension(file) in (*TEXT_EXTENSIONS, *XML_EXTENSIONS)}
    if shards or not read:
        read |= {file for file in set(files) - read if _may_hold_texts(folder.below(file))}
    if read and (others := [file.name for file in files if file not in read]):
        folder.warn(0, f"{show(others)} are not among its texts", "They are not read")
    return sorted(read) or files


def _may_hold_texts(source: Source) -> bool:
    try:
        return is_about_texts(source)
    except NamesakeError:  # Reading it will give the cause.
        return True


def _is_unicode_text(source: Source) -> bool:
    """Excel's "Unicode Text" is a table with tabs, in a file that is named like a text."""
    if extension(source.path) != ".txt" or not source.path.is_file():
        return False
    with source.open_text() as stream:
        headings = stream.readline(_LONGEST_HEADER).split("\t")
    return len(headings) > 1 and bool(UNLABELLED_TABLE.required_columns(headings))


def _read_text(source: Source) -> Iterator[Record]:
    with source.open_text() as stream:
        yield Record(1, {"id": source.title, "text": stream.read(MAX_DOCUMENT_LENGTH + 1)})
