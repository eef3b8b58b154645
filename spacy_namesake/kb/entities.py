"""What the KB keeps of an entity. Every field here is a part of the saved format."""

from dataclasses import dataclass, fields

import numpy as np

from ..base.columns import Array, Ragged, Strings, Table, empty_rows
from ..reading.contexts import Embeddings, Terms
from .examples import Examples

UNADJUSTED = -1.0


@dataclass(frozen=True)
class Sources(Table):
    """What the user and the texts gave: a list's row, and examples."""

    key: Array
    """`id_keys` of the id."""
    id: Strings
    is_stranger: Array
    """Such a row holds the examples of a name that is nobody in the KB. It has no id."""
    name: Strings
    """From here to `details`, the list's row."""
    aliases: Ragged[Strings]
    description: Strings
    url: Strings
    type: Strings
    sex: Strings
    born: Array
    """A year, or NaN."""
    died: Array
    described_years: Array
    """The first and last year that the description gives, or NaN. Shape (rows, 2)."""
    popularity: Array
    position: Array
    """Latitude and longitude in degrees, or NaN. Shape (rows, 2)."""
    related: Ragged[Array]
    """Keys of ids."""
    details: Strings
    """A JSON object of the fields that the columns above do not hold exactly. Empty if unlisted."""
    examples: Ragged[Examples]


@dataclass(frozen=True)
class SurfaceNames(Table):
    text: Strings
    count: Array
    """How many labelled mentions were written so. A listed alias starts at 0."""
    only_in: Array
    """The key of the one document that uses the name, or 0."""


@dataclass(frozen=True)
class Sums(Table):
    """The weighted sums of an entity's contexts. Only the heaviest terms are kept."""

    terms: Ragged[Terms]
    static: Embeddings
    context: Embeddings


@dataclass(frozen=True)
class Centres(Table):
    """The Namesakes paper's embeddings e_i of an entity."""

    embedding: Embeddings
    threshold: Array
    """The paper's t_i."""


@dataclass(frozen=True)
class Similar(Table):
    key: Array
    overlap: Array
    """The Namesakes paper's L."""


@dataclass(frozen=True)
class Entities(Sources):
    """The sources, and what is derived from them."""

    mentions: Array
    """How many are labelled."""
    documents: Array
    """How many documents have an example, self-labelled ones too."""
    prominence: Array
    """Orders the bearers of a name, where there are too many to weigh."""
    names: Ragged[SurfaceNames]
    """The most frequent first."""
    sums: Ragged[Sums]
    """One, or none where the contexts are so few that they are summed when needed."""
    centres: Ragged[Centres]
    """Only for a scorer that reads them."""
    threshold: Array
    """The Namesakes paper's T."""
    similar: Ragged[Similar]

    def sources(self) -> Sources:
        return Sources(**{column.name: getattr(self, column.name) for column in fields(Sources)})


def no_similar(rows: int) -> Ragged[Similar]:
    nothing = Similar(np.zeros(0, np.uint64), np.zeros(0, np.int32))
    return empty_rows(rows, nothing)
