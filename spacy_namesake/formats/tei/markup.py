"""An XML file as a tree that knows where each of its parts is in the file.

lxml checks the file and gives the tree, but it keeps no offsets, and it would write the file with
other quotes, references and line ends. So links are written as insertions into the file's own text.
"""

import codecs
import html
import re
from contextlib import suppress
from dataclasses import dataclass, field

from lxml import etree

from ...errors import NamesakeError
from ..files import Source

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"

_ROOTS = ("TEI", "teiCorpus", "TEI.2")
_SAFE = {"resolve_entities": False, "no_network": True, "load_dtd": False}
_QUOTED = r""" "[^"]*" | '[^']*' """
# This need only part a file that is known to be well formed.
_TOKEN = re.compile(
    rf"""(?P<text> [^<&]+ ) | (?P<reference> &[^;]+; ) | (?P<end> </[^>]+> )
    | <!\[CDATA\[ (?P<cdata> .*? ) \]\]> | <!--.*?--> | <\?.*?\?>
    | <! (?: [^>"'\[]++ | {_QUOTED} )*+ [>\[]
    | (?P<start> < (?: [^>"']++ | {_QUOTED} )*+ > )""",
    re.VERBOSE | re.DOTALL,
)
_TAG = re.compile(r"<[^>]*>")
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True, slots=True)
class Characters:
    """Some text, and its bounds in the file."""

    text: str
    start: int
    end: int
    is_literal: bool = True
    """False for a reference or a CDATA section, into which no tag can be put."""


@dataclass(slots=True, eq=False)
class Node:
    """An element. Its start tag is `start:opened` in the file, and its end tag `closing:end`."""

    tag: str
    """Without its namespace."""
    attributes: dict[str, str]
    line: int
    parent: "Node | None"
    start: int
    opened: int
    closing: int = 0
    end: int = 0
    content: "list[Node | Characters]" = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "").strip()

    def children(self, *tags: str) -> "list[Node]":
        nodes = (part for part in self.content if isinstance(part, Node))
        return [node for node in nodes if not tags or node.tag in tags]

    def below(self, *tags: str, but_not_in: tuple[str, ...] = ()) -> "list[Node]":
        """The descendants that have one of these tags, or all, in order."""
        found = []
        for child in self.children():
            if not tags or child.tag in tags:
                found.append(child)
            if child.tag not in but_not_in:
                found += child.below(*tags, but_not_in=but_not_in)
        return found


@dataclass(frozen=True)
class Markup:
    text: str
    """The whole file, which `encoding` turns back into the same bytes."""
    encoding: str
    root: Node


def is_tei(source: Source) -> bool:
    """Whether an XML file is TEI. So is one with no root, for the reader to say why."""
    if not source.path.is_file():
        return False
    with source.open_binary() as stream:
        try:
            _, root = next(etree.iterparse(stream, ("start",), recover=True, **_SAFE))
        except (etree.XMLSyntaxError, StopIteration):
            return True
    return _local(root.tag) in _ROOTS


def read_markup(source: Source) -> Markup:
    """Nothing outside the file is read: neither a DTD, nor an entity, nor an XInclude."""
    with source.open_binary() as stream:
        data = stream.read()
    # Only what is fatal makes a file ill formed: an `xml:id` that is there twice does no harm here.
    parser = etree.XMLParser(recover=True, **_SAFE)
    root = None
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(data, parser)
    if (faults := parser.error_log.filter_from_fatals()) or root is None:
        line, cause = (faults[0].line, faults[0].message.strip()) if faults else (1, "it is empty")
        raise source.error(line, f"the XML is not well formed ({cause}). Repair it.")
    if _local(root.tag) not in _ROOTS:
        raise source.error(
            root.sourceline, f"expected the element <TEI>, found <{_local(root.tag)}>."
        )
    info = root.getroottree().docinfo
    encoding = _UTF_16.get(data[:2], info.encoding)
    try:
        text = data.decode(encoding)
    except (LookupError, UnicodeError) as error:
        raise NamesakeError(f"Cannot read {source.name}: {error}. Save it as UTF-8.") from None
    declared = info.internalDTD.entities() if info.internalDTD is not None else ()
    entities = {f"&{entity.name};": _TAG.sub("", entity.content or "") for entity in declared}
    return Markup(text, encoding, _located(root, text, entities))


def _located(root: etree._Element, text: str, entities: dict[str, str]) -> Node:
    """The file's nth start tag is that of the tree's nth element."""
    elements = root.iter(etree.Element)
    top = parent = Node("", {}, 0, None, 0, 0)
    for token in _TOKEN.finditer(text):
        kind, (start, end) = token.lastgroup, token.span()
        if kind == "text":
            parent.content.append(Characters(token[0], start, end))
        elif kind == "start":
            element = next(elements)
            node = Node(
                _local(element.tag),
                dict(element.attrib),
                element.sourceline,
                parent,
                start,
                end,
                end,
                end,
            )
            parent.content.append(node)
            parent = parent if token[0].endswith("/>") else node
        elif kind == "end":
            parent.closing, parent.end = start, end
            parent = parent.parent or top
        elif kind:
            value = (
                token["cdata"]
                if kind == "cdata"
                else html.unescape(entities.get(token[0], token[0]))
            )
            parent.content.append(Characters(value, start, end, is_literal=False))
    return top.children()[0]


def _local(tag: str) -> str:
    return tag.rpartition("}")[2].rpartition(":")[2]
