"""What the benchmarks' commands share: their first arguments, and Markdown tables."""

import argparse
from collections.abc import Iterable, Sequence

from .corpora import Corpus

Row = Sequence[object]


def corpus_parser(description: str | None, split: str | None = None) -> argparse.ArgumentParser:
    """Takes corpora, and `--split` if there is a default for it."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", nargs="+", type=Corpus.parse, metavar="FOLDER[@LANG]")
    if split:
        parser.add_argument("--split", default=split, choices=("dev", "test"))
    return parser


def table(header: Sequence[str], rows: Iterable[Row]) -> str:
    """A Markdown table, with floats to one decimal and nothing for None."""
    return "\n".join([_line(header), "|---" * len(header) + "|", *map(_line, rows)])


def print_table(header: Sequence[str], rows: Iterable[Row]) -> None:
    """Print each row as it comes, as one can take minutes."""
    print(table(header, []), flush=True)
    for row in rows:
        print(_line(row), flush=True)


def _line(cells: Row) -> str:
    texts = ("" if c is None else f"{c:,.1f}" if isinstance(c, float) else str(c) for c in cells)
    return f"| {' | '.join(texts)} |"
