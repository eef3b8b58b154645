"""Many KBs of the `paper` config over one encoder, which reads each mention only once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacy_namesake import Document, Linker, Mention, Settings, build
from spacy_namesake.encoding.base import Encoder, Vectors
from spacy_namesake.text.batch import Batch

_FIRST = Document("first", "A", (Mention(0, 1, "first"),))


class Remembering:
    """An encoder's first-token vectors, kept by text and spans. Labels do not change them."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self.static_vectors = encoder, encoder.static_vectors
        self._vectors: dict[tuple[int, int, int], np.ndarray] = {}
        self._texts: dict[tuple[object, ...], int] = {}

    def encode(self, batch: Batch, rows: np.ndarray) -> Vectors:
        if not len(rows):
            return self._encoder.encode(batch, rows)
        inputs = ((d.text, *((m.start, m.end) for m in d.mentions)) for d in batch.documents)
        texts = [self._texts.setdefault(each, len(self._texts)) for each in inputs]
        mentions = zip(batch.document, batch.mentions, strict=True)
        keys = [(texts[document], m.start, m.end) for document, m in mentions]
        # One pass gives all the mentions of a text, so none is left for a second.
        unread = {keys[row][0] for row in rows if keys[row] not in self._vectors}
        if new := [row for row, key in enumerate(keys) if key[0] in unread]:
            vectors = self._encoder.encode(batch, np.array(new)).first
            self._vectors.update(zip((keys[row] for row in new), vectors, strict=True))
        first = np.stack([self._vectors[keys[row]] for row in rows])
        return Vectors(first, first[:, :0])


class Bench:
    def __init__(self, encoder: str) -> None:
        changes = {"kb": {"adjust": False, "min_mentions": 1}, "tuning": {"steps": 0}}
        settings = Settings.load("paper").updated(changes | {"encoder": {"name": encoder}})
        linker, _ = build([_FIRST], settings)
        observer = replace(linker.observer, encoder=Remembering(linker.observer.encoder))
        self._empty = replace(linker, observer=observer, kb=linker.kb.without(linker.kb.rows))

    def linker(self, documents: Sequence[Document], *, embeddings: int) -> Linker:
        """One that is not adjusted."""
        return self._empty.with_settings({"kb": {"embeddings": embeddings}}).add(documents)[0]
