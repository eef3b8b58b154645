"""Section 4.1: a GRU each side of the mention, attention led by the candidate, and a classifier."""

from collections.abc import Mapping
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...base.columns import Array
from ...settings import ArnnSettings

_DROPOUT = 0.5
# An entity's embedding is scaled to this root mean square, which is about that of a GRU's output.
_SCALE = 0.2


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.of_output = nn.Linear(width, width)
        self.of_candidate = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, 1, bias=False)

    def weights(self, outputs: Tensor, mention: Tensor, candidates: Tensor) -> Tensor:
        """Equations 3 and 2: softmax over t of w · tanh(A o_t + B v + b). Shape (pairs, window).

        As printed, equation 3 has no tanh, and B v would cancel in the softmax.
        """
        hidden = self.of_output(outputs)[mention] + self.of_candidate(candidates)[:, None]
        return self.value(hidden.tanh())[..., 0].softmax(dim=1)

    def forward(self, outputs: Tensor, mention: Tensor, candidates: Tensor) -> Tensor:
        """Equation 2's o_attn. Shape (pairs, width)."""
        return (self.weights(outputs, mention, candidates)[:, None] @ outputs[mention])[:, 0]


class Network(nn.Module):
    """It holds no entity: their embeddings are in the KB, as directions."""

    def __init__(self, words: int, settings: ArnnSettings) -> None:
        super().__init__()
        width = settings.width
        self.words = nn.Embedding(words, width, sparse=True)
        self.grus = nn.ModuleList(nn.GRU(width, width, batch_first=True) for _ in range(2))
        self.attention = nn.ModuleList(Attention(width) for _ in range(2) if settings.attention)
        self.hidden = nn.Linear(3 * width, width)
        self.output = nn.Linear(width, 2)

    @classmethod
    def from_weights(cls, weights: Mapping[str, Array], settings: ArnnSettings) -> Self:
        # Making the layers for real would use up the caller's random numbers.
        with torch.device("meta"):
            network = cls(len(weights["words.weight"]), settings)
        network.load_state_dict({k: torch.tensor(v) for k, v in weights.items()}, assign=True)
        return network.eval()

    def weights(self) -> dict[str, Array]:
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}

    def read(self, contexts: Tensor) -> list[Tensor]:
        """Equation 1, once a mention: for each side, o_t in the shape (mentions, window, width)."""
        return [gru(self.words(contexts[:, side]))[0] for side, gru in enumerate(self.grus)]

    def forward(self, sides: list[Tensor], mention: Tensor, entities: Tensor) -> Tensor:
        """The logits of "corrupt" and "correct", for pairs of a mention in `sides` and an entity.

        `entities` has the shape (pairs, width), and the result (pairs, 2).
        """
        candidates = functional.normalize(entities) * _SCALE * entities.shape[1] ** 0.5
        if self.attention:
            pooled = [
                attend(outputs, mention, candidates)
                for attend, outputs in zip(self.attention, sides, strict=True)
            ]
        else:
            pooled = [outputs[mention, -1] for outputs in sides]
        hidden = self.hidden(torch.cat([*pooled, candidates], dim=1)).relu()
        return self.output(functional.dropout(hidden, _DROPOUT, self.training))
