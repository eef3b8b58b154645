import json
from pathlib import Path

import pytest

from spacy_namesake.base.atomic import replacing_file
from spacy_namesake.base.receipts import EditedError, Guard, checksum
from spacy_namesake.errors import NamesakeError


def write(path, content=b"new", command="link", meanwhile=lambda: None, **options):
    guard = Guard(path, command, **options)
    guard.check()
    with guard.writing(), replacing_file(path) as file:
        file.write(content)
        meanwhile()


@pytest.fixture
def ours(tmp_path):
    write(tmp_path / "out", b"old")
    return tmp_path / "out"


@pytest.mark.parametrize("replaces_unknown", [False, True])
def test_an_output_is_replaced_until_it_is_edited(ours, replaces_unknown):
    write(ours, replaces_unknown=replaces_unknown)
    ours.write_bytes(b"old")
    with pytest.raises(EditedError, match=r"out was edited.*--discard-edits"):
        write(ours, replaces_unknown=replaces_unknown)
    assert ours.read_bytes() == b"old"
    write(ours, discard_edits=True)
    write(ours, b"newer")
    assert ours.read_bytes() == b"newer"


def test_an_edit_during_the_work_is_kept(ours, contents):
    expected = contents(ours.parent) | {"out": b"mine"}
    with pytest.raises(EditedError):
        write(ours, meanwhile=lambda: ours.write_bytes(b"mine"))
    assert contents(ours.parent) == expected


def test_a_file_that_the_command_did_not_write(ours):
    (other := ours.with_name("other")).write_bytes(b"mine")
    for path in (ours, other):
        with pytest.raises(EditedError, match="not known to be an output of `namesake review`"):
            write(path, command="review")
        write(path, command="review", replaces_unknown=True)
    other.write_bytes(b"")
    write(other)


def test_an_edit_that_is_spent_may_go(ours):
    ours.write_bytes(b"mine")
    with pytest.raises(EditedError, match="namesake learn"):
        write(ours, is_spent=lambda: False)
    with pytest.raises(EditedError):
        write(
            ours,
            is_spent=lambda: ours.read_bytes() == b"mine",
            meanwhile=lambda: ours.write_bytes(b"more"),
        )
    write(ours, is_spent=lambda: True)


def test_a_receipt_that_names_no_command_is_links(ours):
    (ours.parent / ".receipts" / "out.json").write_text(json.dumps({"output": checksum(ours)}))
    write(ours)


@pytest.mark.parametrize("damage", ["{", "[]"])
def test_a_damaged_receipt_vouches_for_nothing(ours, damage):
    (ours.parent / ".receipts" / "out.json").write_text(damage)
    with pytest.raises(EditedError):
        write(ours, replaces_unknown=True)


def test_a_file_of_a_folder_has_one_receipt(tmp_path, contents):
    write(path := tmp_path / "day" / "a", b"old", root=tmp_path)
    write(path)
    assert contents(tmp_path).keys() == {"day/a", ".receipts/day/a.json"}
    path.write_bytes(b"mine")
    with pytest.raises(EditedError):
        write(path, replaces_unknown=True)


@pytest.mark.parametrize("name", ["out", "other", "elsewhere/out"])
def test_a_refused_rename_leaves_all_as_it_was(ours, monkeypatch, contents, name):
    path, before, rename = ours.parent / name, contents(ours.parent), Path.replace

    def refusing(new, target):
        if target == path.resolve():
            raise PermissionError(13, "It is open in another program")
        return rename(new, target)

    monkeypatch.setattr(Path, "replace", refusing)
    with pytest.raises(NamesakeError, match="another program"):
        write(path)
    assert contents(ours.parent) == before
    assert not (ours.parent / "elsewhere" / ".receipts").exists()


def test_the_longest_name_has_a_receipt(tmp_path):
    for _ in range(2):
        write(tmp_path / ("n" * 255))
