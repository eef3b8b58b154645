"""Run the Namesakes paper's evaluation on its own data: Entities against News and Backlinks."""

from argparse import ArgumentParser
from pathlib import Path

from spacy_namesake import NIL, Settings, read_labelled

from ..corpora import labelled_only, relabelled
from .bench import Bench
from .labels import every_match
from .results import run_script
from .sweeps import Study, run


def study_of(entities: Path, news: Path, backlinks: Path) -> Study:
    pages, in_news, linked = (
        read_labelled(path, format=f"namesakes-{part}").documents
        for part, path in (("entities", entities), ("news", news), ("backlinks", backlinks))
    )
    # The paper evaluates on links to the pages of Entities. Any other link is only context.
    ids = {page.id for page in pages}
    linked = labelled_only(linked, ids)
    others = relabelled(pages, lambda _, m: None if m.entity else NIL)
    return Study(pages, {"News": in_news, "Backlinks": linked}, others, [*map(every_match, pages)])


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(description=__doc__)
    for part in ("entities", "news", "backlinks"):
        parser.add_argument(part, type=Path, help="from doi.org/10.6084/m9.figshare.17009105.v1")
    parser.add_argument("--encoder", default=Settings.load("paper").encoder.name)
    parser.add_argument("--output", type=Path, default=Path("output/namesakes/results"))
    options = parser.parse_args(arguments)
    study = study_of(options.entities, options.news, options.backlinks)
    run([study], {options.encoder: Bench(options.encoder)}, options.output)


if __name__ == "__main__":
    run_script(main)
