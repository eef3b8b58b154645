"""What shows only in a fresh interpreter."""

import os
import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_namesake.settings import PRESETS

TEXT = "Michael Collins orbited the Moon in Apollo 11."


def run(script, *arguments, **variables):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.check_output(command, env=os.environ | variables, text=True).split()


def ours(modules):
    return {m.partition(".")[2] for m in modules if m.startswith("spacy_namesake.")}


def test_the_core_links_without_spacy_or_torch(pipeline_folder):
    script = """
import pathlib, sys
from spacy_namesake import Document, Linker, Mention, Runtime
from spacy_namesake.kb import storage
linker = Linker.restore(storage.read_folder(pathlib.Path(sys.argv[1])), Runtime())
assert next(linker.link([Document("", "Portland", (Mention(0, 8),))]))[0].candidates
print(*sys.modules)
"""
    modules = run(script, pipeline_folder("fast") / "namesake_linker")
    assert not {"spacy", "torch", "sklearn", "transformers"} & set(modules)


def test_the_entry_point_is_light_and_linking_imports_no_training_code(pipeline_folder):
    script = f"""
import spacy, sys
spacy.blank("en")
loaded = {{name for name in sys.modules if name.startswith("spacy_namesake.")}}
assert loaded == {{"spacy_namesake.pipeline", "spacy_namesake.pipeline.factories"}}, loaded
for folder in sys.argv[1:]:
    assert spacy.load(folder)({TEXT!r}).ents[0]._.kb_candidates
print(*sys.modules)
"""
    modules = run(script, *map(pipeline_folder, PRESETS))
    assert not {"training", "evaluation", "curation", "cli", "papers.arnn.training"} & ours(modules)
    assert "sklearn.cluster" not in modules


def test_a_command_loads_a_pipeline_before_spacy_has_made_any(pipeline_folder):
    script = """
import sys
from spacy_namesake.pipeline import folders
print(*folders.load(sys.argv[1])[0].pipe_names)
"""
    assert run(script, pipeline_folder("fast"))[-1] == "namesake_linker"


@pytest.mark.slow
def test_the_commands_link_without_importing_transformers(pipeline_folder):
    script = f"""
import spacy, sys
from spacy_namesake.pipeline import folders
assert folders.load(sys.argv[1])[0]({TEXT!r}).ents[0]._.kb_candidates
print(*sys.modules)
assert spacy.blank("xx").has_factory("transformer")
"""
    assert "transformers" not in run(script, pipeline_folder("default"))


@pytest.mark.slow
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


PARALLEL = """
import multiprocessing, sys
import spacy, torch
from spacy.tokens import Span
from spacy_namesake import read_labelled

def docs():
    for doc in nlp.tokenizer.pipe(d.text for d in read_labelled(corpus).documents):
        names = [Span(doc, t.i, t.i + 1, "NAME") for t in doc if t.is_title]
        doc.spans.update({name: names for name in nlp.pipe_names[2:]})
        yield doc

def links(**options):
    return [
        (span.kb_id_, span._.kb_reason)
        for doc in nlp.pipe(docs(), batch_size=30, **options)
        for spans in (doc.ents, *doc.spans.values())
        for span in spans
    ]

if __name__ == "__main__":
    method, corpus, first, *others = sys.argv[1:]
    multiprocessing.set_start_method(method)
    torch.set_num_threads(2)
    nlp = spacy.load(first)
    for folder in others:
        name = str(len(nlp.pipeline))
        nlp.add_pipe("namesake_linker", name, source=spacy.load(folder)).spans_key = name
    serial = links()
    assert links(n_process=2) == serial
    assert sum(reason == "matched" for _, reason in serial) > 100
"""


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes_give_the_serial_links(pipeline_folder, assets, tmp_path, method):
    """One pipeline holds a linker of each config, and has linked before the workers start."""
    if method == "fork" and sys.platform != "linux":
        pytest.skip("Forking is safe only on Linux.")
    (tmp_path / "link.py").write_text(PARALLEL)
    arguments = [method, assets / "test.jsonl", *map(pipeline_folder, PRESETS)]
    subprocess.run([sys.executable, tmp_path / "link.py", *arguments], check=True, timeout=300)


@pytest.mark.slow
def test_the_hash_seed_changes_neither_a_build_nor_its_links(small_config, assets):
    script = f"""
import spacy, sys
for config in {[small_config(preset) for preset in PRESETS]!r}:
    nlp = spacy.blank("en")
    nlp.add_pipe("namesake_finder")
    nlp.add_pipe("namesake_linker", config=config).fit(sys.argv[1])
    print(nlp({TEXT!r}).ents[0]._.kb_candidates)
"""
    one, other = (run(script, assets / "dev.jsonl", PYTHONHASHSEED=seed) for seed in "12")
    assert one == other
    assert len(one) >= 4 * len(PRESETS)
