"""Where links live on a Doc.

The id is spaCy's own `kb_id`, so it survives whatever spaCy does to a Doc. The rest is plain data
in `doc.user_data`, under the keys of ordinary extensions, which `from_docs` and `to_json` know.
Those keys are offsets alone. So an answer is shown only while the span still has its id, and where
spans with equal bounds have several answers, the later ones wait in a list under one more key.
"""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import NamesakeError
from ..records import Link, Reason

_Answer = dict[str, Any]
_DETAILS = ("kb_score", "kb_reason", "kb_candidates", "kb_linker")
_FIELDS = ("kb_id", *_DETAILS, "kb_label", "kb_group")
_OTHERS = "kb_others"


def register() -> None:
    """Add the span extensions, unless another package has taken their names."""
    accessors: dict[str, dict[str, Any]] = {name: {"getter": _Detail(name)} for name in _DETAILS}
    accessors["kb_id"] = {"getter": _get_id, "setter": _set_id}
    for name in filter(Span.has_extension, accessors):
        if getattr(Span.get_extension(name)[2], "__module__", None) != __name__:
            raise NamesakeError(
                f"Another package has registered Span._.{name}, which namesake_linker needs. If "
                f"you can do without that one, call Span.remove_extension({name!r}) first."
            )
    for name, functions in accessors.items():
        if not Span.has_extension(name):
            Span.set_extension(name, **functions)


def linker_of(span: Span, spans_key: str | None) -> str | None:
    """The name of the linker that set the present id of this span of `doc.ents` or of a group."""
    answers = (answer for answer in _answers_for(span) if answer["kb_group"] == spans_key)
    return next((answer["kb_linker"] for answer in answers), None)


def write(
    doc: Doc, links: Iterable[tuple[Span, Link | None]], *, linker: str, spans_key: str | None
) -> None:
    """Annotate all the spans of `doc.ents` or of a span group. Those with None stay as they are."""
    data: dict[Any, Any] = doc.user_data
    if data:
        _forget(data, linker, spans_key)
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
        answer = {
            "kb_id": link.entity,
            "kb_score": link.score,
            "kb_reason": str(link.reason),
            "kb_candidates": [{"id": id, "score": score} for id, score in link.candidates],
            "kb_linker": None if link.reason is Reason.KEPT else linker,
            "kb_label": span.label_,
            "kb_group": spans_key,
        }
        if ("._.", "kb_id", start, end) in data:
            others = [a for a in _answers(data, start, end) if not _replaces(answer, a)]
            _store(data, start, end, [*others, answer])
        else:
            for name, value in answer.items():
                data["._.", name, start, end] = value


def _replaces(new: _Answer, old: _Answer) -> bool:
    """`doc.ents` has one span with given bounds. A group may have many."""
    if new["kb_group"] != old["kb_group"]:
        return False
    return new["kb_group"] is None or all(new[name] == old[name] for name in ("kb_id", "kb_label"))


def _forget(data: dict[Any, Any], linker: str, spans_key: str | None) -> None:
    """Drop what an earlier run of this linker wrote, even for spans that are gone."""
    stored = [key[2:] for key in data if isinstance(key, tuple) and key[:2] == ("._.", "kb_id")]
    for start, end in stored:
        answers = _answers(data, start, end)
        kept = [a for a in answers if (a["kb_linker"], a["kb_group"]) != (linker, spans_key)]
        if len(kept) < len(answers):
            _store(data, start, end, kept)


def _answers(data: dict[Any, Any], start: int, end: int) -> list[_Answer]:
    if ("._.", "kb_id", start, end) not in data:
        return []
    first = {name: data.get(("._.", name, start, end)) for name in _FIELDS}
    return [first, *data.get(("._.", _OTHERS, start, end), ())]


def _store(data: dict[Any, Any], start: int, end: int, answers: list[_Answer]) -> None:
    """The answer for `doc.ents` goes first, as that is the one that `to_json` has to save."""
    for name in (*_FIELDS, _OTHERS):
        data.pop(("._.", name, start, end), None)
    if answers:
        first, *others = sorted(answers, key=lambda answer: answer["kb_group"] is not None)
        for name, value in (first | ({_OTHERS: others} if others else {})).items():
            data["._.", name, start, end] = value


def _answers_for(span: Span) -> list[_Answer]:
    """Those with the span's id, the best fit first. A span does not know which group it is from."""
    answers = _answers(span.doc.user_data, span.start_char, span.end_char)
    matching = (answer for answer in answers if answer["kb_id"] == span.kb_id_)
    return sorted(matching, key=lambda a: (a["kb_label"] != span.label_, a["kb_linker"] is None))


class _Detail:
    """A getter. It is a class so that it can be pickled for worker processes."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, span: Span) -> Any:
        value = next((answer[self._name] for answer in _answers_for(span)), None)
        # A DocBin gives tuples back.
        return list(value or ()) if self._name == "kb_candidates" else value


def _get_id(span: Span) -> str:
    return span.kb_id_


def _set_id(span: Span, id: str) -> None:
    """spaCy hands out copies of spans, so change what this one was copied from as well."""
    doc, key, start, end = span.doc, span.doc.vocab.strings.add(id), span.start_char, span.end_char
    before = span.start, span.end, span.label, span.kb_id
    # A plain slice, such as `from_json` makes, stands for the entity that has its bounds.
    compared = 4 if span.label else 2
    changed: dict[str | None, tuple[str, str]] = {}
    for ent in doc.ents:
        if (ent.start, ent.end, ent.label, ent.kb_id)[:compared] == before[:compared]:
            changed[None] = ent.kb_id_, ent.label_
            for token in ent:
                token.ent_kb_id = key
    for name, group in doc.spans.items():
        for place, member in enumerate(group):
            if (member.start, member.end, member.label, member.kb_id) == before:
                changed[name] = member.kb_id_, member.label_
                member.kb_id = key
                group[place] = member
    span.kb_id = key

    data: dict[Any, Any] = doc.user_data
    if answers := _answers(data, start, end):
        kept = [a for a in answers if changed.get(a["kb_group"]) != (a["kb_id"], a["kb_label"])]
        new = [dict.fromkeys(_FIELDS) | {"kb_id": id, "kb_group": name} for name in changed]
        _store(data, start, end, [*new, *kept])
    else:
        data["._.", "kb_id", start, end] = id
