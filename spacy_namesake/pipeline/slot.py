"""A component's current linker: how it is saved, and how it reaches other processes."""

import multiprocessing.context
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..base.atomic import locked, replacing_file
from ..encoding.base import Runtime
from ..errors import NamesakeError
from ..kb import storage
from ..kb.journal import Journal
from ..kb.revision import Revision
from ..kb.statements import Statements, undone_edits
from ..kb.store import KnowledgeBase
from ..linker import Linker
from ..scoring.ranker import Ranker

_EMPTY = "no_kb"
# `nlp.to_disk` overwrites these before it asks any component, so a refusal has to put them back.
_WRITTEN_FIRST = ("config.cfg", "meta.json", "tokenizer")
_COPIES = "spacy_files.msgpack"


class _Seen(NamedTuple):
    """A folder, as it was when it was last read or written."""

    fingerprint: str | None
    journal: Journal


class LinkerSlot:
    """Holds a linker or nothing. Reading needs no lock, as a linker never changes."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.linker: Linker | None = None
        self.lock = threading.RLock()
        """Held from reading `linker` to replacing it, so that no edit is lost."""
        self._seen: dict[Path, _Seen] = {}
        self._mapped: tuple[Linker, Path, str] | None = None

    def to_disk(self, path: Path) -> None:
        with self.lock, locked(path):
            try:
                self.check_save(path)
            except NamesakeError:
                _restore_spacy_files(path)
                raise
            path.mkdir(exist_ok=True)
            _copy_spacy_files(path)
            if self.linker:
                storage.write_folder(path, self.linker.settings.model_dump(), self.linker.arrays())
                (path / _EMPTY).unlink(missing_ok=True)
            else:
                (path / _EMPTY).touch()
                storage.clear_folder(path)
            self._seen[path.resolve()] = _Seen(storage.fingerprint(path), self._journal)

    def write_pending(self, path: Path, revision: Revision) -> None:
        """Make whoever loads the folder that this linker is from get it with this revision."""
        with self.lock, locked(path):
            self.check_save(path)
            storage.write_pending(path, revision.to_json())
            self._seen[path.resolve()] = _Seen(storage.fingerprint(path), self._journal)

    def is_current(self, path: Path) -> bool:
        """Whether the folder that this linker is from is still as it was."""
        return self._seen[path.resolve()].fingerprint == storage.fingerprint(path)

    def check_save(self, path: Path) -> None:
        """Refuse to replace what the folder has and this linker lacks."""
        try:
            found = storage.fingerprint(path)
        except NamesakeError:  # Saving again is the remedy for a damaged manifest.
            return
        known = [seen.journal for seen in self._seen.values() if seen.fingerprint == found]
        if found is None or any(map(self._journal.continues, known)):
            return
        if path.resolve() in self._seen and not known:
            raise NamesakeError(
                f"{path.parent} has changed since this program loaded or saved it, and saving "
                "would undo that. Load it again and repeat your edits, or save to another folder."
            )
        check_edits(path, self.linker.kb if self.linker else Statements.of_inputs())

    def note_moved(self, old: Path, new: Path) -> None:
        """The folder that this slot was saved to has another name now."""
        self._seen[new.resolve()] = self._seen.pop(old.resolve())

    def from_disk(self, path: Path) -> None:
        is_empty = (path / _EMPTY).exists() and not (path / storage.MANIFEST).exists()
        stored = None if is_empty else storage.read_folder(path)
        with self.lock:
            self.linker = opened(stored, self.runtime) if stored else None
            self._seen = {
                path.resolve(): _Seen(stored.fingerprint if stored else None, self._journal)
            }
        if stored and self.linker:
            self._mapped = self.linker, path.resolve(), stored.fingerprint

    def to_bytes(self) -> bytes:
        with self.lock:
            if self.linker is None:
                return b""
            return storage.to_bytes(self.linker.settings.model_dump(), self.linker.arrays())

    def from_bytes(self, data: bytes) -> None:
        with self.lock:
            self.linker = opened(storage.from_bytes(data), self.runtime) if data else None

    def __reduce__(self) -> tuple[Callable[..., "LinkerSlot"], tuple[Any, ...], dict[str, Any]]:
        """A worker that is being spawned maps the same files, in place of getting a copy."""
        state = {"_seen": self._seen}
        if self._mapped and multiprocessing.context.get_spawning_popen():
            linker, path, fingerprint = self._mapped
            if linker is self.linker and storage.fingerprint(path) == fingerprint:
                return _restored, (self.runtime, path), state
        return _restored, (self.runtime, self.to_bytes()), state

    @property
    def _journal(self) -> Journal:
        return self.linker.kb.journal if self.linker else Journal.of()


def opened(stored: storage.Stored, runtime: Runtime) -> Linker:
    """An earlier release's ranker that no labels trained is fitted to its KB again."""
    linker = Linker.restore(stored, runtime)
    scorer, is_old = linker.scorer, stored.version < storage.FORMAT_VERSION
    if not (is_old and isinstance(scorer, Ranker) and not scorer.lexical.is_trained):
        return linker
    from ..training import ranker  # Nothing else that links needs the training code.

    return replace(linker, scorer=ranker.fit(linker))


def check_edits(path: Path, successor: KnowledgeBase | Statements) -> None:
    """Refuse to replace the linker in a folder by one that lacks its edits."""
    try:
        saved = Linker.restore(storage.read_folder(path), Runtime())
    except NamesakeError:  # There is none, or it is damaged and has to be replaced.
        return
    if lost := undone_edits(saved.kb, successor):
        raise NamesakeError(
            f"{path.parent} has edits that its replacement lacks ({lost}). To keep them, make them "
            "in your input files too, or write to another folder and repeat them there. To lose "
            "them, pass --discard-edits, or in Python: save(nlp, path, discard_edits=True)."
        )


def _copy_spacy_files(path: Path) -> None:
    files = (path.parent / name for name in _WRITTEN_FIRST)
    if copies := {file.name: file.read_bytes() for file in files if file.is_file()}:
        _write_if_different(path / _COPIES, srsly.msgpack_dumps(copies))


def _restore_spacy_files(path: Path) -> None:
    with suppress(FileNotFoundError):
        copies = srsly.msgpack_loads((path / _COPIES).read_bytes())
        for name in copies.keys() & _WRITTEN_FIRST:
            _write_if_different(path.parent / name, copies[name])


def _write_if_different(file: Path, data: bytes) -> None:
    if not file.is_file() or file.read_bytes() != data:
        with replacing_file(file) as stream:
            stream.write(data)


def _restored(runtime: Runtime, source: Path | bytes) -> LinkerSlot:
    slot = LinkerSlot(runtime)
    if isinstance(source, Path):
        slot.from_disk(source)
    else:
        slot.from_bytes(source)
    return slot
