"""The Namesakes paper's tuning (appendix A): restore the mentions, half of them swapped."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from torch import Tensor, tensor
from torch.nn import functional

from ..base.columns import Array, Ragged, ranges, slices
from ..encoding.padded import pad
from ..encoding.transformer import TransformerEncoder
from ..encoding.windows import Windows
from ..settings import Settings
from ..text.batch import Batch
from ..training.loop import TuningResult, optimise

SWAP_PROBABILITY = 0.5
_HELD_OUT_SHARE = 10
_HELD_OUT_CHUNKS = 16


@dataclass(frozen=True)
class Exercise:
    inputs: Ragged[Array]
    places: Array
    """The mentions' pieces, as indices into `inputs.values`. Only they have a loss."""
    targets: Array


def tune(encoder: TransformerEncoder, batch: Batch, settings: Settings) -> TuningResult | None:
    """Tune the torch model in place. None if fewer than two documents have mentions."""
    rng = np.random.default_rng(settings.seed)
    documents = rng.permutation(np.unique(batch.document))
    if len(documents) < 2:
        return None
    windows = encoder.windows(batch, np.arange(len(batch)))
    is_held_out = np.isin(batch.document, documents[::_HELD_OUT_SHARE])
    training, checking = (np.unique(windows.window[side]) for side in (~is_held_out, is_held_out))
    checking, size = rng.permutation(checking)[:_HELD_OUT_CHUNKS], settings.tuning.batch_size

    def exercises() -> Iterator[Exercise]:
        while True:
            chunks = rng.permutation(training)
            for some in slices(len(chunks), size):
                yield swap_mentions(windows, batch.document, chunks[some], rng)

    model = encoder.checkpoint.pretrained.with_word_head(settings.encoder.name)

    def loss(exercise: Exercise) -> Tensor:
        ids, mask = pad(exercise.inputs, model)
        # The head is a third of the work, so it sees only the states that have a loss.
        head = model.get_output_embeddings()
        with head.register_forward_pre_hook(lambda _, states: states[0][mask][exercise.places]):
            logits = model(input_ids=ids, attention_mask=mask.long()).logits
        return functional.cross_entropy(logits, tensor(exercise.targets, device=model.device))

    held_out = [
        swap_mentions(windows, batch.document, checking[some], rng)
        for some in slices(len(checking), size)
    ]
    parameters, device = list(model.parameters()), encoder.runtime.device
    return optimise(
        model, parameters, loss, exercises(), loss, held_out, settings=settings, device=device
    )


def swap_mentions(
    windows: Windows, document: Array, chunks: Array, rng: np.random.Generator
) -> Exercise:
    """The given windows, with each mention replaced by another of its document half the time.

    A replacement is cut or repeated to the mention's length, so that every piece has a target.
    """
    chunks = np.sort(chunks)
    inputs, source = windows.pieces[chunks], windows.pieces.values
    mentions = np.flatnonzero(np.isin(windows.window, chunks))
    starts = inputs.offsets[np.searchsorted(chunks, windows.window[mentions])]
    lengths = windows.end - windows.first
    owner, places = ranges(starts + windows.first[mentions], starts + windows.end[mentions])
    targets = inputs.values[places]
    for place, mention in enumerate(mentions):
        others = np.setdiff1d(np.flatnonzero(document == document[mention]), [mention])
        if len(others) and rng.random() < SWAP_PROBABILITY:
            other = rng.choice(others)
            start = windows.pieces.offsets[windows.window[other]] + windows.first[other]
            replacement = np.resize(source[start : start + lengths[other]], lengths[mention])
            inputs.values[places[owner == place]] = replacement
    return Exercise(inputs, places, targets)
