"""Link names in text to your own knowledge base.

spaCy finds the components by entry point, so `nlp.add_pipe("namesake_linker")` needs no import.
Names are imported when first used, which keeps that entry point and `--help` quick.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "Document": "records",
    "Entity": "records",
    "Explanation": "explanation",
    "Link": "records",
    "Linker": "linker",
    "Mention": "records",
    "NIL": "records",
    "NamesakeError": "errors",
    "NamesakeLinker": "pipeline.component",
    "Runtime": "encoding.base",
    "Settings": "settings",
    "adjust": "training.build",
    "build": "training.build",
    "calibrate": "training.build",
    "evaluate": "evaluation.metrics",
    "read_entities": "formats",
    "read_labelled": "formats",
    "tune": "training.tuning",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_EXPORTS[name]}", __name__), name)
