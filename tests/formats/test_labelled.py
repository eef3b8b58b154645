import csv
import gzip
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import files, read_labelled, read_rows, write_labelled
from spacy_namesake.formats.spans import _misplaced
from spacy_namesake.records import MAX_DOCUMENT_LENGTH, NIL, Document, Mention

CLEAN = [
    Document("007", "Zoë met Emerson", (Mention(0, 3, NIL), Mention(8, 15, "12"))),
    Document("8", "Paris is big", (Mention(0, 5),)),
]
TABLE = (
    "id,text,mention,start,end,entity\n"
    "007,Zoë met Emerson,Emerson,8,15,12\n"
    "8,Paris is big,Paris,0,5,\n"
    "007,Zoë met Emerson,Zoë,0,3,NIL\n"
)
EMERSON = {"start": 8, "end": 15, "entity": 12}
ROWS = [
    {
        "id": "007",
        "text": "Zoë met Emerson",
        "mentions": [EMERSON, {"start": 0, "end": 3, "entity": None}, EMERSON],
    },
    {"id": 8, "text": "Paris is big", "spans": [{"start": 0, "end": 5, "kb_id": ""}]},
]
SPELLINGS = {
    "clean.csv": TABLE,
    "with spaces.TSV": TABLE.replace(",", "\t"),
    "excel.csv": "\ufeff" + TABLE.replace(",", ";").replace("\n", "\r\n") + ";;;;;\r\n",
    "titled.csv": "Names, checked\n\n" + TABLE.replace("text,mention", "Text ,MENTION"),
    "padded.csv": TABLE.replace(",", ", ").replace("\n", ",\n\n"),
    "pandas.csv": TABLE.replace(",15,", ",15.0,").replace("NIL", "null"),
    "no-offsets.csv": TABLE.replace("8,15", ",").replace("0,5", ",").replace("0,3", ","),
    "zipped.csv.gz": gzip.compress(TABLE.encode()),
    "clean.jsonl": ROWS,
    "windows.jsonl": "\ufeff\r\n" + "\r\n\r\n".join(map(json.dumps, ROWS)),
    "array.json": json.dumps(ROWS, indent=2),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_gives_the_clean_result(write, name):
    labelled = read_labelled(write(name, SPELLINGS[name]))
    assert (labelled.documents, labelled.skipped, labelled.entities) == (CLEAN, [], [])


@pytest.mark.parametrize(
    ("text", "spans", "cause"),
    [
        ("Roy", [{"start": 0, "end": 4}], "outside the text, which has 3"),
        ("Roy Lee", [{"start": 0, "end": 2, "text": "Roy"}], "the ends are inclusive"),
        ("Roy", [{"start": 2, "end": 2}], "hold no text"),
        ("Roy won", [{"start": 1, "end": 4, "text": "Roy"}], "hold 'oy ', not the mention 'Roy'"),
        ("🎾 Roy", [{"start": 3, "end": 6, "text": "Roy"}], "count UTF-16 units"),
        ("Zoe\u0308 met Roy", [{"start": 8, "end": 11}], "a letter with its accent as one"),
        ("Roy and Roy", [{"mention": "Roy"}], "occurs 2 times"),
        ("北京,我爱北京啊", [{"mention": "北京"}], "occurs 2 times"),
        ("Roy", [{"mention": "Ralph"}], "is not in the text"),
        ("Roy", [{"begin": 0, "end": 3}], "found ['begin', 'end']"),
        ("Roy", [{"start": 0.5, "end": 3}], "start is 0.5"),
        ("Roy", [{"start": False, "end": 3}], "start is False"),
        ("Roy", [{"mention": "Roy", "entity": float("nan")}], "entity is nan"),
        ("Roy", [{"mention": "Roy", "entity": id} for id in "ab"], "two labels, 'a' and 'b'"),
        ("Roy", [[0, 3, "Q1"]], "not an object"),
        ("Roy \ud83c", [], "half of a UTF-16 pair"),
        (None, [], "text is None"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(write, text, spans, cause):
    path = write("bad.jsonl", [ROWS[0], {"text": text, "mentions": spans}])
    with pytest.raises(NamesakeError, match="--skip-invalid") as error:
        read_labelled(path)
    assert str(error.value).startswith(f"{path}:2: ")
    assert cause in str(error.value)

    labelled = read_labelled(path, skip_invalid=True)
    assert labelled.documents == CLEAN[:1]
    assert len(labelled.skipped) == 1


def test_bad_rows_are_listed_together_up_to_a_cap(write):
    with pytest.raises(NamesakeError) as error:
        read_labelled(write("bad.jsonl", "oops\n" * 50))
    summary, *listed = str(error.value).splitlines()
    assert all(part in summary for part in ("50 bad rows", "bad.jsonl:1: 'oops'", "--skip-invalid"))
    assert (len(listed), listed[-1].strip()) == (20, "and 30 more")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "sentence,entity\nRoy,Q1\n", r"a.csv:1: .*text, entity, found \['sentence'"),
        ("a.csv", "text,Text,entity\n", "two columns are named 'text'"),
        ("a.csv", 'text,mention,entity\n"a\nb",a,1\nRoy, Jr,Roy,1\n', ":4: .*needs double quotes"),
        ("a.csv", 'text,mention,entity\n"Roy,Roy,1\n', ":2: bad quoting"),
        ("a.csv", "text,entity\nRoy,Q1\n", "expected start and end, or a mention"),
        ("a.jsonl", [{"text": "Roy", "ents": []}], r"expected the keys .*found \['text', 'ents'\]"),
        ("a.json", json.dumps(ROWS)[:-9], "a.json:item 2: .*not an item of JSON"),
        ("a.json", "[]\n[]", "text follows the array"),
        ("a.jsonl.gz", gzip.compress(TABLE.encode(), mtime=0)[:-12], "Cannot read"),
        ("a.spacy", "oops", "not a whole DocBin"),
    ],
)
def test_a_broken_file_is_explained(write, name, content, message):
    with pytest.raises(NamesakeError, match=message):
        read_labelled(write(name, content))


def test_bad_options_are_explained(write):
    path = write("a.jsonl", ROWS)
    for options, message in [
        ({"format": "xlsx"}, "Choose one of aida, csv"),
        ({"encoding": "klingon"}, "Unknown encoding"),
        ({"part": "testb"}, "are for AIDA"),
    ]:
        with pytest.raises(NamesakeError, match=message):
            read_labelled(path, **options)
    with pytest.raises(NamesakeError, match=r"Cannot read .*missing"):
        read_labelled(path.with_name("missing"))


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1)])
def test_another_encoding_must_be_named(write, encoding, line):
    path = write("a.csv", TABLE.encode(encoding))
    with pytest.raises(NamesakeError, match=f"a.csv:{line}: .*--encoding"):
        read_labelled(path, skip_invalid=True)
    assert read_labelled(path, encoding=encoding).documents == CLEAN


def test_a_mention_without_offsets_is_a_whole_word_in_any_normal_form(write):
    path = write("a.csv", "text,mention,entity\n Anna and Ann,Ann,1\nZoe\u0308 won,Zoë,2\n")
    found = [document.mentions for document in read_labelled(path).documents]
    assert found == [(Mention(10, 13, "1"),), (Mention(0, 4, "2"),)]


def test_every_document_gets_an_id_of_its_own(write):
    rows = [{"id": 2, "text": "a"}, {"text": "b"}, {"text": "c"}, {"text": "b"}]
    assert [d.id for d in read_labelled(write("a.jsonl", rows)).documents] == ["2", "2#2", "3"]


def test_long_cells_are_read_without_changing_the_csv_limit(write):
    limit = csv.field_size_limit()
    path = write("a.csv", f"text,mention,entity\nRoy {'x' * limit},Roy,1\n")
    assert len(read_labelled(path).documents[0].text) == limit + 4
    assert csv.field_size_limit() == limit


def test_an_array_may_be_longer_than_the_buffer(write):
    rows = [{"text": f"{n} " * 9000} for n in range(20)]
    documents = read_labelled(write("a.json", json.dumps(rows))).documents
    assert [document.text for document in documents] == [row["text"] for row in rows]


def test_limits(write, monkeypatch):
    path = write("a.jsonl", [{"text": "x" * (MAX_DOCUMENT_LENGTH + 1)}])
    with pytest.raises(NamesakeError, match="over the limit of 5,000,000 characters"):
        read_labelled(path)
    monkeypatch.setattr(files, "MAX_LINE_LENGTH", 1000)
    with pytest.raises(NamesakeError, match=":1: the line has over 1,000 characters"):
        read_labelled(path)


@st.composite
def documents(draw):
    text = draw(st.text("ab =+'\"\t\r\n,;é🎾", max_size=12))
    spans = [(start, end) for end in range(len(text) + 1) for start in range(end)]
    spans = [span for span in spans if not _misplaced(text, *span, "")]
    places = draw(st.sets(st.sampled_from(spans), max_size=3)) if spans else ()
    entities = st.sampled_from([None, NIL, "007", "=1+1", "-3", "'@a"])
    lists = st.sampled_from([None, (), ("a", "b c")])
    labels = st.sampled_from(["", "PER"])
    mentions = [Mention(*place, *map(draw, (entities, lists, labels))) for place in sorted(places)]
    return text, mentions, *draw(st.sampled_from([(), ("1848-11", ("007", "a; b"))]))


@pytest.mark.parametrize(
    "name", ["a.jsonl", "a.jsonl.gz", "a.csv", "a.tsv.bz2", "a.xlsx", "a.spacy"]
)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(documents(), max_size=5))
def test_what_is_written_reads_back_equal(tmp_path_factory, name, contents):
    written = [Document(f"d{n}", *content) for n, content in enumerate(contents)]
    path = tmp_path_factory.getbasetemp() / name
    write_labelled(path, written)
    assert read_labelled(path).documents == written


def test_importing_the_readers_imports_no_heavy_library():
    code = (
        "import sys, spacy_namesake.formats\n"
        "assert not {'spacy', 'torch', 'mwparserfromhell'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("start", "end"), [(3, 10), (5, 12)])
def test_offsets_that_are_one_off_are_noticed_without_the_name(write, start, end):
    row = {"text": "Roy Emerson won.", "mentions": [{"start": start, "end": end, "entity": "Q1"}]}
    with pytest.raises(NamesakeError, match="a name shifted"):
        read_labelled(write("a.jsonl", [row]))


@pytest.mark.parametrize(
    ("other", "date"), [("26/11/1848", "1848-11-06"), ("11/26/1848", "1848-06-11"), ("", "1848")]
)
def test_a_files_other_dates_show_whether_days_come_first(write, caplog, other, date):
    path = write("a.csv", f"text,entity,Date\na,,06/11/1848\nb,,{other}\n")
    assert read_labelled(path).documents[0].date == next(read_rows(path)).document.date == date
    assert ("Only the year of such dates is used" in caplog.text) == (not other)
