"""All the glue to Dask, and the one heavy object that a worker keeps between tasks."""

import logging
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from ..errors import NamesakeError

_T = TypeVar("_T")

# How long no task may finish before the workers are counted.
_LOOK_SECONDS = 2
# Long enough for a dead worker to be restarted, or for a cluster that scales to start its first.
_PATIENCE_SECONDS = 60

logger = logging.getLogger(__name__)

_kept: dict[Hashable, Any] = {}
_kept_lock = threading.Lock()


class Workers:
    """The workers of a scheduler. Dask runs a task again if its worker dies."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def share(self, value: object) -> object:
        """Send a large value to every worker once. The result stands for it among arguments."""
        self._check_alive()
        return self._client.scatter([value], broadcast=True, hash=False)[0]

    def run(
        self, function: Callable[..., _T], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[tuple[int, _T]]:
        """Each task's number and its result, as they finish. A task is a tuple of arguments."""
        finished: SimpleQueue[Any] = SimpleQueue()
        numbers = {}
        for number, task in enumerate(tasks):
            future = self._client.submit(function, *task, pure=False)
            numbers[future] = number
            future.add_done_callback(finished.put)
        while numbers:
            try:
                future = finished.get(timeout=_LOOK_SECONDS)
            except Empty:
                self._check_alive()
            else:
                yield numbers.pop(future), future.result()

    def _check_alive(self) -> None:
        """Dask itself would wait for ever, and in silence, for a worker."""
        if self._client.nthreads():
            return
        address = self._client.scheduler.address
        logger.warning("%s has no worker. Waiting up to %d s for one.", address, _PATIENCE_SECONDS)
        try:
            self._client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError as error:
            raise NamesakeError(
                f"The cluster at {address} has no worker. Start one with `dask worker {address}`, "
                "and run again."
            ) from error


@contextmanager
def connect(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
        from distributed.comm import CommClosedError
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
        except (KilledWorker, FutureCancelledError, CommClosedError) as error:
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
