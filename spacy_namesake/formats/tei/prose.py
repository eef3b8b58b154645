"""The running text of some TEI, and the places of its names."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter

from .markup import Characters, Node
from .pointers import NAMES, is_set

NAME_PARTS = ("forename", "surname", "nameLink", "genName", "roleName", "addName")

_BLOCK = re.compile(
    r"ab|address|addrLine|argument|back|body|byline|castItem|cell|closer|dateline|div\d?|docAuthor"
    r"|docImprint|epigraph|front|head|item|l|label|lg|list|opener|p|postscript|row|salute|signed"
    r"|sp|speaker|stage|table|titlePart|trailer|u"
)
_BREAKS = ("lb", "pb", "cb", "gap", "space")
_NOT_TEXT = ("teiHeader", "standOff", "facsimile", "fw", "index", "metamark", "binaryObject")
_ASIDES = ("note", "figure", "witDetail")
_STRUCK = ("del", "surplus")
_ALTERNATIVES = ("choice", "app")
_READINGS = ("corr", "reg", "expan", "lem")
"""Of alternatives, these are the editor's."""
_HYPHENS = "-¬=⸗‐\u00ad"
_LINE = re.compile(r"\S+(?: \S+)*|(\s+)")
_WHOLE = re.compile(r"\S(?:.*\S)?|(\s+)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Run:
    """Characters of the prose that are the same in the file, or that one reference stands for."""

    offset: int
    length: int
    start: int
    end: int
    parent: Node
    is_literal: bool


class Prose:
    """White space is one space, a block is a line, and notes follow the text that they interrupt.

    So do deletions and other readings, where they hold a name.
    """

    def __init__(self, nodes: Iterable[Node], skip: Callable[[Node], bool] = lambda node: False):
        self.names: list[tuple[int, int, Node]] = []
        """The bounds of each name in `text`, and its element, in order."""
        self._skip = skip
        self._parts: list[str] = []
        self._runs: list[_Run] = []
        self._length = 0
        self._gap = ""
        self._joins = False
        self._waiting = deque(nodes)
        while self._waiting:
            self._gap, self._joins = "\n", False
            self._element(self._waiting.popleft(), in_name=False)
        self.text = "".join(self._parts)
        # Of two elements around the same characters, the one with an id counts, or else the inner.
        ordered = sorted(self.names, key=lambda name: (is_set(name[2]), name[2].start))
        places = {(start, min(end, self._length)): node for start, end, node in ordered}
        self.names = [(*place, places[place]) for place in sorted(places) if place[0] < place[1]]

    def in_file(self, start: int, end: int) -> tuple[int, int, Node] | None:
        """Where tags around `text[start:end]` go, and their parent. None if they would not nest."""
        first, last = (
            self._runs[bisect_right(self._runs, offset, key=attrgetter("offset")) - 1]
            for offset in (start, end - 1)
        )
        lead, tail = start - first.offset, last.offset + last.length - end
        if (lead and not first.is_literal) or (tail and not last.is_literal):
            return None
        opening, closing, left, right = (
            first.start + lead,
            last.end - tail,
            first.parent,
            last.parent,
        )
        while left is not right:  # Take in an element that the name starts or ends with.
            first_whole, last_whole = _with_alternatives(left), _with_alternatives(right)
            if opening == left.opened and first_whole.end <= closing and first_whole.parent:
                opening, left = first_whole.start, first_whole.parent
            elif closing == right.closing and last_whole.start >= opening and last_whole.parent:
                closing, right = last_whole.end, last_whole.parent
            else:
                return None
        return (opening, closing, left) if opening < closing else None

    def _element(self, node: Node, *, in_name: bool) -> None:
        if node.tag in _BREAKS:
            if node.get("break") == "no" or node.get("type") == "inWord":
                self._gap, self._joins = "", True
            elif not self._joins:
                self._gap = self._gap or " "
            return
        is_name = _is_name(node, in_name)
        first_run, before = len(self._runs), None
        self._part(node)
        reading = _reading(node)
        for part in node.content:
            if isinstance(part, Characters):
                if not reading:
                    self._characters(part, node)
                before = None
            elif part.tag in _NOT_TEXT or self._skip(part):
                self._part(part)
            elif part.tag in _STRUCK or reading not in (None, part):
                self._waiting += [part] * _holds_name(part)
            elif part.tag in _ASIDES:
                self._waiting.append(part)
            else:
                if part.tag in NAME_PARTS and before in NAME_PARTS:
                    self._gap = self._gap or " "
                self._element(part, in_name=in_name or (is_name and node.tag != "rs"))
                before = part.tag
        self._part(node)
        if is_name and len(self._runs) > first_run:
            self.names.append((self._runs[first_run].offset, self._length, node))

    def _part(self, node: Node) -> None:
        if _BLOCK.fullmatch(node.tag):
            self._gap, self._joins = "\n", False

    def _characters(self, characters: Characters, parent: Node) -> None:
        pattern = _LINE if characters.is_literal else _WHOLE
        for piece in pattern.finditer(characters.text):
            if piece[1]:
                self._gap = self._gap or " " * (not self._joins)
                continue
            if self._joins and self._parts and piece[0][0].islower():
                self._drop_hyphen()
            gap, words = self._gap if self._parts else "", piece[0]
            start, end = characters.start + piece.start(), characters.start + piece.end()
            if not characters.is_literal:
                start, end, words = characters.start, characters.end, " ".join(words.split())
            offset = self._length + len(gap)
            self._runs.append(_Run(offset, len(words), start, end, parent, characters.is_literal))
            self._parts.append(gap + words)
            self._length, self._gap, self._joins = offset + len(words), "", False

    def _drop_hyphen(self) -> None:
        if self._parts[-1].endswith(tuple(_HYPHENS)):
            self._parts[-1] = self._parts[-1][:-1]
            self._length -= 1


def _is_name(node: Node, in_name: bool) -> bool:
    """A part of a name is none, nor is a passage that `rs` marks without saying what it is."""
    if node.tag not in NAMES:
        return False
    return is_set(node) or (not in_name and (node.tag != "rs" or bool(node.get("type"))))


def _with_alternatives(node: Node) -> Node:
    return node.parent if node.parent and node.parent.tag in _ALTERNATIVES else node


def _holds_name(node: Node) -> bool:
    return node.tag in NAMES or bool(node.below(*NAMES))


def _reading(node: Node) -> Node | None:
    """The alternative to read, if the element holds alternatives."""
    if node.tag not in _ALTERNATIVES:
        return None
    readings = [child for child in node.children() if child.tag not in _ASIDES]
    return max(readings, key=lambda each: (_holds_name(each), each.tag in _READINGS), default=None)
