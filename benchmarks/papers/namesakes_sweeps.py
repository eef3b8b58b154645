"""Run the Namesakes paper's experiments: the KB is from train, and the mentions are from test."""

from argparse import ArgumentParser
from pathlib import Path

from spacy_namesake import Settings

from ..corpora import Corpus
from .bench import Bench
from .labels import any_bearer, every_match
from .results import run_script
from .sweeps import Study, run


def study_of(corpus: Corpus) -> Study:
    """Dev supplies the wrong mentions, as the corpus marks none in its training texts."""
    train, dev = corpus.read("train"), corpus.read("dev")
    careless = [*map(every_match, train), *any_bearer(dev, train)]
    return Study(train, {corpus.name: corpus.read("test")}, dev, careless)


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Corpus.parse, metavar="CORPUS")
    parser.add_argument("--encoder", default=Settings.load("paper").encoder.name)
    parser.add_argument("--tuned", help="the same after `namesake tune`: used, and compared")
    parser.add_argument("--output", type=Path, default=Path("output/experiments/namesakes"))
    options = parser.parse_args(arguments)
    studies = [study_of(corpus) for corpus in options.corpora]
    encoders = {"untuned": options.encoder, "tuned": options.tuned}
    run(studies, {kind: Bench(name) for kind, name in encoders.items() if name}, options.output)


if __name__ == "__main__":
    run_script(main)
