"""A name's text, as words, commas, hyphens and ampersands."""

import re
import unicodedata
from itertools import pairwise

# Letters, and the marks that Indic scripts, Thai, Arabic and Hebrew put on them.
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0dff\u0e31-\u0e4e])"
_TOKEN = re.compile(
    rf"(?:(?<![\w.])\.(?=[^\W\d]{{2}}))?{_LETTER}+(?:['’‘ʼ`]{_LETTER}+)*"
    r"(?:(?:\.\d+)+|[+#]+(?!\w)|\.)?|[&,]|(?<=\w)-(?=\w)"
)
_INVISIBLE = re.compile("\u00ad\\s*|[\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_HYPHENS = re.compile("[\u2010\u2011\u2013]")
_BROKEN_LINE = re.compile(r"(?<=\w)-[ \t]*\r?\n\s*(\w)")
_POSSESSIVE = re.compile(r"(?<=[\w.])['’][sS]\s*$")
_REMARK = re.compile(r"(?<=\S)\s+\(([^()]*)\)\s*$")
_ELIDED = re.compile(r"\b[dl]['’](?=\w)")


def tidy(text: str) -> tuple[str, str]:
    """The text without what printing and grammar added, and a closing remark in brackets."""
    if not text.isascii():
        text = _HYPHENS.sub("-", _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))
    if text.replace(" ", "").isalpha():
        return text, ""
    text = _BROKEN_LINE.sub(lambda m: m[1] if m[1].islower() else f"-{m[1]}", text.strip())
    text = _ELIDED.sub("de ", _POSSESSIVE.sub("", text))
    if text[:1] in "#@":
        text = "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in pairwise(text))
    if remark := _REMARK.search(text):
        return text[: remark.start()], remark[1].casefold()
    return text, ""


def split_name(text: str) -> list[str]:
    """A word keeps its apostrophes and its full stop, and the signs of C++, C# and .NET."""
    return _TOKEN.findall(text)
