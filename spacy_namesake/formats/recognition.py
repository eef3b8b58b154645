"""Tell what a file is, and which files of a folder are to be read."""

from collections.abc import Container, Sequence
from contextlib import closing
from pathlib import Path

from ..errors import NamesakeError
from .aida import DOCUMENT_MARK
from .files import Source, extension
from .jsonl import read_json
from .tables import TABLE_EXTENSIONS, Layout, has_header
from .tei.markup import is_tei
from .validation import plain_key

TEXT_EXTENSIONS = (".txt", ".text", ".md")
XML_EXTENSIONS = (".xml", ".tei")
DATA_EXTENSIONS = (".jsonl", ".ndjson", ".json", ".spacy", *TABLE_EXTENSIONS, *XML_EXTENSIONS)

_EXTENSIONS = {**dict.fromkeys(TABLE_EXTENSIONS, "csv"), ".spacy": "docbin"}
_UNREAD = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers", ".parquet"), ".xlsx or .csv"),
    **dict.fromkeys((".doc", ".docx", ".odt", ".pdf", ".rtf"), "plain text"),
}
_MENTION_KEYS = frozenset(("text", "sentence", "mention", "entity"))
"""A table with one of these headings is about mentions, even if it cannot be read."""
_DOCUMENT_KEYS = _MENTION_KEYS | {"mentions", "spans", "content", "word"}
_START = 4096


class _AnyOf(Layout):
    def required_columns(self, headings: Sequence[str]) -> list[int]:
        return [n for n, heading in enumerate(headings) if plain_key(heading) in self.required]


def recognise_format(source: Source) -> str | None:
    """The format that a file's name or start shows. None is JSON, whose rows tell their layout."""
    # Wikimedia names the pieces of a large dump like pages-articles1.xml-p1p41242.bz2.
    suffix = extension(source.path).partition("-")[0]
    if suffix in _UNREAD:
        raise NamesakeError(f"Cannot read {source.name}. Save it as {_UNREAD[suffix]}.")
    if suffix in XML_EXTENSIONS:
        return "tei" if is_tei(source) else "mediawiki"
    if suffix in (".tsv", ".txt", ".conll") and source.path.is_file():
        with source.open_text() as stream:
            start = stream.read(_START).lstrip()
        if start.startswith(DOCUMENT_MARK):
            return "aida"
        if suffix == ".txt" and not start.startswith(("{", "[")):  # As Excel saves a table.
            return "csv"
    return _EXTENSIONS.get(suffix)


def is_about_texts(source: Source) -> bool:
    """Whether a table or a JSON file holds texts or mentions, and not a list of entities."""
    if format := recognise_format(source):
        return format != "csv" or has_header(source, _AnyOf({}, tuple(_MENTION_KEYS)))
    with closing(read_json(source.quietly())) as records:
        first = next(records, None)
    keys = set(map(plain_key, first.fields if first else ("text",)))
    return bool(keys & _DOCUMENT_KEYS) or ("data" in keys and "name" not in keys)


def files_below(folder: Path, extensions: Container[str] | None = None) -> list[Path]:
    """In order, without hidden files, Excel's lock files, and XML that is not TEI."""
    return sorted(
        file
        for file in folder.rglob("*")
        if (extensions is None or extension(file) in extensions)
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
        and file.is_file()
        and (extension(file) not in XML_EXTENSIONS or is_tei(Source(file)))
    )
