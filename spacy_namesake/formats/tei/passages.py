"""The documents of a TEI file, with their dates and correspondents."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...base.attributes import PLACE
from ..entity_rows import usable_entities
from ..files import Record, Source
from .markup import XML_ID, Node, read_markup
from .pointers import NAMES, id_of, ids_in, is_set, type_of
from .prose import Prose
from .register import date_of, is_entry, register_rows

_DIVISIONS = ("div", "div1", "div2", "div3", "div4", "text")
_DOCUMENT_TYPES = ("document", "letter", "entry", "diary-entry", "diary-day")
_DATELINES = ("dateline", "docDate", "opener", "head", "closer")
_OWN = (*_DIVISIONS, "note")
"""What is inside these says nothing about the division around them."""
_PARTIES = ("from", "to", "sender", "addressee", "recipient", "author")
_REGISTERS = ("listPerson", "listPlace", "listOrg")


@dataclass(frozen=True)
class Passage:
    """A document of a TEI file."""

    id: str
    line: int
    prose: Prose
    date: str
    involves: list[str]


def read_tei(source: Source, *, with_entities: bool = False) -> Iterator[Record]:
    """A record a document. One in which no name is tagged has no `mentions`."""
    root = read_markup(source).root
    entities = usable_entities(row.fields for row in register_rows(root)) if with_entities else ()
    for passage in passages(root, source.title):
        text = passage.prose.text
        given = {"id": passage.id, "date": passage.date, "involves": passage.involves, "text": text}
        fields: dict[str, Any] = {key: value for key, value in given.items() if value}
        if names := passage.prose.names:
            fields["mentions"] = [_span(text, *name) for name in names]
        yield Record(passage.line, fields, entities, whole=True, is_register=True)
        entities = ()
    if entities:
        yield Record(root.line, {"text": ""}, entities, whole=True, is_register=True)


def passages(root: Node, title: str) -> Iterator[Passage]:
    """Each `TEI` element is a document, and so is each dated division where it has several."""
    wholes = [node for node in (root, *root.below("TEI")) if node.children("text")]
    for whole in wholes:
        for node, prose, date, involves in _documents(whole):
            is_file = node is whole and len(wholes) == 1
            id = title if is_file else f"{title}#{node.get(XML_ID) or node.start}"
            if prose.text:
                yield Passage(id, node.line, prose, date, involves)


def _documents(whole: Node) -> Iterator[tuple[Node, Prose, str, list[str]]]:
    header = whole.children("teiHeader")
    exchanges = [each for node in header for each in node.below("correspDesc")]
    parts = _dated_divisions(whole)
    dates = {whole: _header_date(header, exchanges) or _first_date(whole, parts)}

    def is_apart(node: Node) -> bool:
        return node in parts or node.tag in _REGISTERS or is_entry(node)

    for node in (whole, *parts):
        own = _exchanges_of(node, exchanges, is_whole=node is whole)
        if node is not whole:
            dates[node] = _own_date(node) or _header_date([], own) or _inherited(node, dates)
        people = _correspondents(own)
        texts = whole.children("text") if node is whole else [node]
        if node is whole or node.get("decls"):
            # Those without an id are to be linked too, and the text stays the same once they are.
            texts += [name for name in people if not is_set(name) or name.get("cert")]
        prose = Prose(texts, is_apart)
        people += [name for *_, name in prose.names if _role(name) in _PARTIES]
        people += [] if parts else [author for each in header for author in _authors(each)]
        yield node, prose, dates[node], list(dict.fromkeys(filter(None, map(id_of, people))))


def _correspondents(exchanges: list[Node]) -> list[Node]:
    actions = (action for each in exchanges for action in each.children("correspAction"))
    return [name for each in actions for name in each.children(*NAMES) if type_of(name) != PLACE]


def _role(name: Node) -> str:
    return name.get("role") or name.get("type")


def _span(text: str, start: int, end: int, name: Node) -> dict[str, Any]:
    given = {"label": type_of(name), "entity": id_of(name)}
    place = {"start": start, "end": end, "mention": text[start:end]}
    return place | {key: value for key, value in given.items() if value}


def _dated_divisions(whole: Node) -> dict[Node, None]:
    """In order. A single letter may have divisions too, for its opening and its postscript."""
    divisions = [node for text in whole.children("text") for node in text.below(*_DIVISIONS)]
    dated = [
        node
        for node in divisions
        if node.get("type") in _DOCUMENT_TYPES or node.get("decls") or _own_date(node)
    ]
    return dict.fromkeys(dated if len(dated) > 1 else ())


def _own_date(division: Node) -> str:
    if when := division.get("when") or division.get("when-iso"):
        return when
    holders = [division, *division.children("front", "body", "back")]
    for tag in _DATELINES:
        for line in (line for holder in holders for line in holder.children(tag)):
            dates = [line] if tag == "docDate" else line.below("date", "docDate", but_not_in=_OWN)
            if dates:
                return date_of(dates[0])
    return ""


def _first_date(whole: Node, parts: dict[Node, None]) -> str:
    texts = [] if parts else whole.children("text")
    divisions = (node for text in texts for node in (text, *text.below(*_DIVISIONS)))
    return next(filter(None, map(_own_date, divisions)), "")


def _header_date(header: list[Node], exchanges: list[Node]) -> str:
    """When the text was written. The date of the publication is the edition's."""
    actions = [
        a for each in exchanges if len(exchanges) == 1 for a in each.children("correspAction")
    ]
    actions.sort(key=lambda action: action.get("type") != "sent")
    origins = [each for node in header for each in node.below("creation", "origin")]
    dates = (date for node in (*actions, *origins) for date in node.below("date", "origDate"))
    return next(filter(None, map(date_of, dates)), "")


def _inherited(node: Node, dates: dict[Node, str]) -> str:
    """An enclosure has the date of its letter."""
    while node.parent and node not in dates:
        node = node.parent
    return dates.get(node, "")


def _exchanges_of(node: Node, exchanges: list[Node], *, is_whole: bool) -> list[Node]:
    declared = ids_in(node.get("decls"))
    if declared and not is_whole:
        return [each for each in exchanges if each.get(XML_ID) in declared]
    return exchanges if len(exchanges) == 1 else []


def _authors(header: Node) -> list[Node]:
    authors = [each for title in header.below("titleStmt") for each in title.children("author")]
    return [name for author in authors for name in (author, *author.children(*NAMES))]
