"""A round without the page: questions go out in a file, and come back answered."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.receipts import Guard
from ..curation.proposals import is_proposed
from ..errors import NamesakeError
from ..formats import Labelled, Row, read_labelled
from ..formats.files import SKIP_REMEDY, Source, extension, raise_faults
from ..formats.jsonl import write_json
from ..formats.labelled import document_fields
from ..formats.labels import HOW_TO_ANSWER
from ..formats.sheet import Question, is_sheet, read_sheet, write_sheet
from ..formats.tables import TABLE_EXTENSIONS
from ..linker import Linker
from ..pipeline.component import NamesakeLinker
from ..records import Entity
from .answers import AnswerFile
from .estimate import Estimate
from .pool import Pool
from .selection import Selector

_JSON_EXTENSIONS = (".jsonl", ".ndjson", ".json", "")


def write_round(
    guard: Guard,
    pool: Pool,
    linker: NamesakeLinker,
    page: AnswerFile,
    limit: int,
    source: Path,
    encoding: str,
) -> str:
    """Write a sheet or JSON lines, by extension, and say what is next. `source` has the texts."""
    path, core, threshold, seen = guard.path, linker.core, linker.threshold, page.answers_in(pool)
    links = pool.links(core, threshold)
    done = pool.held(core) | {number: mention.entity for number, mention in seen.items()}
    selector, questions = Selector.of(pool, links), []
    for number, asked in selector.turns(done, limit):
        (document, mention), link = pool[number], links[number]
        questions.append(Question(document, replace(mention, asked=asked), link.candidates))
    entities = core.entities(list({id: None for q in questions for id, _ in q.candidates}))
    with guard.writing():
        if extension(path) in TABLE_EXTENSIONS:
            write_sheet(path, questions, entities, source, encoding)
            how = f"In the column `answer`, write {HOW_TO_ANSWER}"
        else:
            write_json(path, _documents(questions, {entity.id: entity for entity in entities}))
            how = "Give each mention with a `question` its `entity`: an id, or null for a stranger"
    step = (
        f"{how}. Then give the file to `namesake learn`."
        if questions
        else "Nothing is left to ask."
    )
    estimate = Estimate.of(pool, core, done, threshold)
    return (
        f"Done: {len(done):,} of {len(pool):,} mentions. {estimate}\n"
        f"Saved {path}. Questions: {len(questions):,}. {step}"
    )


def read_answers(
    path: Path, linker: Linker, texts: Iterable[Row], encoding: str, skip_invalid: bool
) -> Labelled:
    """Any labelled file. A sheet's documents are looked for in `texts`, and its ids in the KB."""
    source = Source(path, encoding)
    if not is_sheet(source):
        return read_labelled(path, encoding=encoding, skip_invalid=skip_invalid)
    given = (row.document for row in texts)
    documents = read_sheet(source, given, lambda id: id in linker.kb, linker.labels)
    if not skip_invalid:
        raise_faults(source.faults, SKIP_REMEDY)
    return Labelled(documents, source.faults)


def check_output(path: Path) -> None:
    if extension(path) not in (*TABLE_EXTENSIONS, *_JSON_EXTENSIONS):
        raise NamesakeError(f"Cannot write questions as {path}. Name a .csv, .xlsx or .jsonl file.")


def guard_answers(
    path: Path | None, command: str, linker: Linker, *, discard_edits: bool = False
) -> Guard:
    """The guard for questions or proposals, whose edits are safe once the KB holds their labels."""

    def is_spent() -> bool:
        try:
            return _is_spent(guard.path, linker, guard.receipt())
        except NamesakeError:
            return False

    guard = Guard(path, command, is_spent=is_spent, discard_edits=discard_edits)
    return guard


def _is_spent(path: Path, linker: Linker, receipt: dict[str, Any] | None) -> bool:
    given = read_answers(path, linker, (), "utf-8", skip_invalid=True)
    mentions = [mention for document in given.documents for mention in document.mentions]
    # The KB also holds the labels of its training file, which is no less precious for that.
    is_marked = any(mention.asked or is_proposed(mention.entity or "") for mention in mentions)
    is_ours = is_marked or is_sheet(Source(path)) or (receipt or {}).get("command") == "discover"
    # A file that was edited, and yet has no label, holds some other work, such as notes.
    has_other_work = receipt is not None and not any(mention.entity for mention in mentions)
    if given.skipped or not is_ours or has_other_work:
        return False
    return all(
        mention.entity in (None, label)
        for document in given.documents
        for mention, label in zip(document.mentions, linker.labels(document), strict=True)
    )


def _documents(questions: Sequence[Question], known: dict[str, Entity]) -> Iterator[dict[str, Any]]:
    """Each document once, in the order of its first question."""
    asked: dict[str, dict[tuple[int, int], tuple[int, Question]]] = {}
    for rank, question in enumerate(questions, 1):
        asked.setdefault(question.document.text, {})[question.mention.span] = rank, question
    for own in asked.values():
        document = next(iter(own.values()))[1].document
        marked = (own[m.span][1].mention if m.span in own else m for m in document.mentions)
        fields = document_fields(document.with_mentions(marked))
        for mention in fields["mentions"]:
            if found := own.get((mention["start"], mention["end"])):
                mention["question"] = found[0]
                mention["suggestions"] = [
                    {"id": id, "name": known[id].name, "score": round(score, 4)}
                    for id, score in found[1].candidates
                ]
        yield fields
