"""Linked Docs in displaCy, which by itself escapes no label, id or title, and links NIL."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING, Any

from spacy import displacy
from spacy.tokens import Doc
from spacy.util import filter_spans

from ..errors import NamesakeError
from ..evaluation.urls import entity_urls
from ..records import NIL

if TYPE_CHECKING:
    from .component import NamesakeLinker


def render(
    docs: Doc | Iterable[Doc],
    linker: "NamesakeLinker",
    *,
    url_template: str | None = None,
    page: bool = False,
) -> str:
    """HTML that shows each mention with its id. In a notebook, displaCy displays it instead.

    An id links to its URL in the KB, or else to `url_template` with the id in place of `{}`.
    Of overlapping spans, the longest is shown.
    """
    if url_template and not (url_template.startswith("http") and "{}" in url_template):
        raise NamesakeError(
            f"The URL template {url_template!r} has to be a web address with {{}} for the id, "
            "such as 'https://www.wikidata.org/wiki/{}'."
        )
    docs = [docs] if isinstance(docs, Doc) else docs
    parsed = [_parse(doc, linker, url_template) for doc in docs]
    return displacy.render(parsed, style="ent", manual=True, page=page)


def _parse(doc: Doc, linker: "NamesakeLinker", url_template: str | None) -> dict[str, Any]:
    key = linker.spans_key
    spans = doc.ents if key is None else filter_spans(doc.spans.get(key, ()))
    urls = entity_urls(linker.core.kb, {span.kb_id_ for span in spans} - {"", NIL}, url_template)
    ents = []
    for span in spans:
        id, url = escape(span.kb_id_), escape(urls.get(span.kb_id_, ""))
        ent = {"start": span.start_char, "end": span.end_char, "label": escape(span.label_)}
        plain = {"params": {"kb_link": f' <span style="font-weight: normal">{id}</span>'}}
        ents.append(ent | ({"kb_id": id, "kb_url": url} if url else plain))
    return {
        "text": doc.text,
        "ents": ents,
        "title": escape(str(doc.user_data.get("title") or "")),
        "settings": displacy.get_doc_settings(doc),
    }
