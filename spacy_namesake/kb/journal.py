"""What has been edited since a KB's build, so that no save undoes an edit unasked.

The journal only says which rows, mentions and names were edited. What became of them is in the KB.
It holds digests, as the KB keeps nothing else of what was removed.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from ..base.columns import Array, Table, concat
from ..reading.contexts import Places


class Subject(IntEnum):
    """What an edit was about. A part of the saved format."""

    ROW = 1
    LABEL = 2
    ALIAS = 4
    REMOVAL = 5
    SUMMED = 6
    """An entity with summed examples, any of which an edit may have added."""


@dataclass(frozen=True)
class Journal(Table):
    """A row an edit, in order. Rows are only ever added."""

    subject: Array
    digest: Array

    @classmethod
    def of(cls, subject: Subject = Subject.ROW, digests: Iterable[int] = ()) -> Self:
        column = np.fromiter(digests, np.int64)
        return cls(np.full(len(column), subject, np.uint8), column)

    def noting(self, subject: Subject, digests: Iterable[int]) -> Self:
        return concat([self, self.of(subject, digests)])

    def digests(self, subject: Subject) -> set[int]:
        return set(self.digest[self.subject == subject].tolist())

    def continues(self, earlier: Self) -> bool:
        """Whether this KB has been through all the edits of the earlier one."""
        size = len(earlier)
        return np.array_equal(self.subject[:size], earlier.subject) and np.array_equal(
            self.digest[:size], earlier.digest
        )


def id_digest(id: str) -> int:
    return _digest("ID", id)


def alias_digest(id: str, alias: str) -> int:
    return _digest(id, _digest(alias))


def place_digests(places: Places) -> Iterator[int]:
    return map(_digest, places.document.tolist(), *places.span.T.tolist())


def _digest(*parts: object) -> int:
    data = "\0".join(map(str, parts)).encode("utf8", "surrogatepass")
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little", signed=True)
