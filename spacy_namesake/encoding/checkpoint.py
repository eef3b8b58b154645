"""A saved spacy-transformers model, read without torch or transformers."""

import io
import json
import re
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import srsly
from srsly.msgpack import Unpacker

from ..base.columns import Array
from .pieces import PieceTokenizer

if TYPE_CHECKING:
    from ._huggingface import Pretrained

_BERT_LIKE = ("bert", "roberta", "xlm-roberta", "camembert")
_LONGEST_INPUT = 512
_UP_TO_WEIGHTS = re.compile(
    rb"\xa6config(?P<config>.*?)\xa5state(?P<size>\xc5..|\xc6....)", re.DOTALL
)


class Checkpoint:
    """The bytes of a `TransformerModel.v3`. Nothing is parsed before it is needed."""

    def __init__(self, data: bytes | memoryview) -> None:
        self.data = memoryview(data)

    @property
    def config(self) -> dict[str, Any]:
        return self._parts["config"]

    @property
    def is_bert_like(self) -> bool:
        """Whether `bert.py` can run it. Any other model needs torch."""
        config = self.config
        return (
            config["model_type"] in _BERT_LIKE
            and config["hidden_act"] == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
            and not config.get("is_decoder")
            and not config.get("pruned_heads")
        )

    @property
    def width(self) -> int:
        return self._setting("hidden_size")

    @property
    def embeddings(self) -> Array:
        """The input embeddings. Shape (vocabulary, width)."""
        if self.is_bert_like:
            return self.weights["embeddings.word_embeddings.weight"]
        return self.pretrained.module.get_input_embeddings().weight.numpy()

    @property
    def first_position(self) -> int:
        """RoBERTa and its kin count positions from after their padding index."""
        if self.is_bert_like:
            padding = None if self.config["model_type"] == "bert" else self.config["pad_token_id"]
        else:
            embeddings = getattr(self.pretrained.module, "embeddings", None)
            padding = getattr(embeddings, "padding_idx", None)
        return 0 if padding is None else padding + 1

    @cached_property
    def tokenizer(self) -> PieceTokenizer:
        files = self._parts["tokenizer"]
        limits = (
            _LONGEST_INPUT,
            json.loads(files["tokenizer_config.json"]).get("model_max_length") or 0,
            (self._setting("max_position_embeddings") or 0) - self.first_position,
        )
        # A model with no limit says so in many ways. XLNet gives -1.
        longest = int(min(limit for limit in limits if limit > 0))
        return PieceTokenizer(files["tokenizer.json"].decode(), longest)

    @cached_property
    def weights(self) -> dict[str, Array]:
        """Views of `data`, so that processes share them. The safetensors library would copy."""
        state = self._parts["state"]
        start = 8 + int.from_bytes(state[:8], "little")
        return {
            name: np.frombuffer(state[start:][slice(*entry["data_offsets"])], "<f4").reshape(
                entry["shape"]
            )
            for name, entry in json.loads(bytes(state[8:start])).items()
            if entry.get("dtype") == "F32"
        }

    @cached_property
    def pretrained(self) -> "Pretrained":
        """The model in torch."""
        from ._huggingface import Pretrained

        return Pretrained.from_bytes(self.data)

    def _setting(self, name: str) -> Any:
        """Other architectures have their own words for it, which only transformers knows."""
        if self.is_bert_like:
            return self.config[name]
        return getattr(self.pretrained.module.config, name, None)

    @cached_property
    def _parts(self) -> dict[str, Any]:
        """The config, the weights in safetensors' format, and the tokenizer's files.

        They follow each other in a msgpack message inside another. Unpacking those would copy the
        weights twice, so only what lies around them is unpacked.
        """
        found = cast("re.Match[bytes]", _UP_TO_WEIGHTS.search(self.data))
        end = found.end() + int.from_bytes(found["size"][1:], "big")
        rest = Unpacker(io.BytesIO(self.data[end:]), raw=False, max_buffer_size=len(self.data))
        return {
            "config": srsly.msgpack_loads(found["config"]),
            "state": self.data[found.end() : end],
            rest.unpack(): rest.unpack(),
        }
