"""The offices that a mention's titles give, and those that a description says its entity held."""

import re
from functools import lru_cache

from . import rules
from .parsing import Name
from .spelling import CACHED, fold

_WORDS = re.compile(r"[^\W\d_]+(?:['’]s)?|[,;:(]")


def offices_of(name: Name) -> frozenset[str]:
    return frozenset(name.titles) - rules.COURTESY_TITLES - rules.LESSER_TITLES


@lru_cache(CACHED)
def offices_in(description: str) -> tuple[frozenset[str], frozenset[str]]:
    """Those that it held, and those of which it was a deputy. An "aide to the King" has neither."""
    held, deputised = set(), set()
    words = ["", "", *_WORDS.findall(description.lower())]
    for second_last, last, word in zip(words, words[1:], words[2:], strict=False):
        if (title := rules.TITLES.get(word if word.isascii() else fold(word))) is None:
            continue
        if last in rules.LESSER_TITLES:
            deputised.add(title)
        elif (second_last if last == "the" else last) not in rules.BEFORE_ANOTHERS_TITLE:
            held.add(title)
    return frozenset(held), frozenset(deputised)
