"""Write proposed entities to a file that a person can check, and `kb add` can read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..formats import write_labelled
from ..formats.files import extension
from ..formats.sheet import Question, write_sheet
from ..formats.tables import TABLE_EXTENSIONS
from ..linker import Linker
from ..records import Document, Link
from .discovery import Proposal

_PROPOSED_ID = re.compile(r".+-[0-9a-f]{6}")


def is_proposed(id: str) -> bool:
    """Whether an id has the form of those that `discover` makes up."""
    return bool(_PROPOSED_ID.fullmatch(id))


def write_proposals(
    path: Path,
    proposals: Sequence[Proposal],
    linked: Sequence[tuple[Document, Sequence[Link]]],
    linker: Linker,
    source: Path,
    encoding: str,
) -> None:
    """A sheet has a row a mention, by proposal. Other formats have each document once, labelled."""
    ids = {
        (document.text, mention.start, mention.end): proposal.id
        for proposal in proposals
        for document in proposal.documents
        for mention in document.mentions
    }
    if extension(path) not in TABLE_EXTENSIONS:
        write_labelled(path, (_labelled(document, ids) for document, _ in linked))
        return
    questions = {
        (document.text, mention.start, mention.end): Question(document, mention, link.candidates)
        for document, links in linked
        for mention, link in zip(document.mentions, links, strict=True)
    }
    answered = [replace(questions[place], answer=f"new: {id}") for place, id in ids.items()]
    rivals = sorted({id for question in answered for id, _ in question.candidates})
    write_sheet(path, answered, linker.entities(rivals), source, encoding)


def _labelled(document: Document, ids: dict[tuple[str, int, int], str]) -> Document:
    mentions = (
        replace(m, entity=ids.get((document.text, m.start, m.end))) for m in document.mentions
    )
    return replace(document, mentions=tuple(mentions))
