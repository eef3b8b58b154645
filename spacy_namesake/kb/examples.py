"""What the KB keeps of one mention. Every field here is a part of the saved format.

It is all that the ranker reads of a mention, so stored examples can train it without their texts.
"""

from dataclasses import dataclass
from enum import IntEnum

from ..base.columns import Array, Ragged, Strings, Table
from ..reading.contexts import Contexts, Occurrences


class Source(IntEnum):
    """Where an example's label came from. An entity keeps the contexts of the first ones first."""

    DESCRIPTION = 0
    SUMMED = 1
    """The sum of several, with no place. It cannot be retracted, or held out to train on."""
    ANSWERED = 2
    """Given to `learn`. The mention gets this answer back."""
    LABELLED = 3
    NAMED = 4
    """Self-labelled by a person's full name, which is stored cut down to its short form."""
    INFERRED = 5
    """Self-labelled by a thing's full name, or by the other names of its document."""
    INVOLVED = 6
    """No mention. Its weight is the number of unlabelled documents that involve the entity."""


def is_labelled(source: Array) -> Array:
    return (source == Source.ANSWERED) | (source == Source.LABELLED)


def is_self_labelled(source: Array) -> Array:
    return source >= Source.NAMED


@dataclass(frozen=True)
class Examples(Table):
    source: Array
    occurrence: Occurrences
    span: Array
    """Start and end in the document, whose key with these identifies it. Shape (rows, 2)."""
    is_nested: Array
    """Whether it overlaps another mention of its document."""
    document_id: Strings
    snippet: Strings
    count: Array
    """How many mentions it stands for. A label stands for one, and a doubtful link for less."""
    documents: Array
    """The same in documents, which its entity's mentions in one document share."""
    weight: Array
    """Of its context, in its entity's profile."""
    contexts: Ragged[Contexts]
    """One, or none beyond `kb.max_examples`."""
    spare_contexts: Ragged[Contexts]
    """A label's context that was read and is beyond that limit. It returns when there is room."""
