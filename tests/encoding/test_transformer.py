"""Our own forward passes against what spacy-transformers gives for the same bracketed text."""

import numpy as np
import pytest
import spacy
import torch
import transformers
from spacy_transformers.architectures import create_TransformerModel_v3
from spacy_transformers.span_getters import get_doc_spans

from spacy_namesake import NamesakeError, Runtime, Settings
from spacy_namesake.encoding._huggingface import Pretrained
from spacy_namesake.encoding.base import unit
from spacy_namesake.encoding.checkpoint import Checkpoint
from spacy_namesake.encoding.transformer import TransformerEncoder
from spacy_namesake.text.batch import Batch

TEXTS = [
    "{Portland} is a port.",
    "In 1969 {Michael Collins} flew to the Moon. He later wrote about it.",
    "The {Amazon} is long.",
    "We saw a {jaguar} by the river",
]
LOWEST_COSINE = {"fp32": 0.99999, "bf16": 0.999, "int8": 0.99}


def reference_vectors(name):
    model = create_TransformerModel_v3(name, get_doc_spans, {}, {})
    model.initialize()
    nlp, vectors = spacy.blank("en"), []
    for text in TEXTS:
        bracketed = text.replace("{", "[").replace("}", "]")
        (output,) = model.predict([nlp(bracketed)]).doc_data
        first = model.tokenizer(bracketed).char_to_token(bracketed.index("[") + 1)
        vectors.append(output.model_output.last_hidden_state[0, first])
    return np.array(vectors)


def encode(checkpoint, backend, documents):
    encoder = TransformerEncoder(
        checkpoint, Settings.load("paper").encoder, Runtime("cpu", backend)
    )
    batch = Batch.of(documents)
    return encoder.encode(batch, np.arange(len(batch))).first


def assert_parity(checkpoint, reference, backend, marked):
    vectors = encode(checkpoint, backend, [marked(text) for text in TEXTS])
    assert (unit(vectors) * unit(reference)).sum(axis=1).min() > LOWEST_COSINE[backend]
    if backend == "fp32":
        np.testing.assert_allclose(vectors, reference, atol=1e-4)


@pytest.fixture(scope="module")
def reference(model_folder):
    return reference_vectors(model_folder)


@pytest.mark.parametrize("backend", LOWEST_COSINE)
def test_parity_on_tiny_models(checkpoint, reference, backend, marked):
    if backend == "int8" and checkpoint.config["model_type"] == "electra":
        with pytest.raises(NamesakeError, match="needs a BERT-like model"):
            encode(checkpoint, backend, [marked(TEXTS[0])])
    else:
        assert_parity(checkpoint, reference, backend, marked)


def test_parity_on_the_default_encoder(marked):
    name = Settings.load("default").encoder.name
    checkpoint, reference = Checkpoint.load(name), reference_vectors(name)
    for backend in LOWEST_COSINE:
        assert_parity(checkpoint, reference, backend, marked)


def test_a_vector_does_not_depend_on_its_neighbours(checkpoint, marked, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    backend = "int8" if checkpoint.is_bert_like else "fp32"
    documents = [marked(text) for text in TEXTS]
    alone = [encode(checkpoint, backend, [document])[0] for document in documents]
    together = encode(checkpoint, backend, documents * 40)
    np.testing.assert_allclose(together, alone * 40, rtol=0, atol=1e-5 * (backend == "fp32"))


def test_the_longest_input_fits_the_model(checkpoint, marked):
    assert np.isfinite(encode(checkpoint, "fp32", [marked("{" + "a b " * 300 + "}")])).all()


def test_no_mentions_give_no_vectors(checkpoint):
    assert encode(checkpoint, "fp32", []).shape == (0, 32)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_model_saved_in_half_precision_is_widened(
    model_folder, reference, dtype, marked, tmp_path
):
    pretrained = Pretrained.load(model_folder)
    pretrained.module.to(dtype)
    pretrained.to_folder(tmp_path)
    checkpoint = Checkpoint.load(str(tmp_path))
    vectors = encode(checkpoint, "auto", [marked(text) for text in TEXTS])
    assert (unit(vectors) * unit(reference)).sum(axis=1).min() > LOWEST_COSINE["bf16"]


def test_a_model_with_no_longest_input_gets_512_pieces(tiny_bert, marked, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_bert)
    config = transformers.XLNetConfig(
        vocab_size=len(tokenizer), d_model=32, n_layer=1, n_head=2, d_inner=32, pad_token_id=0
    )
    assert config.max_position_embeddings == -1
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    checkpoint = Checkpoint.load(str(tmp_path))
    assert checkpoint.tokenizer.max_length == 512
    assert encode(checkpoint, "auto", [marked("a " * 600 + "{b}")]).shape == (1, 32)


def test_unknown_back_ends_and_devices_are_refused(checkpoint, marked):
    with pytest.raises(NamesakeError, match="auto, fp32"):
        Runtime(backend="fp8")
    encoder = TransformerEncoder(checkpoint, Settings.load("paper").encoder, Runtime("abacus"))
    with pytest.raises(NamesakeError, match="'abacus'"):
        encoder.encode(Batch.of([marked(TEXTS[0])]), np.arange(1))
