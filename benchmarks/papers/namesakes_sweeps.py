"""Run the Namesakes paper's experiments: the KB is from train, and the mentions are from test."""

from pathlib import Path

from spacy_namesake import Settings

from ..commands import corpus_parser
from ..corpora import Corpus
from .bench import Bench
from .labels import any_bearer, at_least, every_match, not_in
from .results import run_script
from .sweeps import MIN_MENTIONS, Study, run


def study_of(corpus: Corpus) -> Study:
    """Wrong mentions come from dev, and from the entities that are too small for the KB."""
    train = corpus.read("train")
    impostors, large = [*corpus.read("dev"), *train], at_least(train, MIN_MENTIONS)
    careless = [*map(every_match, train), *any_bearer(not_in(impostors, large), large)]
    return Study(train, {corpus.name: corpus.read("test")}, impostors, careless)


def main(arguments: list[str] | None = None) -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--encoder", default=Settings.load("paper").encoder.name)
    parser.add_argument("--tuned", help="the same after `namesake tune`: used, and compared")
    parser.add_argument("--output", type=Path, default=Path("output/experiments/namesakes"))
    options = parser.parse_args(arguments)
    studies = [study_of(corpus) for corpus in options.corpora]
    encoders = {"untuned": options.encoder, "tuned": options.tuned}
    run(studies, {kind: Bench(name) for kind, name in encoders.items() if name}, options.output)


if __name__ == "__main__":
    run_script(main)
