"""Keep a command from overwriting an output that somebody has edited.

A receipt holds the checksum of what was written, so a file with another checksum was edited. While
a file is being replaced its receipt accepts the old checksum too, as a kill may leave either.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import NamesakeError
from .atomic import around_rename, is_stream, replacing_file

RECEIPTS = ".receipts"

_LONGEST_NAME = 250
"""In bytes. File systems allow 255, and a receipt's name has `.json` added."""


class EditedError(NamesakeError):
    """An output was left as it is, because it may hold somebody's work."""


class Guard:
    """Watches one output of `command`. None, `-` and streams need no watching.

    A file with no receipt from that command is refused, unless `replaces_unknown`.
    `root` is the output folder, if there is one, and keeps the receipts of all below it.
    `is_spent` is asked about a file that would be refused, and tells if its answers are learnt.
    """

    def __init__(
        self,
        path: str | Path | None,
        command: str,
        *,
        root: Path | None = None,
        replaces_unknown: bool = False,
        is_spent: Callable[[], bool] | None = None,
        discard_edits: bool = False,
    ) -> None:
        self.path = Path(path or "-")
        self._command = command
        self._replaces_unknown = replaces_unknown
        self._is_spent = is_spent
        self._discard_edits = discard_edits
        self._is_stream = self.path == Path("-") or is_stream(self.path)
        self._spent_checksum = ""
        self.receipt_file = _receipt_file(self.path, root)

    def receipt(self) -> dict[str, Any] | None:
        return read_receipt(self.receipt_file)

    def check(self) -> None:
        """Raise an `EditedError` if the file may not be replaced."""
        self._replaceable()

    @contextmanager
    def writing(self, **notes: Any) -> Iterator[None]:
        """Check again when `replacing_file` is about to replace the file, and write the receipt."""
        with around_rename(self.path, lambda new: self._renaming(new, notes)):
            yield

    def add_notes(self, **notes: Any) -> None:
        """Put more in the receipt, for what is only known after the write."""
        self._save({**(self.receipt() or {}), **notes})

    def _replaceable(self) -> str | None:
        """Check the file. Give its checksum only if a rerun could replace it with no questions."""
        if self._is_stream or not has_content(self.path):
            return None
        found, receipt = checksum(self.path), self.receipt()
        if receipt is not None and not vouches_for(receipt, found):
            cause = "was edited after it was written"
        elif self._replaces_unknown or (receipt and command_of(receipt) == self._command):
            return found
        else:
            cause = f"is not known to be an output of `namesake {self._command}`"
        if self._discard_edits or found == self._spent_checksum:
            return None
        if self._is_spent and self._is_spent():
            self._spent_checksum = found
            return None
        remedy = "Move it"
        if self._is_spent:
            cause += ", and may hold answers that the pipeline has not learnt"
            remedy = "Give it to `namesake learn`, move it"
        raise EditedError(
            f"{self.path} {cause}. {remedy}, choose another output, or pass --discard-edits."
        )

    @contextmanager
    def _renaming(self, new: Path, notes: Mapping[str, Any]) -> Iterator[None]:
        old, earlier = self._replaceable(), self.receipt()
        receipt = {"command": self._command, "output": checksum(new), **notes}
        try:
            self._save(receipt | {"replaced": old} if old else receipt)
            yield
        except OSError:
            with suppress(OSError):
                self._restore(earlier)
            raise
        if old:
            with suppress(OSError):  # The output is in place, and its receipt accepts it.
                self._save(receipt)

    def _restore(self, receipt: Mapping[str, Any] | None) -> None:
        if receipt is not None:
            self._save(receipt)
        else:
            self.receipt_file.unlink(missing_ok=True)
            self.receipt_file.parent.rmdir()

    def _save(self, receipt: Mapping[str, Any]) -> None:
        with replacing_file(self.receipt_file) as file:
            file.write(json.dumps(receipt, indent=1).encode())


def read_receipt(file: Path) -> dict[str, Any] | None:
    """None if there is none. One that is damaged is empty, and so vouches for nothing."""
    try:
        receipt = json.loads(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError:
        return {}
    return receipt if isinstance(receipt, dict) else {}


def command_of(receipt: Mapping[str, Any]) -> str:
    """Only `link` wrote receipts before they named their command."""
    return receipt.get("command", "link")


def vouches_for(receipt: Mapping[str, Any], checksum: str) -> bool:
    return checksum in (receipt.get("output"), receipt.get("replaced"))


def has_content(path: Path) -> bool:
    """An empty file holds nobody's work."""
    return path.is_file() and path.stat().st_size > 0


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _receipt_file(path: Path, root: Path | None) -> Path:
    """A file keeps its one receipt, whether it is written alone or with a folder that holds it."""
    path = root.resolve() / path.relative_to(root) if root else path.resolve()
    name = os.fsencode(path.name)
    stem = path.name if len(name) <= _LONGEST_NAME else hashlib.sha256(name).hexdigest()
    places = {
        folder: folder / RECEIPTS / path.parent.relative_to(folder) / f"{stem}.json"
        for folder in path.parents
    }
    usual = places[root.resolve() if root else path.parent]
    return next(filter(os.path.isfile, places.values()), usual)
