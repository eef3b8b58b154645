"""spaCy's string store gains every word that a pipeline reads. Only a few are the pipeline's."""

import json
from pathlib import Path

from spacy.kb import InMemoryLookupKB
from spacy.language import Language

from ..base.atomic import replacing_file

_STRINGS = "strings.json"


def write_own_strings(nlp: Language, folder: Path) -> None:
    """Give a saved pipeline the strings that it needs, in place of all those that it has seen.

    A tokenizer, a ruler or a trained component adds its own again when it is loaded.
    """
    store = nlp.vocab.strings
    own = {store[key] for key in getattr(nlp.vocab.vectors, "key2row", ()) if key in store}
    own.update(label for labels in nlp.pipe_labels.values() for label in labels)
    files = [folder / "vocab" / _STRINGS]
    for name, component in nlp.components:
        if isinstance(kb := getattr(component, "kb", None), InMemoryLookupKB):
            own.update(kb.get_entity_strings(), kb.get_alias_strings())
            files += (folder / name).rglob(_STRINGS)
    for file in files:
        with replacing_file(file) as stream:
            stream.write(json.dumps(sorted(own)).encode())
