"""What a build or an edit tells its user."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..errors import printable

_IDS_SHOWN, _BEARERS_SHOWN = 50, 5


@dataclass(frozen=True)
class SelfLabelling:
    """What unlabelled texts taught."""

    documents: int
    sampled: int
    """How many of them were learned from."""
    named: int
    """Mentions that a person's full name settles."""
    strangers_named: int
    """Those of them that are a stranger's, who shares a short form with an entity."""
    inferred: int
    """Other mentions that became examples."""
    entities: int
    """How many have a self-labelled example."""

    def __str__(self) -> str:
        text = f"Learned from {self.sampled:,} of {self.documents:,} texts, which speak of "
        text += f"{self.entities:,} of the entities. Full names settle {self.named:,} mentions"
        if self.named:
            text += f" ({self.strangers_named / self.named:.0%} as strangers)"
        return text + f", and {self.inferred:,} more are plain from their texts."


@dataclass(frozen=True)
class Summary:
    """What became of the data."""

    entities: int
    """In the KB afterwards."""
    examples: int
    strangers: int
    unlabelled: int
    listed: int
    too_rare: tuple[str, ...]
    """The ids that were left out for having fewer mentions than `kb.min_mentions`."""
    repeated: int = 0
    """Mentions that had this label already."""
    relabelled: int = 0
    """Mentions whose earlier label was replaced."""
    new: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The ids that neither the KB nor a build's list had, each with those that bear its name."""
    taught: SelfLabelling | None = None
    columns: str = ""
    """What became of the list's columns."""

    def __str__(self) -> str:
        text = (
            f"The KB has {self.entities:,} entities. Read {self.examples:,} examples, "
            f"{self.listed:,} listed entities, {self.strangers:,} strangers and "
            f"{self.unlabelled:,} unlabelled mentions (context only)."
        )
        if self.repeated:
            text += f" Labelled so already: {self.repeated:,}."
        if self.relabelled:
            text += f" Labels that replace an earlier one: {self.relabelled:,}."
        if self.too_rare:
            shown = ", ".join(self.too_rare[:5]) + (", ..." if len(self.too_rare) > 5 else "")
            text += f" Left out {len(self.too_rare):,} with too few mentions: {shown}"
        lines = [text, *self.columns.splitlines(), *self._new_ids()]
        return printable([*lines, str(self.taught)] if self.taught else lines)

    def _new_ids(self) -> list[str]:
        """Those that may be mistyped come first."""
        lines = []
        for id in sorted(self.new, key=lambda id: not self.new[id])[:_IDS_SHOWN]:
            bearers = ", ".join(self.new[id][:_BEARERS_SHOWN])
            lines.append(f"New id: {id}" + (f" (also so named: {bearers})" if bearers else ""))
        if len(self.new) > _IDS_SHOWN:
            lines.append(f"New ids that are not shown: {len(self.new) - _IDS_SHOWN:,}.")
        return lines
