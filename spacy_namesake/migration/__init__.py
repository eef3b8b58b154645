"""Bring what an earlier release saved to the present format, as it is loaded."""

from dataclasses import replace

from ..kb.storage import FORMAT_VERSION, Stored


def upgraded(stored: Stored) -> Stored:
    if stored.version == FORMAT_VERSION:
        return stored
    from . import encoder, version_1, version_2

    earlier = version_1 if stored.version == 1 else version_2
    return replace(encoder.upgraded(earlier.upgraded(stored)), version=FORMAT_VERSION)
