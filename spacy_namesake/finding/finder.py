"""Find the names in plain text that the linker may be able to link, each with its own bounds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..base.columns import Array, Ragged, numbered
from ..kb import keys
from ..kb.store import KnowledgeBase
from ..names import Naming, parse_name, rules, vocabulary
from ..names.affixes import roman_value
from ..names.bounds import whole_name, word_before
from ..names.spelling import plain_forms, read_word
from ..names.surroundings import Cue, guess_language, read_cues, titles_before
from ..scoring.candidates.shortlist import shortlist
from ..text.words import Words, split_texts
from .phrases import find_phrases

Span = tuple[int, int]

_SHORTEST_RESPELT = 6
# What may be the rest of a name: Jae-won, Apollo 11, Formula One, Louis the Fourteenth.
_ENDING = re.compile(r"-\w+| \d\w*| [A-Z]\w*| the \w+th\b| the (?:First|Second|Third)\b")
_HASHTAG = re.compile(r"(?<![\w&])[#@](\w{4,})")
# A few words of Arabic, Hebrew, Devanagari, Chinese or Korean, amid a script that has capitals.
_UNCASED = "\u0590-\u06ff\u0900-\u097f\u3400-\u9fff\uac00-\ud7af"
_FOREIGN = re.compile(
    rf"[{_UNCASED}](?<![{_UNCASED}].)(?<![{_UNCASED}] .)"  # A search skips quickly to this letter.
    rf"[{_UNCASED}]*(?: [{_UNCASED}]+){{0,4}}(?! ?[{_UNCASED}])"
)


class _Guess(NamedTuple):
    """A stretch of a text that is a name if the KB has one like it."""

    text: int
    span: Span
    must_be_complete: bool
    """Whether a shared surname is too little."""


def find_names(texts: Sequence[str], kb: KnowledgeBase, language: str = "") -> list[list[Span]]:
    """For each text, the offsets of its names, in order and without overlaps.

    `language` is assumed where a text does not show its own.
    """
    languages = [guess_language(text) or language for text in texts]
    tokens, text_starts = split_texts(texts)
    phrases = find_phrases(tokens, text_starts, kb)
    capitalised = _capitalised(texts, tokens, text_starts)
    known = _known_words(
        {(word, own) for words, own in zip(capitalised, languages, strict=True) for word in words},
        kb,
    )
    found: list[set[Span]] = [set() for _ in texts]
    guesses: list[_Guess] = []
    for place, (text, own) in enumerate(zip(texts, languages, strict=True)):
        exact = [span for span in _longest(phrases[place]) if _is_name(text, span, own)]
        found[place].update(whole_name(text, *span, own) for span in exact)
        anchors = [
            (start, start + len(word))
            for word, starts in capitalised[place].items()
            if (word, own) in known
            for start in starts
        ]
        guesses += _guesses(place, text, _outside(anchors, found[place]), own)
    for guess in _confirmed(guesses, texts, languages, kb):
        found[guess.text].add(guess.span)
    return [
        _with_short_forms(text, _longest(spans), words, own)
        for text, spans, words, own in zip(texts, found, capitalised, languages, strict=True)
    ]


def _capitalised(
    texts: Sequence[str], tokens: Ragged[Words], text_starts: Array
) -> list[dict[str, list[int]]]:
    """For each text, its capitalised words and where each of them starts."""
    words = tokens.values
    chosen = np.flatnonzero(words.is_capitalised & (words.letters.lengths > 1))
    owners = tokens.owners[chosen]
    starts, ends = (offsets[chosen] - text_starts[owners] for offsets in (words.start, words.end))
    found: list[dict[str, list[int]]] = [{} for _ in texts]
    for owner, start, end in zip(owners.tolist(), starts.tolist(), ends.tolist(), strict=True):
        found[owner].setdefault(texts[owner][start:end], []).append(start)
    return found


def _known_words(words: Iterable[tuple[str, str]], kb: KnowledgeBase) -> set[tuple[str, str]]:
    """Of words with their languages, those that some name of the KB has, in any form."""

    def strings(pair: tuple[str, str]) -> Iterator[str]:
        name, language = parse_name(pair[0]), pair[1]
        word = name.words[0]
        if not vocabulary.is_function_word(word, language):
            yield from map(keys.as_word, {word.sound, *plain_forms(word, language)})
            yield keys.as_joined(name)

    pairs = list(words)
    owners, hashes = keys.keys_of(pairs, strings)
    return {pairs[owner] for owner in owners[kb.look_up(hashes, 1)[0]].tolist()}


def _is_name(text: str, span: Span, language: str) -> bool:
    """Not "Will" or "It", where any word would have a capital."""
    written = text[span[0] : span[1]]
    if not written.isalpha() or written.islower():
        return True
    is_function_word = vocabulary.is_function_word(read_word(written), language)
    if not is_function_word or (written.isupper() and _has_small_letters(text, span)):
        return not is_function_word or len(written) > 1
    return not read_cues(text, *span, language) & Cue.FREE_CAPITAL


def _has_small_letters(text: str, span: Span) -> bool:
    around = text[max(span[0] - 20, 0) : span[1] + 20]
    return not around.isupper()


def _guesses(place: int, text: str, anchors: Iterable[Span], language: str) -> Iterator[_Guess]:
    for start, end in {whole_name(text, *anchor, language) for anchor in anchors}:
        if not _is_plain_word(text, (start, end), language):
            yield _Guess(place, (start, end), False)
        # The bounds are cautious, so the KB may know better: "Deutschen Handelsbank".
        before, word, gap = word_before(text, start)
        if word[:1].isupper() and gap == " ":
            yield _Guess(place, (before, end), True)
        if ending := _ENDING.match(text, end):
            yield _Guess(place, (start, ending.end()), True)
    if "#" in text or "@" in text:
        yield from (_Guess(place, tag.span(1), True) for tag in _HASHTAG.finditer(text))
    if not text.isascii():
        yield from (_Guess(place, words.span(), True) for words in _FOREIGN.finditer(text))


def _is_plain_word(text: str, span: Span, language: str) -> bool:
    """As in "Field trials began", "until May", "Cuba agreed", "the French" and "Act III"."""
    written = text[span[0] : span[1]]
    if not written.isalpha() or titles_before(text, span[0]):
        return False
    word = read_word(written)
    if vocabulary.is_place(word) or roman_value(written):
        return True
    if vocabulary.is_date(word, language) or vocabulary.is_capitalised_noun(word, language):
        return not read_cues(text, *span, language) & Cue.SPEAKER
    if word_before(text, span[0])[1].lower() in rules.language_rules(language).articles:
        return word.plain in rules.TITLES or vocabulary.is_common_word(word, language)
    if not vocabulary.is_common_word(word, language):
        return False
    return read_cues(text, *span, language) & (Cue.SPEAKER | Cue.FREE_CAPITAL) == Cue.FREE_CAPITAL


def _may_be_respelt(naming: Naming) -> bool:
    """A short word or a known one sounds like some surname by mere chance."""
    word = naming.name.words[0]
    return len(word.plain) >= _SHORTEST_RESPELT and not vocabulary.is_known(word, naming.language)


def _confirmed(
    guesses: Sequence[_Guess], texts: Sequence[str], languages: Sequence[str], kb: KnowledgeBase
) -> Iterator[_Guess]:
    """The guesses that resemble a name of the KB closely enough."""
    namings = [
        Naming(parse_name(texts[text][start:end]), language=languages[text])
        for text, (start, end), _ in guesses
    ]
    distinct, numbers = numbered(namings)
    candidates = shortlist(distinct, kb)
    match = candidates.comparison
    has_surname = ~(match.no_word_shared & ~match.misspelt) & ~match.missing_last_word
    has_surname &= ~match.part_of_a_thing & ~match.other_word
    may_vary = np.array([*map(_may_be_respelt, distinct)], bool)[candidates.mention]
    is_variant = match.respelt | match.homophone | match.misspelt
    has_surname &= ~is_variant | may_vary | candidates.traits.is_full_name
    is_complete = ~match.is_another & ~match.missing_word & ~(match.other_title & ~match.same_name)
    # Apollo 12 is a whole name, if not Apollo 11's.
    is_complete |= match.other_number & match.conflict & ~match.extra_word & ~match.missing_word
    complete = np.isin(numbers, candidates.mention[is_complete])
    partial = np.isin(numbers, candidates.mention[has_surname])
    must_be_complete = np.array([guess.must_be_complete for guess in guesses], bool)
    return compress(guesses, complete | (partial & ~must_be_complete))


def _with_short_forms(
    text: str, spans: list[Span], capitalised: dict[str, list[int]], language: str
) -> list[Span]:
    """Add the first words, surnames and acronyms of the full names that were found."""
    names = (parse_name(text[start:end]) for start, end in spans)
    forms = {
        form
        for name in names
        if name.is_full
        for form in (
            name.words[0].written,
            name.surnames[0].written,
            *map(str.upper, name.initials),
        )
        if form in capitalised and not vocabulary.is_common_word(read_word(form), language)
    }
    others = [(start, start + len(form)) for form in forms for start in capitalised[form]]
    alone = [span for span in _outside(others, spans) if whole_name(text, *span, language) == span]
    return sorted(spans + alone)


def _longest(spans: Iterable[Span]) -> list[Span]:
    """In order. Of two that overlap, the longer stays."""
    kept: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end))
        elif end - start > kept[-1][1] - kept[-1][0]:
            kept[-1] = start, end
    return kept


def _outside(spans: Iterable[Span], taken: Iterable[Span]) -> list[Span]:
    covered = {place for start, end in taken for place in range(start, end)}
    return [span for span in spans if span[0] not in covered]
