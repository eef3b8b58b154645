"""Turn the JSON rows of other tools and data sets into rows of this package's layout."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from ..records import NIL
from . import annotators
from .entity_rows import usable_entities
from .files import InvalidRow, Record, Source
from .jsonl import read_json
from .spans import given_spans
from .validation import as_id, as_ids, as_spans, as_text, plain_key, require, respelt, show
from .wikipedia import normal_title, page_entity, title_in

_OWN_KEYS = frozenset(("id", "text", "mentions", "spans", "date", "involves", "origin"))
_BACKLINK = re.compile(r"\[\[([^\[\]|]+)(?:\|([^\[\]]*))?\]\]")


def _own(record: Record) -> Record:
    fields = respelt(record.fields, _OWN_KEYS)
    # Beside other keys, missing mentions are more likely misnamed than absent.
    if "spans" not in fields and not _OWN_KEYS.issuperset(map(plain_key, fields)):
        require(fields, ("text", "mentions"))
    listed = fields.get("entities")  # Other tools keep their spans under this key.
    rows = listed if isinstance(listed, list) else ()
    described = (row for row in rows if isinstance(row, dict) and "start" not in row)
    # The review page keeps an object under this key. A user's own `review` is a text or a mark.
    is_literal = isinstance(fields.get("review"), dict)
    entities = usable_entities(described, is_literal=is_literal)
    return Record(record.line, dict(fields), entities, is_register=True, is_literal=is_literal)


def _prodigy(record: Record) -> Record:
    fields = record.fields
    require(fields, ("text", "answer"))
    spans = given_spans(fields) or []
    if fields["answer"] != "accept":
        spans = [_labelled(span, "") for span in spans]
    elif "accept" in fields:
        choices = as_ids(fields["accept"], "accept")
        if choices and len(spans) != 1:
            raise InvalidRow(f"accept labels one span, but the row has {len(spans)}")
        spans = [_labelled(span, _prodigy_choice(choices)) for span in spans]
    return Record(record.line, {**fields, "mentions": spans})


def _prodigy_choice(choices: list[str]) -> str:
    if choices == ["NIL_otherLink"]:
        return NIL
    return choices[0] if len(choices) == 1 and not choices[0].startswith("NIL_") else ""


def _namesakes_entities(record: Record) -> Record:
    fields = record.fields
    require(fields, ("title", "text", "entities"))
    title = normal_title(as_text(fields["title"], "title"))
    spans = []
    for span in as_spans(fields["entities"], "entities"):
        require(span, ("start", "end", "tag"))
        if span["tag"] not in ("Same", "Other"):
            raise InvalidRow(f"tag is {show(span['tag'])}, not 'Same' or 'Other'")
        # "Other" is not a stranger: it may well be the subject of another page.
        spans.append(_labelled(span, title if span["tag"] == "Same" else ""))
    entity = page_entity(title, as_id(fields.get("url"), "url"))
    return Record(record.line, {**fields, "id": title, "mentions": spans}, (entity,))


def _namesakes_news(record: Record) -> Record:
    fields = record.fields
    require(fields, ("id_text", "text", "entity"))
    span = fields["entity"]
    require(span, ("start", "end"))
    title = NIL
    if tag := span.get("tag"):
        require(tag, ("pagetitle",))
        title = normal_title(as_text(tag["pagetitle"], "pagetitle"))
    mentions = [_labelled(span, title)]
    return Record(record.line, {**fields, "id": fields["id_text"], "mentions": mentions})


def _namesakes_backlinks(record: Record) -> Record:
    fields = record.fields
    require(fields, ("title", "content"))
    text, *rest = _BACKLINK.split(as_text(fields["content"], "content"))
    spans = []
    for title, shown, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        name = (shown or "").strip() or title.strip()
        end = len(text) + len(name)
        spans.append({"start": len(text), "end": end, "entity": normal_title(title)})
        text += name + after
    return Record(record.line, {**fields, "id": fields["title"], "text": text, "mentions": spans})


def _wikilinks(record: Record) -> Record:
    fields = record.fields
    require(fields, ("word", "wikiId"))
    name = as_text(fields["word"], "word").strip()
    left, right = _context(fields, "left_context"), _context(fields, "right_context")
    start = len(left) + 1 if left else 0
    # The URL may be a redirect's. Only the page id is the same in all of an entity's rows.
    page_id = as_id(fields["wikiId"], "wikiId")
    url = as_id(fields.get("wikiurl"), "wikiurl").partition("#")[0]
    entities = (replace(page_entity(title_in(url), url), id=page_id),) if url and page_id else ()
    row = {
        "text": " ".join(filter(None, (left, name, right))),
        "mentions": [{"start": start, "end": start + len(name), "entity": page_id}],
    }
    return Record(record.line, fields | row, entities, whole=True)


def _context(fields: dict[str, Any], key: str) -> str:
    context = fields.get(f"{key}_text") or fields.get(key) or ""
    if isinstance(context, list):
        context = " ".join(as_text(token, f"a token of {key}") for token in context)
    return as_text(context, key).strip()


def _labelled(span: dict[str, Any], entity: str) -> dict[str, Any]:
    return {**span, "entity": entity}


def _has(*keys: str) -> Callable[[Mapping[str, Any]], bool]:
    return lambda fields: all(key in fields for key in keys)


JSON_LAYOUTS: dict[str, tuple[Callable[[Mapping[str, Any]], bool], Callable[[Record], Record]]] = {
    "namesakes-entities": (_has("pagename", "entities"), _namesakes_entities),
    "namesakes-news": (_has("id_text", "entity"), _namesakes_news),
    "namesakes-backlinks": (_has("pageid", "content"), _namesakes_backlinks),
    "wikilinks": (_has("word", "wikiId"), _wikilinks),
    "prodigy": (_has("text", "answer"), _prodigy),
    "label-studio": (annotators.is_label_studio, annotators.label_studio),
    "doccano": (annotators.is_doccano, annotators.doccano),
    "jsonl": (_has(), _own),
}
"""Each layout's name, what tells a row of it from the others, and its adapter."""


def read_json_rows(source: Source, layout: str | None, *, labelled: bool) -> Iterator[Record]:
    """Read rows in the named layout, or else in the one that their keys suggest.

    Rows to link keep their keys, and only those of an annotation tool get `mentions`.
    """

    def adapted(record: Record) -> Record:
        name = layout or _recognise(record.fields)
        if labelled or name in ("label-studio", "doccano"):
            record = JSON_LAYOUTS[name][1](record)
        fields = record.fields
        for key in () if labelled else [key for key in fields if key not in _OWN_KEYS]:
            if plain_key(key) in ("text", "mentions") and plain_key(key) not in fields:
                fields[plain_key(key)] = fields.pop(key)
        return record

    records = read_json(source)
    if (first := next(records, None)) is None:
        return
    is_label_studio = (layout or _recognise(first.fields)) == "label-studio"
    rows = source.accepted(chain([first], records), adapted)
    yield from annotators.settle_labels(list(rows)) if labelled and is_label_studio else rows


def _recognise(fields: Mapping[str, Any]) -> str:
    # The output of `link` keeps the keys of its input, whatever layout that was.
    if "text" in fields and (
        "mentions" in fields or ("spans" in fields and "answer" not in fields)
    ):
        return "jsonl"
    return next(name for name, (fits, _) in JSON_LAYOUTS.items() if fits(fields))
