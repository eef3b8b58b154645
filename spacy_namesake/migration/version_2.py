"""Format 2."""

from dataclasses import replace

from ..base.columns import Strings, flatten, unflatten
from ..kb.storage import Stored


def upgraded(stored: Stored) -> Stored:
    arrays = {name.replace(".glance.", ".static."): array for name, array in stored.arrays.items()}
    for name in ("scorer.lexical.features", "scorer.full.features"):
        if f"{name}.values" in arrays:
            features = unflatten(Strings, name, arrays).tolist()
            arrays |= flatten(Strings.of(f.replace("glance", "static") for f in features), name)
    return replace(stored, arrays=arrays)
