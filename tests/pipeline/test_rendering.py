from html.parser import HTMLParser

import pytest
import spacy
from spacy.tokens import Span

from spacy_namesake import NIL, Entity, NamesakeError, render


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name == "href"]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def nlp(pipeline_folder):
    return spacy.load(pipeline_folder("fast"))


@pytest.fixture
def linker(nlp):
    return nlp.get_pipe("namesake_linker")


def linked(nlp, ids, label="NAME"):
    doc = nlp.make_doc("word " * len(ids))
    doc.ents = [Span(doc, i, i + 1, label, kb_id=id) for i, id in enumerate(ids)]
    return doc


def test_ids_link_to_their_urls_and_nil_to_nothing(nlp, linker):
    linker.add(entities=[Entity("listed", "Zadok", url="https://example.org/?a=1&b=2")])
    doc = linked(nlp, ["listed", "AC/DC #1?", NIL, ""])
    assert Parsed(render(doc, linker)).links == ["https://example.org/?a=1&b=2"]
    page = Parsed(render([doc], linker, url_template="https://kb.example/{}", page=True))
    assert page.links == ["https://example.org/?a=1&b=2", "https://kb.example/AC%2FDC%20%231%3F"]
    assert NIL in page.text


def test_markup_stays_text(nlp, linker, markup):
    url = "https://example.org/" + markup
    linker.add(entities=[Entity(markup, "Al", url=url), Entity("js", "Bo", url="javascript:x()")])
    doc = linked(nlp, [markup, markup + "{0}", "js"], label=markup)
    doc.user_data["title"] = markup
    page = Parsed(render([doc, nlp(markup)], linker))
    assert page.tags <= {"a", "div", "h2", "mark", "span"}
    assert page.links == [url]
    assert page.text.count(markup) == 7


def test_of_overlapping_spans_the_longest_is_shown(nlp, linker):
    doc, linker.spans_key = nlp.make_doc("New York City"), "names"
    doc.spans["names"] = [Span(doc, 0, 2, kb_id="state"), Span(doc, 0, 3, kb_id="city")]
    assert Parsed(render(doc, linker)).text.split() == ["New", "York", "City", "city"]


def test_a_template_needs_a_place_for_the_id(nlp, linker):
    with pytest.raises(NamesakeError, match="web address"):
        render(nlp("Mercury"), linker, url_template="https://kb.example/")
