"""Fixtures for all tests: the sample corpus, and a tiny real BERT that needs no download."""

from pathlib import Path

import pytest

from spacy_namesake import read_labelled

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def assets():
    return ROOT / "assets"


@pytest.fixture(scope="session")
def train_documents(assets):
    return read_labelled(assets / "train.jsonl").documents


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory, train_documents):
    """The folder of a two-layer masked language model with seeded random weights."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    text = " ".join(document.text for document in train_documents).lower()
    letters = sorted(set(text + "[]()") - set(" \n"))
    words = sorted({word for word in text.split() if word.isalpha()} - set(letters))
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *letters,
        *(f"##{c}" for c in letters),
        *words,
    ]
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
    )
    folder = tmp_path_factory.mktemp("tiny-bert")
    torch.manual_seed(0)
    BertForMaskedLM(config).save_pretrained(folder)
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder
