"""What a document says of its mentions' names, and which of them are likely to mean the same."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

import numpy as np

from ..base.columns import Array, numbered, unique_pairs
from ..names import Name, Naming, parse_name, vocabulary
from ..names.comparison import is_same_bearer
from ..names.spelling import plain_forms
from ..names.surroundings import (
    Cue,
    guess_language,
    is_defined_as_a_thing,
    read_cues,
    titles_before,
)
from ..text.batch import Batch
from .unmarked import NameAt, unmarked_names

# In characters. A name that has not been used for so long may have a new bearer.
_ANTECEDENT_REACH = 6_000
_CHAIN_REACH = 800
# A full name is a rival to the nearest one unless it is this many times as far away.
_RIVAL_DISTANCE = 4
_RIVALS_TRIED = 4
# Readers expect the full name first, so one that comes later counts as this many times as far.
_LATER_DISTANCE = 3
_MOST_LOOKED_BACK = 100


_start = attrgetter("start")


def read_namings(batch: Batch, *, use_document: bool) -> tuple[list[Naming], Array]:
    """What the texts say of each mention's name, and each mention's chain.

    Chains are equal for the mentions of one document that are likely to mean the same.
    """
    namings = list(_local_namings(batch))
    if not use_document:
        return namings, np.arange(len(batch))
    is_short = [naming.name.is_short_form for naming in namings]
    unmarked = unmarked_names(batch, namings)
    firsts = np.searchsorted(batch.document, np.arange(len(batch.documents) + 1)).tolist()
    for place, (first, end) in enumerate(pairwise(firsts)):
        if end - first + len(unmarked[place]) < 2 or not any(is_short[first:end]):
            continue
        rows = sorted(range(first, end), key=lambda row: batch.mentions[row].start)
        marked = [NameAt(batch.mentions[row].start, namings[row].name) for row in rows]
        antecedents = _Antecedents([*marked, *unmarked[place]], namings[first].language)
        for row, use in zip(rows, marked, strict=True):
            namings[row] = antecedents.resolve(use, namings[row])
    return namings, _chains(batch, namings)


def _local_namings(batch: Batch) -> Iterator[Naming]:
    """From each mention and the words beside it, so without antecedents."""
    for document in batch.documents:
        text = document.text
        language = guess_language(text) if document.mentions else ""
        for mention in document.mentions:
            name = parse_name(text[mention.start : mention.end])
            cues = 0 if name.is_full else read_cues(text, mention.start, mention.end, language)
            if is_defined_as_a_thing(text, mention.end, language):
                cues |= Cue.THING.value
            yield Naming(name, titles_before(text, mention.start), language, mention.label, cues)


class _Antecedents:
    """The names of one document. Call `resolve` on its mentions in the order of the text."""

    def __init__(self, uses: Sequence[NameAt], language: str) -> None:
        self._language = language
        self._full_names: dict[str, list[NameAt]] = defaultdict(list)
        self._other_names: dict[str, list[NameAt]] = defaultdict(list)
        for use in sorted(uses, key=_start):
            name = use.name
            if not name.is_short_form:
                for word in () if name.is_thing else name.surnames:
                    self._full_names[word.sound].append(use)
                for short in (name.words[0].sound, *(i.upper() for i in name.initials)):
                    self._other_names[short].append(use)
        self._last_short_form: dict[str, NameAt] = {}
        self._earlier: list[tuple[NameAt, Name]] = []

    def resolve(self, use: NameAt, naming: Naming) -> Naming:
        """The naming, with the full name that it is short for if there is one."""
        if use.name.is_abbreviated:
            return naming._replace(antecedent=self._spelled_out(use))
        if self._other_names and use.name.is_short_form:
            naming = self._with_nearest(use, naming)
        self._earlier.append((use, naming.fullest))
        return naming

    def _with_nearest(self, use: NameAt, naming: Naming) -> Naming:
        name, word = use.name, use.name.surnames[0]
        options = self._full_names.get(word.sound) or self._others(name)
        if not options or (
            naming.cues & Cue.LOCATIVE.value and vocabulary.is_place_or_date(word, self._language)
        ):
            return naming
        place = bisect_left(options, use.start + 1, key=_start)
        near = options[max(place - _RIVALS_TRIED, 0) : place + _RIVALS_TRIED]
        sex = name.sex or naming.titled.sex
        near = [option for option in near if _may_be_antecedent(option.name, name, sex)]
        if not near:
            return naming

        def distance(option: NameAt) -> int:
            gap = use.start - option.start
            return gap if gap >= 0 else -gap * _LATER_DISTANCE

        best = min(near, key=distance)
        # Each use of the short form keeps the full name in mind.
        last = self._last_short_form.get(best.name.text, best)
        if min(distance(best), distance(last)) > _ANTECEDENT_REACH:
            return naming
        self._last_short_form[best.name.text] = use
        reach = max(_RIVAL_DISTANCE * distance(best), _CHAIN_REACH)
        rivals = (option.name for option in near if distance(option) <= reach)
        is_contested = not all(is_same_bearer(best.name, rival) for rival in rivals)
        cues = naming.cues | Cue.CONTESTED.value if is_contested else naming.cues
        return naming._replace(antecedent=best.name, cues=cues)

    def _others(self, name: Name) -> Sequence[NameAt]:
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

    def _spelled_out(self, use: NameAt) -> Name | None:
        """The last name before "B." whose first word or surname begins so."""
        short = use.name.words[0].plain
        for earlier, full_name in reversed(self._earlier[-_MOST_LOOKED_BACK:]):
            if use.start - earlier.start > _ANTECEDENT_REACH:
                break
            words = earlier.name.words[0], earlier.name.surnames[0]
            if words[0].plain.startswith(short) or words[1].plain.startswith(short):
                return full_name
        return None


def _may_be_antecedent(full: Name, short: Name, sex: str) -> bool:
    if short.is_full and not full.words[0].plain.startswith(short.words[0].plain):
        return False
    if short.numbers - full.numbers:
        return False
    return not sex or (full.sex or vocabulary.sex_of(full.words[0])) in ("", sex)


def _chains(batch: Batch, namings: Sequence[Naming]) -> Array:
    """Mentions of one name, or its short forms, chain while they follow each other closely."""
    name = numbered([naming.fullest.whole for naming in namings])[1]
    slot = unique_pairs(batch.document, name)[2]
    order = np.lexsort((batch.start, slot))
    is_new = np.ones(len(order), bool)
    is_new[1:] = (np.diff(slot[order]) > 0) | (np.diff(batch.start[order]) > _CHAIN_REACH)
    chains = np.empty(len(order), np.int64)
    chains[order] = np.cumsum(is_new) - 1
    return chains
