"""Progress bars, for callers that ask for them and have a terminal."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

_T = TypeVar("_T")
_wanted = ContextVar("progress", default=False)


@contextmanager
def showing_progress() -> Iterator[None]:
    token = _wanted.set(True)
    try:
        yield
    finally:
        _wanted.reset(token)


def progress(items: Iterable[_T], task: str, total: int | None = None) -> Iterable[_T]:
    """The items, under a bar that appears once they have taken a second."""
    if not _wanted.get():
        return items
    return tqdm(items, task, total, delay=1, leave=False, disable=None)
