"""Convert labelled files, optionally by the noisy-text paper's recipe for a data set."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..base.atomic import refuse_overwrite
from ..base.receipts import Guard
from ..errors import NamesakeError
from ..records import Document, Entity
from .documents import Row
from .entities import write_entities
from .files import Source
from .labelled import is_blank, labelled_rows, noting_entities, write_labelled
from .readers import Reader
from .validation import show

_PARTS = ("train", "dev", "test")
_HELD_OUT_SHARE = 0.1
_MIN_MENTIONS = 10
_MIN_SHARE = 0.1
_DOMAIN = re.compile(r"https?://(?:www\.)?([^/:?#]+)", re.IGNORECASE)


@dataclass
class Conversion:
    """What `convert` wrote, and what it left out."""

    documents: Counter[Path] = field(default_factory=Counter)
    """The number in each file that was written."""
    mentions: Counter[Path] = field(default_factory=Counter)
    unambiguous: int = 0
    """The number of mentions that `ambiguous_only` left out."""
    entities: int = 0
    """The number written to `entities_output`."""
    skipped: list[str] = field(default_factory=list)


def convert(
    path: str | Path,
    output: str | Path,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    candidates: str | Path | None = None,
    part: str | None = None,
    entities_output: str | Path | None = None,
    ambiguous_only: bool = False,
    split_by: str | None = None,
    seed: int = 0,
    discard_edits: bool = False,
) -> Conversion:
    """Write what `read_labelled` reads to `output`, and its entities to `entities_output`.

    `ambiguous_only` keeps only the names that pass the paper's test. With `split_by`, `output` is
    a folder for train.jsonl, dev.jsonl and test.jsonl, and rows with the same value of that field
    stay together: the same web domain for a URL. `id` splits by document. Without either, a dump
    is streamed.
    """
    output = Path(output)
    files = [output / f"{name}.jsonl" for name in _PARTS] if split_by else [output]
    for file in (*files, entities_output):
        refuse_overwrite(file, path, candidates)
    if entities_output and Path(entities_output).resolve() in map(Path.resolve, files):
        raise NamesakeError(f"{entities_output} is named for two outputs. Rename one.")
    guard = partial(Guard, command="convert", discard_edits=discard_edits)
    guards = [guard(file, replaces_unknown=not split_by) for file in files]
    entities_guard = guard(entities_output, replaces_unknown=True)
    for each in (*guards, entities_guard):
        each.check()

    source = Source(path, encoding)
    result = Conversion(skipped=source.faults)
    reader = Reader(labelled=True, format=format, candidates=candidates, part=part)
    entities: dict[str, Entity] = {}
    rows: Iterable[Row] = labelled_rows(source, reader, skip_invalid=skip_invalid)
    if entities_output:
        rows = noting_entities(rows, entities)
    rows = (row for row in rows if not is_blank(row))
    if ambiguous_only:
        rows, result.unambiguous = _keep_ambiguous(source, list(rows))

    parts = _split(source, rows, split_by, seed) if split_by else [rows]
    for each, members in zip(guards, parts, strict=True):
        with each.writing():
            write_labelled(each.path, _counting(members, each.path, result))
    if entities_output:
        with entities_guard.writing():
            write_entities(entities_output, entities.values())
        result.entities = len(entities)
    return result


def ambiguous_names(documents: Iterable[Document]) -> set[str]:
    """The names with two entities that each have at least 10 and over 10% of their mentions."""
    counts: dict[str, Counter[str | None]] = defaultdict(Counter)
    for document in documents:
        for mention in document.mentions:
            if mention.is_example:
                counts[document.name(mention)][mention.entity] += 1
    return {
        name
        for name, senses in counts.items()
        if sum(n >= _MIN_MENTIONS and n / senses.total() > _MIN_SHARE for n in senses.values()) >= 2
    }


def assign_parts(sizes: Mapping[str, int], seed: int) -> dict[str, str]:
    """Deal three or more groups at random to train, dev and test, near 80/10/10 by size."""
    groups = sorted(sizes)
    random.Random(seed).shuffle(groups)
    parts = dict.fromkeys(groups, "train")
    # No part is left empty, however uneven the groups: each keeps one before any is dealt.
    smallest, second, *_, largest = sorted(groups, key=sizes.__getitem__)
    reserved = {"dev": smallest, "test": second}
    parts |= {group: part for part, group in reserved.items()}
    for part, first in reserved.items():
        room = _HELD_OUT_SHARE * sum(sizes.values()) - sizes[first]
        for group in groups:
            if parts[group] == "train" and group != largest and sizes[group] <= room:
                parts[group] = part
                room -= sizes[group]
    return parts


def _counting(rows: Iterable[Row], file: Path, result: Conversion) -> Iterator[Document]:
    result.documents[file] = result.mentions[file] = 0
    for row in rows:
        result.documents[file] += 1
        result.mentions[file] += len(row.document.mentions)
        yield row.document


def _keep_ambiguous(source: Source, rows: list[Row]) -> tuple[list[Row], int]:
    """The documents with only their ambiguous mentions, and the number of mentions left out."""
    names = ambiguous_names(row.document for row in rows)
    if not names:
        raise NamesakeError(
            f"No name in {source.name} has two entities with at least {_MIN_MENTIONS} mentions "
            f"and over {_MIN_SHARE:.0%} each. Leave out --ambiguous-only."
        )
    kept, left_out = [], 0
    for row in rows:
        document = row.document
        mentions = tuple(m for m in document.mentions if document.name(m) in names)
        left_out += len(document.mentions) - len(mentions)
        if mentions:
            kept.append(replace(row, document=replace(document, mentions=mentions)))
    return kept, left_out


def _split(source: Source, rows: Iterable[Row], key: str, seed: int) -> list[Iterable[Row]]:
    grouped = [(_group(source, row, key), row) for row in rows]
    sizes: Counter[str] = Counter()
    for group, row in grouped:
        sizes[group] += max(1, len(row.document.mentions))
    if len(sizes) < len(_PARTS):
        raise NamesakeError(
            f"{key!r} makes only the groups {show(sorted(sizes))} in {source.name}, and a split "
            "needs three. Give --split-by another field, or 'id' to split by document."
        )
    parts = assign_parts(sizes, seed)
    return [[row for group, row in grouped if parts[group] == name] for name in _PARTS]


def _group(source: Source, row: Row, key: str) -> str:
    if key == "id":
        return row.document.id
    value: Any = row.record.fields
    for step in [key] if key in value else key.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    if isinstance(value, list) and value:
        value = value[0]
    if value in (None, "", []):
        raise source.error(
            row.record.line,
            f"the row has no {key!r} to split by, only {show(list(row.record.fields))}. "
            "Give --split-by a field that every row has, or 'id' to split by document.",
        )
    address = _DOMAIN.match(str(value))
    return address[1].lower() if address else str(value)
