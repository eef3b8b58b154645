"""Link the rows of a file with a pipeline."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from spacy.language import Language

from ..errors import NamesakeError
from ..formats import Row, read_rows, write_links
from ..linker import batched
from ..progress import progress
from ..records import Document, Link, Mention, Reason
from .component import NamesakeLinker
from .factories import NOT_NAMES
from .folders import load_any

Linked = tuple[Row, Document, Sequence[Link]]


def link_file(
    nlp: Language,
    linker: NamesakeLinker,
    source: str | Path,
    output: str | Path | None,
    *,
    encoding: str = "utf-8",
) -> None:
    """Stream a file, or a folder of texts, to `output`, or to standard output."""
    kb = linker.core.kb

    @lru_cache(maxsize=65_536)
    def title(id: str) -> str:
        rows = kb.find([id])
        return kb.titles(rows)[0] if rows[0] >= 0 else ""

    rows = progress(read_rows(source, encoding=encoding), "Linking")
    write_links(output, link_rows(nlp, linker, rows), names=title)


def link_rows(nlp: Language, linker: NamesakeLinker, rows: Iterable[Row]) -> Iterator[Linked]:
    """Rows that have mentions keep exactly those. The others get theirs from the pipeline."""
    for group in batched(rows, lambda row: row.document):
        given = (row.document for row in group if row.has_mentions)
        links = linker.core.link(given, threshold=linker.threshold)
        found = _find_and_link(nlp, linker, [row.document for row in group if not row.has_mentions])
        for row in group:
            yield (row, row.document, next(links)) if row.has_mentions else (row, *next(found))


def read_with_mentions(source: Path, ner: str | None, *, encoding: str = "utf-8") -> list[Document]:
    """Read texts. Those that give no mentions get them from the pipeline `ner`."""
    rows = list(read_rows(source, encoding=encoding))
    raw = [row.document for row in rows if not row.has_mentions]
    if raw and ner is None:
        raise NamesakeError(
            f"Document {raw[0].id!r} of {source} has no mentions. Name a pipeline that finds them, "
            "such as --base en_core_web_sm."
        )
    documents = [row.document for row in rows if row.has_mentions]
    if raw and ner:
        docs = load_any(ner).pipe(document.text for document in progress(raw, "Finding names"))
        for document, doc in zip(raw, docs, strict=True):
            names = (ent for ent in doc.ents if ent.label_ not in NOT_NAMES)
            mentions = tuple(Mention(ent.start_char, ent.end_char) for ent in names)
            documents.append(Document(document.id, document.text, mentions))
    return documents


def _find_and_link(
    nlp: Language, linker: NamesakeLinker, documents: Sequence[Document]
) -> Iterator[tuple[Document, list[Link]]]:
    for document in documents:
        if len(document.text) > nlp.max_length:
            raise NamesakeError(
                f"Document {document.id!r} has {len(document.text):,} characters, and the pipeline "
                f"finds mentions in at most {nlp.max_length:,}. Split it, or give its mentions."
            )
    later = nlp.pipe_names[nlp.pipe_names.index(linker.name) :]
    docs = list(nlp.pipe((document.text for document in documents), disable=later))
    for document, prediction in zip(documents, linker.predict(docs), strict=True):
        answers = [
            (span, link or Link(span.kb_id_, None, Reason.KEPT)) for span, link in prediction
        ]
        answers = [(span, link) for span, link in answers if link.reason is not Reason.DISCARDED]
        mentions = tuple(Mention(span.start_char, span.end_char) for span, _ in answers)
        yield Document(document.id, document.text, mentions), [link for _, link in answers]
