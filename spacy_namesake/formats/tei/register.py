"""The entries of `listPerson`, `listPlace` and `listOrg`, as the rows of an entity list."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ...base.attributes import ORGANIZATION, PERSON, PLACE
from ..files import Record
from .markup import XML_ID, Characters, Node
from .pointers import NAMES, ids_in, type_of
from .prose import Prose

_ENTRIES = {"person": PERSON, "persona": PERSON, "place": PLACE, "org": ORGANIZATION}
_DATED = ("when", "when-iso", "from", "notBefore", "to", "notAfter")
_MAIN_NAMES = ("main", "reg", "full", "preferred", "pref", "standard", "display")
_SEXES = {"1": "m", "2": "f", "0": "", "9": "", "u": "", "U": ""}  # The digits are ISO 5218's.
_COLUMNS = {"note": "description", "desc": "description", "gender": "sex"}
_NOT_ABOUT = ("bibl", "listBibl", "figure", "geo", "ptr", "listRelation", *_ENTRIES)
_NOT_IN_IDS = re.compile(r"[^A-Za-z0-9]")


def register_rows(root: Node) -> Iterator[Record]:
    """A row for each entry that has an id and a name. The keys are the names of its elements."""
    entries = [node for node in root.below(*_ENTRIES, "item") if is_entry(node)]
    by_key = _are_known_by_n(entries, root)
    related = _relations(root)
    for entry in entries:
        row = _item_row(entry) if entry.tag == "item" else _entry_row(entry)
        xml_id = entry.get(XML_ID) or row.pop("id", "")
        id = (not by_key and xml_id) or entry.get("n") or row.get("idno") or row.get("url")
        row["name"] = row["name"] or entry.get("n")
        if id and row["name"]:
            yield Record(
                entry.line, {"id": id, **row, **({"related": related[id]} if id in related else {})}
            )


def is_entry(node: Node) -> bool:
    """Editions that began in print have a plain list, whose items start with a name and an id."""
    if node.tag != "item":
        return node.tag in _ENTRIES
    names = node.below(*NAMES, but_not_in=("item", "note"))
    is_register = node.parent and node.parent.get("type") in ("names", "persons", "index")
    return bool(names and (names[0].get(XML_ID) or (is_register and node.get(XML_ID))))


def date_of(node: Node) -> str:
    """The date that an element gives, as it is written."""
    for each in (node, *node.below("date")):
        if given := next(filter(None, map(each.get, _DATED)), ""):
            return given
    return _words(node, *NAMES)


def _entry_row(entry: Node) -> dict[str, Any]:
    names = entry.children(*NAMES[:4], "name") or entry.children(*NAMES)[:1]
    names.sort(key=lambda name: name.get("type") not in _MAIN_NAMES)
    name, *aliases = list(filter(None, map(_name, names))) or [""]
    values: dict[str, list[str]] = defaultdict(list)
    values["sex"] += filter(None, [entry.get("sex") or entry.get("gender")])
    for child in entry.children():
        column = _COLUMNS.get(child.tag, child.tag)
        if child in names or child.tag in _NOT_ABOUT:
            continue
        if child.tag in ("birth", "death"):
            values[column].append(date_of(child))
            values[f"place of {column}"] += map(_words, child.children(*NAMES))
        elif (words := child.get("value") or _words(child)).startswith(("http://", "https://")):
            values["links" if values["url"] else "url"].append(words)
        else:
            values[column].append(words)
    values["sex"] = [_SEXES.get(sex, sex) for sex in values["sex"][:1]]
    row = {key: text for key, each in values.items() if (text := "; ".join(filter(None, each)))}
    return row | {"name": name, "aliases": aliases, "type": _ENTRIES[entry.tag]}


def _item_row(item: Node) -> dict[str, Any]:
    name = item.below(*NAMES)[0]
    rest = Prose([item], lambda node: node is name or node.tag == "list").text
    return {
        **({} if item.get(XML_ID) else {"id": name.get(XML_ID)}),
        "name": _name(name).rstrip(","),
        "description": " ".join(rest.split()).lstrip(",;: "),
        "type": type_of(name),
    }


def _name(name: Node) -> str:
    """With a comma after a surname that comes first, where only the tags say that it is one."""
    words, parts = _words(name), name.children()
    is_bare = not any(isinstance(part, Characters) and part.text.strip() for part in name.content)
    forenames = [place for place, part in enumerate(parts) if part.tag == "forename"]
    if is_bare and forenames and any(part.tag == "surname" for part in parts[: forenames[0]]):
        halves = parts[: forenames[0]], parts[forenames[0] :]
        return ", ".join(
            filter(None, (" ".join(filter(None, map(_words, half))) for half in halves))
        )
    return words


def _words(node: Node, *without: str) -> str:
    """An element's text on one line, without its notes and references."""
    skipped = ("note", *_NOT_ABOUT, *without)
    return " ".join(Prose([node], lambda each: each.tag in skipped).text.split())


def _are_known_by_n(entries: list[Node], root: Node) -> bool:
    """Where texts point with `key`, that is an entry's `n`, and its `xml:id` is made from it."""
    keys = {entry.get("n") for entry in entries}
    if "" in keys or len(keys) < len(entries):
        return False
    names = root.below(*NAMES)
    if not keys.isdisjoint(name.get("key") for name in names):
        return True
    return not any(name.get("ref").startswith("#") for name in names) and all(
        _NOT_IN_IDS.sub("", entry.get("n")) == _NOT_IN_IDS.sub("", entry.get(XML_ID))
        for entry in entries
    )


def _relations(root: Node) -> dict[str, list[str]]:
    related: dict[str, list[str]] = defaultdict(list)
    for relation in root.below("relation"):
        active, passive, mutual = (
            ids_in(relation.get(key)) for key in ("active", "passive", "mutual")
        )
        for ids, others in ((active, passive), (passive, active), (mutual, mutual)):
            for id in ids:
                related[id] += [other for other in others if other != id]
    return related
