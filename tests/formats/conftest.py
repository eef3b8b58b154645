import json
from pathlib import Path

import pytest


@pytest.fixture
def write(tmp_path):
    """Write a file from a string, from bytes, or from a list of JSON rows."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def samples():
    folder = Path(__file__).parents[2].parent / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip(f"the third-party samples are not in {folder}")
    return folder


@pytest.fixture
def labels():
    """The name and the entity of every mention in some documents."""
    return lambda documents: [(d.name(m), m.entity) for d in documents for m in d.mentions]
