"""What shows only in a fresh interpreter."""

import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin

TEXT = "Michael Collins orbited the Moon in Apollo 11."


def run(script, *arguments):
    return subprocess.check_output([sys.executable, "-c", script, *arguments], text=True).split()


def ours(modules):
    return {m.partition(".")[2] for m in modules if m.startswith("spacy_namesake.")}


def test_the_entry_point_imports_nothing_more():
    modules = run("import spacy, sys; spacy.blank('en'); print(*sys.modules)")
    assert ours(modules) == {"pipeline", "pipeline.factories"}


def test_the_core_links_without_spacy_or_torch(pipeline_folder):
    script = """
import pathlib, sys
from spacy_namesake import Document, Linker, Mention, Runtime, storage
linker = Linker.restore(storage.read_folder(pathlib.Path(sys.argv[1])), Runtime())
assert next(linker.link([Document("", "Portland", (Mention(0, 8),))]))[0].candidates
print(*sys.modules)
"""
    modules = run(script, pipeline_folder("fast") / "namesake_linker")
    assert not {"spacy", "torch", "sklearn", "transformers"} & set(modules)


@pytest.mark.parametrize("preset", ["fast", pytest.param("default", marks=pytest.mark.slow)])
def test_linking_imports_no_training_or_reporting_code(pipeline_folder, preset):
    script = f"""
import spacy, sys
assert spacy.load(sys.argv[1])({TEXT!r}).ents[0]._.kb_candidates
print(*sys.modules)
"""
    modules = run(script, pipeline_folder(preset))
    assert not {"training", "evaluation", "curation", "cli"} & ours(modules)
    assert "sklearn.cluster" not in modules


def test_a_docbin_and_a_pickled_pipeline_work_in_a_fresh_process(pipeline_folder, tmp_path):
    nlp = spacy.load(pipeline_folder("fast"))
    (ent,) = nlp(TEXT).ents
    DocBin(docs=[ent.doc]).to_disk(tmp_path / "plain.spacy")
    DocBin(docs=[ent.doc], store_user_data=True).to_disk(tmp_path / "full.spacy")
    (tmp_path / "nlp.pickle").write_bytes(pickle.dumps(nlp))
    script = f"""
import pathlib, pickle, sys
from spacy.tokens import DocBin
from spacy.vocab import Vocab
folder = pathlib.Path(sys.argv[1])
plain, full = (
    next(DocBin().from_disk(folder / f"{{name}}.spacy").get_docs(Vocab()))
    for name in ("plain", "full")
)
print(plain.ents[0].kb_id_)
nlp = pickle.loads((folder / "nlp.pickle").read_bytes())
print(plain.ents[0]._.kb_id, full.ents[0]._.kb_score, nlp({TEXT!r}).ents[0]._.kb_reason)
"""
    assert run(script, tmp_path) == [ent.kb_id_, ent.kb_id_, str(ent._.kb_score), "matched"]
