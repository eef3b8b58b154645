"""Split any script into words and marks, without case or accents, in a few array operations."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.columns import Array, Ragged, Table

_UNSEEN, _SPACE, _IGNORED, _LETTER, _IDEOGRAPH, _PUNCTUATION = range(6)
_KIND, _UPPER, _CODE_SHIFT = 7, 8, 4
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
_NOT_DECOMPOSED = str.maketrans("øłđħı’‘", "oldhi''")

# What `_describe` says of each code point, filled in as they turn up.
_characters = np.zeros(0x110000, np.uint32)


@dataclass(frozen=True)
class Words(Table):
    """Tokens: runs of letters and digits, single ideographs, and single punctuation marks."""

    start: Array
    end: Array
    letters: Ragged[Array]
    """Code points in lower case, without accents."""
    is_punctuation: Array
    is_capitalised: Array
    ends_in_capital: Array


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def split_texts(texts: Sequence[str]) -> tuple[Ragged[Words], Array]:
    """The words of each text, and where each text starts, as offsets into `"\\n".join(texts)`."""
    starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
    words = _split("\n".join(texts))
    return Ragged(np.searchsorted(words.start, starts), words), starts


def _split(text: str) -> Words:
    described = _look_up(code_points(text))
    kinds = described.astype(np.uint8) & _KIND
    ignored = np.flatnonzero(kinds == _IGNORED)
    if len(ignored):
        described, kinds = np.delete(described, ignored), np.delete(kinds, ignored)

    is_letter, is_inked = kinds == _LETTER, kinds != _SPACE
    breaks = np.ones(len(kinds) + 1, bool)
    breaks[1:-1] = ~(is_letter[1:] & is_letter[:-1])
    start, last = np.flatnonzero(is_inked & breaks[:-1]), np.flatnonzero(is_inked & breaks[1:])
    end, first_letters = last + 1, described[start]
    counted_before = ignored - np.arange(len(ignored))
    return Words(
        start=start + counted_before.searchsorted(start, "right"),
        # A word ends where the next character that counts begins, so it keeps its accents.
        end=end + counted_before.searchsorted(end, "right"),
        letters=Ragged.from_lengths(end - start, described.compress(is_inked) >> _CODE_SHIFT),
        is_punctuation=first_letters & _KIND == _PUNCTUATION,
        is_capitalised=first_letters & _UPPER > 0,
        ends_in_capital=described[last] & _UPPER > 0,
    )


def _look_up(codes: Array) -> Array:
    described = _characters.take(codes)
    if described.all():
        return described
    for code in np.unique(codes[described == _UNSEEN]).tolist():
        _characters[code] = _describe(chr(code))
    return _characters.take(codes)


def _describe(character: str) -> int:
    """A character's kind, case and folded form, packed into one integer."""
    if character.isspace():
        return _SPACE
    category = unicodedata.category(character)
    if _is_accent(character) or category == "Cf":
        return _IGNORED
    if category[0] not in "LMN":
        kind = _PUNCTUATION
    elif unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        kind = _IDEOGRAPH
    else:
        kind = _LETTER
    parts = [p for p in unicodedata.normalize("NFKD", character.casefold()) if not _is_accent(p)]
    folded = parts[0] if len(parts) == 1 else character.lower()[0]
    return (
        ord(folded.translate(_NOT_DECOMPOSED)) << _CODE_SHIFT | _UPPER * character.isupper() | kind
    )


def _is_accent(character: str) -> bool:
    # Other combining marks, such as the vowel signs of Indic scripts, tell words apart.
    return "\u0300" <= character <= "\u036f"
