import bz2
import sys
from xml.sax.saxutils import escape

import pytest

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import read_labelled
from spacy_namesake.records import Entity

pytest.importorskip("mwparserfromhell")

ARTICLE = """{{Infobox|a=[[Hidden]]}}[[Datei:a.png|thumb|A [[Caption]]]]
'''Mercury''' orbits  [[sol|the ''Sun'']].<ref>[[Cited]]</ref> It has no [[moon]]s.

No links here.
== See also ==
* [[Star Trek: Voyager]]&nbsp;and [[wikt:orbit|orbits]] in [[Sun#Core|its core]]
[[de:Merkur]] [[Category:Planets]]"""


def page(title, text="", redirect="", namespace=0):
    target = f'<redirect title="{redirect}"/>' if redirect else ""
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"<page><title>{title}</title><ns>{namespace}</ns>{target}{revision}</page>"


DUMP = f"""<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/"><siteinfo>
<base>https://wiki.example/wiki/Main_Page</base>
<namespaces><namespace key="0"/><namespace key="6">Datei</namespace></namespaces></siteinfo>
{page("Mercury (planet)", ARTICLE)}{page("Talk:Sun", "[[Sun]] talk", namespace=1)}
{page("Sol", redirect="Sun star")}{page("Sun_star", redirect="Sun")}
{page("Loop", redirect="Loop")}{page("Hermes", redirect="Mercury (planet)")}</mediawiki>"""


def test_links_in_prose_are_mentions_with_redirects_resolved(write, labels):
    labelled = read_labelled(write("dump.xml-p1p9.bz2", bz2.compress(DUMP.encode())))
    lead = "Mercury orbits the Sun. It has no moons."
    assert [(document.id, document.text) for document in labelled.documents] == [
        ("Mercury (planet)#0", lead),
        ("Mercury (planet)#2", "Star Trek: Voyager and orbits in its core"),
    ]
    assert labels(labelled.documents) == [
        ("the Sun", "Sun"),
        ("moons", "Moon"),
        ("Star Trek: Voyager", "Star Trek: Voyager"),
    ]
    url = "https://wiki.example/wiki/Mercury_(planet)"
    assert labelled.entities == [Entity("Mercury (planet)", "Mercury", ("Hermes",), lead, url)]


@pytest.mark.parametrize(
    ("content", "message"), [(DUMP[:-30], "broken XML"), ("<html/>", "found <html>")]
)
def test_other_xml_is_refused(write, content, message):
    with pytest.raises(NamesakeError, match=message):
        read_labelled(write("dump.xml", content))


def test_the_missing_extra_is_named(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "mwparserfromhell", None)
    monkeypatch.delitem(sys.modules, "spacy_namesake.formats.wikitext", raising=False)
    with pytest.raises(NamesakeError, match=r"spacy-namesake\[wiki\]"):
        read_labelled(write("dump.xml", DUMP))


@pytest.mark.slow
def test_a_real_dump(samples, labels):
    labelled = read_labelled(samples / "enwiki-sample.xml.bz2")
    assert labelled.entities[0].description.startswith("Anarchism is a political philosophy that")
    assert ("self-governed", "Self-governance") in labels(labelled.documents[:1])
    assert len(labels(labelled.documents)) > 15_000


def test_links_as_other_wikis_write_them(write, labels):
    text = (
        "[[Bild:a.jpg|mini|Foto]][[Straße]]nzüge in [[:Bonn]], [[K%C3%B6ln]] und [[Re:Zero]], "
        "[[User:Roy|Roy]] [[:Category:Orte|Orte]] [[De:Bonn]]"
    )
    dump = f"<mediawiki>{page('A', text)}{page('Re:Zero')}</mediawiki>"
    [document] = read_labelled(write("dump.xml", dump)).documents
    assert document.text == "Straßenzüge in Bonn, Köln und Re:Zero, Roy Orte"
    names = ("Bonn", "Köln", "Re:Zero")
    assert labels([document]) == [("Straßenzüge", "Straße"), *zip(names, names, strict=True)]
