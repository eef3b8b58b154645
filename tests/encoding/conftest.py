"""Tiny models of three families, each with its own kind of tokenizer."""

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from spacy_namesake.encoding.checkpoint import Checkpoint

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "[SEP]", "[MASK]"]


def byte_pairs(texts):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=600, special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return tokenizer, transformers.RobertaConfig


def unigrams(texts):
    text = " ".join(texts)
    words = sorted({f"▁{word}" for word in text.split() if word.isalpha()})
    pieces = [*SPECIAL[:4], *sorted(set(text + "▁[]()") - {" "}), *words]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return tokenizer, transformers.ElectraConfig


@pytest.fixture(scope="session", params=["wordpiece", "bpe", "unigram"])
def model_folder(request, tmp_path_factory, tiny_bert, train_documents):
    if request.param == "wordpiece":
        return str(tiny_bert)
    make = byte_pairs if request.param == "bpe" else unigrams
    tokenizer, config_class = make([document.text for document in train_documents[:100]])
    config = config_class(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
        pad_token_id=1,
    )
    folder = tmp_path_factory.mktemp(request.param)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>", mask_token="[MASK]"
    ).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def checkpoint(model_folder):
    return Checkpoint.load(model_folder)


@pytest.fixture(scope="session")
def spell(model_folder):
    return transformers.AutoTokenizer.from_pretrained(model_folder).convert_ids_to_tokens
