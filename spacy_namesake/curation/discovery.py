"""Propose new entities, from the mentions that a linker gave NIL."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, tee

import numpy as np

from ..candidates.coreference import read_namings
from ..columns import Array
from ..kb.store import KnowledgeBase
from ..linker import Linker
from ..names import parse_names
from ..records import NIL, Document, Link, Mention
from ..text.batch import Batch
from .grouping import group
from .likeness import Likeness, summed_contexts

_LONGEST_SLUG = 40


@dataclass(frozen=True)
class Proposal:
    """Mentions that seem to mean one entity which the KB lacks."""

    id: str
    """Made up, and not in the KB."""
    name: str
    mentions: int
    documents: Sequence[Document]
    """With only these mentions, labelled with `id`: what `Linker.add` takes."""
    resembles: str | None
    """The entity of the KB that was most often their best candidate, to be ruled out."""


@dataclass(frozen=True)
class _Stranger:
    place: int
    """Of its document in the input, since ids may repeat."""
    document: Document
    mention: Mention
    link: Link

    @property
    def name(self) -> str:
        return self.document.name(self.mention)


def discover(
    linker: Linker, documents: Iterable[Document], *, threshold: float | None = None
) -> list[Proposal]:
    """Link the documents' mentions, and group those that get NIL. The largest group is first."""
    kept, to_link = tee(documents)
    return propose(linker, zip(kept, linker.link(to_link, threshold=threshold), strict=True))


def propose(linker: Linker, linked: Iterable[tuple[Document, Sequence[Link]]]) -> list[Proposal]:
    """`discover`, for documents that have been linked already."""
    strangers = [
        _Stranger(place, document, mention, link)
        for place, (document, links) in enumerate(linked)
        for mention, link in zip(document.mentions, links, strict=True)
        if link.entity == NIL
    ]
    if not strangers:
        return []
    groups: dict[int, list[_Stranger]] = {}
    for stranger, label in zip(strangers, _group_labels(linker, strangers).tolist(), strict=True):
        groups.setdefault(label, []).append(stranger)
    taken: set[str] = set()
    largest_first = sorted(groups.values(), key=len, reverse=True)
    return [_proposal(members, linker.kb, taken) for members in largest_first]


def _group_labels(linker: Linker, strangers: Sequence[_Stranger]) -> Array:
    """Number the strangers so that those of one entity agree."""
    batch = Batch.of(list(_labelled(strangers, [NIL] * len(strangers))))
    namings, chain = read_namings(batch, use_document=linker.settings.scorer.use_document)
    firsts = np.unique(chain, return_index=True)[1]
    leaders, written = namings.leader[firsts].tolist(), namings.name[firsts].tolist()
    texts = [leader or name for leader, name in zip(leaders, written, strict=True)]
    spellings = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    names, full_name = parse_names(list(spellings)), np.array([spellings[text] for text in texts])
    document, surname = batch.document, names.surname[full_name]
    likeness = Likeness(
        *summed_contexts(linker.observer, batch.documents, chain), surname, document[firsts]
    )

    labels = np.empty(len(firsts), np.int64)
    order = np.argsort(surname, kind="stable")
    for block in np.split(order, np.unique(surname[order], return_index=True)[1][1:]):
        for members in group(block, names, full_name, likeness):
            labels[members] = members[0]
    return labels[chain]


def _labelled(strangers: Iterable[_Stranger], ids: Iterable[str]) -> Iterator[Document]:
    for _, run in groupby(zip(strangers, ids, strict=True), lambda pair: pair[0].place):
        own = list(run)
        mentions = tuple(Mention(s.mention.start, s.mention.end, id) for s, id in own)
        yield replace(own[0][0].document, mentions=mentions)


def _proposal(members: Sequence[_Stranger], kb: KnowledgeBase, taken: set[str]) -> Proposal:
    uses = Counter(member.name for member in members)
    name = " ".join(max(uses, key=lambda name: uses[name] * len(name.split())).split())
    # The checksum keeps the ids from two corpora apart, even before either is added.
    slug = "-".join(re.findall(r"\w+", name.casefold()))[:_LONGEST_SLUG] or "entity"
    number = zlib.crc32(members[0].document.text.encode("utf8", "replace"))
    while (id := f"{slug}-{number % 16**6:06x}") in taken or id in kb:
        number += 1
    taken.add(id)
    rivals = Counter(m.link.candidates[0][0] for m in members if m.link.candidates)
    documents = list(_labelled(members, [id] * len(members)))
    return Proposal(
        id, name, len(members), documents, max(rivals, key=rivals.__getitem__, default=None)
    )
