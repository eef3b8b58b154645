"""Section 4 of the Namesakes paper. Each function yields the points of one figure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy_namesake import Linker, NamesakeError, adjust, evaluate

from ..pollution import pollution
from .bench import Bench
from .labels import Documents, at_least, at_most, not_in, sizes
from .results import Point, write_curves

EMBEDDINGS, MIN_MENTIONS = 4, 10
"""The paper's values, wherever they are not what is varied. T_L is the config's."""

_MINIMUMS = (2, 4, 6, 8, 10, 12)
_EMBEDDINGS = (2, 3, 4, 6, 10, 20, 40)
_THRESHOLDS = (0.7, 0.75, 0.8, 0.825, 0.85, 0.9, 0.95, 1.0, 1.05, 1.1)
_POLLUTION_SEEDS = 3


@dataclass(frozen=True)
class Study:
    train: Documents
    tests: Mapping[str, Documents]
    impostors: Documents
    """Where wrong mentions are drawn from."""
    careless: Documents
    """The training data of the very polluted KB."""

    def points(
        self, linker: Linker, series: str, x: float, threshold: float | None = None
    ) -> Iterator[Point]:
        for name, documents in self.tests.items():
            yield Point.of(name, series, x, evaluate(linker, documents, threshold=threshold))

    def with_minimums(self) -> Iterator[tuple[int, Documents]]:
        largest = max(sizes(self.train).values())
        return ((n, at_least(self.train, n)) for n in _MINIMUMS if n <= largest)


def minimum_mentions(study: Study, bench: Bench) -> Iterator[Point]:
    """Figures 1 and 2. An entity that falls short turns its test mentions into strangers."""
    for n, train in study.with_minimums():
        yield from study.points(bench.linker(train, embeddings=EMBEDDINGS), "at least", n)
    # The same entities throughout, which parts the number of mentions from who is a stranger.
    for n in (n for n in _MINIMUMS if n <= MIN_MENTIONS):
        linker = bench.linker(
            at_most(at_least(study.train, MIN_MENTIONS), n), embeddings=EMBEDDINGS
        )
        yield from study.points(linker, f"exactly (entities with {MIN_MENTIONS})", n)


def embeddings(study: Study, bench: Bench) -> Iterator[Point]:
    """Figures 3 and 4."""
    train = at_least(study.train, MIN_MENTIONS)
    for n in _EMBEDDINGS:
        yield from study.points(bench.linker(train, embeddings=n), "clean", n)


def threshold(study: Study, bench: Bench) -> Iterator[Point]:
    """Figures 5 and 6."""
    linker = bench.linker(at_least(study.train, MIN_MENTIONS), embeddings=EMBEDDINGS)
    for value in _THRESHOLDS:
        yield from study.points(linker, "clean", value, value)


def polluted(study: Study, bench: Bench) -> Iterator[Point]:
    """Figures 7 and 8, with a point for each draw of wrong mentions."""
    for n, train in study.with_minimums():
        yield from _as_is_and_adjusted(
            study, bench.linker(train, embeddings=EMBEDDINGS), "clean", n
        )
        for seed in range(_POLLUTION_SEEDS):
            documents = [*train, *pollution(train, not_in(study.impostors, train), seed)]
            linker = bench.linker(documents, embeddings=EMBEDDINGS)
            yield from _as_is_and_adjusted(study, linker, "polluted", n)


def very_polluted(study: Study, bench: Bench) -> Iterator[Point]:
    """Figures 9 to 12."""
    train = at_least(study.careless, MIN_MENTIONS, counted_in=study.train)
    for n in _EMBEDDINGS:
        yield from _as_is_and_adjusted(study, bench.linker(train, embeddings=n), "very polluted", n)


def tuning(study: Study, benches: Mapping[str, Bench]) -> Iterator[Point]:
    """The `paper` config's KB with each encoder. Tuning shifts the cosines, so T_L is varied."""
    for name, bench in benches.items():
        linker = adjust(bench.linker(at_least(study.train, 2), embeddings=EMBEDDINGS))
        for value in _THRESHOLDS:
            yield from study.points(linker, name, value, value)


def run(studies: Sequence[Study], benches: Mapping[str, Bench], output: Path) -> None:
    """Write every figure, by the last encoder. Two encoders are also compared."""
    for study in studies:
        if max(sizes(study.train).values(), default=0) < MIN_MENTIONS:
            raise NamesakeError(
                f"No entity in the training data for {', '.join(study.tests)} has the "
                f"{MIN_MENTIONS} mentions that the paper's figures ask for. Use a larger corpus."
            )
    *_, bench = benches.values()
    for sweep, axis in (
        (minimum_mentions, "mentions an entity"),
        (embeddings, "N_E"),
        (threshold, "T_L"),
        (polluted, "minimum mentions"),
        (very_polluted, "N_E"),
    ):
        points = [point for study in studies for point in sweep(study, bench)]
        write_curves(output / sweep.__name__, points, axis)
    if len(benches) > 1:
        points = [point for study in studies for point in tuning(study, benches)]
        write_curves(output / "tuning", points, "T_L")


def _as_is_and_adjusted(study: Study, linker: Linker, series: str, x: float) -> Iterator[Point]:
    yield from study.points(linker, series, x)
    yield from study.points(adjust(linker), f"{series}, adjusted", x)
