"""Real kills, a disk that fills up, and edits at the same time, each in forked processes."""

import multiprocessing
import os
import shutil
import signal
import sys
from itertools import count

import numpy as np
import pytest
import torch

from spacy_namesake import Settings, build
from spacy_namesake.base import atomic
from spacy_namesake.base.receipts import EditedError, Guard
from spacy_namesake.cli import main
from spacy_namesake.kb import storage
from spacy_namesake.pipeline import folders

resource = pytest.importorskip("resource", reason="needs POSIX processes")
FORK = multiprocessing.get_context("fork")


def start(work):
    child = FORK.Process(target=work)
    child.start()
    return child


def status_of(child):
    child.join(120)
    child.kill()
    return child.exitcode


def run_killed(work, folder, step):
    """Kill `work` just before its file operation number `step` below `folder`.

    Gives None if it was killed, and otherwise the number of its operations.
    """
    steps = FORK.RawValue("i", 0)

    def hook(event, arguments):
        is_removal = event in ("os.remove", "os.rmdir")  # rmtree gives relative names.
        is_change = event in ("open", "os.rename", "os.mkdir") and str(folder) in str(arguments[0])
        if is_removal or is_change:
            if steps.value == step:
                os.kill(os.getpid(), signal.SIGKILL)
            steps.value += 1

    status = status_of(start(lambda: (sys.addaudithook(hook), work())))
    assert status in (0, -signal.SIGKILL)
    return None if status else steps.value


def command(*arguments):
    return lambda: main([str(argument) for argument in arguments])


def entity_list(folder, id):
    path = folder / f"{id}.csv"
    path.write_text(f"id,name,description\n{id},Ada {id},A mathematician\n")
    return path


def test_a_save_that_is_killed_at_every_step(tmp_path):
    folder = tmp_path / "linker"

    def save(value):
        with atomic.locked(folder):
            storage.write_folder(folder, {}, [(name, np.array([value])) for name in "ab"])

    seen = []
    for step in count():
        save(1)
        assert len(list(tmp_path.rglob("*"))) == 4  # The last kill's litter is gone.
        finished = run_killed(lambda: save(2), tmp_path, step)
        seen.append(tuple(array[0] for array in storage.read_folder(folder).arrays.values()))
        if finished:
            break
    assert set(seen) == {(1, 1), (2, 2)}
    assert seen == sorted(seen)


@pytest.mark.parametrize("can_exchange", [True, False])
def test_a_folder_whose_writer_is_killed_at_every_step(
    tmp_path, monkeypatch, contents, can_exchange
):
    if not can_exchange:
        monkeypatch.setattr(atomic, "_exchange", lambda first, second: False)
    folder = tmp_path / "out"

    def write(value):
        with atomic.replacing_folder(folder) as new:
            for name in "ab":
                (new / name).write_bytes(value)

    seen = set()
    for step in count():
        write(b"old")
        assert list(tmp_path.iterdir()) == [folder]
        finished = run_killed(lambda: write(b"new"), tmp_path, step)
        atomic.recover(folder)
        seen.add(tuple(contents(folder).values()))
        if finished:
            break
    assert seen == {(b"old", b"old"), (b"new", b"new")}


@pytest.mark.parametrize("old", [b"ours", b"unknown", b"edited"])
def test_a_guarded_output_whose_writer_is_killed_at_every_step(tmp_path, old):
    path = tmp_path / "folder" / "out"

    def write(content, **options):
        guard = Guard(path, "link", replaces_unknown=True, **options)
        with guard.writing(), atomic.replacing_file(path) as file:
            file.write(content)

    seen = set()
    for step in count():
        shutil.rmtree(path.parent, ignore_errors=True)
        write(b"ours")
        path.write_bytes(old)
        if old == b"unknown":
            shutil.rmtree(path.with_name(".receipts"))
        finished = run_killed(lambda: write(b"new", discard_edits=True), tmp_path, step)
        seen.add(left := path.read_bytes())
        if left == b"edited":
            with pytest.raises(EditedError):
                write(b"again")
        else:
            write(b"again")
        if finished:
            break
    assert seen == {old, b"new"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["build", "kb add"])
def test_a_killed_command_leaves_the_old_pipeline_or_the_new(
    own_pipeline, pipeline_folder, tmp_path, name
):
    listed, parent = entity_list(tmp_path, "Q7"), own_pipeline.parent
    work = command("kb", "add", own_pipeline, listed)
    if name == "build":
        work = command("build", own_pipeline, "--entities", listed, "--config", "fast")
    steps = run_killed(work, parent, -1)
    new, old = (
        storage.fingerprint(p / "namesake_linker") for p in (own_pipeline, pipeline_folder("fast"))
    )

    seen = set()
    for step in np.linspace(0, steps - 1, 9).astype(int):
        shutil.rmtree(parent)
        shutil.copytree(pipeline_folder("fast"), own_pipeline)
        assert run_killed(work, parent, step) is None
        nlp, _ = folders.load(own_pipeline)
        assert nlp("Ada Q7 met Freddie Mercury.").ents[0].kb_id_
        seen.add(storage.fingerprint(own_pipeline / "namesake_linker"))
        assert status_of(start(command("kb", "add", own_pipeline, listed))) == 0
        assert not list(parent.rglob(".*"))
    assert seen == {old, new}


@pytest.mark.parametrize(
    "name", ["kb remove", "adjust", "link", pytest.param("tune", marks=pytest.mark.slow)]
)
def test_a_full_disk_changes_nothing(
    request, own_pipeline, pipeline_folder, assets, contents, capfd, name
):
    output, test = own_pipeline.with_name("links.jsonl"), assets / "test.jsonl"
    output.write_text("old")
    work = {
        "kb remove": ("kb", "remove", own_pipeline, "freddie-mercury"),
        "adjust": ("adjust", pipeline_folder("fast"), own_pipeline),
        "link": ("link", own_pipeline, test, "--output", output),
        "tune": ("tune", test, output.with_name("tuned"), "--steps", 0, "--encoder"),
    }[name]
    if name == "tune":
        work += (request.getfixturevalue("tiny_bert"),)
    before = contents(own_pipeline.parent)

    def with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
        command(*work)()

    assert status_of(start(with_little_room)) == 1
    message = capfd.readouterr().err.splitlines()[-1]
    assert message.startswith(f"Error: Cannot write {own_pipeline.parent}")
    assert "File too large" in message
    assert contents(own_pipeline.parent) == before


@pytest.mark.parametrize("preset", ["default", "arnn"])
def test_a_child_of_a_process_with_threads_can_train(small_config, train_documents, preset):
    settings = Settings.load(preset).updated(small_config(preset)["settings"])
    torch.set_num_threads(max(torch.get_num_threads(), 2))
    build(train_documents[:20], settings)
    assert status_of(start(lambda: build(train_documents[:20], settings))) == 0


def test_edits_at_the_same_time_are_all_kept(own_pipeline, tmp_path):
    ids = ["Q1", "Q2", "Q3"]
    works = [command("kb", "add", own_pipeline, entity_list(tmp_path, id)) for id in ids]
    children = [start(work) for work in works]
    assert [status_of(child) for child in children] == [0, 0, 0]
    assert all(id in folders.load(own_pipeline)[1].core.kb for id in ids)
    assert not list(own_pipeline.parent.rglob(".*"))
