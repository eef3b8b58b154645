"""The table that `link --summary` writes: a row for each entity that the texts name."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import NamesakeError
from ..records import NIL, SURE, Link, Reason
from .files import extension
from .tables import write_table

Counts = dict[str, dict[str, Any]]
"""For each id, the cells of its row. It is plain data, as a shard's receipt holds it."""

_COUNTED = ("documents", "mentions", "doubtful", "below_threshold")


def count_links(counts: Counts, links: Sequence[Link]) -> None:
    """Add a document's links. A near miss counts for the entity that it missed."""

    def add(id: str, column: str) -> None:
        counts.setdefault(id, dict.fromkeys(_COUNTED, 0))[column] += 1

    for link in links:
        if link.entity != NIL:
            add(link.entity, "mentions")
            if link.score is not None and link.score < SURE:
                add(link.entity, "doubtful")
        elif link.reason == Reason.BELOW_THRESHOLD:
            add(link.candidates[0][0], "below_threshold")
    for id in {link.entity for link in links} - {NIL}:
        add(id, "documents")


def add_counts(counts: Counts, others: Mapping[str, Mapping[str, Any]]) -> None:
    """Add another file's counts."""
    for id, other in others.items():
        own = counts.get(id, {})
        counts[id] = {**other, **{key: other[key] + own.get(key, 0) for key in _COUNTED}}


def check_summary(path: Path, output: Path | None) -> None:
    """Refuse now what `write_summary` could not write after the long work."""
    if extension(path) not in (".csv", ".tsv", ".xlsx"):
        raise NamesakeError(
            f"The summary is a table, which {path} is not. Name a .csv or .xlsx file."
        )
    if output and path.resolve() == output.resolve():
        raise NamesakeError(f"{path} is named for two outputs. Rename one.")


def write_summary(path: Path, counts: Counts) -> None:
    """The entities in the most documents come first."""
    columns = ("name", *_COUNTED)
    ids = sorted(counts, key=lambda id: (-counts[id]["documents"], -counts[id]["mentions"], id))
    write_table(path, ("entity", *columns), ([id, *map(counts[id].get, columns)] for id in ids))
