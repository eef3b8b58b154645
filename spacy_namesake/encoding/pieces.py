"""Text to word pieces."""

from collections.abc import Sequence
from functools import lru_cache

from tokenizers import Encoding, Tokenizer

_REMEMBERED_WORDS = 100_000


class PieceTokenizer:
    def __init__(self, definition: str, max_length: int) -> None:
        """From the contents of a `tokenizer.json`, and the most pieces that the model takes."""
        self.max_length = max_length
        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # Brackets would otherwise turn people called SEP or MASK into special tokens.
        self._tokenizer.encode_special_tokens = True
        framed = self._tokenizer.encode("a")
        inner = [i for i, special in enumerate(framed.special_tokens_mask) if not special]
        self.prefix: list[int] = framed.ids[: inner[0]]
        """The special pieces before an input."""
        self.suffix: list[int] = framed.ids[inner[-1] + 1 :]
        self.spell = lru_cache(_REMEMBERED_WORDS)(self._spell)
        """The pieces of a word inside a sentence."""

    def split(self, texts: list[str]) -> Sequence[Encoding]:
        """Word pieces, with no special ones and nothing cut off."""
        return self._tokenizer.encode_batch(texts, add_special_tokens=False)

    def _spell(self, word: str) -> list[int]:
        return self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
