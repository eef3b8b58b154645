"""Link each labelled document as if the KB had nothing from it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..base.progress import progress
from ..kb.editing import Editor
from ..kb.examples import Source
from ..linker import Linker
from ..records import NIL, Document, Link, Mention, Reason


def held_out_links(
    linker: Linker, documents: Sequence[Document]
) -> Iterator[tuple[Document, Mention, Link]]:
    """The link of each example that the other documents can say something about."""
    texts: dict[str | None, set[str]] = {}
    for document in documents:
        for mention in document.mentions:
            if mention.is_example:
                texts.setdefault(mention.entity, set()).add(document.text)
    # Summed examples came from these very documents, and cannot be held out.
    rows = np.setdiff1d(linker.kb.find([id or NIL for id in texts]), [-1])
    editor = Editor(linker.kb, linker.observer)
    editor.retract_sources(rows, [Source.SUMMED])
    linker = replace(linker, kb=editor.kb).add(documents)[0]
    linked = linker.link(progress(documents, "Checking"), held_out=True)
    for document, links in zip(documents, linked, strict=True):
        for mention, link in zip(document.mentions, links, strict=True):
            # A name that is new for its entity, and fits no other, is most likely an alias.
            named = () if link.reason == Reason.NO_CANDIDATE else dict(link.candidates)
            is_alias = link.entity == NIL and mention.entity not in named
            if len(texts.get(mention.entity, ())) > 1 and not is_alias:
                yield document, mention, link
