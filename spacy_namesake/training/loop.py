"""The optimisation loop that both kinds of tuning share."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor

from ..encoding.devices import has_bf16, resolve_device, training_threads
from ..progress import progress
from ..settings import Settings

_B = TypeVar("_B")
_WARM_UP = 0.1


@dataclass(frozen=True)
class TuningResult:
    steps: int
    loss_before: float
    """On held-out documents."""
    loss_after: float

    @property
    def is_gain(self) -> bool:
        return self.loss_after < self.loss_before

    def __str__(self) -> str:
        return (
            f"Tuned the encoder for {self.steps} steps. Held-out loss: "
            f"{self.loss_before:.3f} before, {self.loss_after:.3f} after."
        )


@training_threads()
def optimise(
    model: Any,
    parameters: Sequence[Tensor],
    loss: Callable[[_B], Tensor],
    batches: Iterator[_B],
    held_out: Sequence[_B],
    *,
    settings: Settings,
    device: str,
) -> TuningResult:
    """Change `parameters` in place with AdamW, until the steps or the seconds run out."""
    tuning, where = settings.tuning, resolve_device(device)
    model.to(where)
    optimiser = torch.optim.AdamW([p.requires_grad_() for p in parameters], fused=True)

    def loss_of(batch: _B) -> Tensor:
        with torch.autocast(where.type, torch.bfloat16, enabled=has_bf16(where)):
            return loss(batch)

    def held_out_loss() -> float:
        model.eval()
        with torch.no_grad():
            return torch.stack([loss_of(batch) for batch in held_out]).mean().item()

    before, deadline, done = held_out_loss(), time.monotonic() + tuning.seconds, 0
    model.train()
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(settings.seed)
        for done in progress(range(1, tuning.steps + 1), "Tuning"):
            rate = min(done / (_WARM_UP * tuning.steps), 1 - (done - 1) / tuning.steps)
            optimiser.param_groups[0]["lr"] = tuning.learning_rate * rate
            loss_of(next(batches)).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            if time.monotonic() > deadline:
                break
    result = TuningResult(done, before, held_out_loss())
    model.requires_grad_(False).cpu()
    return result
