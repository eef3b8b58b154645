"""The entry points. Every spaCy user's first pipeline imports this, so it imports nothing more."""

from typing import Any

from spacy.language import Language

NOT_NAMES = ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"]


@Language.factory(
    "namesake_linker",
    requires=["doc.ents"],
    assigns=["token.ent_kb_id"],
    default_config={
        "preset": "default",
        "settings": {},
        "threshold": None,
        "labels_discard": NOT_NAMES,
        "overwrite": False,
        "spans_key": None,
        "device": None,
        "backend": "auto",
    },
    default_score_weights={
        "namesake_accuracy": 1.0,
        "namesake_precision": None,
        "namesake_recall": None,
        "namesake_f1": None,
        "namesake_familiar_wrong": None,
        "namesake_familiar_unlinked": None,
        "namesake_stranger_linked": None,
    },
)
def make_linker(
    nlp: Language,
    name: str,
    preset: str,
    settings: dict[str, Any],
    threshold: float | None,
    labels_discard: list[str],
    overwrite: bool,
    spans_key: str | None,
    device: str | None,
    backend: str,
) -> Any:
    from thinc.api import get_torch_default_device

    from ..encoding.base import Runtime
    from ..errors import NamesakeError
    from ..settings import PRESETS, Settings
    from .component import NamesakeLinker
    from .finder import adopt_finders

    # A path would be saved with the pipeline, which could then not be loaded without that file.
    if preset not in PRESETS:
        raise NamesakeError(
            f"There is no preset {preset!r}. Give one of {', '.join(PRESETS)}, and your own values "
            'as "settings".'
        )
    adopt_finders(nlp)
    return NamesakeLinker(
        nlp,
        name,
        Settings.load(preset).updated(settings).for_language(nlp.lang or "en"),
        threshold=threshold,
        labels_discard=labels_discard,
        overwrite=overwrite,
        spans_key=spans_key,
        runtime=Runtime(device or str(get_torch_default_device()), backend),
    )


@Language.factory(
    "namesake_finder",
    assigns=["doc.ents"],
    default_config={"linker": "namesake_linker", "label": "NAME"},
)
def make_finder(nlp: Language, name: str, linker: str, label: str) -> Any:
    from .finder import NamesakeFinder

    return NamesakeFinder(nlp, name, linker=linker, label=label)
