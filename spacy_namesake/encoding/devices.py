"""What the processor or accelerator at hand can do."""

import os

import torch

from ..errors import NamesakeError

# A forked child has none of its parent's OpenMP threads, and would wait for them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def resolve_device(name: str) -> torch.device:
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise NamesakeError(f'Cannot use the device {name!r}: {error}. Use "cpu".') from error


def has_bf16(device: torch.device) -> bool:
    """Whether bf16 runs in hardware. Where it does not, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and _cpu_has("avx512_bf16", "amx_bf16")


def has_avx2() -> bool:
    """Whether the CPU multiplies bytes faster than floats."""
    return _cpu_has("avx2") and torch.backends.mkldnn.is_available()


def has_vnni() -> bool:
    """Whether the CPU sums products of bytes without overflow, in one instruction."""
    return _cpu_has("avx512_vnni", "amx_int8")


def _cpu_has(*features: str) -> bool:
    return any(torch.cpu.get_capabilities().get(feature) for feature in features)
