"""What each kind of evidence is worth: the error when the ranker learns and links without it.

python -m benchmarks.evidence CORPORA/cables CORPORA/letters --setting texts
"""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from spacy_namesake.scoring import features, pairs
from spacy_namesake.scoring.features.declaration import NAME

from .commands import corpus_parser, table
from .pipelines import built, linker_of


@contextmanager
def hiding(kind: str) -> Iterator[None]:
    """Meanwhile the features of this kind are 0."""
    measured = pairs.measured

    def without(declared: list, evidence: object) -> np.ndarray:
        return measured(declared, evidence) * np.array([f.kind != kind for f in declared])

    with patch.object(pairs, "measured", without):
        yield


def main() -> None:
    parser = corpus_parser(__doc__, split="dev")
    parser.add_argument("--config", default="fast")
    parser.add_argument("--setting", default="labels", choices=("labels", "list", "texts"))
    arguments = parser.parse_args()
    declared = features.LEXICAL if arguments.config == "fast" else features.ALL
    rows = []
    for kind in ("nothing", *sorted({feature.kind for feature in declared} - {NAME})):
        errors = []
        for corpus in arguments.corpora:
            with hiding(kind):
                linker = linker_of(built(arguments.config, corpus, arguments.setting)).core
                errors.append(corpus.error(arguments.split, linker))
        rows.append([kind, *errors, float(np.mean(errors))])
    print(table(["without", *(corpus.name for corpus in arguments.corpora), "mean"], rows))


if __name__ == "__main__":
    main()
