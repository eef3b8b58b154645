"""Link each labelled document against a KB that was made without it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..columns import Ragged, concat
from ..kb import editing
from ..linker import Linker
from ..progress import progress
from ..records import NIL, Document, Entity, Link, Mention
from .trial import trial_entities

_FOLDS = 5


def held_out_links(
    linker: Linker, documents: Sequence[Document]
) -> Iterator[tuple[Document, Mention, Link]]:
    """The link of each example that the other documents can say something about.

    What the KB stores of these entities came from these very documents, so it is set aside.
    """
    # Dealing the documents out in this order spreads each entity over the folds.
    labelled = sorted((d for d in documents if _labels(d)), key=_labels)
    folds = [labelled[start::_FOLDS] for start in range(min(_FOLDS, len(labelled)))]
    base = _without_examples(linker, sorted({id for d in labelled for id in _labels(d)}))
    seen = [trial_entities(linker.observer, fold) for fold in progress(folds, "Reading")]
    for place, fold in enumerate(progress(folds, "Checking") if len(folds) > 1 else ()):
        others = concat(seen[:place] + seen[place + 1 :])
        known = set(others.id.tolist())
        rest = replace(base, kb=editing.absorb(base.kb, others, base.settings.kb))
        for document, links in zip(fold, rest.link(fold), strict=True):
            for mention, link in zip(document.mentions, links, strict=True):
                # A name that is new for its entity, and fits no other, is most likely an alias.
                is_alias = link.entity == NIL and mention.entity not in dict(link.candidates)
                if mention.entity in known and not is_alias:
                    yield document, mention, link


def _labels(document: Document) -> list[str]:
    return [m.entity for m in document.mentions if m.entity and m.is_example]


def _without_examples(linker: Linker, ids: Sequence[str]) -> Linker:
    """The linker, with only what an entity list said of these entities."""
    kb, listed = linker.kb, []
    rows = np.setdiff1d(kb.find(ids), [-1])
    stored = kb[rows]
    unused = np.flatnonzero(stored.names.values.count == 0)
    aliases = Ragged.from_owners(stored.names.owners[unused], unused, len(rows))
    names, bounds = stored.names.values.text[unused].tolist(), pairwise(aliases.offsets)
    columns = stored.id.tolist(), stored.name.tolist(), stored.description.tolist()
    for id, name, description, title, (start, end) in zip(
        *columns, kb.titles(rows), bounds, strict=True
    ):
        if name or description or start < end:
            listed.append(Entity(id, title, tuple(names[start:end]), description))
    return replace(linker, kb=kb.without(rows)).add(entities=listed)[0]
