"""Download the Entities part of the Namesakes data set (Vasilyev et al., CC BY 4.0)."""

import hashlib
from argparse import ArgumentParser
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from spacy_namesake import NamesakeError
from spacy_namesake.base.atomic import replacing_file

from .results import run_script

URL = "https://ndownloader.figshare.com/files/31463402"
SIZE = 10_033_495
MD5 = "6224c849f67c8f591e6f7a2f0f02dddf"

_TIMEOUT_SECONDS = 60


def download(path: Path, url: str) -> None:
    """Write nothing unless the checksum is right. A file that is already right is kept."""
    if path.is_file() and _md5(path.read_bytes()) == MD5:
        return
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            data = response.read(SIZE + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise NamesakeError(
            f"Cannot download {url}: {error}. Try again, or put Namesakes_entities.jsonl at {path}."
        ) from error
    if _md5(data) != MD5:
        raise NamesakeError(
            f"What {url} sent has the MD5 {_md5(data)}, not {MD5}, so it was not saved. Try again, "
            "or give another --url."
        )
    with replacing_file(path) as file:
        file.write(data)


def _md5(data: bytes) -> str:
    return hashlib.md5(data, usedforsecurity=False).hexdigest()


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--url", default=URL, help="a mirror of the same file")
    options = parser.parse_args(arguments)
    download(options.output, options.url)
    print(f"{options.output} has the right checksum.")


if __name__ == "__main__":
    run_script(main)
