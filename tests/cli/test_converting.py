import pytest

from spacy_namesake import read_labelled


@pytest.mark.parametrize("name", ["out.csv", "out.spacy", "out.jsonl.gz"])
def test_a_converted_file_reads_back_equal(namesake, assets, tmp_path, test_documents, name):
    printed = namesake("convert", assets / "test.jsonl", tmp_path / name)
    assert f"{len(test_documents)} documents" in printed.out
    assert read_labelled(tmp_path / name).documents == test_documents


def test_another_encoding_is_named_and_then_read(namesake, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.jsonl"
    source.write_text("text,mention,entity\nZoë sang.,Zoë,1\n", "cp1252")
    printed = namesake("convert", source, output, status=1)
    assert "in.csv:2" in printed.err
    assert "--encoding" in printed.err
    assert list(tmp_path.iterdir()) == [source]
    namesake("convert", source, output, "--encoding", "cp1252")
    assert read_labelled(output).documents[0].text == "Zoë sang."
