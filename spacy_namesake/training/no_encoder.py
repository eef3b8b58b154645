"""The trainer for a config with no encoder."""

from collections.abc import Sequence

from ..encoding.base import NoEncoder, Runtime, Vectors
from ..kb.rows import Part
from ..records import Entity
from ..settings import Settings
from ..text.batch import Batch


def fit(
    part: Part,
    entities: Sequence[Entity],
    settings: Settings,
    runtime: Runtime,
    texts: Batch | None = None,
) -> tuple[NoEncoder, Vectors]:
    return NoEncoder(), NoEncoder().encode(part.batch, part.observed)
