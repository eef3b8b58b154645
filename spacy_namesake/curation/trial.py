"""What a KB would store of some labelled documents, without adding them to it."""

from collections.abc import Sequence

import numpy as np

from ..columns import concat
from ..intake import Intake
from ..kb.entities import Entities
from ..kb.merging import merge_rows
from ..observation import Observer
from ..records import Document


def trial_entities(observer: Observer, documents: Sequence[Document]) -> Entities:
    """A row for each entity of the documents, even for one with a single mention."""
    settings = observer.settings.updated({"kb": {"min_mentions": 1}}).kb
    merged = []
    for part in Intake(documents, (), settings).parts():
        seen = observer.observe(part.batch, np.intersect1d(part.observed, part.examples))
        rows = observer.mention_rows(seen, part.examples)
        merged.append(merge_rows(rows, embeddings=settings.embeddings))
    return merge_rows(concat(merged), embeddings=settings.embeddings)
