import sys

import numpy as np
import pytest
import spacy

from spacy_namesake.kb import store


@pytest.mark.slow
def test_the_index_is_made_again_under_another_transliteration(tmp_path, process):
    script = """
import sys, anyascii, importlib.metadata as metadata
anyascii.anyascii, version = lambda text: "x", metadata.version
metadata.version = lambda name: "0" if name == "anyascii" else version(name)
from spacy_namesake.cli import main
main(sys.argv[1:])
"""
    listed, folder = tmp_path / "list.csv", tmp_path / "linker"
    listed.write_text("id,name\nm,マッケンジー\np,Иван Петров\nb,Bo Lind\n", "utf8")
    process(sys.executable, "-c", script, "build", folder, "--entities", listed, "--config", "fast")
    nlp = spacy.load(folder)
    assert [ent.kb_id_ for ent in nlp("Then Ivan Petrov met Bo Lind.").ents] == ["p", "b"]


def test_an_index_that_is_made_again_is_that_of_a_build(kb_of):
    kb = kb_of({"m": ["マッケンジー"], "b": ["Bo Lind"], "p": ["Petrov", "Иван Петров"]})
    arrays = dict(kb.arrays())
    is_stale = np.isin(arrays["index.row"], kb.find(["m", "p"]))
    stale = arrays | {"index.key": arrays["index.key"] ^ is_stale, "index.made_with": np.zeros(0)}
    again = dict(store.KnowledgeBase.from_arrays(stale).arrays())
    assert all(np.array_equal(again[name], arrays[name]) for name in ("index.key", "index.row"))
