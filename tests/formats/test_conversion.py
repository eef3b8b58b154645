from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_namesake.errors import NamesakeError
from spacy_namesake.formats import convert, read_entities, read_labelled
from spacy_namesake.formats.conversion import assign_parts


def rows(name, **counts):
    return [
        {"text": f"{name} {entity} {n}", "mentions": [{"mention": name, "entity": entity}]}
        for entity, count in counts.items()
        for n in range(count)
    ]


def test_plain_conversion_counts_what_it_wrote(write, tmp_path):
    source = write("a.jsonl", [{"word": "Roy", "wikiId": 1, "wikiurl": "/wiki/Roy"}, {"oops": 1}])
    output, entities = tmp_path / "a.csv", tmp_path / "entities.csv"
    result = convert(source, output, skip_invalid=True, entities_output=entities)
    assert result.documents == result.mentions == {output: 1}
    assert (len(result.skipped), result.entities) == (1, 1)
    assert read_labelled(output).documents[0].text == read_entities(entities)[0].name == "Roy"


def test_the_input_is_not_overwritten(write):
    source = write("train.jsonl", rows("Roy", a=3))
    with pytest.raises(NamesakeError, match="would overwrite the input"):
        convert(source, source.parent, split_by="id")


def test_only_ambiguous_names_are_kept(write, tmp_path, labels):
    rare, lopsided = rows("Al", a=10, b=9, NIL=10), rows("Bo", a=90, b=10)
    output = tmp_path / "out.jsonl"
    source = write("a.jsonl", rows("Roy", a=88, b=10, c=1) + rare + lopsided)
    assert convert(source, output, ambiguous_only=True).unambiguous == 129
    assert Counter(name for name, _ in labels(read_labelled(output).documents)) == {"Roy": 99}
    with pytest.raises(NamesakeError, match="No name in"):
        convert(write("b.jsonl", rare), output, ambiguous_only=True)


def test_a_split_keeps_each_domain_in_one_part(write, tmp_path):
    pages = [
        row | {"id": n, "meta": {"url": f"https://{'www.' * (n >= 50)}s{n % 10}.example/{n}"}}
        for n, row in enumerate(rows("Roy", a=100))
    ]
    result = convert(write("a.jsonl", pages), tmp_path / "parts", split_by="meta.url")
    sizes = {path.name: count for path, count in result.mentions.items()}
    assert sizes == {"train.jsonl": 80, "dev.jsonl": 10, "test.jsonl": 10}
    domains = [{int(d.id) % 10 for d in read_labelled(path).documents} for path in result.documents]
    assert list(map(len, domains)) == [8, 1, 1]


@pytest.mark.parametrize(
    ("count", "key", "message"), [(5, "url", ":1: the row has no 'url'"), (2, "id", "needs three")]
)
def test_an_impossible_split_is_explained(write, tmp_path, count, key, message):
    with pytest.raises(NamesakeError, match=message):
        convert(write("a.jsonl", rows("Roy", a=count)), tmp_path / "parts", split_by=key)


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.text("abc"), st.integers(1, 1000), min_size=3))
def test_no_part_is_empty_and_order_does_not_matter(sizes):
    parts = assign_parts(sizes, seed=0)
    assert set(parts.values()) == {"train", "dev", "test"}
    assert parts == assign_parts(dict(reversed(sizes.items())), seed=0)


def test_the_seed_changes_the_split():
    sizes = {str(n): 1 for n in range(100)}
    assert assign_parts(sizes, seed=0) != assign_parts(sizes, seed=1)
