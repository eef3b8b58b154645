"""Reads the rules of languages and cultures, which are data: see the files in `data/`."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, Self

_LETTERS = re.compile(r"\w+(?!\?)")


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "data" / f"{name}.toml").read_text("utf8"))


def _set(entries: str) -> frozenset[str]:
    return frozenset(entries.split())


def _groups(entries: str) -> list[list[str]]:
    return [entry.split("=") for entry in unicodedata.normalize("NFC", entries).split()]


def _spellings(entries: str) -> dict[str, str]:
    """Each spelling, with the first one of its entry."""
    return {spelling: group[0] for group in _groups(entries) for spelling in group}


def _pairs(entries: str) -> list[tuple[str, str]]:
    return [(first, other) for first, *others in _groups(entries) for other in others]


def _rewriter(rules: Sequence[Sequence[str]]) -> Callable[[str], str]:
    """Applies patterns in turn. Each is tried only if the word has its first letters."""
    steps = [(_LETTERS.findall(old)[0], re.compile(old), new) for old, new in rules]

    def rewrite(word: str) -> str:
        for letters, pattern, new in steps:
            if letters in word:
                word = pattern.sub(new, word)
        return word

    return rewrite


@dataclass(frozen=True)
class Language:
    """An entry of `languages.toml`."""

    frequent: frozenset[str] = frozenset()
    dates: frozenset[str] = frozenset()
    locative: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    speech: frozenset[str] = frozenset()
    defining: frozenset[str] = frozenset()
    clausal: frozenset[str] = frozenset()
    participles: frozenset[str] = frozenset()
    things: frozenset[str] = frozenset()
    alike_initials: frozenset[str] = frozenset()
    noun_endings: frozenset[str] = frozenset()
    capitalises_nouns: bool = False
    short_titles: Mapping[str, str] = field(default_factory=dict)
    endings: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """Each inflected ending, with the plain endings that it may stand for."""

    @classmethod
    def of(cls, entry: dict[str, Any]) -> Self:
        endings: dict[str, frozenset[str]] = {}
        for plain, inflected in entry.get("endings", {}).items():
            for ending in inflected.split():
                endings[ending.strip("-")] = endings.get(ending.strip("-"), frozenset()) | {plain}
        lists: dict[str, Any] = {k: _set(v) for k, v in entry.items() if isinstance(v, str)}
        lists["endings"] = endings
        return cls(**entry | lists)


_titles, _parts, _spelling, _places = map(_read, ("titles", "parts", "spelling", "places"))

TITLES = _spellings(" ".join(_titles[sex] for sex in ("m", "f", "either")))
SEX_OF_TITLE = {title: sex for sex in "mf" for title in _spellings(_titles[sex]).values()}
EXCLUSIVE_TITLES = _set(_titles["exclusive"])
COURTESY_TITLES, LESSER_TITLES = _set(_titles["courtesy"]), _set(_titles["lesser"])
BEFORE_ANOTHERS_TITLE = _set(_titles["before_anothers"])
HONOURS = _set(_titles["after"])

PARTICLES = _set(_parts["particles"])
PARTICLES_OR_NAMES = _set(_parts["particles_or_names"])
CONNECTORS = _spellings(_parts["connectors"])
GENERATIONS = _spellings(_parts["generations"])
GENERATIONS_OR_NAMES = _set(_parts["generations_or_names"])
NUMBERS = _spellings(_parts["numbers"])
ABBREVIATIONS = _spellings(_parts["abbreviations"])
LEGAL_FORMS = _spellings(_parts["legal_forms"])
LEGAL_FORMS_BEFORE = _set(_parts["legal_forms_before"])
LEGAL_FORMS_OR_WORDS = _set(_parts["legal_forms_or_words"])
LEGAL_FORMS_AFTER_COMMA = _set(_parts["legal_forms_after_comma"])
INSTITUTIONS = _set(_parts["institutions"])
QUALIFIERS = _set(_parts["qualifiers"])
SURNAMES_FIRST = _set(_parts["surnames_first"])

fix_script = _rewriter(_spelling["scripts"])
reduce_to_sound = _rewriter(_spelling["sounds"])
TELLING_ENDINGS = tuple(_spelling["telling_endings"].split())
VARIANTS = _spellings(_spelling["variants"])
NICKNAMES, NOT_NICKNAMES = _pairs(_spelling["nicknames"]), _pairs(_spelling["not_nicknames"])

PLACES = _set(_places["places"])
COUNTRIES = [frozenset(names) for names in _places["countries"]]
LANGUAGES = {code: Language.of(entry) for code, entry in _read("languages").items()}


def language_rules(code: str) -> Language:
    """Those of English, where the language is not known."""
    return LANGUAGES.get(code) or LANGUAGES["en"]


def commonest_names() -> dict[int, frozenset[str]]:
    """By the best rank that any country gives them."""
    return {int(rank): _set(names) for rank, names in _read("commonest").items()}
