"""Propose new entities, from the mentions that a linker gave NIL."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, tee

import numpy as np

from ..base.columns import Array, find
from ..kb.store import KnowledgeBase
from ..linker import Linker
from ..names import Names
from ..reading.coreference import read_namings
from ..records import NIL, Document, Link, Mention
from ..text.batch import Batch
from .blocking import find_blocks
from .grouping import group, is_contested
from .likeness import Likeness, summed_contexts

# These chains make enough pairs to show how alike unrelated contexts are.
_SAMPLE = 300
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
    checksum: int
    """Of its document's text."""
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
    strangers = []
    for place, (document, links) in enumerate(linked):
        checksum = zlib.crc32(document.text.encode("utf8", "replace"))
        strangers += [
            _Stranger(place, checksum, document, mention, link)
            for mention, link in zip(document.mentions, links, strict=True)
            if link.entity == NIL
        ]
    if not strangers:
        return []
    groups: dict[int, list[_Stranger]] = {}
    for stranger, label in zip(strangers, _group_labels(linker, strangers).tolist(), strict=True):
        groups.setdefault(label, []).append(stranger)
    largest_first = sorted(groups.values(), key=len, reverse=True)
    names = [_commonest_name(members) for members in largest_first]
    ids = _new_ids(names, [members[0].checksum for members in largest_first], linker.kb)
    return list(map(_proposal, ids, names, largest_first))


def _group_labels(linker: Linker, strangers: Sequence[_Stranger]) -> Array:
    """Number the strangers so that those of one entity agree."""
    batch = Batch.of(list(_labelled(strangers, [NIL] * len(strangers))))
    namings, chain = read_namings(batch, use_document=linker.settings.scorer.use_document)
    firsts = np.unique(chain, return_index=True)[1]
    names = Names.of(namings[first].fullest for first in firsts)
    labels, contested = np.empty(len(firsts), np.int64), []
    for block in find_blocks(names):
        labels[block.chains] = block.chains[0]
        if is_contested(block):
            contested.append(block)
    if not contested:
        return labels[chain]

    # Only these chains' contexts are read, and those of a sample that sets the scale.
    sample = np.arange(0, len(firsts), len(firsts) // _SAMPLE + 1)
    read = np.unique(np.concatenate([sample, *(block.chains for block in contested)]))
    surname = names[sample].surname
    document = batch.document[firsts[sample]]
    likeness = Likeness(
        *summed_contexts(linker.observer, batch.documents, find(read, chain)),
        np.searchsorted(read, sample),
        (surname[:, None] != surname) & (document[:, None] != document),
    )
    renumbered = (replace(b, chains=np.searchsorted(read, b.chains)) for b in contested)
    for members in group(renumbered, likeness):
        labels[read[members]] = read[members[0]]
    return labels[chain]


def _labelled(strangers: Iterable[_Stranger], ids: Iterable[str]) -> Iterator[Document]:
    for _, run in groupby(zip(strangers, ids, strict=True), lambda pair: pair[0].place):
        own = list(run)
        mentions = tuple(
            Mention(s.mention.start, s.mention.end, id, label=s.mention.label) for s, id in own
        )
        yield replace(own[0][0].document, mentions=mentions)


def _commonest_name(members: Sequence[_Stranger]) -> str:
    uses = Counter(member.name for member in members)
    longest_first = sorted(uses, key=len, reverse=True)
    return " ".join(max(longest_first, key=lambda name: uses[name] * len(name.split())).split())


def _new_ids(names: Sequence[str], checksums: Sequence[int], kb: KnowledgeBase) -> list[str]:
    """The checksum keeps the ids from two corpora apart, even before either is added."""
    slugs = ["-".join(re.findall(r"\w+", name.casefold()))[:_LONGEST_SLUG] for name in names]
    ids, taken = [""] * len(names), set()
    pending, attempt = list(range(len(names))), 0
    while pending:
        tried = [f"{slugs[i] or 'entity'}-{(checksums[i] + attempt) % 16**6:06x}" for i in pending]
        for place, id, row in zip(pending, tried, kb.find(tried).tolist(), strict=True):
            if row < 0 and id not in taken:
                ids[place] = id
                taken.add(id)
        pending, attempt = [place for place in pending if not ids[place]], attempt + 1
    return ids


def _proposal(id: str, name: str, members: Sequence[_Stranger]) -> Proposal:
    rivals = Counter(m.link.candidates[0][0] for m in members if m.link.candidates)
    documents = list(_labelled(members, [id] * len(members)))
    return Proposal(
        id, name, len(members), documents, max(rivals, key=rivals.__getitem__, default=None)
    )
