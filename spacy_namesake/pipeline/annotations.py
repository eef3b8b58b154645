"""Where links live on a Doc.

The id is spaCy's own `kb_id`, so it survives whatever spaCy does to a Doc. The rest is plain data
in `doc.user_data`, under the keys of ordinary extensions. Those keys are offsets alone, so a value
is shown only while the span still has the id that it was stored with.
"""

from collections.abc import Sequence
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import NamesakeError
from ..records import Link, Reason

_DETAILS = ("kb_score", "kb_reason", "kb_candidates", "kb_linker")


def register() -> None:
    """Add the span extensions, unless another package has taken their names."""
    accessors: dict[str, dict[str, Any]] = {name: {"getter": _Detail(name)} for name in _DETAILS}
    accessors["kb_id"] = {"getter": _get_id, "setter": _set_id}
    for name, functions in accessors.items():
        if not Span.has_extension(name):
            Span.set_extension(name, **functions)
        elif getattr(Span.get_extension(name)[2], "__module__", None) != __name__:
            raise NamesakeError(
                f"Another package has registered Span._.{name}, which namesake_linker needs. If "
                f"you can do without that one, call Span.remove_extension({name!r}) first."
            )


def linker_of(span: Span) -> str | None:
    """The name of the linker that set the span's present id, if one did."""
    return _Detail("kb_linker")(span)


def write(
    doc: Doc, links: Sequence[tuple[Span, Link | None]], *, linker: str, spans_key: str | None
) -> None:
    """Annotate all the spans of `doc.ents` or of a span group. Those with None stay as they are."""
    data = _data(doc)
    for _, _, start, end in [key for key, value in data.items() if _is_mark(key, value, linker)]:
        for name in ("kb_id", *_DETAILS):
            data.pop(("._.", name, start, end), None)

    for place, (span, link) in enumerate(links):
        if link is None:
            continue
        key = doc.vocab.strings.add(link.entity)
        if spans_key is None:
            for token in span:
                token.ent_kb_id = key
        else:
            span.kb_id = key
            doc.spans[spans_key][place] = span
        start, end = span.start_char, span.end_char
        data["._.", "kb_id", start, end] = link.entity
        data["._.", "kb_score", start, end] = link.score
        data["._.", "kb_reason", start, end] = link.reason.value
        data["._.", "kb_linker", start, end] = None if link.reason is Reason.KEPT else linker
        data["._.", "kb_candidates", start, end] = [
            {"id": id, "score": score} for id, score in link.candidates
        ]


def _data(doc: Doc) -> dict[Any, Any]:
    return doc.user_data


def _is_mark(key: object, value: object, linker: str) -> bool:
    return isinstance(key, tuple) and key[:2] == ("._.", "kb_linker") and value == linker


class _Detail:
    """A getter. It is a class so that it can be pickled for worker processes."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, span: Span) -> Any:
        data, start, end = _data(span.doc), span.start_char, span.end_char
        if data.get(("._.", "kb_id", start, end)) != span.kb_id_:
            return [] if self._name == "kb_candidates" else None
        value = data.get(("._.", self._name, start, end))
        return list(value) if isinstance(value, tuple) else value  # A DocBin gives tuples back.


def _get_id(span: Span) -> str:
    return span.kb_id_


def _set_id(span: Span, id: str) -> None:
    """spaCy hands out copies of spans, so change what this one was copied from as well."""
    doc, before = span.doc, (span.start, span.end, span.label, span.kb_id)
    if any((ent.start, ent.end, ent.label, ent.kb_id) == before for ent in doc.ents):
        for token in span:
            token.ent_kb_id_ = id
    span.kb_id = doc.vocab.strings.add(id)
    for group in doc.spans.values():
        for place, member in enumerate(group):
            if (member.start, member.end, member.label, member.kb_id) == before:
                group[place] = span
    for name in _DETAILS:
        _data(doc).pop(("._.", name, span.start_char, span.end_char), None)
    _data(doc)["._.", "kb_id", span.start_char, span.end_char] = id
