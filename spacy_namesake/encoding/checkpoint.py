"""What an encoder reads from a saved model. A BERT-like one needs no torch or transformers."""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from ..base.columns import Array
from .pieces import PieceTokenizer
from .saved_model import SavedModel

if TYPE_CHECKING:
    from ._huggingface import Pretrained

_BERT_LIKE = ("bert", "roberta", "xlm-roberta", "camembert")
_LONGEST_INPUT = 512


class Checkpoint:
    """Nothing is parsed before it is needed."""

    def __init__(self, saved: SavedModel) -> None:
        self.saved = saved

    @classmethod
    def load(cls, name: str, *, layers: int | None = None) -> Self:
        """From the Hugging Face Hub, or from a folder."""
        from ._huggingface import Pretrained

        return cls(Pretrained.load(name, layers=layers).saved())

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.saved.read_config()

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
        files = self.saved.read_tokenizer_files()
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
        return self.saved.read_weights()

    @cached_property
    def pretrained(self) -> "Pretrained":
        """The model in torch."""
        from ._huggingface import Pretrained

        return Pretrained.from_saved(self.saved)

    def _setting(self, name: str) -> Any:
        """Other architectures have their own words for it, which only transformers knows."""
        if self.is_bert_like:
            return self.config[name]
        return getattr(self.pretrained.module.config, name, None)
