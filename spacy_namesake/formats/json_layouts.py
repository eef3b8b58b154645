"""Turn the JSON rows of other tools and data sets into rows of this package's layout."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..records import NIL
from .entity_rows import Columns
from .files import InvalidRow, Record, Source
from .jsonl import read_json
from .validation import as_id, as_ids, as_spans, as_text, given_spans, require, show
from .wikipedia import normal_title, page_entity, title_in

_BACKLINK = re.compile(r"\[\[([^\[\]|]+)(?:\|([^\[\]]*))?\]\]")


def _own(record: Record) -> Record:
    # Beside other keys, missing mentions are more likely misnamed than absent.
    if "spans" not in record.fields and record.fields.keys() - {"id", "text", "date", "involves"}:
        require(record.fields, ("text", "mentions"))
    if not isinstance(listed := record.fields.get("entities"), list):
        return record
    entities = []
    for row in listed:
        with suppress(InvalidRow):  # Other tools keep other things under this key.
            if isinstance(row, dict) and "start" not in row:
                entities.append(Columns().entity(row))
    return replace(record, entities=tuple(entities))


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
    url = as_id(fields.get("wikiurl"), "wikiurl")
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


_Adapter = Callable[[Record], Record]

JSON_LAYOUTS: dict[str, tuple[set[str], _Adapter]] = {
    "namesakes-entities": ({"pagename", "entities"}, _namesakes_entities),
    "namesakes-news": ({"id_text", "entity"}, _namesakes_news),
    "namesakes-backlinks": ({"pageid", "content"}, _namesakes_backlinks),
    "wikilinks": ({"word", "wikiId"}, _wikilinks),
    "prodigy": ({"text", "answer"}, _prodigy),
    "jsonl": (set(), _own),
}
"""Each layout's name, the keys that tell it from the others, and its adapter."""


def read_labelled_json(source: Source, layout: str | None) -> Iterator[Record]:
    """Read rows in the named layout, or else in the one that their keys suggest."""
    for record in read_json(source):
        _, adapt = JSON_LAYOUTS[layout or _recognise(record.fields)]
        try:
            yield adapt(record)
        except InvalidRow as cause:
            source.reject(record.line, cause)


def _recognise(fields: dict[str, Any]) -> str:
    # The output of `link` keeps the keys of its input, whatever layout that was.
    if "text" in fields and "mentions" in fields:
        return "jsonl"
    return next(name for name, (keys, _) in JSON_LAYOUTS.items() if keys <= fields.keys())
