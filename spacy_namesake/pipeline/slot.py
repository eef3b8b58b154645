"""A component's current linker: how it is saved, and how it reaches other processes."""

import multiprocessing.context
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import storage
from ..encoding.base import Runtime
from ..linker import Linker

_EMPTY = "no_kb"


class LinkerSlot:
    """Holds a linker or nothing. Reading needs no lock, as a linker never changes."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.linker: Linker | None = None
        self.lock = threading.Lock()
        """Held from reading `linker` to replacing it, so that no edit is lost."""
        self._mapped: tuple[Linker, Path, str] | None = None

    def to_disk(self, path: Path) -> None:
        path.mkdir(parents=True, exist_ok=True)
        if linker := self.linker:
            storage.write_folder(path, linker.settings.model_dump(), linker.arrays())
            (path / _EMPTY).unlink(missing_ok=True)
        else:
            (path / _EMPTY).touch()
            for file in (path / storage.MANIFEST, *path.glob("*.????????.npy")):
                file.unlink(missing_ok=True)

    def from_disk(self, path: Path) -> None:
        if (path / _EMPTY).exists() and not (path / storage.MANIFEST).exists():
            self.linker = None
            return
        stored = storage.read_folder(path)
        self.linker = Linker.restore(stored, self.runtime)
        self._mapped = self.linker, path.resolve(), stored.fingerprint

    def to_bytes(self) -> bytes:
        linker = self.linker
        return storage.to_bytes(linker.settings.model_dump(), linker.arrays()) if linker else b""

    def from_bytes(self, data: bytes) -> None:
        self.linker = Linker.restore(storage.from_bytes(data), self.runtime) if data else None

    def __reduce__(self) -> tuple[Callable[..., "LinkerSlot"], tuple[Any, ...]]:
        """A worker that is being spawned maps the same files, in place of getting a copy."""
        if self._mapped and multiprocessing.context.get_spawning_popen():
            linker, path, fingerprint = self._mapped
            if linker is self.linker and storage.fingerprint(path) == fingerprint:
                return _restored, (self.runtime, path)
        return _restored, (self.runtime, self.to_bytes())


def _restored(runtime: Runtime, source: Path | bytes) -> LinkerSlot:
    slot = LinkerSlot(runtime)
    if isinstance(source, Path):
        slot.from_disk(source)
    else:
        slot.from_bytes(source)
    return slot
