import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pkgutil import resolve_name

import numpy as np
import pytest

from benchmarks.corpora import Corpus
from benchmarks.papers import (
    arnn_ablations,
    arnn_stacking,
    download,
    labels,
    namesakes_dataset,
    namesakes_sweeps,
    sweeps,
)
from benchmarks.papers.bench import Bench
from spacy_namesake import NIL, NamesakeError, Settings, adjust, build
from spacy_namesake.encoding.transformer import TransformerEncoder

FIGURES = {"minimum_mentions", "embeddings", "threshold", "polluted", "very_polluted"}


def page(title, words):
    """A row of Namesakes Entities: ten mentions of its subject, and one of a namesake."""
    text, spans = "", []
    for number, word in enumerate(words):
        tag = "Same" if number < 10 else "Other"
        spans.append({"text": "Mercury", "start": len(text), "end": len(text) + 7, "tag": tag})
        text += f"Mercury {word}. "
    return {"pagename": title, "pageid": 1, "title": title, "text": text, "entities": spans}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


ENTITIES = lines(page("Mercury (planet)", "abcdefghijk"), page("Mercury (metal)", "lmnopqrstuv"))


@pytest.fixture
def server(monkeypatch):
    """The address of a loopback server, for which `ENTITIES` stands in for the real file."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = {"/good": ENTITIES, "/cut": ENTITIES[:-9], "/long": ENTITIES * 2}.get(self.path)
            self.send_response(200 if body else 404)
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "SIZE", len(ENTITIES))
    monkeypatch.setattr(download, "MD5", hashlib.md5(ENTITIES).hexdigest())
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def rows_of(path):
    header, _, *rows = (line.strip("| ").split(" | ") for line in path.read_text().splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize(
    ("path", "message"), [("cut", "MD5"), ("long", "MD5"), ("missing", "Cannot download.*404")]
)
def test_a_bad_download_leaves_nothing(server, tmp_path, path, message):
    with pytest.raises(NamesakeError, match=message):
        download.main([str(tmp_path / "entities.jsonl"), "--url", f"{server}/{path}"])
    assert not list(tmp_path.iterdir())


def test_only_a_file_with_the_wrong_checksum_is_fetched_again(server, tmp_path):
    file = tmp_path / "entities.jsonl"
    file.write_bytes(ENTITIES[:-1])
    download.download(file, f"{server}/good")
    download.download(file, f"{server}/missing")
    assert file.read_bytes() == ENTITIES


def test_the_namesakes_workflow(server, tmp_path, tiny_bert, monkeypatch):
    monkeypatch.setattr(sweeps, "_MINIMUMS", (2, 12))
    monkeypatch.setattr(sweeps, "_EMBEDDINGS", (2, 4))
    monkeypatch.setattr("benchmarks.papers.results.Figure.savefig", lambda *_, **__: None)
    files = [tmp_path / f"{part}.jsonl" for part in ("entities", "news", "backlinks")]
    download.main([str(files[0]), "--url", f"{server}/good"])
    span, tag = {"start": 0, "end": 7}, {"tag": {"pagetitle": "Mercury (planet)"}}
    news = [("Mercury a.", span | tag), ("Mercury sang.", span)]
    files[1].write_bytes(lines(*({"id_text": t, "text": t, "entity": e} for t, e in news)))
    content = "[[Mercury (metal) | Mercury]] is not [[Gold]]."
    files[2].write_bytes(lines({"pageid": 2, "title": "Metals", "content": content}))

    study = namesakes_dataset.study_of(*files)
    assert [m.entity for m in study.impostors[0].mentions] == [None] * 10 + [NIL]
    assert set(labels.sizes(study.careless).values()) == {11}
    output = tmp_path / "results"
    namesakes_dataset.main([*map(str, files), f"--encoder={tiny_bert}", f"--output={output}"])
    assert {path.stem for path in output.iterdir()} == FIGURES
    counts = {(r["data"], r["familiar"], r["strangers"]) for r in rows_of(output / "threshold.md")}
    assert counts == {("News", "1", "1"), ("Backlinks", "1", "0")}


def test_a_bench_links_as_a_build_does_and_encodes_once(
    tiny_bert, train_documents, test_documents, monkeypatch
):
    train, test = train_documents[:100], test_documents[:20]
    changes = {"encoder": {"name": str(tiny_bert)}, "tuning": {"steps": 0}}
    built, _ = build(train, Settings.load("paper").updated(changes))
    bench = Bench(str(tiny_bert))
    linker = adjust(bench.linker(labels.at_least(train, 2), embeddings=4))
    ours, theirs = ([k for own in each.link(test) for k in own] for each in (linker, built))
    assert [link.score for link in ours] == pytest.approx([k.score for k in theirs], abs=0.01)

    monkeypatch.setattr(TransformerEncoder, "encode", None)
    assert list(bench.linker(labels.at_least(train, 3), embeddings=2).link(test))


def test_fewer_labels_keep_the_spans(marked):
    documents = [marked("{A|1} {B|2} {A|1}"), marked("{A|1} {C|NIL}")]

    def labels_of(changed):
        return [mention.entity for document in changed for mention in document.mentions]

    assert labels_of(labels.at_least(documents, 2)) == ["1", None, "1", "1", None]
    assert labels_of(labels.at_most(documents, 2)) == ["1", "2", "1", None, NIL]
    assert labels_of(labels.not_in(documents, documents[:1])) == [None, None, None, "1", NIL]
    assert labels_of(labels.any_bearer([marked("{B|1} {C|1}")], documents)) == ["2", None]


def test_every_match_takes_whole_names_and_keeps_other_labels(marked):
    found = labels.every_match(marked("{Ann|1}, Anna, Ann, {Ann} and {Ann Lee|2}"))
    assert found.mentions == marked("{Ann|1}, Anna, {Ann|1}, {Ann|1} and {Ann Lee|2}").mentions


def test_stacking_gains_only_from_an_input_that_knows_something():
    is_right = np.eye(3, dtype=bool)[np.random.default_rng(0).integers(3, size=90)]
    inputs, documents = np.stack([np.ones((90, 3)), is_right], axis=2), np.arange(90)
    blind, informed = (
        arnn_stacking.stacked_error(own, np.ones_like(is_right), is_right, documents)
        for own in (inputs[..., :1], inputs)
    )
    assert blind > 50
    assert informed == 0


def test_a_corpus_too_small_for_the_figures_is_refused(marked, tmp_path):
    study = sweeps.Study([marked("{A|1}")], {"tiny": []}, [], [])
    with pytest.raises(NamesakeError, match="tiny has the 10 mentions"):
        sweeps.run([study], {}, tmp_path)


@pytest.mark.slow
def test_the_experiments_workflow(assets, tiny_bert, tmp_path):
    output = f"--output={tmp_path}"
    namesakes_sweeps.main([str(assets), f"--encoder={tiny_bert}", f"--tuned={tiny_bert}", output])
    source = f"--adapt-from={Corpus(assets).path('dev')}"
    arnn_ablations.main([str(assets), source, "--width=8", "--seeds=1", output])
    for suffix in ("md", "png"):
        assert {p.stem for p in tmp_path.glob(f"*.{suffix}")} == FIGURES | {"tuning", "ablations"}
    unlinked = [float(row["F_FN"]) for row in rows_of(tmp_path / "threshold.md")]
    assert unlinked == sorted(unlinked)
    assert unlinked[0] < unlinked[-1]
    assert len(rows_of(tmp_path / "ablations.md")) == 9


def test_the_functions_in_the_docs_exist(assets):
    names = re.findall(
        r"`([a-z_]+\.[\w.]+:[\w.]+)`", (assets.parent / "docs/papers.md").read_text("utf8")
    )
    assert len(names) > 30
    for name in names:
        assert callable(
            resolve_name(name if name.startswith("benchmarks") else f"spacy_namesake.{name}")
        )
