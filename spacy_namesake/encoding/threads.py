"""Use several cores with threads that sleep while they wait.

A library's own pool spins at every small operation. Two such processes on the same cores then take
tens of times as long as one, and a forked child waits for ever for its parent's threads. So each
library gets one thread, and whole passes run side by side.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_T = TypeVar("_T")
_R = TypeVar("_R")

# The part of a pass that holds the interpreter's lock leaves no work for more.
_MOST_THREADS = 16


def threads_asked() -> int | None:
    """`OMP_NUM_THREADS`, by which users and schedulers share out a machine."""
    value = os.environ.get("OMP_NUM_THREADS", "")
    return (int(value) or None) if value.isdecimal() else None


def in_threads(work: Callable[[_T], _R], items: Iterable[_T]) -> Iterator[_R]:
    """`map`, on as many threads as there are cores. None of them outlives the call."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(threads_asked() or min(cores or 1, _MOST_THREADS)) as pool:
        yield from pool.map(work, items)
