"""Spread the encoding of a build over Dask's workers. They need no access to any file."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from ..base.columns import Array, concat, whole_groups
from ..base.progress import progress
from ..encoding.base import Encoder, Runtime, Vectors
from ..errors import NamesakeError
from ..records import Document
from ..settings import Settings
from ..stages import encoder_class
from ..text.batch import Batch
from .workers import Workers, connect, kept

MENTIONS_A_TASK = 256


@contextmanager
def encoding_on(address: str, settings: Settings, runtime: Runtime) -> Iterator[Runtime]:
    """Give a runtime for `build` that encodes on the workers, until the block ends."""
    if not settings.encoder.is_pretrained:
        raise NamesakeError("This config has no transformer to spread. Leave out --scheduler.")
    with connect(address) as workers:
        remote = _Remote(workers, settings, runtime)
        try:
            yield replace(runtime, remote=remote)
        finally:
            remote.workers = None


@dataclass
class _Remote:
    workers: Workers | None
    settings: Settings
    runtime: Runtime
    _shared: tuple[int, object] | None = None

    def __call__(self, encoder: Encoder, batch: Batch, rows: Array) -> Vectors | None:
        if self.workers is None or len(rows) <= MENTIONS_A_TASK:
            return None
        # A build has several encoders in turn, and workers know each by its contents.
        arrays, checksum = dict(encoder.arrays()), 0
        for array in arrays.values():
            checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
        if self._shared is None or self._shared[0] != checksum:
            self._shared = checksum, self.workers.share(arrays)

        tasks = [  # The mentions of a document stay together, as they share their windows.
            (*self._shared, self.settings, self.runtime, _Excerpt.of(batch, rows[some]))
            for some in whole_groups(batch.document[rows], MENTIONS_A_TASK)
        ]
        done = dict(progress(self.workers.run(_encode, tasks), "Encoding", len(tasks)))
        return concat([done[number] for number in range(len(tasks))])


@dataclass(frozen=True)
class _Excerpt:
    """Some mentions of a batch, and only the documents that hold them."""

    documents: Sequence[Document]
    rows: Array

    @classmethod
    def of(cls, batch: Batch, rows: Array) -> "_Excerpt":
        documents = np.unique(batch.document[rows])
        all_rows = np.flatnonzero(np.isin(batch.document, documents))
        return cls([batch.documents[d] for d in documents], np.searchsorted(all_rows, rows))


def _encode(
    checksum: int, arrays: dict[str, Array], settings: Settings, runtime: Runtime, excerpt: _Excerpt
) -> Vectors:
    kind = encoder_class(settings)
    encoder = kept(
        (checksum, settings, runtime), lambda: kind.from_arrays(arrays, settings, runtime)
    )
    return encoder.encode(Batch.of(excerpt.documents), excerpt.rows)
