"""The prose of a wiki page, and the places of its links. Needs the extra `wiki`."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, takewhile
from typing import Any
from urllib.parse import unquote

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.definitions import is_visible
from mwparserfromhell.wikicode import Wikicode

_Target = Callable[[str], str | None]
_Piece = tuple[str, str]
"""Some text, and the article that it links to, or an empty string."""

_BREAK = ("", "\n")
_BLANK_LINE = re.compile(r"\n\s*\n")
_SPACES = re.compile(r"\s+")
_STYLE = re.compile(r"'{2,}|__[A-Z]+__")
_BREAKING_TAGS = ("li", "dt", "dd", "hr", "br", "p")
_NOT_PROSE_TAGS = ("ref", "references", "table", "syntaxhighlight", "source")


def paragraphs(wikitext: str, target: _Target) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Yield the text and the linked spans of each paragraph.

    `target` gives a link's article, "" if the link is just text, or None if it shows no text.
    """
    # Unbalanced bold and italics are common, and would make the parser give up on what is around.
    code = mwparserfromhell.parse(wikitext, skip_style_tags=True)
    for is_break, pieces in groupby(_pieces(code, target), _BREAK.__eq__):
        if not is_break:
            text, spans = _join(pieces)
            if any(map(str.isalpha, text)):
                yield text, spans


def _join(pieces: Iterator[_Piece]) -> tuple[str, list[dict[str, Any]]]:
    text = ""
    spans: list[dict[str, Any]] = []
    for piece, article in pieces:
        piece = _SPACES.sub(" ", piece)
        if not text or text.endswith(" "):
            piece = piece.lstrip()
        if article:
            spans.append({"start": len(text), "end": len(text) + len(piece), "entity": article})
        elif spans and spans[-1]["end"] == len(text):  # MediaWiki shows [[bus]]es as one link.
            spans[-1]["end"] += len(list(takewhile(str.islower, piece)))
        text += piece
    return text.rstrip(), spans


def _pieces(code: Wikicode, target: _Target) -> Iterator[_Piece]:
    for node in code.nodes:
        if isinstance(node, nodes.Text):
            first, *others = _BLANK_LINE.split(_STYLE.sub("", node.value))
            yield first, ""
            for other in others:
                yield from (_BREAK, (other, ""))
        elif isinstance(node, nodes.Wikilink):
            yield from _link(node, target)
        elif isinstance(node, nodes.HTMLEntity):
            yield node.normalize(), ""
        elif isinstance(node, nodes.ExternalLink) and node.title:
            yield from _pieces(node.title, target)
        elif isinstance(node, nodes.Heading):
            yield _BREAK
        elif isinstance(node, nodes.Tag):
            tag = str(node.tag).strip().lower()
            if tag in _BREAKING_TAGS:
                yield _BREAK
            if node.contents and is_visible(tag) and tag not in _NOT_PROSE_TAGS:
                yield from _pieces(node.contents, target)


def _link(link: nodes.Wikilink, target: _Target) -> Iterator[_Piece]:
    article = target(link.title.strip_code())
    # With no label, a link to another wiki is mostly one for the list of languages.
    if article is None or not (article or link.text):
        return
    if name := "".join(text for text, _ in _pieces(link.text or link.title, target)).strip():
        yield name if link.text else unquote(name).removeprefix(":"), article
