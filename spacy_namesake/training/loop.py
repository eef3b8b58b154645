"""The optimisation loop that both kinds of tuning share."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import torch
from torch import Tensor

from ..base.progress import progress
from ..encoding.devices import has_bf16, resolve_device, training_threads
from ..settings import Settings

_B = TypeVar("_B")
_WARM_UP = 0.1
# A smaller share of the held-out error comes and goes by chance.
_SMALLEST_GAIN = 0.05
# Tuning that has gained nothing after this share of its steps gives up.
_TRIAL = 1 / 3


@dataclass(frozen=True)
class TuningResult:
    steps: int
    error_before: float
    """On held-out data, by the tuning's own measure."""
    error_after: float

    @property
    def is_gain(self) -> bool:
        return self.error_after < self.error_before * (1 - _SMALLEST_GAIN)

    def __str__(self) -> str:
        return (
            f"Tuned the encoder for {self.steps} steps. Held-out error: {self.error_before:.3f} "
            f"before, {self.error_after:.3f} after. "
            + ("It is kept." if self.is_gain else "That is no gain, so the untuned one is kept.")
        )


@training_threads()
def optimise(
    model: Any,
    parameters: Sequence[Tensor],
    loss: Callable[[_B], Tensor],
    batches: Iterator[_B],
    error: Callable[[_B], Tensor],
    held_out: Sequence[_B],
    *,
    settings: Settings,
    device: str,
) -> TuningResult:
    """Change `parameters` in place with AdamW, until the steps or the seconds run out.

    `error` judges a held-out batch. A contrastive loss would not do: it falls when cosines only
    spread out, and no ranking changes.
    """
    tuning, where = settings.tuning, resolve_device(device)
    model.to(where)
    optimiser = torch.optim.AdamW([p.requires_grad_() for p in parameters], fused=True)

    autocast = partial(torch.autocast, where.type, torch.bfloat16, enabled=has_bf16(where))

    def held_out_error() -> float:
        model.eval()
        with torch.no_grad(), autocast():
            return torch.stack([error(batch) for batch in held_out]).nanmean().item()

    before, deadline, done = held_out_error(), time.monotonic() + tuning.seconds, 0
    trial = round(_TRIAL * tuning.steps)
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(settings.seed)
        for done in progress(range(1, tuning.steps + 1), "Tuning"):
            rate = min(done / (_WARM_UP * tuning.steps), 1 - (done - 1) / tuning.steps)
            optimiser.param_groups[0]["lr"] = tuning.learning_rate * rate
            model.train()
            with autocast():
                value = loss(next(batches))
            value.backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            is_in_vain = done == trial and held_out_error() >= before
            if is_in_vain or time.monotonic() > deadline:
                break
    result = TuningResult(done, before, held_out_error())
    model.requires_grad_(False).cpu()
    return result
