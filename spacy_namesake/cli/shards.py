"""Link each file of a folder to a file of its own, and skip what an earlier run finished.

A shard's receipt also says what its output was made from. The tally is added to it last, so a shard
that a fault interrupted at any point is simply linked again.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Self

from spacy.language import Language

from ..base.progress import progress
from ..base.receipts import (
    RECEIPTS,
    EditedError,
    Guard,
    checksum,
    has_content,
    read_receipt,
    vouches_for,
)
from ..cluster.workers import connect, kept
from ..errors import NamesakeError
from ..formats import find_shards
from ..pipeline import folders
from ..pipeline.component import NamesakeLinker
from .rows import Options, Tally, link_file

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


@dataclass
class Outcome:
    """Of one shard, or of all."""

    tally: Tally = field(default_factory=Tally)
    linked_now: int = 0
    finished_earlier: int = 0
    failed: int = 0
    edited: list[Path] = field(default_factory=list)
    """The outputs that are out of date, and were kept."""

    def add(self, other: "Outcome") -> None:
        self.tally.add(other.tally)
        self.linked_now += other.linked_now
        self.finished_earlier += other.finished_earlier
        self.failed += other.failed
        self.edited += other.edited

    def __str__(self) -> str:
        return (
            f"{self.tally} Shards linked now: {self.linked_now:,}. "
            f"Finished earlier: {self.finished_earlier:,}."
        )


_Result = tuple[Outcome, list[str]]
"""An outcome, and the rows that were skipped or the cause of a failure."""


def link_shards(
    job: Job,
    source: Path,
    output: Path,
    *,
    scheduler: str | None = None,
    discard_edits: bool = False,
) -> Outcome:
    """With a scheduler, every worker has to see the pipeline and both folders at the same paths."""
    source, output = source.absolute(), output.absolute()
    shards = find_shards(source)
    _check_output(source, output)
    tasks = [(job, shard, output, name, discard_edits) for shard, name in shards.items()]
    total = Outcome()
    with ExitStack() as stack:
        results: Iterable[tuple[int, _Result]] = enumerate(_link_shard(*task) for task in tasks)
        if scheduler:
            results = stack.enter_context(connect(scheduler)).run(_link_shard, tasks)
        stack.enter_context(_claiming(output))
        _remove_orphans(output, shards.values())
        for _, (outcome, faults) in progress(results, "Shards", len(tasks)):
            total.add(outcome)
            for fault in faults:
                logger.warning("%s %s", "Failed:" if outcome.failed else "Skipped", fault)

    causes = []
    if total.failed:
        causes.append(f"{total.failed:,} of {len(tasks):,} shards failed, for the causes above.")
    if total.edited:
        causes.append(
            "These outputs were edited, or not written by `namesake link`, so they are kept and "
            f"their shards are not linked: {', '.join(map(str, sorted(total.edited)))}. "
            "Move them, or pass --discard-edits."
        )
    if causes:
        raise NamesakeError(" ".join([*causes, "The others are finished, and a rerun skips them."]))
    return total


def _check_output(source: Path, output: Path) -> None:
    if output.resolve().is_relative_to(source.resolve()):
        raise NamesakeError(f"{output} is inside the input {source}. Choose another output.")
    if output.is_file() or (any(output.glob("[!.]*")) and not (output / RECEIPTS).is_dir()):
        raise NamesakeError(
            f"{output} exists and is not a folder that `namesake link` wrote. Choose another."
        )


@contextmanager
def _claiming(folder: Path) -> Iterator[None]:
    """Mark the folder as ours before a kill can leave anything in it, unless it stays empty."""
    receipts = folder / RECEIPTS
    made = [place for place in (receipts, *receipts.parents) if not place.exists()]
    receipts.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        with suppress(OSError):  # It holds something.
            for place in () if any(folder.glob("[!.]*")) else made:
                place.rmdir()


def _remove_orphans(folder: Path, names: Iterable[Path]) -> None:
    """Remove the output of each shard that is gone, unless somebody has changed it since."""
    receipts = folder.resolve() / RECEIPTS
    current = {Guard(folder / name, "link", root=folder).receipt_file for name in names}
    for file in sorted(set(filter(Path.is_file, receipts.rglob("*.json"))) - current):
        receipt = read_receipt(file) or {}
        if "made_from" not in receipt:  # The output of another command, and not a shard's.
            continue
        name = file.relative_to(receipts).with_suffix("")
        if (output := folder / name).is_file():
            if vouches_for(receipt, checksum(output)):
                output.unlink()
                logger.info("Removed %s, as its input is gone.", output)
            else:
                logger.warning("Kept %s: its input is gone, but it was edited.", output)
        file.unlink()
        for parent in name.parents[:-1]:
            for place in (folder / parent, receipts / parent):
                with suppress(OSError):  # It still holds something.
                    place.rmdir()


def _link_shard(job: Job, shard: Path, folder: Path, name: Path, discard_edits: bool) -> _Result:
    if not shard.is_file():
        cause = f"{shard} is gone, or a worker cannot see it. Use a shared file system."
        return Outcome(failed=1), [cause]
    output = folder / name
    guard = Guard(output, "link", root=folder, discard_edits=discard_edits)
    made_from = {
        "release": version("spacy-namesake"),
        "input": checksum(shard),
        **{key: value for key, value in asdict(job).items() if key not in ("pipeline", "device")},
    }
    earlier = guard.receipt() or {}
    is_current = earlier.get("made_from") == made_from and "tally" in earlier and output.is_file()
    # Linking again would only undo the corrections that were made since.
    is_kept = has_content(output) and not discard_edits
    if is_current and (is_kept or vouches_for(earlier, checksum(output))):
        return Outcome(Tally(**earlier["tally"]), finished_earlier=1), []

    try:
        guard.check()
    except EditedError:
        return Outcome(edited=[output]), []
    nlp, linker = kept(job, job.load)
    skipped: list[str] = []
    try:
        with guard.writing(made_from=made_from):
            tally = link_file(nlp, linker, shard, output, job.options, skipped.append)
    except NamesakeError as error:
        return Outcome(failed=1), [str(error)]
    guard.add_notes(tally=asdict(tally))
    return Outcome(tally, linked_now=1), skipped
