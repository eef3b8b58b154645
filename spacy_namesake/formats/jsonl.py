"""JSON objects, one a line or in one array."""

import json
import re
from collections.abc import Generator, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from .files import MAX_LINE_LENGTH, Record, Source, open_output
from .validation import show

_CHUNK = 1 << 16
_GAP = re.compile(r"[\s,]*")
_decode_prefix = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(ensure_ascii=False).encode


def read_json(source: Source) -> Generator[Record, None, None]:
    """Stream the objects of a file."""
    with source.open_text() as stream:
        start = stream.read(1)
        blank_lines = 0
        while start.isspace():
            blank_lines += start == "\n"
            start = stream.read(1)
        if start == "[":
            values = _array_items(source, stream)
        else:
            values = _line_values(source, source.lines(stream, start), blank_lines + 1)
        for line, value in values:
            if isinstance(value, dict):
                yield Record(line, value)
            else:
                source.reject(line, f"expected a JSON object, found {show(value)}")


def write_json(path: str | Path, objects: Iterable[Any]) -> None:
    """Write an object a line."""
    with open_output(path) as stream:
        for value in objects:
            # Half a surrogate pair in a user's field goes back out as the escape that it came as.
            stream.write(f"{_encode(value)}\n".encode(errors="backslashreplace"))


def _line_values(source: Source, lines: Iterable[str], first: int) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, first):
        if line.isspace():
            continue
        try:
            yield number, json.loads(line)
        except (ValueError, RecursionError) as error:
            source.reject(number, f"{show(line.strip())} is not a line of JSON ({_cause(error)})")


def _array_items(source: Source, stream: TextIO) -> Iterator[tuple[int, Any]]:
    """Decode an item at a time, since `json.load` would hold the whole file in memory."""
    source.unit = "item "
    buffer, position = "", 0
    for number in count(1):
        while True:
            if gap := _GAP.match(buffer, position):
                position = gap.end()
            if buffer.startswith("]", position):
                if (buffer[position + 1 :] + stream.read(_CHUNK)).strip():
                    raise source.error(number, "text follows the array. Give one object a line.")
                return
            try:
                value, position = _decode_prefix(buffer, position)
                break
            except (ValueError, RecursionError) as error:
                buffer, position = buffer[position:], 0
                too_long = len(buffer) > MAX_LINE_LENGTH
                if too_long or not (more := stream.read(max(_CHUNK, len(buffer)))):
                    cause = f"over {MAX_LINE_LENGTH:,} characters" if too_long else _cause(error)
                    raise source.error(
                        number, f"{show(buffer)} is not an item of JSON ({cause}). Repair the file."
                    ) from error
                buffer += more
        yield number, value


def _cause(error: Exception) -> str:
    return error.msg if isinstance(error, json.JSONDecodeError) else str(error)
