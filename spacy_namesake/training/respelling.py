"""Other ways to write a name, and look-alikes of it, so that the ranker meets both."""

from collections.abc import Sequence

import numpy as np


def respell(name: str, others: Sequence[str], rng: np.random.Generator) -> tuple[str, bool]:
    """A changed name, and whether it still means the same. `others` lends strangers their words."""
    words = name.split() or [name]
    foreign = (others[int(rng.integers(len(others)))].split() or [""])[0]
    longest = max(words, key=len)
    same, different = [f"Dr. {name}", name.upper()], []
    if len(longest) > 4:
        at = rng.integers(1, len(longest) - 2)
        slips = [longest[at + 1] + longest[at], longest[at], longest[at] + longest[at : at + 2]]
        misspelt = longest[:at] + slips[rng.integers(len(slips))] + longest[at + 2 :]
        same += [name.replace(longest, misspelt)]
    if len(words) > 1:
        first, *middle, last = words
        initial = f"{first[0]}. {last}"
        inner = f"{first} {last}" if middle else f"{first} {foreign[:1]}. {last}"
        same += [initial, initial, inner, first, last, "".join(word[0] for word in words).upper()]
        if foreign[:1].casefold() not in (first[0].casefold(), last[0].casefold()):
            different += [f"{foreign} {last}", f"{first} {foreign}", f"{foreign[:1]}. {last}"] * 2
    if foreign not in words:
        different += [f"{name} {foreign}"]
    choice = rng.integers(len(same) + len(different))
    return (same + different)[choice], bool(choice < len(same))
