"""All the glue to spacy-transformers and Hugging Face: loading, saving and tokenising."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from huggingface_hub import constants as hub_constants
from huggingface_hub import utils as hub_utils
from spacy_transformers.architectures import create_TransformerModel_v3
from spacy_transformers.span_getters import get_doc_spans
from thinc.api import Model

from ..errors import NamesakeError
from .windows import Encoding

_LONGEST_INPUT = 512
_NO_REMOTE_CODE = {"trust_remote_code": False}
# The switches in `_quiet` belong to the process, so threads take turns at them.
_SWITCHES = threading.RLock()


class Pretrained:
    """A transformer and its tokenizer, held by a `spacy-transformers.TransformerModel.v3`."""

    def __init__(self, model: Any, saved: bytes | memoryview | None = None) -> None:
        self.model = model
        self._saved = saved
        self.module.eval().requires_grad_(False)
        tokenizer = self.model.tokenizer
        self._pieces = tokenizer.backend_tokenizer
        self._pieces.no_padding()
        self._pieces.no_truncation()
        # Brackets would otherwise turn people called SEP or MASK into special tokens.
        self._pieces.encode_special_tokens = True
        framed = self._pieces.encode("a")
        inner = [i for i, special in enumerate(framed.special_tokens_mask) if not special]
        self.prefix: list[int] = framed.ids[: inner[0]]
        self.suffix: list[int] = framed.ids[inner[-1] + 1 :]
        positions = getattr(self.module.config, "max_position_embeddings", _LONGEST_INPUT)
        self.max_length: int = min(
            _LONGEST_INPUT, tokenizer.model_max_length, positions - first_position(self.module)
        )

    @classmethod
    def load(cls, name: str, *, layers: int | None = None) -> Self:
        """From the Hugging Face Hub, or from a folder."""
        config: dict[str, Any] = dict(_NO_REMOTE_CODE)
        with _loading(name):
            if layers:  # More than the model has would be made up, with random weights.
                whole = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
                config["num_hidden_layers"] = min(layers, whole.num_hidden_layers)
            model: Any = _blank(name, config)
            model.initialize()
            if not model.tokenizer.is_fast:
                raise ValueError("Its tokenizer gives no character offsets.")
        return cls(model)

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> Self:
        with _quiet():
            return cls(_blank("", {}).from_bytes(bytes(data)), data)

    def to_bytes(self) -> bytes | memoryview:
        """Safetensors weights, the config and the tokenizer's files, in one msgpack message.

        A restored model gives back what it came from. Saving it anew would record the name of a
        temporary folder, and so change the fingerprint and rewrite the file at each edit of the KB.
        """
        with _quiet():
            return self._saved or self.model.to_bytes()

    def to_folder(self, path: Path) -> None:
        """In the Hugging Face layout, which `load` takes."""
        with _quiet():
            self.module.save_pretrained(path)
            self.model.tokenizer.save_pretrained(path)

    @property
    def module(self) -> Any:
        return self.model.transformer

    @property
    def vocabulary_size(self) -> int:
        return self.module.get_input_embeddings().num_embeddings

    def split(self, texts: list[str]) -> Sequence[Encoding]:
        return self._pieces.encode_batch(texts, add_special_tokens=False)

    def spell(self, word: str) -> list[int]:
        """The pieces of a word inside a sentence."""
        return self._pieces.encode(f" {word}", add_special_tokens=False).ids

    def with_word_head(self, name: str) -> Any:
        """A masked language model around this very module, with the head that `name` has."""
        with _loading(name):
            model = transformers.AutoModelForMaskedLM.from_pretrained(name, trust_remote_code=False)
        setattr(model, model.base_model_prefix, self.module)
        model.get_output_embeddings().weight = self.module.get_input_embeddings().weight
        return model


def first_position(module: Any) -> int:
    """RoBERTa and its kin count positions from after their padding index."""
    padding = getattr(getattr(module, "embeddings", None), "padding_idx", None)
    return 0 if padding is None else padding + 1


def _blank(name: str, config: dict[str, Any]) -> Model:
    return create_TransformerModel_v3(name, get_doc_spans, dict(_NO_REMOTE_CODE), config)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        with _quiet():
            yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise NamesakeError(
            f"Cannot load the encoder {name!r}: {cause} Give a model's name or folder, or use the "
            "config 'fast', which needs none."
        ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide reports about unused heads, send no telemetry, and leave the process as it was."""
    with _SWITCHES, torch.random.fork_rng(devices=[]):
        verbosity = transformers.logging.get_verbosity()
        had_bars = transformers.logging.is_progress_bar_enabled()
        had_hub_bars = not hub_utils.are_progress_bars_disabled()
        had_no_telemetry = hub_constants.HF_HUB_DISABLE_TELEMETRY
        transformers.logging.set_verbosity(logging.ERROR)
        transformers.logging.disable_progress_bar()
        hub_constants.HF_HUB_DISABLE_TELEMETRY = True
        torch.default_generator.manual_seed(0)
        try:
            yield
        finally:
            hub_constants.HF_HUB_DISABLE_TELEMETRY = had_no_telemetry
            transformers.logging.set_verbosity(verbosity)
            if had_bars:
                transformers.logging.enable_progress_bar()
            (hub_utils.enable_progress_bars if had_hub_bars else hub_utils.disable_progress_bars)()
