"""What comes before and after a name: titles, Jr., regnal numbers, honours and legal forms."""

import re

from . import rules
from .spelling import read_word
from .tokens import split_name

_LONGEST_LEGAL_FORM = 6  # Tokens: "S.A. de C.V."
_LONGEST_ABBREVIATION = 3
_ROMAN = re.compile(r"(?=.)(X{0,3})(IX|IV|V?I{0,3})")
_ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
_NOT_TITLED = rules.INSTITUTIONS | set(rules.CONNECTORS)
# The last token of a legal form may be any tail of it.
_LEGAL_ENDS = {form[start:] for form in rules.LEGAL_FORMS for start in range(len(form))}


def take_titles(tokens: list[str]) -> tuple[str, ...]:
    """Remove the titles. A name keeps its last word, and "General Hospital" both."""
    titles = []
    while len(tokens) > 1:
        word, following = read_word(tokens[0]).plain, read_word(tokens[1]).plain
        if word == "the" or tokens[0] == "-":
            titles.append(word)
        elif word in rules.TITLES and not (following in _NOT_TITLED or following.isdigit()):
            titles.append(rules.TITLES[word])
        else:
            break
        del tokens[0]
    return tuple(title for title in titles if title != "-")


def take_endings(tokens: list[str]) -> tuple[str, list[str]]:
    """Remove the legal form, and the honours, generations and regnal numbers at the end."""
    legal_form, endings = "", []
    while len(tokens) > 1:
        last, word = tokens[-1], read_word(tokens[-1]).plain
        if last in ",-":
            del tokens[-1]
        elif generation := generation_of(last, follows_full_name=len(tokens) > 2):
            endings.append(generation)
            del tokens[-1]
        elif word in rules.HONOURS and len(tokens) > 2:
            endings.append(word)
            del tokens[-1]
        elif len(word) > 1 and (value := roman_value(last.rstrip("."))):
            endings.append(str(value))
            del tokens[-1]
        elif word in _LEGAL_ENDS and (taken := _take_legal_form(tokens)):
            legal_form = taken
        else:
            break
    if len(tokens) > 1 and tokens[0].isupper():
        form = rules.LEGAL_FORMS.get(read_word(tokens[0]).plain, "")
        if form in rules.LEGAL_FORMS_BEFORE:
            legal_form = form
            del tokens[0]
    return legal_form, endings


def roman_value(token: str) -> int:
    """Of a numeral up to XXXIX, or else 0."""
    parts = _ROMAN.fullmatch(token)
    return 10 * len(parts[1]) + _ROMAN_UNITS.index(parts[2]) if parts else 0


def generation_of(written: str, *, follows_full_name: bool) -> str:
    """`jr`, `sr` or an empty string. Sen and Senior are surnames too."""
    word = read_word(written).plain
    is_sure = word not in rules.GENERATIONS_OR_NAMES or written.endswith(".")
    is_likely = follows_full_name and len(word) > _LONGEST_ABBREVIATION
    return rules.GENERATIONS.get(word, "") if is_sure or is_likely else ""


def legal_form_of(written: str) -> str:
    """The first spelling of a legal form such as "S.p.A.", or else an empty string."""
    letters = "".join([read_word(t).plain for t in split_name(written) if t not in ",-"])
    letters = letters.replace("&", "and")
    is_word = letters in rules.LEGAL_FORMS_OR_WORDS and written[1:].rstrip(".").islower()
    return "" if is_word and "." not in written[:-1] else rules.LEGAL_FORMS.get(letters, "")


def _take_legal_form(tokens: list[str]) -> str:
    for start in range(max(len(tokens) - _LONGEST_LEGAL_FORM, 1), len(tokens)):
        if tokens[start] not in ",-" and (form := legal_form_of(" ".join(tokens[start:]))):
            are_initials = all(read_word(token).is_initial for token in tokens[start:])
            if are_initials and "," in tokens and form not in rules.LEGAL_FORMS_AFTER_COMMA:
                return ""  # Smith, A. G.
            del tokens[start:]
            return form
    return ""
