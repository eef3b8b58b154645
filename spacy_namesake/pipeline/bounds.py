"""Give a Doc's spans the bounds that answers have."""

from collections.abc import Container, Iterable, Sequence

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..kb.answers import Correction, corrected_links
from ..records import Link, Mention

Prediction = list[tuple[Span, Link | None]]
"""Each span of a Doc, with None where it is to be left as it is."""


def corrected(
    prediction: Prediction,
    names: Sequence[Span],
    correction: Correction,
    links: Sequence[Link],
    *,
    may_overlap: bool,
) -> Prediction:
    """With answers in the place of some of the `names`, which `links` are for."""
    answers: dict[Span, Link] = {}
    for (place, mention), link in zip(correction, corrected_links(correction, links), strict=True):
        old = names[place or 0]
        new = old.doc.char_span(*mention.span, old.label, alignment_mode="expand")
        if mention.entity and new:
            answers[new] = link
    gone = set(names) - {names[place or 0] for place, mention in correction if not mention.entity}
    if not may_overlap:
        answers = {span: answers[span] for span in filter_spans(answers)}
        gone |= {span for span, _ in prediction if any(_overlap(span, new) for new in answers)}
    kept = [(span, link) for span, link in prediction if span not in gone]
    return sorted([*answers.items(), *kept], key=lambda each: each[0].start)


def set_spans(doc: Doc, spans_key: str | None, old: Sequence[Span], new: Sequence[Span]) -> None:
    """Exchange some entities, or a whole group. Tokens that no entity had keep their tags."""
    if spans_key is None:
        doc.set_ents([], outside=list(old), default="unmodified")
        doc.set_ents(list(new), default="unmodified")
    else:
        doc.spans[spans_key] = new


def mark_answers(
    doc: Doc, answers: Iterable[Mention], label: str, not_names: Container[str]
) -> None:
    """Make entities of them. One that overlaps a name is left for the linker to correct that."""
    spans = (doc.char_span(*answer.span, label, alignment_mode="expand") for answer in answers)
    for span in filter_spans(filter(None, spans)):
        overlapped = [ent for ent in doc.ents if _overlap(ent, span)]
        if all(ent.label_ in not_names for ent in overlapped):
            set_spans(doc, None, overlapped, [span])


def _overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end
