"""Write files so that a fault leaves the old contents or the new ones, whole."""

import ctypes
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import NamesakeError


@contextmanager
def replacing_file(path: str | Path) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` if the block ends without an error.

    Missing folders are made. A pipe or a device is written to directly.
    """
    path = Path(path)
    if path.is_dir():
        raise NamesakeError(f"{path} is a folder. Name a file to write.")
    if _is_stream(path):
        with path.open("ab") as stream:
            yield stream
        return

    target = path.resolve()  # A symbolic link keeps pointing at the file.
    temporary = target.with_name(f".namesake-{secrets.token_hex(8)}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = temporary.open("xb")
    except OSError as error:
        raise NamesakeError(
            f"Cannot write {path}: {error.strerror}. Choose another place for it."
        ) from error
    try:
        with file:
            if target.exists():
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def refuse_overwrite(output: str | Path | None, *inputs: str | Path | None) -> None:
    """Raise if replacing `output` would destroy an input, or a part of one.

    None stands for an option that was not given.
    """
    if output is None or not Path(output).exists() or _is_stream(Path(output)):
        return
    for source in inputs:
        if source is None or not Path(source).exists():
            continue
        if _holds(Path(output), Path(source)) or _holds(Path(source), Path(output)):
            raise NamesakeError(
                f"Writing {output} would overwrite the input {source}. Choose another output."
            )


def _holds(outer: Path, inner: Path) -> bool:
    inner = inner.resolve()
    return any(place.exists() and outer.samefile(place) for place in (inner, *inner.parents))


def _is_stream(path: Path) -> bool:
    # /dev/stdout looks like a regular file when the shell has redirected it to one.
    if path.parent in (Path("/dev"), Path("/dev/fd")):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def replacing_folder(path: str | Path) -> Iterator[Path]:
    """Give an empty folder that takes the place of `path` if the block ends without an error."""
    target = Path(path).resolve()
    temporary = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    temporary.mkdir(parents=True)
    try:
        yield temporary
        for file in temporary.rglob("*"):
            if file.is_file():
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
            _exchange(temporary, target)
        else:
            temporary.rename(target)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def _exchange(new: Path, old: Path) -> None:
    """Swap two folders: in one step on Linux and macOS, and elsewhere by way of a third name."""
    names, swap, here = (os.fsencode(new), os.fsencode(old)), 2, -100
    libc = ctypes.CDLL(None) if os.name == "posix" else None
    if (
        libc
        and hasattr(libc, "renameat2")
        and libc.renameat2(here, names[0], here, names[1], swap) == 0
    ):
        return
    if libc and hasattr(libc, "renamex_np") and libc.renamex_np(*names, swap) == 0:
        return
    aside = new.with_suffix(".old")
    old.rename(aside)
    try:
        new.rename(old)
    except OSError:
        aside.rename(old)
        raise
    aside.rename(new)
