"""Link each file of a folder to a file of its own, and skip what an earlier run finished.

A receipt says what an output was made from. It is written after the output and holds its checksum,
so a shard that a fault interrupted at any point is simply linked again.
"""

import hashlib
import json
import logging
from collections.abc import Container, Iterable
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from spacy.language import Language

from ..base.atomic import replacing_file
from ..base.progress import progress
from ..cluster.workers import connect, kept
from ..errors import NamesakeError
from ..formats import find_shards
from ..pipeline import folders
from ..pipeline.component import NamesakeLinker
from .rows import Options, Tally, link_file

_RECEIPTS = ".receipts"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """How to link. It is small, as every task carries it."""

    pipeline: str
    fingerprint: str
    threshold: float | None
    device: str | None
    options: Options

    @classmethod
    def of(
        cls,
        pipeline: str | Path,
        options: Options,
        *,
        threshold: float | None = None,
        device: str | None = None,
    ) -> Self:
        place = Path(pipeline).absolute() if Path(pipeline).exists() else pipeline
        return cls(str(place), folders.fingerprint(place), threshold, device, options)

    def load(self) -> tuple[Language, NamesakeLinker]:
        loaded = folders.load(self.pipeline, threshold=self.threshold, device=self.device)
        if folders.fingerprint(self.pipeline) != self.fingerprint:
            raise NamesakeError(
                f"{self.pipeline} changed during the run, or differs between machines. Run again."
            )
        return loaded


@dataclass(frozen=True)
class Outcome:
    """Of one shard, or of all."""

    tally: Tally
    linked_now: int = 0
    finished_earlier: int = 0

    def __str__(self) -> str:
        return (
            f"{self.tally} Shards linked now: {self.linked_now:,}. "
            f"Finished earlier: {self.finished_earlier:,}."
        )


_Result = tuple[Outcome | None, list[str]]
"""An outcome and the rows that were skipped, or None and the cause of a failure."""


def link_shards(job: Job, source: Path, output: Path, *, scheduler: str | None = None) -> Outcome:
    """With a scheduler, every worker has to see the pipeline and both folders at the same paths."""
    source, output = source.absolute(), output.absolute()
    shards = find_shards(source)
    _check_output(source, output)
    tasks = [(job, shard, output, name) for shard, name in shards.items()]
    with ExitStack() as stack:
        results: Iterable[tuple[int, _Result]] = enumerate(_link_shard(*task) for task in tasks)
        if scheduler:
            results = stack.enter_context(connect(scheduler)).run(_link_shard, tasks)
        (output / _RECEIPTS).mkdir(parents=True, exist_ok=True)
        _remove_orphans(output, set(shards.values()))
        outcomes = []
        for _, (outcome, faults) in progress(results, "Shards", len(tasks)):
            outcomes += [outcome] if outcome else []
            for fault in faults:
                logger.warning("%s %s", "Skipped" if outcome else "Failed:", fault)

    tally = Tally()
    for outcome in outcomes:
        tally.add(outcome.tally)
    total = Outcome(
        tally,
        sum(outcome.linked_now for outcome in outcomes),
        sum(outcome.finished_earlier for outcome in outcomes),
    )
    if failed := len(tasks) - len(outcomes):
        raise NamesakeError(
            f"{failed:,} of {len(tasks):,} shards failed, for the causes above. The others are "
            "finished, and a rerun skips them."
        )
    return total


def _check_output(source: Path, output: Path) -> None:
    if output.resolve().is_relative_to(source.resolve()):
        raise NamesakeError(f"{output} is inside the input {source}. Choose another output.")
    if output.is_file() or (any(output.glob("[!.]*")) and not (output / _RECEIPTS).is_dir()):
        raise NamesakeError(
            f"{output} exists and is not a folder that `namesake link` wrote. Choose another."
        )


def _remove_orphans(folder: Path, names: Container[Path]) -> None:
    """Remove the output of each shard that is gone, unless somebody has changed it since."""
    for receipt in list((folder / _RECEIPTS).rglob("*.json")):
        name = receipt.relative_to(folder / _RECEIPTS).with_suffix("")
        if name in names:
            continue
        if (output := folder / name).is_file():
            if _read_receipt(receipt).get("output") == _checksum(output):
                output.unlink()
                logger.info("Removed %s, as its input is gone.", output)
            else:
                logger.warning("Kept %s: its input is gone, but it was edited.", output)
        receipt.unlink()
        for parent in name.parents[:-1]:
            for place in (folder / parent, folder / _RECEIPTS / parent):
                with suppress(OSError):  # It still holds something.
                    place.rmdir()


def _read_receipt(file: Path) -> dict[str, Any]:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}


def _link_shard(job: Job, shard: Path, folder: Path, name: Path) -> _Result:
    if not shard.is_file():
        return None, [f"{shard} is gone, or a worker cannot see it. Use a shared file system."]
    output, receipt = folder / name, folder / _RECEIPTS / f"{name}.json"
    made_from = {
        "release": version("spacy-namesake"),
        "input": _checksum(shard),
        **{key: value for key, value in asdict(job).items() if key not in ("pipeline", "device")},
    }
    earlier = _read_receipt(receipt)
    is_current = earlier.get("made_from") == made_from and output.is_file()
    if is_current and earlier["output"] == _checksum(output):
        return Outcome(Tally(**earlier["tally"]), finished_earlier=1), []

    nlp, linker = kept(job, job.load)
    skipped: list[str] = []
    try:
        tally = link_file(nlp, linker, shard, output, job.options, skipped.append)
    except NamesakeError as error:
        return None, [str(error)]
    content = {"made_from": made_from, "output": _checksum(output), "tally": asdict(tally)}
    with replacing_file(receipt) as file:
        file.write(json.dumps(content, indent=1).encode())
    return Outcome(tally, linked_now=1), skipped


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
