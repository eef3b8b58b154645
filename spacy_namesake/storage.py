"""The saved form of a linker: named arrays beside a JSON manifest, in a folder or as bytes.

A file's name holds its checksum, so a save never alters a file that the old manifest needs, and
replacing the manifest is the one step that makes it take effect.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .atomic import replacing_file
from .columns import Array
from .errors import NamesakeError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

# Reading more than this at every start would undo the gain from memory-mapping.
_ALWAYS_VERIFIED_BYTES = 1 << 30
_REMEDY = "Restore the pipeline from a copy, or build it again."


@dataclass(frozen=True)
class Stored:
    settings: Mapping[str, Any]
    arrays: Mapping[str, Array]
    fingerprint: str
    """Changes whenever anything that is stored does."""


def write_folder(
    path: Path, settings: Mapping[str, Any], arrays: Iterable[tuple[str, Array]]
) -> None:
    checksums = {}
    for name, array in arrays:
        checksums[name] = _checksum(array)
        file = path / _file_name(name, checksums[name])
        if not _holds(file, checksums[name]):
            with replacing_file(file) as stream:
                np.save(stream, array, allow_pickle=False)
    with replacing_file(path / MANIFEST) as stream:
        stream.write(_manifest(settings, checksums))

    current = {_file_name(*entry) for entry in checksums.items()}
    for file in (*path.glob("*.????????.npy"), *path.glob(".namesake-*.tmp")):
        if file.name not in current:
            with suppress(PermissionError):  # Windows keeps a mapped file. The next save gets it.
                file.unlink()


def read_folder(path: Path, *, verify_all: bool = False) -> Stored:
    """Map the arrays into memory. Of a very large KB, only the smaller ones are verified."""
    if not (path / MANIFEST).is_file():
        raise NamesakeError(f"{path} has no {MANIFEST}, so it is not a saved linker. {_REMEDY}")
    data = (path / MANIFEST).read_bytes()
    manifest = _parse(data, path / MANIFEST)
    try:
        arrays = {
            name: _map(path / _file_name(name, checksum))
            for name, checksum in manifest["arrays"].items()
        }
    except NamesakeError:
        if (path / MANIFEST).read_bytes() == data:
            raise
        return read_folder(path, verify_all=verify_all)  # An edit landed meanwhile.

    read = 0
    for name in sorted(arrays, key=lambda name: (name != "encoder.model", arrays[name].nbytes)):
        read += arrays[name].nbytes
        checksum = manifest["arrays"][name]
        if (verify_all or read <= _ALWAYS_VERIFIED_BYTES) and _checksum(arrays[name]) != checksum:
            raise _damaged(path / _file_name(name, checksum), "was altered")
    return Stored(manifest["settings"], arrays, manifest["fingerprint"])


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
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise NamesakeError(f"The linker's bytes are truncated or altered. {_REMEDY}") from error
    parsed = _parse(manifest, Path(MANIFEST))
    return Stored(parsed["settings"], arrays, parsed["fingerprint"])


def _manifest(settings: Mapping[str, Any], checksums: Mapping[str, str]) -> bytes:
    content = {"format_version": FORMAT_VERSION, "settings": settings, "arrays": checksums}
    return json.dumps(content | {"fingerprint": _fingerprint(content)}, indent=1).encode()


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
    content = {key: value for key, value in manifest.items() if key != "fingerprint"}
    if manifest.get("fingerprint") != _fingerprint(content):
        raise _damaged(file, "was altered")
    return manifest


def _map(file: Path) -> Array:
    try:
        return np.asarray(np.lib.format.open_memmap(file, mode="r"))
    except FileNotFoundError as error:
        raise _damaged(file, "is missing") from error
    except (ValueError, EOFError) as error:
        raise _damaged(file, "is truncated or altered") from error


def _holds(file: Path, checksum: str) -> bool:
    try:
        return _checksum(_map(file)) == checksum
    except NamesakeError:
        return False


def _damaged(file: Path, fault: str) -> NamesakeError:
    if file.name.startswith("encoder."):
        fault += ", or the KB was built with another encoder"
    return NamesakeError(f"{file} {fault}. {_REMEDY}")


def _file_name(name: str, checksum: str) -> str:
    return f"{name}.{checksum}.npy"


def _checksum(array: Array) -> str:
    layout = zlib.crc32(f"{array.dtype.str}{array.shape}".encode())
    return f"{zlib.crc32(array.ravel().view(np.uint8).data, layout):08x}"


def _fingerprint(content: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
