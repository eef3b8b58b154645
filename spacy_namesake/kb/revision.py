"""What the review page has changed since its pipeline's arrays were written."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from ..records import Document, Entity, Mention


@dataclass(frozen=True)
class Revision:
    answers: Sequence[Document] = ()
    undone: Sequence[Document] = ()
    """Their mentions are to have no label."""
    made: Sequence[Entity] = ()
    """Such an entity comes with its first answer, and goes with its last."""

    def __bool__(self) -> bool:
        return bool(self.answers or self.undone)

    def to_json(self) -> dict[str, Any]:
        """For a saved pipeline, and so with nothing of the texts but the names."""
        excerpts = (each for document in self.answers for each in _names_alone(document))
        return {
            "answers": [
                [d.id, d.text, d.origin, [[*m.span, m.entity] for m in d.mentions]]
                for d in excerpts
            ],
            "undone": [[d.place, [m.span for m in d.mentions]] for d in self.undone],
            "made": [[entity.id, entity.name, entity.description] for entity in self.made],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        def document(id: str, text: str, origin: list[int], mentions: list[list[Any]]) -> Document:
            key, shift = origin
            return Document(id, text, tuple(Mention(*m) for m in mentions), origin=(key, shift))

        return cls(
            [document(*fields) for fields in data["answers"]],
            [document("", "", *fields) for fields in data["undone"]],
            [Entity(id, name, description=about) for id, name, about in data["made"]],
        )


def _names_alone(document: Document) -> Iterator[Document]:
    """An excerpt for each answer, which holds it and the mentions that overlap it."""
    key, shift = document.place
    for answer in (mention for mention in document.mentions if mention.entity):
        near = [mention for mention in document.mentions if mention.overlaps(answer)]
        start, end = min(m.start for m in near), max(m.end for m in near)
        mentions = (
            replace(m.shifted(-start), entity=answer.entity if m is answer else None) for m in near
        )
        text = document.text[start:end]
        yield Document(document.id, text, tuple(mentions), origin=(key, shift + start))
