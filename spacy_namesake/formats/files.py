"""Open files for the readers and writers, and keep the list of an input's bad rows."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TextIO, TypeVar

from ..base.atomic import replacing_file
from ..errors import NamesakeError
from ..records import MAX_DOCUMENT_LENGTH, Entity

MAX_LINE_LENGTH = 10 * MAX_DOCUMENT_LENGTH
"""In characters: room for the longest text with every character escaped, and its mentions."""

STANDARD_STREAM = Path("-")
SKIP_REMEDY = "or pass --skip-invalid to leave bad rows out"

_T = TypeVar("_T")
_LISTED_FAULTS = 20
_COMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Record:
    """What every reader yields: a row that is not yet validated, and where it was."""

    line: int
    fields: dict[str, Any]
    entities: tuple[Entity, ...] = ()
    """What the row says about entities, in formats that describe them."""
    whole: bool = False
    """No other row adds mentions to this document, so it need not be held in memory."""
    is_register: bool = False
    """Its `entities` are the user's own list, and not the pages of a wiki."""
    is_from_table: bool = False
    """Its fields are cells, among which are those of one mention at most."""
    is_literal: bool = False
    """This package wrote its ids, so `N/A` and `12.0` are ids like any other."""


class InvalidRow(Exception):
    """The cause for which one row cannot be used. The rest of its file can still be read."""


class Source:
    """An input file, and the faults found in it so far."""

    def __init__(
        self,
        path: str | Path,
        encoding: str = "utf-8",
        on_invalid: Callable[[str], None] | None = None,
        *,
        quiet: bool = False,
    ) -> None:
        self.path = Path(path)
        self.name = "<stdin>" if self.path == STANDARD_STREAM else str(path)
        self.title = self.path.name
        """What a document that is the whole file is called."""
        self.in_folder = False
        self.encoding = encoding
        self.unit = ""
        """What `Record.line` counts, where that is not lines."""
        self.is_headerless = False
        """Whether it is a table whose columns were taken by their order."""
        self.day_first: bool | None = None
        """The order of its dates with slashes, where some of them show it."""
        self.faults: list[str] = []
        self._on_invalid = on_invalid or self.faults.append
        self._quiet = quiet
        self._warned: set[str] = set()
        self._line = 0

    @property
    def is_folder(self) -> bool:
        return self.path != STANDARD_STREAM and self.path.is_dir()

    def below(self, file: Path) -> "Source":
        """A file of this folder, whose faults count as the folder's."""
        source = Source(file, self.encoding, self._on_invalid, quiet=self._quiet)
        source.title, source.in_folder = file.relative_to(self.path).as_posix(), True
        source._warned = self._warned
        return source

    def quietly(self) -> "Source":
        """The same file, for a look at it that reports nothing."""
        return Source(self.path, self.encoding, quiet=True)

    def read_each(
        self, files: Callable[[Path], Iterable[Path]], read: Callable[["Source"], Iterable[_T]]
    ) -> Iterator[_T]:
        """Read this file, or this folder's `files`, of which an unreadable one is a bad row."""
        if not self.is_folder:
            yield from read(self)
            return
        for file in files(self.path):
            try:
                yield from read(self.below(file))
            except NamesakeError as error:
                self._on_invalid(str(error))

    def accepted(self, records: Iterable[Record], convert: Callable[[Record], _T]) -> Iterator[_T]:
        """Convert each record, and reject those for which that raises `InvalidRow`."""
        for record in records:
            try:
                yield convert(record)
            except InvalidRow as cause:
                self.reject(record.line, cause)

    @contextmanager
    def open_binary(self) -> Iterator[BinaryIO]:
        """The file's bytes, decompressed."""
        if self.path == STANDARD_STREAM:
            yield sys.stdin.buffer
            return
        try:
            with _COMPRESSORS.get(self.path.suffix.lower(), open)(self.path, "rb") as stream:
                yield stream
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            cause = getattr(error, "strerror", None) or error
            raise NamesakeError(
                f"Cannot read {self.name}: {cause}. Check the path, and that the file is whole."
            ) from error

    @contextmanager
    def open_text(self) -> Iterator[TextIO]:
        """The file's text, with its line ends as they are, since offsets count them."""
        try:
            encoding = codecs.lookup(self.encoding).name
        except LookupError:
            raise NamesakeError(
                f"Unknown encoding {self.encoding!r}. Give --encoding a name such as cp1252."
            ) from None
        with self.open_binary() as binary:
            encoding = "utf-8-sig" if encoding == "utf-8" else encoding
            stream = io.TextIOWrapper(binary, encoding, newline="")
            self._line = 0
            try:
                yield stream
            except UnicodeError as error:
                raise self._encoding_error(error) from error
            finally:
                stream.detach()  # Standard input stays open.

    def lines(self, stream: TextIO, start: str = "") -> Iterator[str]:
        """The lines of `open_text()`. `start` is what was already taken from the first one."""
        while line := start + stream.readline(MAX_LINE_LENGTH + 1):
            start = ""
            self._line += 1
            if len(line) > MAX_LINE_LENGTH:
                raise self.error(
                    self._line,
                    f"the line has over {MAX_LINE_LENGTH:,} characters. "
                    "Split it into several documents.",
                )
            yield line

    def error(self, line: int, cause: object) -> NamesakeError:
        """The error for a fault after which nothing more can be read."""
        place = f"{self.name}:{self.unit}{line}" if line else self.name
        return NamesakeError(f"{place}: {cause}")

    def reject(self, line: int, cause: object) -> None:
        """Note a bad row."""
        self._on_invalid(str(self.error(line, cause)))

    def warn(self, line: int, cause: object, consequence: str) -> None:
        """Tell of an optional value that cannot be used, once for each consequence."""
        if not self._quiet and consequence not in self._warned:
            self._warned.add(consequence)
            logger.warning("%s. %s.", self.error(line, cause), consequence)

    def _encoding_error(self, error: UnicodeError) -> NamesakeError:
        line = self._line + 1
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        return NamesakeError(
            f"{self.name}:{line}: this is not {self.encoding} text. Save the file as UTF-8, "
            "or name its encoding with --encoding, such as cp1252 or utf-16."
        )


def raise_faults(faults: Sequence[str], remedy: str) -> None:
    """Raise one error for all the bad rows, if there are any. Its first line can stand alone."""
    if not faults:
        return
    first, *others = (fault.removesuffix(".") for fault in faults[:_LISTED_FAULTS])
    if not others:
        raise NamesakeError(f"{first}. Fix the row, {remedy}.")
    if len(faults) > _LISTED_FAULTS:
        others.append(f"and {len(faults) - _LISTED_FAULTS:,} more")
    summary = f"{len(faults):,} bad rows, the first at {first}. Fix them, {remedy}."
    raise NamesakeError("\n  ".join([summary, *others]))


def extension(path: str | Path) -> str:
    """The suffix that gives a file's format: `.csv` for `Names.CSV.gz`."""
    path = Path(path)
    if path.suffix.lower() in _COMPRESSORS:
        path = path.with_suffix("")
    return path.suffix.lower()


@contextmanager
def open_output(path: str | Path) -> Iterator[BinaryIO]:
    """Replace a file atomically, compressed if its name says so. `-` is standard output."""
    path = Path(path)
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with ExitStack() as stack:
        stream = stack.enter_context(replacing_file(path))
        if compressor := _COMPRESSORS.get(path.suffix.lower()):
            stream = stack.enter_context(compressor(stream, "wb"))
        yield stream
