"""The exports of Label Studio and doccano, as rows of this package's layout.

Both were made for named entities, and have no place of their own for an id. So a span's label is
its entity, unless it is an NER label or the span has another value, such as a text area's.
"""

from collections.abc import Mapping
from typing import Any

from ..base.attributes import is_ner_label
from .files import InvalidRow, Record
from .spans import as_offset, fits, from_utf16
from .validation import as_list, as_spans, as_string, as_text, require, show

_DOCCANO_KEYS = ("label", "labels", "entities")


def is_label_studio(fields: Mapping[str, Any]) -> bool:
    return isinstance(fields.get("data"), dict) and "text" not in fields


def is_doccano(fields: Mapping[str, Any]) -> bool:
    """Label Studio's short export, JSON-MIN, has this shape too."""
    spans = _doccano_spans(fields)
    if not spans:
        return spans is not None
    first = spans[0]
    if isinstance(first, dict):
        return "start_offset" in first or {"start", "labels"} <= first.keys()
    return isinstance(first, list) and len(first) == 3 and isinstance(first[0], int)


def label_studio(record: Record) -> Record:
    """A task. Without an annotation that was finished, it gives no spans."""
    task = record.fields
    require(task, ("data",))
    require(data := task["data"], ())
    annotations = as_spans(task.get("annotations", task.get("completions")), "annotations")
    finished = [each for each in annotations if not each.get("was_cancelled")]
    chosen = [each for each in finished if each.get("ground_truth")] or finished
    fields = {"id": task.get("id"), **data, "text": _task_text(data)}
    if chosen:
        spans = [span for annotation in chosen for span in _regions(annotation)]
        fields["mentions"] = _in_characters(fields["text"], spans)
    return Record(record.line, fields)


def doccano(record: Record) -> Record:
    """A row with triples, or with objects. Some versions call the text `data`."""
    fields = {"text": record.fields.get("data")} | record.fields
    if (given := _doccano_spans(fields)) is None:
        raise InvalidRow(f"expected text and a list under label, found {show(list(record.fields))}")
    spans = []
    for span in given:
        if isinstance(span, list) and len(span) == 3:
            span = dict(zip(("start", "end", "label"), span, strict=True))
        require(span, ())
        place = {key: span.get(f"{key}_offset", span.get(key)) for key in ("start", "end")}
        name = {"text": span["text"]} if "text" in span else {}
        spans.append(
            place | name | _labels(as_list(span.get("labels"), "labels") or [span.get("label")])
        )
    if spans:  # A row that nobody has looked at has an empty list too.
        fields["mentions"] = _in_characters(as_text(fields["text"], "text"), spans)
    return Record(record.line, fields)


def settle_labels(records: list[Record]) -> list[Record]:
    """Where some spans have an id beside their label, no label in the file is an id."""
    spans = [span for record in records for span in record.fields.get("mentions", ())]
    if any("entity" in span for span in spans):
        for span in spans:
            if guess := span.pop("kb_id", None):
                span.setdefault("label", guess)
    return records


def _doccano_spans(fields: Mapping[str, Any]) -> list[Any] | None:
    lists = [fields[key] for key in _DOCCANO_KEYS if isinstance(fields.get(key), list)]
    return max(lists, key=len, default=None)


def _task_text(data: dict[str, Any]) -> str:
    """A project names its own field for the text. It is `text`, or else the longest."""
    strings = [value for value in data.values() if isinstance(value, str)]
    if not strings:
        raise InvalidRow(f"expected a text in data, found {show(list(data))}")
    return as_text(data.get("text", max(strings, key=len)), "text")


def _regions(annotation: dict[str, Any]) -> list[dict[str, Any]]:
    """The results that have one id describe one span."""
    regions: dict[object, dict[str, Any]] = {}
    for number, result in enumerate(as_spans(annotation.get("result"), "result")):
        value, note = result.get("value"), result.get("meta")
        if not isinstance(value, dict) or "start" not in value:
            continue  # A relation, or a choice about the whole text.
        key = as_string(result.get("id"), "id") or number
        region = regions.setdefault(key, {"start": value["start"], "end": value.get("end")})
        if isinstance(value.get("text"), str):
            region["text"] = value["text"]
        region |= _labels(as_list(value.get("labels"), "labels"))
        ids = [
            *(value["text"] if isinstance(value.get("text"), list) else ()),
            *as_list(value.get("choices"), "choices"),
            *(
                as_list(path, "taxonomy")[-1]
                for path in as_list(value.get("taxonomy"), "taxonomy")
                if path
            ),
            *(as_list(note.get("text"), "meta") if isinstance(note, dict) else ()),
        ]
        for id in filter(None, (as_string(id, "a span's id") for id in ids)):
            if region.setdefault("entity", id) != id:
                raise InvalidRow(f"a span has two ids, {show(region['entity'])} and {show(id)}")
    return list(regions.values())


def _labels(labels: list[Any]) -> dict[str, str]:
    """A label that may be an id goes under `kb_id`, which gives way to `entity`."""
    fields: dict[str, str] = {}
    for label in filter(None, (as_string(label, "a label") for label in labels)):
        if is_ner_label(label):
            fields["label"] = label
        elif fields.setdefault("kb_id", label) != label:
            raise InvalidRow(f"a span has two labels, {show(fields['kb_id'])} and {show(label)}")
    return fields


def _in_characters(text: str, spans: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """These tools run in a browser, and some versions count an emoji as two."""
    given = [(as_offset(s["start"], "start") or 0, as_offset(s["end"], "end") or 0) for s in spans]
    if text.isascii() or (other := [from_utf16(text, *place) for place in given]) == given:
        return spans

    names = [name if isinstance(name := span.get("text"), str) else "" for span in spans]

    def fit(places: list[tuple[int, int]]) -> int:
        return sum(fits(text, *place, name) for place, name in zip(places, names, strict=True))

    if fit(other) == fit(given) and not all("text" in span for span in spans):
        raise InvalidRow(
            "the offsets could count an emoji as one character or as two; give each span's text"
        )
    places = other if fit(other) > fit(given) else given
    return [span | {"start": a, "end": b} for span, (a, b) in zip(spans, places, strict=True)]
