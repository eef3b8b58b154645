import pytest

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import read_labelled, read_rows
from spacy_namesake.records import NIL, Mention

WIKI = "http://en.wikipedia.org/wiki/"
AIDA = f"""-DOCSTART- (1 Roy)
Roy\tB\tRoy Emerson\tRoy_Emerson\t{WIKI}Roy_Emerson\t1\t/m/1
Emerson\tI\tRoy Emerson\tRoy_Emerson\t{WIKI}Roy_Emerson\t1\t/m/1
won

"
Smith\tB\tSmith\t--NME--

-DOCSTART- (2testb Burma)
Burma\tB\tBurma\tBurma\t{WIKI}Burma\t2
"""


@pytest.fixture
def aida(write):
    return write("aida.tsv", AIDA)


def test_tokens_become_text(aida, labels):
    documents = read_labelled(aida).documents
    assert [(d.id, d.text) for d in documents] == [
        ("1", 'Roy Emerson won\n" Smith'),
        ("2", "Burma"),
    ]
    assert labels(documents) == [("Roy Emerson", "Roy Emerson"), ("Smith", NIL), ("Burma", "Burma")]


def test_it_can_be_linked_as_it_is(aida, labels):
    documents = [row.document for row in read_rows(aida)]
    assert labels(documents) == [("Roy Emerson", None), ("Smith", None), ("Burma", None)]


@pytest.mark.parametrize(("part", "ids"), [("train", ["1"]), ("testa", []), ("testb", ["2"])])
def test_parts(aida, part, ids):
    assert [document.id for document in read_labelled(aida, part=part).documents] == ids


def test_candidates_are_sorted_and_share_titles_with_the_label(aida, write):
    lines = [f"ENTITY\ttext:Burma\torigText:Burma\turl:{WIKI}Myanmar"]
    lines += [f"CANDIDATE\tid:1\turl:{WIKI}{title}\t" for title in ("Myanmar", "Burma_(band)")]
    folder = write("lists/PART_1/2", "\n".join(lines)).parents[1]
    [document] = read_labelled(aida, part="testb", candidates=folder).documents
    assert document.mentions == (Mention(0, 5, "Myanmar", ("Burma (band)", "Myanmar")),)

    with pytest.raises(NamesakeError, match=r"aida\.tsv:1: .*no file for document 1"):
        read_labelled(aida, candidates=folder)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (AIDA.replace("\t", ","), ":2: expected tabs"),
        ("-DOCSTART- -X- O\n", ":1: .*not plain CoNLL"),
        ("-DOCSTART- (1 a)\nRoy\tI\tRoy\tRoy\n", ":2: expected a token, then B"),
    ],
)
def test_other_layouts_are_refused(write, content, message):
    with pytest.raises(NamesakeError, match=message):
        read_labelled(write("aida.tsv", content))


def test_the_entity_list_has_the_candidates_with_their_counts_and_links(write, labels):
    aida = write("aida.tsv", "-DOCSTART- (1 a)\nBurma\tB\tBurma\tBurma\nAl\tB\tAl\t--NME--\n")
    lines = [
        f"ENTITY\torigText:Burma\turl:{WIKI}Myanmar",
        f"CANDIDATE\tid:1\tinCount:90\tlinks:1;2;77\turl:{WIKI}Myanmar",
        f"ENTITY\torigText:Al\turl:{WIKI}Al_(band)",
        f"CANDIDATE\tid:2\tinCount:0\tlinks:\turl:{WIKI}Al_(band)",
    ]
    labelled = read_labelled(aida, candidates=write("lists/1", "\n".join(lines)).parent)
    assert labels(labelled.documents) == [("Burma", "Myanmar"), ("Al", NIL)]
    assert [(e.id, e.popularity, e.related) for e in labelled.entities] == [
        ("Al (band)", 0, ()),
        ("Myanmar", 90, ("Al (band)",)),
    ]


def test_yago_names_are_unescaped(write, labels):
    aida = write("aida.tsv", "-DOCSTART- (1 a)\nAl\tB\tAl\tAl_\\u0028band\\u0029\n")
    assert labels(read_labelled(aida).documents) == [("Al", "Al (band)")]
