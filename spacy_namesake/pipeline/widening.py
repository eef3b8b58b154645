"""Where a name ends, judged by capitals, for text that no NER model has read.

Cutting "Phil Collins" down to the "Collins" that the KB knows invites a wrong link, while taking a
word too many costs at worst a NIL. So a capitalised neighbour joins unless it is plainly a word.
"""

import re

from spacy.tokens import Span, Token

_CAPITALISES_NOUNS = ("de", "lb")
_MOST_ADDED = 3
_CLAUSE_ENDS = frozenset(".!?…:;\"'“‘«([—–")
# April, May, June and August are first names too.
_DATES = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|july|october"
    r"|(?:sept|nov|dec)ember"
)
# English words that open a sentence with no comma after them, and are not stop words.
_OPENERS = re.compile(
    r"""later|earlier|soon|today|tonight|tomorrow|yesterday|instead|despite|unlike|like|near
    |inside|outside|maybe|ask|tell|meet|visit|watch|read|thank|dear|poor|young|old
    |\w{3,}(?:ally|ably|arly|ately|edly|ently|antly|fully|ibly|ingly|ively|ously|rtly|stly)
    |suddenly|quickly|slowly|sadly|surely|luckily|happily|lately
    |following|leaving|visiting|watching|reading|meeting|regarding|including|using""",
    re.VERBOSE,
)


def whole_name(span: Span) -> Span:
    """The span with the capitalised words around it that belong to the same name.

    A name of several words grows only to the right, as in "George Washington Carver". What comes
    before one is nearly always a description: "Composer John Williams".
    """
    doc, start, end = span.doc, span.start, span.end
    if doc.lang_ in _CAPITALISES_NOUNS or not _is_capitalised(span[-1]):
        return span
    if len(span) == 1:
        while start > max(span.start - _MOST_ADDED, 0) and _is_name_word(doc[start - 1]):
            start -= 1
    while end < min(span.end + _MOST_ADDED, len(doc)) and _is_name_word(doc[end]):
        end += 1
    return span if end - start == len(span) else Span(doc, start, end, span.label)


def is_ordinary_word(span: Span) -> bool:
    """Whether this is "It" or "Will" at the start of a sentence, and not "IT" or a man's name."""
    return len(span) == 1 and span[0].is_stop and span[0].is_title and _opens_clause(span[0])


def _is_name_word(token: Token) -> bool:
    if not _is_capitalised(token) or _DATES.fullmatch(token.lower_):
        return False
    if token.is_stop:
        # Among lower-case words a capital means something: "met Will Collins".
        return len(token) > 2 and token.i > 0 and token.nbor(-1).is_lower
    return not (_opens_clause(token) and _OPENERS.fullmatch(token.lower_))


def _is_capitalised(token: Token) -> bool:
    """As "McCoy" and "J." are, and "NASA" is not."""
    return token.is_title or (token.text[0].isupper() and not token.is_upper)


def _opens_clause(token: Token) -> bool:
    return token.i == 0 or token.nbor(-1).is_space or token.nbor(-1).text[-1] in _CLAUSE_ENDS
