"""A mention with a little of the text around it, for a person to read."""

from dataclasses import dataclass
from typing import Self

from ..records import Document, Mention


@dataclass(frozen=True)
class Excerpt:
    before: str
    name: str
    after: str

    @classmethod
    def of(cls, document: Document, mention: Mention, reach: int = 60) -> Self:
        text, start, end = document.text, max(mention.start - reach, 0), mention.end + reach
        return cls(
            "…" * (start > 0) + text[start : mention.start],
            document.name(mention),
            text[mention.end : end] + "…" * (end < len(text)),
        )

    def __str__(self) -> str:
        return " ".join(f"{self.before}[{self.name}]{self.after}".split())
