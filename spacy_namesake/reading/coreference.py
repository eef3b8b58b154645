"""What a document says of its mentions' names, and which of them are likely to mean the same."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..base.columns import Array, Strings, unique_pairs
from ..names import Name, Namings, parse_name, vocabulary
from ..names.comparison import is_same_bearer
from ..names.spelling import plain_forms
from ..names.surroundings import Cue, guess_language, read_cues, titles_before
from ..text.batch import Batch
from .unmarked import unmarked_names

# In characters. A name that has not been used for so long may have a new bearer.
_LEADER_REACH = 6_000
_CHAIN_REACH = 800
# A full name is a rival to the nearest one unless it is this many times as far away.
_RIVAL_DISTANCE = 4
_RIVALS_TRIED = 4
# Readers expect the full name first, so one that comes later counts as this many times as far.
_LATER_DISTANCE = 3
_MOST_LOOKED_BACK = 100


class _Use(NamedTuple):
    """A name at a place in a document."""

    start: int
    text: str
    name: Name


_start = attrgetter("start")


def read_namings(batch: Batch, *, use_document: bool) -> tuple[Namings, Array]:
    """What the texts say of each mention's name, and each mention's chain.

    Chains are equal for the mentions of one document that are likely to mean the same.
    """
    names = [parse_name(text) for text in batch.names]
    languages, titles = [], []
    cues: list[int] = []
    for document in batch.documents:
        text = document.text
        language = guess_language(text) if document.mentions else ""
        for mention in document.mentions:
            is_full = names[len(cues)].is_full
            languages.append(language)
            titles.append(titles_before(text, mention.start))
            cues.append(0 if is_full else read_cues(text, mention.start, mention.end, language))

    leaders, chains = [""] * len(batch), np.arange(len(batch))
    if use_document:
        unmarked = unmarked_names(batch, [_is_short(name) for name in names], languages)
        firsts = np.searchsorted(batch.document, np.arange(len(batch.documents) + 1)).tolist()
        for place, (first, end) in enumerate(pairwise(firsts)):
            if end - first + len(unmarked[place]) < 2:
                continue
            rows = sorted(range(first, end), key=lambda row: batch.mentions[row].start)
            uses = [_Use(batch.mentions[row].start, batch.names[row], names[row]) for row in rows]
            others = [_Use(start, text, parse_name(text)) for start, text in unmarked[place]]
            antecedents = _Antecedents(uses, others, languages[first])
            for row, use in zip(rows, uses, strict=True):
                leaders[row], is_contested = antecedents.follow(use, titles[row], cues[row])
                if is_contested:
                    cues[row] |= Cue.CONTESTED.value
        chains = _chains(batch, names, leaders)
    namings = Namings(
        name=Strings.of(batch.names),
        leader=Strings.of(leaders),
        label=Strings.of(mention.label for mention in batch.mentions),
        title=Strings.of(titles),
        language=Strings.of(languages),
        cues=np.array(cues, np.uint8),
    )
    return namings, chains


class _Antecedents:
    """The names of one document. `follow` is asked about its mentions in order."""

    def __init__(self, marked: Sequence[_Use], unmarked: Sequence[_Use], language: str) -> None:
        self._language = language
        self._full_names: dict[str, list[_Use]] = defaultdict(list)
        self._other_names: dict[str, list[_Use]] = defaultdict(list)
        for use in sorted([*marked, *unmarked], key=_start) if unmarked else marked:
            name = use.name
            if not _is_short(name):
                for word in () if name.is_thing else name.surnames:
                    self._full_names[word.sound].append(use)
                for short in (name.words[0].sound, *(i.upper() for i in name.initials)):
                    self._other_names[short].append(use)
        self._last_followed: dict[str, _Use] = {}
        self._earlier: list[tuple[_Use, str]] = []

    def follow(self, use: _Use, title: str, cues: int) -> tuple[str, bool]:
        """The full name that a mention is short for, if any, and whether that has a rival."""
        name = use.name
        if name.is_abbreviated:
            return self._spelled_out(use), False
        leader, is_contested = "", False
        if self._other_names and _is_short(name):
            leader, is_contested = self._nearest(use, title, cues)
        self._earlier.append((use, leader or use.text))
        return leader, is_contested

    def _nearest(self, use: _Use, title: str, cues: int) -> tuple[str, bool]:
        name, word = use.name, use.name.surnames[0]
        options = self._full_names.get(word.sound) or self._others(name)
        if not options or (
            cues & Cue.LOCATIVE.value and vocabulary.is_place_or_date(word, self._language)
        ):
            return "", False
        place = bisect_left(options, use.start + 1, key=_start)
        near = options[max(place - _RIVALS_TRIED, 0) : place + _RIVALS_TRIED]
        sex = name.sex or (title and parse_name(f"{title} {use.text}").sex)
        near = [option for option in near if _may_lead(option.name, name, sex)]
        if not near:
            return "", False

        def distance(option: _Use) -> int:
            gap = use.start - option.start
            return gap if gap >= 0 else -gap * _LATER_DISTANCE

        best = min(near, key=distance)
        # Each use of the short form keeps the full name in mind.
        last = self._last_followed.get(best.text, best)
        if min(distance(best), distance(last)) > _LEADER_REACH:
            return "", False
        self._last_followed[best.text] = use
        reach = max(_RIVAL_DISTANCE * distance(best), _CHAIN_REACH)
        rivals = (option.text for option in near if distance(option) <= reach)
        return best.text, not all(is_same_bearer(best.text, rival) for rival in rivals)

    def _others(self, name: Name) -> Sequence[_Use]:
        """The full names of which it is the acronym, the first word, or an inflected surname."""
        word = name.surnames[0]
        if name.acronym and (spelled_out := self._other_names.get(name.acronym.upper())):
            return spelled_out
        if word.sound in self._other_names and not (name.is_full or vocabulary.is_place(word)):
            return self._other_names[word.sound]
        if self._language == "en":
            return ()
        forms = sorted(self._full_names.keys() & plain_forms(word, self._language))
        return self._full_names[forms[0]] if forms else ()

    def _spelled_out(self, use: _Use) -> str:
        """The last name before "B." whose first word or surname begins so."""
        short = use.name.words[0].plain
        for earlier, full_name in reversed(self._earlier[-_MOST_LOOKED_BACK:]):
            if use.start - earlier.start > _LEADER_REACH:
                break
            words = earlier.name.words[0], earlier.name.surnames[0]
            if words[0].plain.startswith(short) or words[1].plain.startswith(short):
                return full_name
        return ""


def _is_short(name: Name) -> bool:
    """As "Tolland" and "G. Tolland" are."""
    words = name.words
    return not name.is_full or (words[0].is_initial and all(w.is_initial for w in words[:-1]))


def _may_lead(full: Name, short: Name, sex: str) -> bool:
    if short.is_full and not full.words[0].plain.startswith(short.words[0].plain):
        return False
    if short.numbers - full.numbers:
        return False
    return not sex or (full.sex or vocabulary.sex_of(full.words[0])) in ("", sex)


def _chains(batch: Batch, names: Sequence[Name], leaders: Sequence[str]) -> Array:
    """Mentions of one name, or its short forms, chain while they follow each other closely."""
    numbers: dict[str, int] = {}
    wholes = (
        parse_name(full).whole if full else n.whole for n, full in zip(names, leaders, strict=True)
    )
    name = np.array([numbers.setdefault(whole, len(numbers)) for whole in wholes], np.int64)
    slot = unique_pairs(batch.document, name)[2]
    order = np.lexsort((batch.start, slot))
    is_new = np.ones(len(order), bool)
    is_new[1:] = (np.diff(slot[order]) > 0) | (np.diff(batch.start[order]) > _CHAIN_REACH)
    chains = np.empty(len(order), np.int64)
    chains[order] = np.cumsum(is_new) - 1
    return chains
