"""Screening raw news with a list, scored by pairs of a document and an entity that it mentions."""

import zlib

from spacy.language import Language

from spacy_namesake import NIL

from .commands import Row
from .corpora import Corpus, json_lines
from .pipelines import from_raw_text

COLUMNS = ("Precision", "Recall", "Flags", "Unjudged")


def screening_figures(nlp: Language, corpus: Corpus) -> Row:
    """A flag with no verdict counts as false, and one whose verdict is null does not count."""
    verdicts = {(row["id"], row["entity"]): row["is"] for row in json_lines(corpus.path("pairs"))}
    # A judged document may have no pair, so the pairs only show which half was judged.
    halves = {_half(id) for id, _ in verdicts}
    judged = [document for document in corpus.texts() if _half(document.id) in halves]
    flags = {
        (document.id, ent.kb_id_)
        for document, doc in zip(judged, from_raw_text(nlp, judged), strict=True)
        for ent in doc.ents
        if ent.kb_id_ not in (NIL, "")
    }
    flags -= {pair for pair, verdict in verdicts.items() if verdict is None}
    true = {pair for pair, verdict in verdicts.items() if verdict}
    return *precision_and_recall(flags, true), len(flags), len(flags - verdicts.keys())


def precision_and_recall(flags: set, true: set) -> tuple[float, float]:
    """In percent."""
    hits = 100 * len(flags & true)
    return hits / max(len(flags), 1), hits / len(true)


def _half(document_id: str) -> int:
    return zlib.crc32(document_id.encode()) % 2
