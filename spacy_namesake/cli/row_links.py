"""Give rows their mentions and links."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spacy.language import Language

from ..errors import printable
from ..formats import Row, document_from_doc
from ..formats.links import Linked
from ..kb.answers import Correction, corrected_links, corrections
from ..linker import batched
from ..pipeline.component import NamesakeLinker
from ..pipeline.texts import annotated, with_found_names
from ..records import NIL, Document, Link, Reason

logger = logging.getLogger(__name__)


def link_rows(
    nlp: Language, linker: NamesakeLinker, rows: Iterable[Row], *, tag_names: bool = False
) -> Iterator[Linked]:
    """Rows that have mentions keep those, with the bounds that answers have corrected.

    The others get theirs from the pipeline and the answers, as all do with `tag_names`.
    """
    for linked, correction in _linked(nlp, linker, rows, tag_names):
        yield _corrected(*linked, correction) if correction else linked


def link_tei_rows(
    nlp: Language, linker: NamesakeLinker, rows: Iterable[Row], *, tag_names: bool = False
) -> Iterator[Linked]:
    """For TEI that is written again. An editor's tags and ids stand, whatever the answers say."""
    rows = (replace(row, spans=row.spans or ()) for row in rows)
    for (row, document, links), correction in _linked(nlp, linker, rows, tag_names):
        tags, links = row.spans or (), list(links)
        moved = {at: m for at, m in correction or () if at is not None and m.entity}
        for place, (tag, mention) in enumerate(zip(tags, document.mentions, strict=False)):
            name, link = document.name(mention), links[place]
            answers = [m for m in moved.values() if m.overlaps(mention)]
            if answers and link.reason is not Reason.ANSWERED:
                links[place] = Link(NIL, None, Reason.KEPT)
                _report(document, name, f"marks {document.name(answers[0])!r}", "Move the tag")
            elif link.reason is Reason.ANSWERED and tag.get("entity", link.entity) != link.entity:
                _report(document, name, f"is {link.entity}, and not {tag['entity']}", "Change one")
            if "entity" in tag:
                links[place] = Link(tag["entity"], None, Reason.KEPT)
        if correction:
            found = [(at, m) for at, m in correction if at is None or at >= len(tags)]
            correction = [*enumerate(document.mentions[: len(tags)]), *found]
        yield _corrected(row, document, links, correction) if correction else (row, document, links)


def _linked(
    nlp: Language, linker: NamesakeLinker, rows: Iterable[Row], tag_names: bool
) -> Iterator[tuple[Linked, Correction | None]]:
    core = linker.core
    if tag_names:
        rows = with_found_names(nlp, linker, rows)
    for group in batched(rows, lambda row: row.document):
        given = [row.document for row in group if row.has_mentions]
        found = list(_found(nlp, linker, [row.document for row in group if not row.has_mentions]))
        of_given = zip(
            zip(given, core.link(given, threshold=linker.threshold), strict=True),
            corrections(core.kb, given, add_missing=tag_names),
            strict=True,
        )
        raw = [document for document, _ in found]
        of_raw = zip(found, corrections(core.kb, raw, add_missing=True), strict=True)
        for row in group:
            (document, links), correction = next(of_given if row.has_mentions else of_raw)
            yield (row, document, links), correction


def _found(
    nlp: Language, linker: NamesakeLinker, documents: Sequence[Document]
) -> Iterator[tuple[Document, list[Link]]]:
    docs = list(annotated(nlp, documents, before=linker.name))
    for document, doc, prediction in zip(documents, docs, linker.predict(docs), strict=True):
        names = [(span, link or Link(span.kb_id_, None, Reason.KEPT)) for span, link in prediction]
        names = [(span, link) for span, link in names if link.reason is not Reason.DISCARDED]
        mentions = document_from_doc(doc, [span for span, _ in names]).mentions
        yield document.with_mentions(mentions), [link for _, link in names]


def _corrected(
    row: Row, document: Document, links: Sequence[Link], correction: Correction
) -> Linked:
    """A span that the row gave keeps its other fields, and these spans stay first."""
    given = row.spans or ()
    own = [(at, mention) for at, mention in correction if at is not None and at < len(given)]
    correction = own + sorted(correction[len(own) :], key=lambda each: each[1].span)
    spans = [
        {**given[at], **{key: document.name(m) for key in ("mention", "text") if key in given[at]}}
        if m.entity
        else given[at]
        for at, m in own
    ]
    mentions = (replace(mention, entity=None) for _, mention in correction)
    row = replace(row, spans=spans) if given else row
    return row, document.with_mentions(mentions), corrected_links(correction, links)


def _report(document: Document, name: str, conflict: str, remedy: str) -> None:
    message = f"{document.id}: the tag on {name!r} is left as it is, but your answer {conflict}."
    logger.warning("%s %s.", printable([message]), remedy)
