"""Ask whether the arnn score would help a ranker, by stacking the two within the dev split."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logit
from sklearn.model_selection import GroupKFold

from spacy_namesake import NIL, Settings, build, evaluate
from spacy_namesake.evaluation.metrics import Judged

from ..commands import corpus_parser, table
from ..corpora import Corpus
from .results import run_script

_FOLDS = 5
_SMALLEST = 1e-4
_PENALTY = 0.1


def choices(ranked: Sequence[Judged], by_arnn: Sequence[Judged]) -> tuple[np.ndarray, ...]:
    """Inputs in the shape (mentions, NIL and candidates, 3), which are there, and which is right.

    The inputs are being a candidate, the ranker's log odds against NIL, and those of arnn.
    """
    shape = len(ranked), 1 + max(len(judged.link.candidates) for judged in ranked)
    inputs, exists, is_right = np.zeros((*shape, 3)), np.zeros(shape, bool), np.zeros(shape, bool)
    for row, (judged, other) in enumerate(zip(ranked, by_arnn, strict=True)):
        scores, others = dict(judged.link.candidates), dict(other.link.candidates)
        nil = max(1 - sum(scores.values()), _SMALLEST)
        for place, (id, score) in enumerate(scores.items(), 1):
            second = np.clip(others.get(id, 0.5), _SMALLEST, 1 - _SMALLEST)
            inputs[row, place] = 1, np.log(max(score, _SMALLEST) / nil), logit(second)
        exists[row, : len(scores) + 1] = True
        is_right[row, : len(scores) + 1] = [id == judged.gold for id in (NIL, *scores)]
    return inputs, exists, is_right


def stacked_error(
    inputs: np.ndarray, exists: np.ndarray, is_right: np.ndarray, documents: Sequence[str]
) -> float:
    """In percent, of a softmax whose weights were fitted on other documents."""

    def log_probabilities(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return log_softmax(np.where(exists[rows], inputs[rows] @ weights, -np.inf), axis=1)

    def loss(weights: np.ndarray, rows: np.ndarray) -> float:
        return _PENALTY * weights @ weights - log_probabilities(weights, rows)[is_right[rows]].sum()

    right = 0
    for fitted, held_out in GroupKFold(_FOLDS).split(inputs, groups=documents):
        weights = minimize(loss, np.zeros(inputs.shape[2]), args=(fitted,)).x
        right += is_right[held_out, log_probabilities(weights, held_out).argmax(axis=1)].sum()
    return 100 - 100 * right / len(inputs)


def main(arguments: list[str] | None = None) -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--configs", nargs="+", default=["fast", "default"])
    parser.add_argument("--width", type=int, default=64, help="of the arnn network")
    options = parser.parse_args(arguments)

    def judge(corpus: Corpus, settings: Settings) -> Sequence[Judged]:
        linker, _ = build(corpus.read("train"), settings.for_language(corpus.lang))
        return evaluate(linker, corpus.read("dev")).judged

    rows = []
    for corpus in options.corpora:
        by_arnn = judge(corpus, Settings.load("arnn").updated({"arnn": {"width": options.width}}))
        documents = [judged.document.id for judged in by_arnn]
        for config in options.configs:
            inputs, *rest = choices(judge(corpus, Settings.load(config)), by_arnn)
            errors = [stacked_error(own, *rest, documents) for own in (inputs[..., :2], inputs)]
            rows.append([corpus.name, len(documents), config, *errors])
    print(table(["data", "mentions", "ranker", "error alone", "error with arnn"], rows))


if __name__ == "__main__":
    run_script(main)
