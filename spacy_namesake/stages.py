"""The encoders and scorers that a config can choose. Each is imported only when it is chosen."""

from pkgutil import resolve_name

from .encoding.base import Encoder
from .scoring.base import Scorer
from .settings import Settings

_ENCODERS = {
    "none": "encoding.base:NoEncoder",
    "transformer": "encoding.transformer:TransformerEncoder",
    "arnn": "papers.arnn.encoder:ArnnEncoder",
}
_SCORERS = {
    "ranker": "scoring.ranker:Ranker",
    "threshold": "papers.threshold:ThresholdScorer",
    "arnn": "papers.arnn.scorer:ArnnScorer",
}


def encoder_class(settings: Settings) -> type[Encoder]:
    return resolve_name(f"spacy_namesake.{_ENCODERS[settings.encoder.kind]}")


def scorer_class(settings: Settings) -> type[Scorer]:
    return resolve_name(f"spacy_namesake.{_SCORERS[settings.scorer.kind]}")
