"""Keep the page's file and its pipeline in step. Whichever the user changed last is right."""

import logging
from dataclasses import replace
from pathlib import Path

from ..base.atomic import locked
from ..errors import NamesakeError
from ..kb import storage
from ..kb.journal import Subject, id_digest, place_digests
from ..linker import Linker
from ..pipeline import folders
from ..reading.contexts import Places
from ..records import NIL, Entity, Mention
from ..training.build import learn
from .answers import AnswerFile, Line

logger = logging.getLogger(__name__)


class Keeper:
    """Only `refitted` may run beside another of its methods."""

    def __init__(self, pipeline: Path, path: Path, *, device: str | None = None) -> None:
        self._pipeline, self._path, self._device = pipeline, path, device
        self._folder = folders.linker_folder(pipeline)
        self._fitted: tuple[Linker, AnswerFile, Linker] | None = None
        with locked(pipeline):
            self._open()

    @property
    def linker(self) -> Linker:
        """As it was last saved, without the answers that are unlearnt."""
        return self.component.core

    def follow(self) -> bool:
        """Take in what others have done to the pipeline or the file, and say if there was any."""
        if self._is_current():
            return False
        with locked(self._pipeline):
            self._open()
        return True

    def record(self, file: AnswerFile) -> None:
        """Put the file's next state on disk. Any program that loads the pipeline then has it."""
        with locked(self._pipeline):
            if not self._is_current():
                raise NamesakeError("The pipeline has just been edited. Answer again.")
            self.component.slot.write_pending(self._folder, file.revision())
            self._write(file)

    def refitted(self, linker: Linker, file: AnswerFile) -> Linker:
        """The linker, once it has learnt all the file's answers."""
        fitted = self._fitted
        if not (fitted and fitted[0] is linker and fitted[1] is file):
            revision = file.revision()
            learnt = learn(linker.revised(revision), [])[0] if revision else linker
            fitted = self._fitted = linker, file, learnt
        return fitted[2]

    def save(self) -> None:
        """Write the pipeline with the answers learnt."""
        with locked(self._pipeline):
            if not self._is_current():
                self._open()
            elif self.file.revision():
                self._save(self.file)

    def _open(self) -> None:
        has_pending = storage.read_folder(self._folder).pending is not None
        file = AnswerFile.read(self._path)
        component = folders.load_to_change(self._pipeline, device=self._device)[1]
        agreed = reconciled(file, component.core, self._folder)
        agreed = _without_unknown(agreed, component.core, self._pipeline)
        # Should the save fail, the next call has to begin again.
        self.component, self.file, self._written = component, agreed, None
        if agreed.corrected or agreed.revision() or has_pending:
            component.add(entities=corrected_rows(agreed, component.core))
            self._save(agreed)
        elif agreed != file:
            self._write(agreed)
        self._written = self._stamp()

    def _save(self, file: AnswerFile) -> None:
        component, before = self.component, self.linker
        component.core = self.refitted(before, file)
        try:
            component.to_disk(self._folder)
        except Exception:
            component.core = before
            raise
        self._write(file.learnt())

    def _write(self, file: AnswerFile) -> None:
        if file.lines:
            file.write()
        self.file, self._written = file, self._stamp()

    def _is_current(self) -> bool:
        return self.component.slot.is_current(self._folder) and self._written == self._stamp()

    def _stamp(self) -> tuple[int, ...]:
        status = self._path.stat() if self._path.exists() else None
        return (status.st_mtime_ns, status.st_size) if status else ()


def reconciled(file: AnswerFile, linker: Linker, folder: Path) -> AnswerFile:
    """The file with the later edits of the linker in `folder`. What that lacks is unlearnt."""
    if not file.lines:
        return file
    is_later = file.path.stat().st_mtime_ns > (folder / storage.MANIFEST).stat().st_mtime_ns
    journal = linker.kb.journal
    edited, removed = journal.digests(Subject.LABEL), journal.digests(Subject.REMOVAL)

    def agreed(line: Line) -> Line:
        told = line.told or {}
        spans = sorted(line.labels.keys() | told.keys() | line.unlearnt)
        document = line.document.with_mentions(Mention(*span) for span in spans)
        places = place_digests(Places.of([document]))
        followed, unlearnt = {}, set()
        for span, held, place in zip(spans, linker.labels(document), places, strict=True):
            own = line.labels.get(span)
            if own == held:
                unlearnt |= {span} & line.unlearnt if own else set()
                continue
            is_corrected = line.told is None or own != told.get(span)
            is_edited = (held or place in edited) and (line.told is None or held != told.get(span))
            is_gone = own and own not in linker.kb and id_digest(own) in removed
            if is_gone or (is_edited and not (is_corrected and is_later)):
                followed[span] = held
            else:
                unlearnt.add(span)
        answers = {
            asked: replace(answer, entity=followed.get(answer.span, answer.entity))
            for asked, answer in line.answers.items()
            if followed.get(answer.span, True)
        }
        return replace(line, answers=answers, unlearnt=frozenset(unlearnt))

    return replace(file, lines={text: agreed(line) for text, line in file.lines.items()})


def corrected_rows(file: AnswerFile, linker: Linker) -> list[Entity]:
    """The KB's rows for the entities that were corrected in the file, with those corrections."""
    corrected = [entity for entity in file.corrected if entity.id in linker.kb]
    rows = linker.entities([entity.id for entity in corrected])
    return [
        replace(row, name=entity.name, description=entity.description)
        for row, entity in zip(rows, corrected, strict=True)
    ]


def _without_unknown(file: AnswerFile, linker: Linker, pipeline: Path) -> AnswerFile:
    """An id that neither the KB nor the page has made is a slip, or is from another KB."""
    lines, unknown = dict(file.lines), set()
    for text, line in file.lines.items():
        for span in line.unlearnt & line.labels.keys():
            id = line.labels[span]
            if id == NIL or id in file.entities or id in linker.kb:
                continue
            if line.told is not None and id != line.told.get(span):
                raise NamesakeError(
                    f"{file.path} now has the id {id!r}, which {pipeline} lacks. Correct it, or "
                    "add that entity with `namesake kb add`."
                )
            lines[text] = replace(lines[text], unlearnt=lines[text].unlearnt - {span})
            unknown.add(id)
    if unknown:
        logger.warning(
            "%s lacks %d of the ids in %s, such as %r. Their answers wait until it has them.",
            *(pipeline, len(unknown), file.path, min(unknown)),
        )
    return replace(file, lines=lines)
