"""Write files and folders so that a fault leaves the old contents or the new ones, whole.

A writer locks its target and works on a hidden scratch copy beside it. The scratch names follow
from the target's, so whatever a killed writer leaves is removed by the next one.
"""

import ctypes
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from ..errors import NamesakeError

SCRATCH_PREFIX = ".namesake-"

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2

_Hook = Callable[[Path], AbstractContextManager[object]]
_hooks: ContextVar[dict[Path, _Hook]] = ContextVar("hooks")


class WriteError(NamesakeError, OSError):
    """The system refused a write. The target is as it was."""


@contextmanager
def replacing_file(path: str | Path) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` if the block ends without an error.

    Missing folders are made. A pipe or a device is written to directly.
    """
    path = Path(path)
    if path.is_dir():
        raise NamesakeError(f"{path} is a folder. Name a file to write.")
    if is_stream(path):
        with naming_failure(path), path.open("ab") as stream:
            yield stream
        return

    with locked(path) as target:
        new = _scratch(target, "new")
        with new.open("xb") as file:
            if target.exists():
                shutil.copymode(target, new)
            yield file
        sync(new)
        with _hooks.get({}).get(target, nullcontext)(new):
            new.replace(target)
            sync(target.parent)


@contextmanager
def around_rename(path: Path, hook: _Hook) -> Iterator[None]:
    """In this block, `replacing_file(path)` renames its finished file inside `hook(that file)`."""
    token = _hooks.set({**_hooks.get({}), path.resolve(): hook})
    try:
        yield
    finally:
        _hooks.reset(token)


@contextmanager
def replacing_folder(path: str | Path) -> Iterator[Path]:
    """Give an empty folder that takes the place of `path` if the block ends without an error."""
    with locked(path) as target:
        new = _scratch(target, "new")
        new.mkdir()
        if target.exists():
            shutil.copymode(target, new)
        yield new
        for written in (*new.rglob("*"), new):
            sync(written)
        if not (target.exists() and _exchange(new, target)):
            if target.exists():
                target.rename(_scratch(target, "old"))
            new.rename(target)
        sync(target.parent)


@contextmanager
def locked(path: str | Path) -> Iterator[Path]:
    """Wait for other writers of `path`, and give its real place. Symbolic links stay links."""
    from filelock import FileLock  # Slow to import, and `--help` never needs it.

    target = Path(path).resolve()
    lock = _scratch(target, "lock")
    with naming_failure(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(lock):
            try:
                _tidy(target)
                yield target
            finally:
                _tidy(target)
                # filelock notices when a file that it waited for is gone. On Windows this fails,
                # and filelock removes the file itself.
                with suppress(OSError):
                    lock.unlink()


@contextmanager
def naming_failure(path: str | Path) -> Iterator[None]:
    """Say which file the system refused to write, as its own errors may not."""
    try:
        yield
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        raise
    except OSError as error:
        cause = error.__cause__ if isinstance(error, WriteError) else error
        raise WriteError(
            f"Cannot write {path}: {getattr(cause, 'strerror', None) or cause}. Whatever was there "
            "is unchanged. Make room, or choose another place."
        ) from cause


def recover(path: Path) -> None:
    """Put back a folder whose writer was killed between two renames."""
    if not path.exists() and _scratch(path.resolve(), "old").exists():
        with locked(path):
            pass


def refuse_overwrite(output: str | Path | None, *inputs: str | Path | None) -> None:
    """Raise if replacing `output` would destroy an input, or a part of one.

    None or an empty string stands for an option that was not given.
    """
    if output is None or not Path(output).exists() or is_stream(Path(output)):
        return
    for source in inputs:
        if not source or not Path(source).exists():
            continue
        if _holds(Path(output), Path(source)) or _holds(Path(source), Path(output)):
            raise NamesakeError(
                f"Writing {output} would overwrite the input {source}. Choose another output."
            )


def is_stream(path: Path) -> bool:
    """Whether `path` is a pipe or a device, which can be neither replaced nor read twice."""
    # /dev/stdout looks like a regular file when the shell has redirected it to one.
    if path.parent in (Path("/dev"), Path("/dev/fd")):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


def _holds(outer: Path, inner: Path) -> bool:
    inner = inner.resolve()
    return any(place.exists() and outer.samefile(place) for place in (inner, *inner.parents))


def _scratch(target: Path, kind: str) -> Path:
    """The name is cut short, as the target's own may already be as long as is allowed."""
    name = target.name[:40]
    if name != target.name:
        name += f"{zlib.crc32(os.fsencode(target.name)):08x}"
    return target.with_name(f"{SCRATCH_PREFIX}{name}.{kind}")


def _tidy(target: Path) -> None:
    new, old = _scratch(target, "new"), _scratch(target, "old")
    if old.exists() and not target.exists():
        old.rename(target)
    for scratch in (new, old):
        if scratch.is_dir():
            shutil.rmtree(scratch, ignore_errors=True)
        else:
            scratch.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Wait for the disk, or after a power cut a rename could be there without its data."""
    is_file = path.is_file()
    # Windows and some network file systems cannot sync a folder.
    with suppress(PermissionError) if is_file else suppress(OSError):
        descriptor = os.open(path, os.O_RDWR if is_file else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, if the system and the file system can: Linux and macOS."""
    if os.name != "posix":
        return False
    libc, one, other = ctypes.CDLL(None), os.fsencode(first), os.fsencode(second)
    if hasattr(libc, "renameat2"):
        return libc.renameat2(_AT_FDCWD, one, _AT_FDCWD, other, _RENAME_EXCHANGE) == 0
    return hasattr(libc, "renamex_np") and libc.renamex_np(one, other, _RENAME_EXCHANGE) == 0
