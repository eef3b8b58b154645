"""Link names in text to your own knowledge base.

spaCy finds the components by entry point, so `nlp.add_pipe("namesake_linker")` needs no import.
Names are imported when first used, which keeps that entry point and `--help` quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

_EXPORTS = {
    "Document": "records",
    "Entity": "records",
    "Explanation": "scoring.explanation",
    "Link": "records",
    "Linker": "linker",
    "Mention": "records",
    "NIL": "records",
    "NamesakeError": "errors",
    "NamesakeLinker": "pipeline.component",
    "Reason": "records",
    "Runtime": "encoding.base",
    "Settings": "settings",
    "adjust": "training.build",
    "audit": "curation.auditing",
    "build": "training.build",
    "calibrate": "training.build",
    "describe": "curation.overview",
    "discover": "curation.discovery",
    "evaluate": "evaluation.metrics",
    "learn": "training.build",
    "read_entities": "formats",
    "read_labelled": "formats",
    "render": "pipeline.rendering",
    "save": "pipeline.folders",
    "tune": "training.tuning",
    "write_labelled": "formats",
    "write_report": "evaluation.report",
}

if TYPE_CHECKING:
    from .curation.auditing import audit as audit
    from .curation.discovery import discover as discover
    from .curation.overview import describe as describe
    from .encoding.base import Runtime as Runtime
    from .errors import NamesakeError as NamesakeError
    from .evaluation.metrics import evaluate as evaluate
    from .evaluation.report import write_report as write_report
    from .formats import read_entities as read_entities
    from .formats import read_labelled as read_labelled
    from .formats import write_labelled as write_labelled
    from .linker import Linker as Linker
    from .pipeline.component import NamesakeLinker as NamesakeLinker
    from .pipeline.folders import save as save
    from .pipeline.rendering import render as render
    from .records import NIL as NIL
    from .records import Document as Document
    from .records import Entity as Entity
    from .records import Link as Link
    from .records import Mention as Mention
    from .records import Reason as Reason
    from .scoring.explanation import Explanation as Explanation
    from .settings import Settings as Settings
    from .training.build import adjust as adjust
    from .training.build import build as build
    from .training.build import calibrate as calibrate
    from .training.build import learn as learn
    from .training.tuning import tune as tune
else:
    __all__ = list(_EXPORTS)

    def __getattr__(name: str) -> Any:
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_EXPORTS[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
