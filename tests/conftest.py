"""Fixtures for all tests: the sample corpus, a tiny real BERT, and a pipeline for each config."""

from functools import cache
from pathlib import Path

import pytest

from spacy_namesake import Document, Mention, Settings, read_labelled

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def assets():
    return ROOT / "assets"


@pytest.fixture(scope="session")
def train_documents(assets):
    return read_labelled(assets / "train.jsonl").documents


@pytest.fixture(scope="session")
def test_documents(assets):
    return read_labelled(assets / "test.jsonl").documents


@pytest.fixture(scope="session")
def marked():
    """`marked("{Emerson|Q1} met {Laver}.")` is a Document. The second mention is unlabelled."""

    def document(markup, id="doc"):
        text, *parts = markup.split("{")
        mentions = []
        for part in parts:
            mention, _, rest = part.partition("}")
            name, _, entity = mention.partition("|")
            mentions.append(Mention(len(text), len(text) + len(name), entity or None))
            text += name + rest
        return Document(id, text, tuple(mentions))

    return document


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


@pytest.fixture(scope="session")
def small_config(request):
    """`small_config(preset)` is a config for `add_pipe` that builds in seconds, offline."""

    def config(preset):
        settings = {"tuning": {"steps": min(Settings.load(preset).tuning.steps, 2)}}
        if Settings.load(preset).encoder.kind == "transformer":
            settings["encoder"] = {"name": str(request.getfixturevalue("tiny_bert"))}
        return {"preset": preset, "settings": settings, "backend": "fp32"}

    return config


@pytest.fixture(scope="session")
def pipeline_folder(tmp_path_factory, small_config, train_documents):
    """`pipeline_folder(preset)` holds a finder and a linker, built once on the sample corpus.

    Load it as often as you like, but copy it before you change it.
    """

    @cache
    def folder(preset):
        import spacy

        nlp = spacy.blank("en")
        nlp.add_pipe("namesake_finder")
        nlp.add_pipe("namesake_linker", config=small_config(preset)).fit(train_documents)
        path = tmp_path_factory.mktemp(preset) / "pipeline"
        nlp.to_disk(path)
        return path

    return folder


@pytest.fixture(scope="session")
def core_linker(pipeline_folder):
    """`core_linker(preset)` is that pipeline's `Linker`. It is a value, so all can share it."""

    @cache
    def linker(preset):
        import spacy

        return spacy.load(pipeline_folder(preset)).get_pipe("namesake_linker").core

    return linker
