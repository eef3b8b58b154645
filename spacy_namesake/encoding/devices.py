"""Where torch runs, and on how many threads."""

import os
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch

from ..errors import NamesakeError
from .threads import threads_asked

_FIRST_PROCESS = os.getpid()
_THREAD_COUNT = threading.Lock()


def resolve_device(name: str) -> torch.device:
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise NamesakeError(f'Cannot use the device {name!r}: {error}. Use "cpu".') from error


def has_bf16(device: torch.device) -> bool:
    """Whether bf16 runs in hardware. Where it does not, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # An older torch cannot tell, and so stays with fp32.
    features: Mapping[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


@contextmanager
def torch_threads(count: int = 1) -> Iterator[None]:
    """Give torch this many threads, in the calling thread only. `threads.py` says why one."""
    before = _set_own_threads(count)
    try:
        yield
    finally:
        _set_own_threads(before)


@contextmanager
def training_threads() -> Iterator[None]:
    """One thread, unless the user has set cores aside. A forked child would hang on more."""
    with torch_threads((os.getpid() == _FIRST_PROCESS and threads_asked()) or 1):
        yield


def _set_own_threads(count: int) -> int:
    """Torch's count belongs to a thread, but setting it also sets what new threads start with."""
    with _THREAD_COUNT, ThreadPoolExecutor(1) as other:
        before, default = torch.get_num_threads(), other.submit(torch.get_num_threads).result()
        if count != before:
            torch.set_num_threads(count)
            other.submit(torch.set_num_threads, default).result()
    return before
