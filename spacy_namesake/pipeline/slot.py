"""A component's current linker: how it is saved, and how it reaches other processes."""

import multiprocessing.context
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import srsly

from ..base.atomic import locked, replacing_file
from ..base.columns import Array
from ..encoding.base import Runtime
from ..errors import NamesakeError
from ..kb import storage
from ..linker import Linker
from .journal import Journal

_EMPTY = "no_kb"
# `nlp.to_disk` overwrites these before it asks any component, so a refusal has to put them back.
_WRITTEN_FIRST = ("config.cfg", "meta.json", "tokenizer")
_COPIES = "spacy_files.msgpack"


class LinkerSlot:
    """Holds a linker or nothing. Reading needs no lock, as a linker never changes."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.linker: Linker | None = None
        self.journal = Journal()
        self.lock = threading.RLock()
        """Held from reading `linker` and `journal` to replacing them, so that no edit is lost."""
        self._seen: dict[Path, str | None] = {}
        """The fingerprint of each folder when it was last read or written."""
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
                storage.write_folder(path, self.linker.settings.model_dump(), self._arrays())
                (path / _EMPTY).unlink(missing_ok=True)
            else:
                (path / _EMPTY).touch()
                storage.clear_folder(path)
            self._seen[path.resolve()] = storage.fingerprint(path)

    def check_save(self, path: Path) -> None:
        """Refuse to replace what the folder has gained behind this slot's back."""
        try:
            found = storage.fingerprint(path)
        except NamesakeError:  # Saving again is the remedy for a damaged manifest.
            return
        if found is None or found in self._seen.values():
            return
        if path.resolve() in self._seen:
            raise NamesakeError(
                f"{path.parent} has changed since this program loaded or saved it, and saving "
                "would undo that. Load it again and repeat your edits, or save to another folder."
            )
        check_edits(path, self.journal)

    def note_moved(self, old: Path, new: Path) -> None:
        """The folder that this slot was saved to has another name now."""
        self._seen[new.resolve()] = self._seen.pop(old.resolve())

    def from_disk(self, path: Path) -> None:
        is_empty = (path / _EMPTY).exists() and not (path / storage.MANIFEST).exists()
        stored = None if is_empty else storage.read_folder(path)
        self._restore(stored)
        self._seen = {path.resolve(): stored.fingerprint if stored else None}
        if stored and self.linker:
            self._mapped = self.linker, path.resolve(), stored.fingerprint

    def to_bytes(self) -> bytes:
        with self.lock:
            if self.linker is None:
                return b""
            return storage.to_bytes(self.linker.settings.model_dump(), self._arrays())

    def from_bytes(self, data: bytes) -> None:
        self._restore(storage.from_bytes(data) if data else None)

    def __reduce__(self) -> tuple[Callable[..., "LinkerSlot"], tuple[Any, ...], dict[str, Any]]:
        """A worker that is being spawned maps the same files, in place of getting a copy."""
        state = {"_seen": self._seen}
        if self._mapped and multiprocessing.context.get_spawning_popen():
            linker, path, fingerprint = self._mapped
            if linker is self.linker and storage.fingerprint(path) == fingerprint:
                return _restored, (self.runtime, path), state
        return _restored, (self.runtime, self.to_bytes()), state

    def _arrays(self) -> Iterator[tuple[str, Array]]:
        assert self.linker
        yield from self.linker.arrays()
        yield from self.journal.arrays()

    def _restore(self, stored: storage.Stored | None) -> None:
        with self.lock:
            self.linker = Linker.restore(stored, self.runtime) if stored else None
            self.journal = _journal_in(stored) if stored else Journal()


def check_edits(path: Path, successor: Journal) -> None:
    """Refuse to replace the linker in a folder by one that lacks its edits."""
    try:
        stored = storage.read_folder(path)
    except NamesakeError:  # There is none, or it is damaged and has to be replaced.
        return
    if lost := _journal_in(stored).undone_by(successor):
        raise NamesakeError(
            f"{path.parent} has edits that its replacement lacks ({lost}). To keep them, make them "
            "in your input files too, or write to another folder and repeat them there. To lose "
            "them, pass --discard-edits, or in Python: save(nlp, path, discard_edits=True)."
        )


def _journal_in(stored: storage.Stored) -> Journal:
    return Journal.from_arrays(stored.arrays, stored.version)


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
