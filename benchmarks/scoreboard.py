"""The figures of accuracy and speed that a change is judged by, as Markdown tables.

    python -m benchmarks.scoreboard CORPORA --split dev --corpora journal wiki --configs fast

A corpus is a folder in CORPORA. One with `pairs.jsonl` is a list to screen `news.jsonl` with, and
the name cases are in the folder `names` beside CORPORA: neither of those has splits.
"""

import argparse
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy_namesake import NamesakeError, Settings

from . import accuracy, edits, name_cases, review, screening, speed
from .commands import Row, print_table
from .corpora import Corpus
from .pipelines import SETTINGS, Pipelines, can_build, linker_of

# The other corpora mark roles and pet names, or only some of a text's names, which no finder does.
_RAW_CORPORA = ("cables", "watchlist")


@dataclass(frozen=True)
class Scoreboard:
    """Each public method gives the rows of one table."""

    folder: Path
    corpora: Sequence[Corpus]
    configs: Sequence[str]
    settings: Sequence[str]
    split: str
    pipelines: Pipelines

    def accuracy(self) -> Iterator[Row]:
        for setting in self.settings:
            unlisted: dict[str, dict[str, float]] = {}
            for config, corpus in self._cases(setting, self.split):
                if setting != "raw" or corpus.name in _RAW_CORPORA:
                    nlp = self.pipelines.load(config, corpus, setting)
                    error, *rest = accuracy.headline(nlp, corpus, setting, self.split)
                    yield setting, corpus.name, config, error, *rest
                    if not corpus.has("entities"):
                        unlisted.setdefault(config, {})[corpus.name] = error
            for config, errors in unlisted.items():
                mean = statistics.mean(errors.values())
                yield setting, f"mean of {', '.join(errors)}", config, mean, None, None

    def additions(self) -> Iterator[Row]:
        for config, corpus in self._cases("texts", self.split):
            at_once = linker_of(self.pipelines.load(config, corpus, "texts"))
            yield corpus.name, config, *edits.added_later(config, at_once, corpus, self.split)

    def answers(self) -> Iterator[Row]:
        for config, corpus in self._cases("texts", "train"):
            linker = linker_of(self.pipelines.load(config, corpus, "texts"))
            yield corpus.name, config, *edits.learnt_with_a_batch(linker, corpus, self.split)

    def screening(self) -> Iterator[Row]:
        for setting in ("list", "raw"):
            for config, corpus in self._cases(setting, "pairs"):
                nlp = self.pipelines.load(config, corpus, setting)
                yield setting, corpus.name, config, *screening.screening_figures(nlp, corpus)

    def names(self) -> Iterator[Row]:
        for path in sorted((self.folder.resolve().parent / "names").glob("*.jsonl")):
            for config in self.configs:
                yield path.name, config, *name_cases.case_figures(config, path)

    def review(self) -> Iterator[Row]:
        for config, corpus in self._cases("texts", self.split):
            linker = linker_of(self.pipelines.load(config, corpus, "texts")).core
            yield corpus.name, config, *review.judged_errors(linker, corpus, self.split)

    def linking_speed(self) -> Iterator[Row]:
        corpora = [c for c in self.corpora if c.has("train") and not c.has("entities")]
        return speed.linking_rows(self.pipelines, corpora, self.configs, self.split)

    def screening_speed(self) -> Iterator[Row]:
        corpora = [corpus for corpus in self.corpora if corpus.has("pairs")]
        return speed.screening_rows(self.pipelines, corpora, self.configs)

    def _cases(self, setting: str, file: str) -> Iterator[tuple[str, Corpus]]:
        """The configs and corpora that can be built in this setting, and have this file."""
        for corpus in self.corpora:
            for config in self.configs:
                if corpus.has(file) and can_build(config, corpus, setting):
                    yield config, corpus


_CASE = "Corpus", "Config"
PARTS = {
    "accuracy": [
        ("Accuracy on {split}, %", ("Setting", *_CASE, *accuracy.HEADLINE), Scoreboard.accuracy)
    ],
    "edits": [
        ("Entities added later, on {split}", (*_CASE, *edits.ADDED), Scoreboard.additions),
        ("Answers with a batch of texts, on {split}", (*_CASE, *edits.LEARNT), Scoreboard.answers),
    ],
    "screening": [
        ("Screening raw news", ("Setting", *_CASE, *screening.COLUMNS), Scoreboard.screening)
    ],
    "names": [("Name cases", ("File", "Config", *name_cases.COLUMNS), Scoreboard.names)],
    "review": [
        ("Error on {split} with a perfect judge", (*_CASE, *review.JUDGED), Scoreboard.review)
    ],
    "speed": [
        ("Speed of linking {split}", (*_CASE, *speed.LINKING), Scoreboard.linking_speed),
        ("Speed of screening raw news", (*_CASE, *speed.SCREENING), Scoreboard.screening_speed),
    ],
}
"""The title, the header and the rows of each part's tables."""


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("../shared/corpora"), metavar="CORPORA"
    )
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--corpora", nargs="+", metavar="NAME[@LANG]", help="if not all")
    parser.add_argument("--configs", nargs="+", default=["default", "fast"], help="or files")
    parser.add_argument("--parts", nargs="+", default=list(PARTS), choices=PARTS)
    parser.add_argument(
        "--settings", nargs="+", default=SETTINGS, choices=SETTINGS, help="of the part `accuracy`"
    )
    options = parser.parse_args(arguments)
    try:  # A slip in the last argument should not show only after an hour.
        corpora = _chosen(options.folder, options.corpora)
        for config in options.configs:
            Settings.load(config)
    except NamesakeError as error:
        parser.error(str(error))

    with tempfile.TemporaryDirectory() as scratch:
        choices = options.configs, options.settings, options.split
        board = Scoreboard(options.folder, corpora, *choices, Pipelines(Path(scratch)))
        for part in options.parts:
            for title, header, rows in PARTS[part]:
                print(f"## {title.format(split=options.split)}\n")
                print_table(header, rows(board))
                print()


def _chosen(folder: Path, names: Sequence[str] | None) -> list[Corpus]:
    files = [*folder.glob("*/test.jsonl"), *folder.glob("*/pairs.jsonl")]
    present = sorted({file.parent.name for file in files})
    if not present:
        raise NamesakeError(
            f"{folder} holds no corpus. Give the folder that has a folder for each."
        )
    corpora = [Corpus.parse(name, folder) for name in names or present]
    if absent := [corpus.name for corpus in corpora if corpus.name not in present]:
        raise NamesakeError(f"{folder} has no corpus {absent[0]!r}. It has {', '.join(present)}.")
    return corpora


if __name__ == "__main__":
    main()
