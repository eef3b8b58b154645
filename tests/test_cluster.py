import gzip
import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from spacy_namesake.cluster import workers
from spacy_namesake.pipeline import folders


@pytest.fixture
def shards(tmp_path, assets):
    folder, lines = tmp_path / "shards", (assets / "test.jsonl").read_bytes().splitlines(True)
    (folder / "day 2").mkdir(parents=True)
    (folder / "a.jsonl").write_bytes(b"".join(lines[:5]))
    (folder / "day 2" / "a.jsonl.gz").write_bytes(gzip.compress(b"".join(lines[5:9])))
    (folder / "b.txt").write_text("Freddie Mercury sang.")
    (folder / "_SUCCESS").touch()
    return folder


@pytest.fixture
def link(namesake, own_pipeline, shards, tmp_path):
    def run(*options, output=tmp_path / "out", status=0):
        return namesake(
            "link", own_pipeline, shards, "--output", output, *options, status=status
        ).err

    return run


def test_a_rerun_links_only_what_changed(link, namesake, own_pipeline, shards, tmp_path):
    assert "in 10 documents" in link()
    output = tmp_path / "out"
    assert sorted(path.name for path in output.glob("[!.]*")) == ["a.jsonl", "b.txt.jsonl", "day 2"]
    alone = namesake("link", own_pipeline, shards / "a.jsonl").out
    assert (output / "a.jsonl").read_text("utf-8") == alone
    assert "now: 0. Finished earlier: 3." in link()

    (shards / "b.txt").write_text("Freddie Mercury left.")
    (output / "a.jsonl").write_text("")
    assert "now: 2. Finished earlier: 1." in link()
    assert (output / "a.jsonl").read_text("utf-8") == alone
    assert "now: 3." in link("--threshold", 0.9)
    namesake("kb", "remove", own_pipeline, "freddie-mercury")
    assert "now: 3." in link("--threshold", 0.9)


def test_the_output_of_a_deleted_shard_goes_unless_it_was_edited(link, shards, tmp_path):
    link()
    output = tmp_path / "out"
    shutil.rmtree(shards / "day 2")
    (shards / "b.txt").unlink()
    for name in ("b.txt.jsonl", "notes.txt"):
        (output / name).write_text("mine")
    printed = link()
    assert "Removed" in printed and "Kept" in printed
    assert {path.name for path in output.glob("[!.]*")} == {"a.jsonl", "b.txt.jsonl", "notes.txt"}
    assert [path.name for path in (output / ".receipts").iterdir()] == ["a.jsonl.json"]


def test_a_bad_shard_stops_no_other(link, shards, tmp_path):
    (shards / "a.jsonl").write_text('{"text": "Mercury"}\n{"text": 1}\n')
    printed = link(status=1)
    assert "a.jsonl:2" in printed
    assert "1 of 3 shards failed" in printed
    assert not (tmp_path / "out" / "a.jsonl").exists()
    (shards / "a.jsonl").write_text('{"text": "Mercury"}\n')
    assert "now: 1. Finished earlier: 2." in link()


def test_no_other_folder_is_written_to(link, shards, tmp_path, contents):
    other = shutil.copytree(shards, tmp_path / "other")
    before = contents(tmp_path)
    for output in (shards, shards / "out", other, tmp_path):
        link(output=output, status=1)
    assert contents(tmp_path) == before


def test_a_missing_extra_is_named(link, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "the extra 'cluster'" in link("--scheduler", "tcp://127.0.0.1:0", status=1)


def test_threads_share_one_load():
    with ThreadPoolExecutor(4) as pool:
        loaded = pool.map(lambda _: workers.kept("key", lambda: [time.sleep(0.02)]), range(4))
        assert len({id(each) for each in loaded}) == 1


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client of a real scheduler with two worker processes, all on loopback."""
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            worker_dashboard_address="127.0.0.1:0",
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.slow
def test_a_worker_is_killed_midway(namesake, cluster, pipeline_folder, assets, tmp_path, contents):
    import psutil

    pipeline, source = pipeline_folder("default"), tmp_path / "shards"
    here, there = tmp_path / "here", tmp_path / "there"
    source.mkdir()
    lines = (assets / "train.jsonl").read_bytes().splitlines(True)
    for number in range(16):
        (source / f"{number}.jsonl").write_bytes(b"".join(lines[number:]))
    pids = set(cluster.run(os.getpid).values())

    def kill_a_writer():
        """Once some shards are finished, kill a worker that has one half written."""
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline and len(list(there.glob("*.jsonl"))) < 16:
            for worker in map(psutil.Process, pids if len(list(there.glob("*.jsonl"))) > 2 else ()):
                worker.suspend()
                if any(file.path.endswith(".jsonl.new") for file in worker.open_files()):
                    worker.kill()
                    return True
                worker.resume()
            time.sleep(0.02)
        return False

    on_cluster = ("--output", there, "--scheduler", cluster.scheduler.address)
    with ThreadPoolExecutor() as pool:
        killed = pool.submit(kill_a_writer)
        first = namesake("link", pipeline, source, *on_cluster)
    assert killed.result()
    local = namesake("link", pipeline, source, "--output", here)
    assert contents(there) == contents(here)
    assert first.err.splitlines()[-1].split("Shards")[0] == local.err.split("Shards")[0]
    assert "now: 0. Finished earlier: 16." in namesake("link", pipeline, source, *on_cluster).err


@pytest.mark.slow
@pytest.mark.parametrize(("labels", "texts"), [("train", "dev"), ("dev", "train")])
def test_a_build_encodes_on_the_workers(
    namesake, cluster, assets, tiny_bert, tmp_path, labels, texts
):
    """Only the training file has enough mentions to be spread."""
    options = ("--encoder", tiny_bert, "--tune-steps", 2, "--texts", assets / f"{texts}.jsonl")
    scheduler = ("--scheduler", cluster.scheduler.address)
    cluster.run(lambda: workers._kept.clear())
    namesake("build", assets / f"{labels}.jsonl", tmp_path / "here", *options)
    namesake("build", assets / f"{labels}.jsonl", tmp_path / "there", *options, *scheduler)
    kept = cluster.run(lambda: [type(each).__name__ for each in workers._kept.values()])
    assert ["TransformerEncoder"] in kept.values()

    def vectors(name):
        kb = folders.load(tmp_path / name)[1].core.kb
        examples = kb[kb.rows].examples.values
        read = examples.contexts.owners
        places = zip(examples.occurrence.document[read], *examples.span[read].T, strict=True)
        return dict(zip(places, examples.contexts.values.context.unit(), strict=True))

    # Sums in another order differ in their last digits, which can tip a doubtful self-label.
    ours, theirs = vectors("here"), vectors("there")
    assert len(ours.keys() ^ theirs.keys()) < 0.05 * len(ours)
    assert min(ours[place] @ theirs[place] for place in ours.keys() & theirs.keys()) > 0.999


@pytest.mark.slow
def test_a_scheduler_that_has_stopped(link):
    distributed = pytest.importorskip("distributed")
    import dask

    options = {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False}}
    with distributed.LocalCluster(host="127.0.0.1", n_workers=0, **options) as stopped:
        address = stopped.scheduler_address
    with dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        assert "Cannot reach a Dask scheduler" in link("--scheduler", address, status=1)


@pytest.mark.slow
def test_a_cluster_with_no_worker_left(link, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_LOOK_SECONDS", 0.1)
    monkeypatch.setattr(workers, "_PATIENCE_SECONDS", 0.2)
    options = {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False}}
    with distributed.LocalCluster(host="127.0.0.1", n_workers=0, **options) as empty:
        printed = link("--scheduler", empty.scheduler_address, status=1)
    assert "has no worker. Waiting" in printed
    assert "Start one with `dask worker" in printed
