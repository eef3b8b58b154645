"""Keep spaCy's tokenizer from taking quadratic time on a long stretch without a space."""

import re

from spacy.language import Language
from spacy.tokenizer import Tokenizer

# The tokenizer takes one prefix or suffix off at a time, and searches the rest again after each.
_AFFIX = r"(?:[\W_]|(?<=['’])[sS])"
_RUN = rf"{_AFFIX}{{16,}}+"
_GUARDS = {
    "prefix_search": rf"^{_RUN}|^(?P<repeated>.{{2,4}}?)(?P=repeated){{15,}}+|",
    "suffix_search": rf"(?<![\W_])(?<!['’][sS]){_RUN}$|",
    "url_match": r"(?!.{2000})",
}
_FLAGS_AND_REST = re.compile(r"((?:\(\?[a-z]+\))*)(.*)", re.DOTALL)


def guard_tokenizer(nlp: Language) -> None:
    """Make a rule such as `=====` one token. The rules are saved with the pipeline."""
    if not isinstance(nlp.tokenizer, Tokenizer):
        return
    for rule, guard in _GUARDS.items():
        method = getattr(nlp.tokenizer, rule)
        pattern = getattr(method, "__self__", None)
        if isinstance(pattern, re.Pattern) and guard not in pattern.pattern:
            flags, rest = _FLAGS_AND_REST.findall(pattern.pattern)[0]
            guarded = flags + guard + rest
            setattr(
                nlp.tokenizer, rule, getattr(re.compile(guarded, pattern.flags), method.__name__)
            )
