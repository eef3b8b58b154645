import json

import numpy as np
import pytest

from spacy_namesake import NamesakeError
from spacy_namesake.kb import storage

SETTINGS = {"seed": 0}
ARRAYS = {
    "encoder.model": np.arange(200, dtype=np.uint8),
    "kb.big": np.arange(300_000, dtype=np.int32),
    "kb.empty": np.zeros((3, 0), np.int8),
    "scorer.scalar": np.array(0.5),
    "scorer.transposed": np.arange(6, dtype=np.float16).reshape(2, 3).T,
}


@pytest.fixture
def folder(tmp_path):
    storage.write_folder(tmp_path / "linker", SETTINGS, ARRAYS.items())
    return tmp_path / "linker"


def file_of(folder, name):
    [file] = folder.glob(f"{name}.*")
    return file


def flip_last_byte(file):
    data = file.read_bytes()
    file.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))


def test_a_folder_and_bytes_hold_the_same(folder):
    stored = storage.read_folder(folder)
    for copy in (stored, storage.from_bytes(storage.to_bytes(SETTINGS, ARRAYS.items()))):
        assert (copy.settings, copy.fingerprint) == (SETTINGS, storage.fingerprint(folder))
        assert copy.arrays.keys() == ARRAYS.keys()
        for name, array in ARRAYS.items():
            np.testing.assert_array_equal(copy.arrays[name], array, strict=True)
    assert isinstance(stored.arrays["kb.big"].base, np.memmap)
    assert not any(array.flags.writeable for array in stored.arrays.values())


def test_numpy_reads_the_files_without_pickle(folder):
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(np.load(file_of(folder, name), allow_pickle=False), array)


def test_a_save_writes_only_what_changed_and_keeps_nothing_old(folder):
    before, encoder = storage.fingerprint(folder), file_of(folder, "encoder.model").stat()
    storage.write_folder(folder, SETTINGS, (ARRAYS | {"kb.big": np.arange(3)}).items())
    assert file_of(folder, "encoder.model").stat().st_ino == encoder.st_ino
    assert len(list(folder.iterdir())) == len(ARRAYS) + 1
    assert storage.fingerprint(folder) != before


def test_a_failed_save_leaves_nothing_of_itself(folder, contents):
    def arrays():
        yield "kb.big", np.arange(3)
        raise KeyboardInterrupt

    before = contents(folder.parent)
    with pytest.raises(KeyboardInterrupt):
        storage.write_folder(folder, SETTINGS, arrays())
    assert contents(folder.parent) == before


@pytest.mark.parametrize("name", ["kb.big", "scorer.scalar", "manifest"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[:40]),
        lambda file: file.write_bytes(file.read_bytes()[:-1]),
        lambda file: file.write_bytes(file.read_bytes().replace(b"}", b"(", 1)),
        flip_last_byte,
    ],
)
def test_a_damaged_file_is_named_and_a_save_repairs_it(folder, name, damage):
    damage(file := file_of(folder, name))
    with pytest.raises(NamesakeError, match=rf"{file.name} .*altered"):
        storage.read_folder(folder)
    storage.write_folder(folder, SETTINGS, ARRAYS.items())
    storage.read_folder(folder)


def test_a_missing_file_is_named(folder):
    file_of(folder, "kb.big").unlink()
    with pytest.raises(NamesakeError, match=r"kb\.big\..* is missing"):
        storage.read_folder(folder)


def test_another_encoder_is_noticed(folder):
    np.save(file_of(folder, "encoder.model"), np.ones(200, np.uint8))
    with pytest.raises(NamesakeError, match="built with another encoder"):
        storage.read_folder(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "format version 99.*Upgrade"),
        ({"settings": {"seed": 1}}, "was altered"),
        ({"arrays": {"../other": "00000000"}}, "was altered"),
    ],
)
def test_a_changed_manifest(folder, change, message):
    file = folder / storage.MANIFEST
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(NamesakeError, match=message):
        storage.read_folder(folder)


def test_a_very_large_kb_is_verified_on_request_and_its_encoder_always(folder, monkeypatch):
    monkeypatch.setattr(storage, "_VERIFIED_KB_BYTES", 10)
    flip_last_byte(file_of(folder, "kb.big"))
    storage.read_folder(folder)
    with pytest.raises(NamesakeError, match="was altered"):
        storage.read_folder(folder, verify_all=True)
    flip_last_byte(file_of(folder, "encoder.model"))
    with pytest.raises(NamesakeError, match="was altered"):
        storage.read_folder(folder)


def test_a_reader_that_an_edit_overtakes_gets_the_new_state(folder, monkeypatch):
    def edit_first(file):
        monkeypatch.undo()
        storage.write_folder(folder, SETTINGS, [("kb.big", np.arange(3))])
        return storage._map(file)

    monkeypatch.setattr(storage, "_map", edit_first)
    assert storage.read_folder(folder).arrays["kb.big"].tolist() == [0, 1, 2]


def test_damaged_bytes():
    data = storage.to_bytes(SETTINGS, ARRAYS.items())
    for damaged in (data[:-30], data[:9000] + b"\xff" + data[9001:], b"no archive"):
        with pytest.raises(NamesakeError, match="truncated or altered"):
            storage.from_bytes(damaged)
