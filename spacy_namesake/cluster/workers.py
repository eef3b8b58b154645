"""All the glue to Dask, and the one heavy object that a worker keeps between tasks."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from ..errors import NamesakeError

_T = TypeVar("_T")

_kept: dict[Hashable, Any] = {}
_kept_lock = threading.Lock()


class Workers:
    """The workers of a scheduler. Dask runs a task again if its worker dies."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def share(self, value: object) -> object:
        """Send a large value to every worker once. The result stands for it among arguments."""
        self._client.wait_for_workers(1)
        return self._client.scatter([value], broadcast=True, hash=False)[0]

    def run(
        self, function: Callable[..., _T], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[tuple[int, _T]]:
        """Each task's number and its result, as they finish. A task is a tuple of arguments."""
        from distributed import as_completed

        numbers = {
            self._client.submit(function, *task, pure=False): number
            for number, task in enumerate(tasks)
        }
        for future in as_completed(list(numbers), loop=self._client.loop):
            yield numbers.pop(future), future.result()


@contextmanager
def connect(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    except ImportError as error:
        raise NamesakeError(
            "--scheduler needs the extra 'cluster'. Install it with: pip install distributed"
        ) from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NamesakeError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Check the address, or start one "
            "with `dask scheduler`."
        ) from error
    with client:
        try:
            yield Workers(client)
        except (KilledWorker, FutureCancelledError) as error:
            raise NamesakeError(
                f"The cluster at {address} lost its scheduler, or its workers keep dying "
                f"({type(error).__name__}). See their logs and their memory limit, and run again."
            ) from error


def kept(key: Hashable, load: Callable[[], _T]) -> _T:
    """Load once a process, however many threads ask. Another key takes the place of the last."""
    with _kept_lock:
        if key not in _kept:
            _kept.clear()
            _kept[key] = load()
        return _kept[key]
