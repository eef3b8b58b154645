"""The saved form of a linker: named arrays beside a JSON manifest, in a folder or as bytes.

A file's name holds its checksum, so a save never alters a file that the old manifest needs, and
replacing the manifest is the one step that makes it take effect.
"""

import hashlib
import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from ..base.atomic import SCRATCH_PREFIX, naming_failure, replacing_file, sync
from ..base.columns import Array
from ..errors import NamesakeError

FORMAT_VERSION = 3
MANIFEST = "manifest.json"

# Reading more than this at every start would undo the gain from memory-mapping.
_VERIFIED_KB_BYTES = 1 << 28
# A map holds a file open. A linker has dozens, and macOS allows a process 256.
# Windows would not let a save replace a folder from which any program has a file mapped.
_SMALLEST_MAPPED_BYTES = math.inf if os.name == "nt" else 1 << 20
_ANY_ARRAY = f"*.{'[0-9a-f]' * 8}.npy"
_REMEDY = "Restore the pipeline from a copy, or build it again."


@dataclass(frozen=True)
class Stored:
    settings: Mapping[str, Any]
    arrays: Mapping[str, Array]
    fingerprint: str
    """Changes whenever anything that is stored does."""
    version: int
    pending: Mapping[str, Any] | None = None
    """Answers that the arrays do not have yet."""


def write_folder(
    path: Path, settings: Mapping[str, Any], arrays: Iterable[tuple[str, Array]]
) -> None:
    """Only the arrays that changed are written, so that an edit does not copy the encoder.

    Where others may write too, hold the folder's lock.
    """
    with naming_failure(path):
        path.mkdir(parents=True, exist_ok=True)
    try:
        checksums = {name: _write_array(path, name, array) for name, array in arrays}
        sync(path)
        with replacing_file(path / MANIFEST) as stream:
            stream.write(_manifest(settings, checksums))
    finally:
        _remove_unused(path)


def write_pending(path: Path, pending: Mapping[str, Any]) -> None:
    """Replace the pending answers. It takes far less time than writing the arrays."""
    manifest = _parse((path / MANIFEST).read_bytes(), path / MANIFEST)
    with replacing_file(path / MANIFEST) as stream:
        stream.write(_sealed(manifest | {"pending": pending}))


def clear_folder(path: Path) -> None:
    for file in (path / MANIFEST, *path.glob(_ANY_ARRAY)):
        file.unlink(missing_ok=True)


def read_folder(path: Path, *, verify_all: bool = False) -> Stored:
    """Map the arrays into memory. Of a very large KB, only the smaller ones are verified."""
    if not (path / MANIFEST).is_file():
        raise NamesakeError(f"{path} has no {MANIFEST}, so it is not a saved linker. {_REMEDY}")
    data = (path / MANIFEST).read_bytes()
    manifest = _parse(data, path / MANIFEST)
    files = {name: path / _file_name(name, crc) for name, crc in manifest["arrays"].items()}
    try:
        arrays = {name: _map(file) for name, file in files.items()}
    except NamesakeError:
        if (path / MANIFEST).read_bytes() == data:
            raise
        return read_folder(path, verify_all=verify_all)  # An edit landed meanwhile.

    allowance = _VERIFIED_KB_BYTES
    for name in sorted(arrays, key=lambda name: arrays[name].nbytes):
        is_kb = name.startswith(("kb.", "index.", "texts."))
        allowance -= is_kb * arrays[name].nbytes
        is_verified = verify_all or not is_kb or allowance >= 0
        if is_verified and _checksum(arrays[name]) != manifest["arrays"][name]:
            raise _damaged(files[name], "was altered")
    return _stored(manifest, arrays)


def fingerprint(path: Path) -> str | None:
    """That of the linker saved in a folder, without loading it. None if there is none."""
    file = path / MANIFEST
    return _parse(file.read_bytes(), file)["fingerprint"] if file.is_file() else None


def to_bytes(settings: Mapping[str, Any], arrays: Iterable[tuple[str, Array]]) -> bytes:
    """The same arrays and manifest, as an `.npz` archive."""
    named: dict[str, Any] = dict(arrays)
    manifest = _manifest(settings, {name: _checksum(array) for name, array in named.items()})
    buffer = io.BytesIO()
    np.savez(buffer, **named, manifest=np.frombuffer(manifest, np.uint8))
    return buffer.getvalue()


def from_bytes(data: bytes) -> Stored:
    try:
        arrays = dict(np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False))
        manifest = arrays.pop("manifest").tobytes()
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise NamesakeError(f"The linker's bytes are truncated or altered. {_REMEDY}") from error
    return _stored(_parse(manifest, Path(MANIFEST)), arrays)


def _stored(manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> Stored:
    version, pending = manifest["format_version"], manifest.get("pending")
    return Stored(manifest["settings"], arrays, manifest["fingerprint"], version, pending)


def _manifest(settings: Mapping[str, Any], checksums: Mapping[str, str]) -> bytes:
    return _sealed({"format_version": FORMAT_VERSION, "settings": settings, "arrays": checksums})


def _sealed(manifest: dict[str, Any]) -> bytes:
    return json.dumps(manifest | {"fingerprint": _fingerprint(manifest)}, indent=1).encode()


def _parse(data: bytes, file: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(data)
        is_newer = manifest["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(file, "is truncated or altered") from error
    if is_newer:
        raise NamesakeError(
            f"{file} has format version {manifest['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade spacy-namesake."
        )
    if manifest.get("fingerprint") != _fingerprint(manifest):
        raise _damaged(file, "was altered")
    return manifest


def _write_array(path: Path, name: str, array: Array) -> str:
    checksum = _checksum(array)
    file = path / _file_name(name, checksum)
    with suppress(NamesakeError):
        if _checksum(_map(file)) == checksum:
            return checksum
    with naming_failure(file):
        file.unlink(missing_ok=True)  # A damaged one, which another process may have mapped.
        with file.open("xb") as stream:
            # `np.save` would hide the cause of a failed write, such as a full disk.
            header = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
            np.lib.format.write_array_header_1_0(stream, header)
            stream.write(_as_bytes(array))
        sync(file)
    return checksum


def _remove_unused(path: Path) -> None:
    """Remove what the manifest does not need: of the old state, or of a save that failed."""
    try:
        checksums = _parse((path / MANIFEST).read_bytes(), path)["arrays"]
    except (OSError, NamesakeError):
        return
    used = {_file_name(*entry) for entry in checksums.items()}
    for file in (*path.glob(_ANY_ARRAY), *path.glob(f"{SCRATCH_PREFIX}*")):
        if file.name not in used:
            with suppress(PermissionError):  # Windows keeps an open file. The next save gets it.
                file.unlink()


def _map(file: Path) -> Array:
    try:
        array = np.asarray(np.lib.format.open_memmap(file, mode="r"))
    except FileNotFoundError as error:
        raise _damaged(file, "is missing") from error
    except (ValueError, EOFError, SyntaxError, TypeError, TokenError) as error:
        raise _damaged(file, "is truncated or altered") from error
    if array.nbytes < _SMALLEST_MAPPED_BYTES:
        array = array.copy()
        array.flags.writeable = False
    return array


def _damaged(file: Path, fault: str) -> NamesakeError:
    if file.name.startswith("encoder."):
        fault += ", or the KB was built with another encoder"
    return NamesakeError(f"{file} {fault}. {_REMEDY}")


def _file_name(name: str, checksum: str) -> str:
    return f"{name}.{checksum}.npy"


def _checksum(array: Array) -> str:
    layout = zlib.crc32(f"{array.dtype.str}{array.shape}".encode())
    return f"{zlib.crc32(_as_bytes(array), layout):08x}"


def _as_bytes(array: Array) -> memoryview:
    return array.ravel().view(np.uint8).data


def _fingerprint(manifest: Mapping[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "fingerprint"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
