import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from spacy_namesake.base.atomic import refuse_overwrite, replacing_file
from spacy_namesake.errors import NamesakeError

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "out.txt"
    path.write_bytes(b"old")
    return path


def test_the_old_contents_stay_until_the_end(old):
    with replacing_file(old) as file:
        file.write(b"new")
        file.flush()
        assert old.read_bytes() == b"old"
    assert old.read_bytes() == b"new"
    assert list(old.parent.iterdir()) == [old]


def test_an_interruption_leaves_the_old_file_and_nothing_else(old):
    with pytest.raises(KeyboardInterrupt), replacing_file(old) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert old.read_bytes() == b"old"
    assert list(old.parent.iterdir()) == [old]


def test_missing_folders_are_made(tmp_path):
    with replacing_file(tmp_path / "a" / "b") as file:
        file.write(b"new")
    assert (tmp_path / "a" / "b").read_bytes() == b"new"


def test_impossible_targets_are_named(old):
    with pytest.raises(NamesakeError, match="is a folder"), replacing_file(old.parent):
        pass
    with pytest.raises(NamesakeError, match="Cannot write"), replacing_file(old / "below"):
        pass


@posix_only
def test_links_and_permissions_survive(old):
    old.chmod(0o600)
    link = old.with_name("link")
    link.symlink_to(old)
    with replacing_file(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == (b"new", 0o600)


@posix_only
def test_a_pipe_is_written_to(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        with replacing_file(pipe) as file:
            file.write(b"new")
    assert received.result() == b"new"
    assert pipe.is_fifo()


@posix_only
def test_redirected_standard_output_is_appended_to(old):
    code = (
        "from spacy_namesake.base.atomic import replacing_file\n"
        "with replacing_file('/dev/stdout') as file: file.write(b' new')"
    )
    with old.open("ab") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert old.read_bytes() == b"old new"


def test_an_input_is_not_overwritten(old):
    folder = old.parent
    for output, source in [
        (folder / ".." / folder.name / old.name, old),
        (folder, old),
        (old, folder),
    ]:
        with pytest.raises(NamesakeError, match="would overwrite the input"):
            refuse_overwrite(output, None, source)


def test_other_outputs_are_allowed(old):
    other = old.with_name("other.txt")
    refuse_overwrite(other, old, old.parent)
    other.touch()
    refuse_overwrite(other, old, "-", None)
    refuse_overwrite(None, old)


def test_the_longest_name_can_be_written(tmp_path):
    with replacing_file(tmp_path / ("n" * 255)) as file:
        file.write(b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_writers_take_turns_and_leave_no_lock(old):
    def append(_):
        with replacing_file(old) as file:
            file.write(old.read_bytes() + b"+")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(append, range(40)))
    assert old.read_bytes() == b"old" + b"+" * 40
    assert list(old.parent.iterdir()) == [old]
