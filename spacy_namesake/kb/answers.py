"""Answers whose bounds are not those of the mentions that a text is linked with."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..records import NIL, Document, Link, Mention, Reason
from .examples import Source
from .labels import Found
from .store import KnowledgeBase

Correction = list[tuple[int | None, Mention]]
"""A document's mentions, each after its former place, if it had one. An answer has its entity."""


class _Label(NamedTuple):
    mention: Mention
    is_answer: bool
    is_nested: bool


def corrections(
    kb: KnowledgeBase, documents: Sequence[Document], *, add_missing: bool = False
) -> list[Correction | None]:
    """For each document, its mentions as the answers have them. None where they agree.

    An answer that no mention has the bounds of takes the place of the unlabelled ones that it
    overlaps, unless it was given as one of several nested names. If it takes nobody's place, it is
    only added with `add_missing`.
    """
    if not kb.has_answers:
        return [None] * len(documents)
    places = [document.place for document in documents]
    found = Found.in_documents(kb, np.array([key for key, _ in places], np.uint64))
    is_answer = (found.source == Source.ANSWERED).tolist()
    is_nested = kb.of_examples(lambda each: each.is_nested, found.example).tolist()
    mentions = map(Mention, *found.place.span.T.tolist(), found.labels(kb))
    labels: dict[int, list[_Label]] = defaultdict(list)
    keys = found.place.document.tolist()
    for key, label in zip(keys, map(_Label, mentions, is_answer, is_nested), strict=True):
        labels[key].append(label)
    return [
        _corrected(document, shift, labels[key], add_missing) if key in labels else None
        for document, (key, shift) in zip(documents, places, strict=True)
    ]


def _corrected(
    document: Document, shift: int, labels: Sequence[_Label], add_missing: bool
) -> Correction | None:
    given = [replace(mention, entity=None) for mention in document.mentions]
    labelled = {label.mention.shifted(-shift).span for label in labels}
    missing = labelled - {mention.span for mention in given}
    taken: dict[int, list[Mention]] = defaultdict(list)
    added: Correction = []
    for label in sorted(labels, key=lambda label: label.mention.span):
        answer = label.mention.shifted(-shift)
        is_inside = answer.start >= 0 and answer.end <= len(document.text)
        if not (label.is_answer and is_inside and answer.span in missing):
            continue
        replaced = [
            place
            for place, mention in enumerate(given)
            if mention.overlaps(answer) and mention.span not in labelled and not label.is_nested
        ]
        for place in replaced:
            taken[place] += [replace(answer, label=given[place].label)] * (place == replaced[0])
        if add_missing and not replaced:
            added.append((None, answer))
    if not (taken or added):
        return None
    return [(place, m) for place, old in enumerate(given) for m in taken.get(place, [old])] + added


def corrected_links(correction: Correction, links: Sequence[Link]) -> list[Link]:
    """The link of each mention of a correction, from the links of the mentions before it."""
    earlier = [
        Link(NIL, None, Reason.ANSWERED) if at is None else links[at] for at, _ in correction
    ]
    return [
        link.answered(mention.entity) if mention.entity else link
        for (_, mention), link in zip(correction, earlier, strict=True)
    ]


def with_answered_bounds(kb: KnowledgeBase, documents: Sequence[Document]) -> list[Document]:
    """The documents, with the bounds that answers have corrected."""
    return [
        document.with_mentions(mention for _, mention in correction) if correction else document
        for document, correction in zip(documents, corrections(kb, documents), strict=True)
    ]
