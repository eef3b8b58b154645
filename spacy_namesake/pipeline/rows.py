"""Link the rows of a file with a pipeline."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from spacy.language import Language

from ..atomic import is_stream
from ..errors import NamesakeError
from ..formats import Row, document_from_doc, read_rows, write_links
from ..formats.files import STANDARD_STREAM
from ..linker import batched
from ..progress import progress
from ..records import NIL, Document, Link, Reason
from .component import NamesakeLinker
from .factories import NOT_NAMES
from .folders import load_any
from .texts import annotated

Linked = tuple[Row, Document, Sequence[Link]]

logger = logging.getLogger(__name__)


@dataclass
class Tally:
    """What became of an input."""

    documents: int = 0
    without_mentions: int = 0
    mentions: int = 0
    linked: int = 0
    skipped: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def __str__(self) -> str:
        text = (
            f"Linked {self.linked:,} of {self.mentions:,} mentions in {self.documents:,} documents."
        )
        if self.without_mentions:
            text += f" Documents with no mention: {self.without_mentions:,}."
        return text + (f" Bad rows left out: {self.skipped:,}." if self.skipped else "")


def link_file(
    nlp: Language,
    linker: NamesakeLinker,
    source: str | Path,
    output: str | Path | None,
    *,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    report: Callable[[str], None] = lambda fault: logger.warning("Skipped %s", fault),
) -> Tally:
    """Stream a file, or a folder of texts, to `output`, or to standard output.

    No linking is wasted on a bad row. A file is checked to its end first. A pipe cannot be, so all
    its good rows are written, and the error comes afterwards.
    """
    tally, total = Tally(), None
    errors: list[NamesakeError] = []
    if Path(source) != STANDARD_STREAM and not is_stream(Path(source)):
        ignore = (lambda fault: None) if skip_invalid else None
        total = sum(1 for _ in read_rows(source, encoding=encoding, on_invalid=ignore, quiet=True))

    def skip(fault: str) -> None:
        tally.skipped += 1
        report(fault)

    def readable() -> Iterator[Row]:
        try:
            yield from read_rows(source, encoding=encoding, on_invalid=skip)
        except NamesakeError as error:
            errors.append(error)

    def results() -> Iterator[Linked]:
        for row, document, links in link_rows(nlp, linker, progress(readable(), "Linking", total)):
            tally.documents += 1
            tally.without_mentions += not links
            tally.mentions += len(links)
            tally.linked += sum(link.entity != NIL for link in links)
            yield row, document, links
        if not tally.documents and (errors or tally.skipped):  # This keeps an old output.
            raise errors[0] if errors else NamesakeError(f"{source} has only bad rows. Fix them.")

    write_links(output, results(), names=lambda ids: _titles(linker, ids))
    if errors:
        raise NamesakeError(f"{errors[0]} The {tally.documents:,} documents before it are written.")
    if tally.skipped and not skip_invalid:
        raise NamesakeError(f"{tally} Fix them, or pass --skip-invalid.")
    return tally


def link_rows(nlp: Language, linker: NamesakeLinker, rows: Iterable[Row]) -> Iterator[Linked]:
    """Rows that have mentions keep exactly those. The others get theirs from the pipeline."""
    for group in batched(rows, lambda row: row.document):
        given = (row.document for row in group if row.has_mentions)
        links = linker.core.link(given, threshold=linker.threshold)
        found = _find_and_link(nlp, linker, [row.document for row in group if not row.has_mentions])
        for row in group:
            yield (row, row.document, next(links)) if row.has_mentions else (row, *next(found))


def read_with_mentions(
    source: Path,
    ner: str | None,
    *,
    encoding: str = "utf-8",
    on_invalid: Callable[[str], None] | None = None,
) -> list[Document]:
    """Read texts. Those that give no mentions get them from the pipeline `ner`."""
    rows = list(read_rows(source, encoding=encoding, on_invalid=on_invalid))
    raw = [row.document for row in rows if not row.has_mentions]
    if raw and not ner:
        raise NamesakeError(
            f"Document {raw[0].id!r} of {source} has no mentions. Name a pipeline that finds them, "
            "such as --base en_core_web_sm."
        )
    documents = [row.document for row in rows if row.has_mentions]
    if raw and ner:
        docs = annotated(load_any(ner), progress(raw, "Finding names"))
        for document, doc in zip(raw, docs, strict=True):
            names = (ent for ent in doc.ents if ent.label_ not in NOT_NAMES)
            documents.append(replace(document, mentions=document_from_doc(doc, names).mentions))
    return documents


def _titles(linker: NamesakeLinker, ids: list[str]) -> dict[str, str]:
    kb = linker.core.kb
    rows = kb.find(ids)
    return dict(zip(kb.ids(rows[rows >= 0]), kb.titles(rows[rows >= 0]), strict=True))


def _find_and_link(
    nlp: Language, linker: NamesakeLinker, documents: Sequence[Document]
) -> Iterator[tuple[Document, list[Link]]]:
    docs = list(annotated(nlp, documents, before=linker.name))
    for document, doc, prediction in zip(documents, docs, linker.predict(docs), strict=True):
        answers = [
            (span, link or Link(span.kb_id_, None, Reason.KEPT)) for span, link in prediction
        ]
        answers = [(span, link) for span, link in answers if link.reason is not Reason.DISCARDED]
        mentions = document_from_doc(doc, [span for span, _ in answers]).mentions
        yield replace(document, mentions=mentions), [link for _, link in answers]
