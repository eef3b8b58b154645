"""Section 5.2: start from a network that was trained on another corpus."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from ...encoding.base import Runtime, unit
from ...errors import NamesakeError
from ...kb import storage
from ...kb.profiles import Profiles
from ...kb.store import KnowledgeBase
from ...linker import Linker
from ...settings import Settings
from .encoder import ArnnEncoder


def earlier_linker(settings: Settings, runtime: Runtime) -> Linker | None:
    """The one that `encoder.name` gives, as the folder of a pipeline or of its linker."""
    name, folder = settings.encoder.name, Path(settings.encoder.name)
    if not name:
        return None
    manifests = [*folder.glob(storage.MANIFEST), *folder.glob(f"*/{storage.MANIFEST}")]
    stored = [storage.read_folder(manifest.parent) for manifest in manifests]
    stored = [each for each in stored if "encoder.vocabulary" in each.arrays]
    if len(stored) != 1:
        raise NamesakeError(
            f"The encoder {name!r} is not a pipeline with one arnn linker, so there is nothing to "
            "adapt. Give a folder that `namesake build --config arnn` made, or no encoder."
        )
    linker = Linker.restore(stored[0], runtime)
    for key in ("width", "attention"):
        theirs, ours = getattr(linker.settings.arnn, key), getattr(settings.arnn, key)
        if theirs != ours:
            raise NamesakeError(f"{name} has arnn.{key} = {theirs}, not {ours}. Make them agree.")
    return linker


@torch.no_grad()
def take_over(
    earlier: Linker, encoder: ArnnEncoder, entities: nn.Embedding, kb: KnowledgeBase
) -> None:
    """Copy the earlier network, its words, and the embeddings of the entities that `kb` shares."""
    source = earlier.observer.encoder
    assert isinstance(source, ArnnEncoder)
    words = encoder.network.words.weight
    words[np.r_[0, encoder.vocabulary.ids(source.vocabulary.hashes)]] = source.network.words.weight
    encoder.network.load_state_dict(source.network.state_dict() | {"words.weight": words})

    rows = earlier.kb.find(kb.ids(kb.rows))
    shared = np.flatnonzero(rows >= 0)
    embeddings = Profiles.of(earlier.kb, rows[shared]).vectors("context")
    known = embeddings.any(axis=1)
    entities.weight[shared[known]] = encoder.tensor(unit(embeddings)[known])
