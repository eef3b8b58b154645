"""KBs of one entity: are its own mentions linked, and are its namesakes' refused?

python -m benchmarks.small_kbs CORPORA/wiki CORPORA/senses [--examples 5] [--kbs 10]
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spacy_namesake import Document, Mention, Settings, build

from .commands import corpus_parser, table
from .corpora import Corpus

_FEWEST_QUERIES = 3
_MOST_QUERIES = 20

Occurrence = tuple[Document, Mention]


def trials(
    corpus: Corpus, split: str, examples: int
) -> Iterator[tuple[list[Document], list[Occurrence], list[Occurrence]]]:
    """For each entity that has enough of all three: examples, own mentions, and namesakes'."""
    rng = random.Random(0)
    training: dict[str, dict[str, Occurrence]] = defaultdict(dict)
    for document in corpus.read("train"):
        for mention in filter(lambda mention: mention.is_example, document.mentions):
            training[mention.entity or ""].setdefault(document.id, (document, mention))
    queries = [(d, m) for d in corpus.read(split) for m in d.mentions if m.entity]
    queries = rng.sample(queries, len(queries))

    for entity in rng.sample(sorted(training), len(training)):
        chosen = list(training[entity].values())[:examples]
        names = {document.name(mention) for document, mention in chosen}
        named = [(d, m) for d, m in queries if d.name(m) in names]
        own = [query for query in named if query[1].entity == entity][:_MOST_QUERIES]
        others = [query for query in named if query[1].entity != entity][:_MOST_QUERIES]
        if len(chosen) == examples and min(len(own), len(others)) >= _FEWEST_QUERIES:
            yield _alone(chosen), own, others


def _alone(occurrences: list[Occurrence]) -> list[Document]:
    return [replace(document, mentions=(mention,)) for document, mention in occurrences]


def main() -> None:
    parser = corpus_parser(__doc__, split="test")
    parser.add_argument("--configs", nargs="+", default=["default", "fast"])
    parser.add_argument("--examples", type=int, default=5)
    parser.add_argument("--kbs", type=int, default=10, help="For each corpus.")
    arguments = parser.parse_args()

    rows = []
    for config in arguments.configs:
        for corpus in arguments.corpora:
            settings, shares = Settings.load(config).for_language(corpus.lang), []
            drawn = trials(corpus, arguments.split, arguments.examples)
            for _, (examples, *groups) in zip(range(arguments.kbs), drawn, strict=False):
                linker = build(examples, settings)[0]
                linked = (
                    [link.entity in linker.kb for (link,) in linker.link(_alone(g))] for g in groups
                )
                shares.append([np.mean(group) for group in linked])
            own, others = (100 * np.mean(shares, axis=0)).tolist()
            rows.append([config, corpus.name, len(shares), own, 100 - others])
    print(table(["config", "corpus", "KBs", "own mentions linked", "namesakes refused"], rows))


if __name__ == "__main__":
    main()
