"""Link the rows of a file with a pipeline."""

import logging
from collections.abc import Callable, Iterator, Sequence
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
from ..pipeline.component import NamesakeLinker
from ..pipeline.factories import NOT_NAMES
from ..pipeline.folders import load_any
from ..pipeline.texts import annotated
from ..records import NIL, Document, Link, Reason
from .row_links import link_rows, link_tei_rows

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
        link = link_tei_rows if is_tei else link_rows
        for row, document, links in link(nlp, linker, rows, tag_names=options.tag_names):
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
