"""Link the rows of a file with a pipeline."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from spacy.language import Language

from ..base.atomic import is_stream
from ..base.progress import progress
from ..errors import NamesakeError
from ..formats import Row, document_from_doc, read_rows, write_links
from ..formats.files import STANDARD_STREAM, Source, extension
from ..formats.links import Linked
from ..formats.recognition import XML_EXTENSIONS, recognise_format
from ..formats.summary import Counts, add_counts, count_links
from ..formats.tei import write_tei
from ..linker import batched
from ..pipeline.component import NamesakeLinker
from ..pipeline.factories import NOT_NAMES
from ..pipeline.folders import load_any
from ..pipeline.texts import annotated, with_found_names
from ..records import NIL, Document, Link, Reason

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    """How to read a file, and what to give besides its links."""

    encoding: str = "utf-8"
    skip_invalid: bool = False
    suggestions: int = 0
    tag_names: bool = False
    """Find names also in TEI, and in other documents that come with some."""
    by_entity: bool = False


_DEFAULTS = Options()


@dataclass
class Tally:
    """What became of an input."""

    documents: int = 0
    without_mentions: int = 0
    mentions: int = 0
    linked: int = 0
    kept: int = 0
    skipped: int = 0
    by_entity: Counts = field(default_factory=dict)

    def count(self, links: Sequence[Link]) -> None:
        self.documents += 1
        self.without_mentions += not links
        self.mentions += len(links)
        self.linked += sum(link.entity != NIL for link in links)
        self.kept += sum(link.reason is Reason.KEPT for link in links)

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            if isinstance(value, int):
                setattr(self, name, getattr(self, name) + value)
        add_counts(self.by_entity, other.by_entity)

    def __str__(self) -> str:
        notes = {
            "Links that were already there": self.kept,
            "Documents with no mention": self.without_mentions,
            "Bad rows left out": self.skipped,
        }
        return (
            f"Linked {self.linked:,} of {self.mentions:,} mentions in {self.documents:,} documents."
        ) + "".join(f" {note}: {count:,}." for note, count in notes.items() if count)


def link_file(
    nlp: Language,
    linker: NamesakeLinker,
    source: str | Path,
    output: str | Path | None,
    options: Options = _DEFAULTS,
    report: Callable[[str], None] = lambda fault: logger.warning("Skipped %s", fault),
) -> Tally:
    """Stream a file, or a folder of texts, to `output`, or to standard output.

    No linking is wasted on a bad row. A file is checked to its end first. A pipe cannot be, so all
    its good rows are written, and the error comes afterwards.
    """
    tally, total = Tally(), None
    errors: list[NamesakeError] = []
    read = partial(read_rows, source, encoding=options.encoding)
    is_tei = output is not None and extension(output) in XML_EXTENSIONS
    if is_tei and recognise_format(Source(source)) != "tei":
        raise NamesakeError(
            f"{output} can only be written from one TEI file, which {source} is not. "
            "For a folder of TEI, give --output a folder."
        )
    if Path(source) != STANDARD_STREAM and not is_stream(Path(source)):
        ignore = (lambda fault: None) if options.skip_invalid else None
        total = sum(1 for _ in read(on_invalid=ignore, quiet=True))

    def skip(fault: str) -> None:
        tally.skipped += 1
        report(fault)

    def readable() -> Iterator[Row]:
        try:
            yield from read(on_invalid=skip)
        except NamesakeError as error:
            errors.append(error)

    def results() -> Iterator[Linked]:
        rows = progress(readable(), "Linking", total)
        for row, document, links in _link_as_asked(nlp, linker, rows, options.tag_names, is_tei):
            tally.count(links)
            if options.by_entity:
                count_links(tally.by_entity, links)
            yield row, document, links
        if not tally.documents and (errors or tally.skipped):  # This keeps an old output.
            raise errors[0] if errors else NamesakeError(f"{source} has only bad rows. Fix them.")

    names = partial(_titles, linker)
    if output and is_tei:
        types = cache(lambda id: linker.core.entities([id])[0].type)
        write_tei(Path(source), output, (result[1:] for result in results()), types)
        if not tally.mentions and tally.documents and not options.tag_names:
            logger.warning("%s has no tagged names. Pass --tag-names to find them.", source)
    else:
        write_links(output, results(), names=names, suggestions=options.suggestions)
    for id, name in names(list(tally.by_entity)).items():
        tally.by_entity[id]["name"] = name
    if errors:
        raise NamesakeError(f"{errors[0]} The {tally.documents:,} documents before it are written.")
    if tally.skipped and not options.skip_invalid:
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


def _link_as_asked(
    nlp: Language, linker: NamesakeLinker, rows: Iterable[Row], tag_names: bool, is_tei: bool
) -> Iterator[Linked]:
    """In TEI that is written again, tags are only added on request, and an editor's ids stand."""
    if tag_names:
        rows = with_found_names(nlp, linker, rows)
    elif is_tei:
        rows = (replace(row, spans=row.spans or ()) for row in rows)
    for row, document, links in link_rows(nlp, linker, rows):
        links = list(links)
        for place, span in enumerate(row.spans or () if is_tei else ()):
            if "entity" in span:
                links[place] = Link(span["entity"], None, Reason.KEPT)
        yield row, document, links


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
