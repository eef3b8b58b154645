import re
from dataclasses import replace

import pytest

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import (
    find_shards,
    is_entity_list,
    read_entities,
    read_labelled,
    read_rows,
)
from spacy_namesake.formats.tei import write_tei
from spacy_namesake.records import NIL, Entity, Link, Mention, Reason

HEADER = """<fileDesc><publicationStmt><date when="2020"/></publicationStmt></fileDesc>
<profileDesc><correspDesc>
<correspAction type="received"><persName ref="#al">Al</persName><date when="1849"/></correspAction>
<correspAction type="sent"><persName ref="#roy">Roy</persName><placeName ref="#bern"/>
<date when="1848-11-06"/></correspAction></correspDesc></profileDesc>"""
REGISTER = """<standOff><listPerson>
<person xml:id="roy" sex="1" n="7">
  <persName type="alias">Emmo</persName>
  <persName type="main"><surname>Emerson</surname><forename>Roy</forename></persName>
  <birth when="1936-11-03"><placeName>Blackbutt</placeName></birth>
  <occupation>Tennis player</occupation><note>Won <hi>twice</hi>.<bibl>A book</bibl></note>
  <idno type="URI">https://a.example/roy</idno></person>
<person xml:id="ann"><persName><forename>Ann</forename><surname>Lee</surname></persName>
  <sex value="F"/><birth>gest. 1836</birth></person>
<listRelation><relation mutual="#roy #ann"/></listRelation></listPerson>
<listPlace><place xml:id="bern"><placeName>Bern</placeName><desc>A city</desc></place></listPlace>
</standOff>"""


def tei(body, header="", prolog="", register=""):
    return (
        f'{prolog}<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader>'
        f"{register}<text><body>{body}</body></text></TEI>"
    )


def linked(source, found=(), entity="roy"):
    """Link every tagged name but Al, and also the untagged names in `found`."""

    def result(row):
        text = row.document.text
        added = [Mention(*match.span()) for name in found for match in re.finditer(name, text)]
        document = replace(row.document, mentions=(*row.document.mentions, *added))
        ids = [NIL if document.name(m) == "Al" else entity for m in document.mentions]
        return document, [Link(id, 0.95, Reason.MATCHED) for id in ids]

    output = source.parent.parent / f"{source.parent.name}-linked.xml"
    write_tei(source, output, map(result, read_rows(source)), lambda id: "person")
    return output.read_bytes()


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>Dear\n   Roy,</p><p>No<lb/>more.</p>", "Dear Roy,\nNo more."),
        ('<p>Emer-\n <pb/><lb break="no"/> son, Lee-<lb break="no"/>Ho</p>', "Emerson, Lee-Ho"),
        ("<p><choice> <sic>Roi</sic> <corr>Roy</corr> </choice>'s</p>", "Roy's"),
        (
            "<p>R<del>a</del><add>o</add>y<!-- x --><?pi <a>?> &amp; <![CDATA[<b>]]></p>",
            "Roy & <b>",
        ),
        ("<p>Ro<note>A note.</note>y<fw>2</fw> won.</p>", "Roy won.\nA note."),
        ('<p xml:id="1">a</p><p xml:id="1">b</p>', "a\nb"),
        ("<p><app><rdg>lost</rdg><lem>won</lem></app></p>", "won"),
    ],
)
def test_the_running_text(write, body, text):
    assert [row.document.text for row in read_rows(write("a.xml", tei(body)))] == [text]


def test_names_and_their_ids(write, labels):
    body = """<p><persName ref="people.xml#roy">Em<note>sic</note>er<lb break="no"/>son</persName>
    <rs type="person" key="Lee Ann">your mother</rs> <rs>a passage</rs>
    <name corresp="psn:bo">Bo</name>
    <orgName ref="https://a.example/1 #uni">University of <placeName>Bern</placeName></orgName>
    <persName ref="#a #b">the twins</persName> <persName ref="gnd:1"><name>Cy</name></persName>
    <del><persName ref="">Al</persName></del></p>"""
    [document] = read_labelled(write("a.xml", tei(body, HEADER))).documents
    assert labels([document]) == [
        ("Emerson", "roy"),
        ("your mother", "Lee Ann"),
        ("Bo", "bo"),
        ("University of Bern", "uni"),
        ("the twins", None),
        ("Cy", "gnd:1"),
        ("Al", None),
    ]
    assert [m.label for m in document.mentions[:4]] == ["person", "person", "", "organization"]
    assert (document.id, document.date, document.involves) == ("a.xml", "1848-11-06", ("al", "roy"))


def test_dated_divisions_are_documents(write):
    letter = """<div xml:id="{}"><head><persName type="from" corresp="#roy">Roy</persName></head>
    <dateline><date when="{}"/></dateline><div><p>Yours</p></div></div>"""
    body = f"<head>Letters</head><div>{letter.format('a', 1848)}{letter.format('b', 1850)}</div>"
    documents = read_labelled(write("v.xml", tei(body))).documents
    assert [(d.id, d.date, d.involves, d.text) for d in documents] == [
        ("v.xml", "", (), "Letters"),
        ("v.xml#a", "1848", ("roy",), "Roy\nYours"),
        ("v.xml#b", "1850", ("roy",), "Roy\nYours"),
    ]
    [single] = read_labelled(write("a.xml", tei(letter.format("a", 1848)))).documents
    assert (single.id, single.date) == ("a.xml", "1848")


def test_a_register(write):
    path = write("edition/people.xml", tei("<p/>", register=REGISTER))
    extra = {"place of birth": "Blackbutt", "occupation": "Tennis player"}
    roy = Entity("roy", "Emerson, Roy", ["Emmo"], "Won twice.", "https://a.example/roy")
    expected = [
        replace(roy, type="person", sex="m", born="1936-11-03", related=["ann"], extra=extra),
        Entity("ann", "Ann Lee", type="person", sex="f", died=1836, related=["roy"]),
        Entity("bern", "Bern", description="A city", type="place"),
    ]
    assert is_entity_list(path)
    assert read_entities(path) == expected

    write("edition/a.xml", tei('<p><persName ref="#roy">Roy</persName></p>'))
    write("edition/build.xml", "<project/>")
    assert not is_entity_list(path.parent)
    assert read_entities(path.parent) == expected
    labelled = read_labelled(path.parent)
    assert ([d.id for d in labelled.documents], labelled.entities) == (["a.xml"], expected)
    assert labelled.has_register
    assert [name.name for name in find_shards(path.parent).values()] == ["a.xml", "people.xml"]
    with pytest.raises(NamesakeError, match="has no person, place or org"):
        read_entities(path.with_name("a.xml"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
def test_only_attributes_are_added(write, encoding):
    prolog = f"""<?xml version='1.0' encoding='{encoding.removesuffix("-sig")}'?>\r
<!DOCTYPE TEI [<!-- it's --><!ENTITY roy "<hi>Roy</hi>"><!ENTITY gt2 '>'>]><!-- <persName> -->"""
    body = """<p rend='a>b'>Zoë&#x20;<persName\r\n n='1'{} >&roy;</persName><lb  />
    <persName ref={} cert="low"{}>Roy</persName> <persName>Al</persName>
    <persName ref='#ann'>Roy</persName><![CDATA[<persName>]]></p>"""
    source = write("a.xml", tei(body.format("", "''", ""), prolog=prolog).encode(encoding))
    expected = body.format(' ref="#roy" cert="high"', '"#roy"', "")
    assert linked(source) == tei(expected, prolog=prolog).encode(encoding)


@pytest.mark.parametrize(
    ("given", "entity", "written"),
    [
        ('key="a"', "roy", 'key="roy"'),
        ('corresp="#a"', "roy", 'corresp="#roy"'),
        ('ref="../people.xml#a"', "roy", 'ref="../people.xml#roy"'),
        ('ref="psn:a"', "roy", 'ref="psn:roy"'),
        ('ref="https://a.example/1"', "roy", 'ref="#roy"'),
        ('ref="#a"', "https://a.example/2", 'ref="https://a.example/2"'),
        ('ref="#a"', "Roy <&> Co", 'key="Roy &lt;&amp;&gt; Co"'),
    ],
)
def test_ids_are_written_as_the_edition_writes_them(write, labels, given, entity, written):
    write("edition/a.xml", tei(f"<p><persName {given}>Ann</persName></p>"))
    output = linked(write("edition/b.xml", tei("<p><persName>Roy</persName></p>")), entity=entity)
    assert f'<persName {written} cert="high">Roy' in output.decode()
    assert labels(read_labelled(write("c.xml", output)).documents) == [("Roy", entity)]


def test_found_names_are_tagged_where_tags_can_nest(write, caplog):
    body = """<p>{0}Roy\n Emerson{1}, {0}<hi>Roy</hi> Emer<lb break="no"/>son{1} and
    {0}<choice><abbr>R.</abbr><expan>Roy</expan></choice> Emerson{1},
    {0}Roy&#32;Emerso&#110;{1}, <hi>not Roy</hi> Emerson, <![CDATA[nor Roy Emerson]]></p>"""
    output = linked(write("a.xml", tei(body.format("", ""))), found=["Roy Emerson"])
    assert output.decode() == tei(body.format('<persName ref="#roy" cert="high">', "</persName>"))
    assert "stay untagged: 2." in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tei("\n\n<p><hi></p>"), r"a\.xml:3: the XML is not well formed \(.*mismatch: hi"),
        (tei("<p>\n&nbsp;</p>"), r"a\.xml:2: .*'nbsp' not defined"),
        (tei('<p xml:id="1"/>' * 200 + "<p>"), "not well formed"),
        ("", r"a\.xml:1: the XML is not well formed"),
    ],
)
def test_a_broken_file_gets_its_line_and_cause(write, content, message):
    with pytest.raises(NamesakeError, match=message):
        list(read_rows(write("a.xml", content)))


def test_nothing_outside_the_file_is_read(write):
    other = write("other.txt", "private").as_uri()
    prolog = f'<!DOCTYPE TEI SYSTEM "{other}" [<!ENTITY other SYSTEM "{other}">]>'
    [row] = read_rows(write("a.xml", tei("<p>Zo&euml; &other;won</p>", prolog=prolog)))
    assert row.document.text == "Zoë won"


def test_a_real_volume_with_its_list_of_names(samples):
    labelled = read_labelled(samples / "tei" / "frus1961-63v06.xml")
    ids = {entity.id for entity in labelled.entities}
    found = [m.entity for document in labelled.documents for m in document.mentions if m.entity]
    assert (len(ids), len(found), set(found) <= ids) == (58, 1164, True)
    second = labelled.documents[2]
    assert (second.date, second.involves) == ("1960-11-10", ("p_KJF2", "p_KNS2"))


@pytest.mark.slow
def test_real_letters_whose_keys_are_in_another_file(samples):
    ids = {entity.id for entity in read_entities(samples / "tei" / "escher-people.xml")}
    letters = read_labelled(samples / "tei" / "escher").documents
    assert (len(ids), len(letters)) == (3710, 42)
    assert all(letter.date and ids.intersection(letter.involves) for letter in letters)
