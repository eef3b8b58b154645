"""Our own forward passes against what spacy-transformers gives for the same bracketed text."""

import numpy as np
import pytest
import spacy
from spacy_transformers.architectures import create_TransformerModel_v3
from spacy_transformers.span_getters import get_doc_spans

from spacy_namesake import NamesakeError, Runtime, Settings
from spacy_namesake.encoding._huggingface import Pretrained
from spacy_namesake.encoding.transformer import TransformerEncoder
from spacy_namesake.kb.entities import unit
from spacy_namesake.text.batch import Batch

TEXTS = [
    "{Portland} is a port.",
    "In 1969 {Michael Collins} flew to the Moon. He later wrote about it.",
    "The {Amazon} is long.",
    "We saw a {jaguar} by the river",
]
LOWEST_COSINE = {"fp32": 0.99999, "bf16": 0.999, "int8": 0.97}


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


def encode(pretrained, backend, documents):
    encoder = TransformerEncoder(
        pretrained, Settings.load("paper").encoder, Runtime("cpu", backend)
    )
    batch = Batch.of(documents)
    return encoder.encode(batch, np.arange(len(batch))).first


def assert_parity(pretrained, reference, backend, marked):
    vectors = encode(pretrained, backend, [marked(text) for text in TEXTS])
    assert (unit(vectors) * unit(reference)).sum(axis=1).min() > LOWEST_COSINE[backend]
    if backend == "fp32":
        np.testing.assert_allclose(vectors, reference, atol=1e-4)


@pytest.fixture(scope="module")
def reference(model_folder):
    return reference_vectors(model_folder)


@pytest.mark.parametrize("backend", LOWEST_COSINE)
def test_parity_on_tiny_models(pretrained, reference, backend, marked):
    if backend == "int8" and pretrained.module.config.model_type == "electra":
        with pytest.raises(NamesakeError, match="needs a BERT-like model"):
            encode(pretrained, backend, [marked(TEXTS[0])])
    else:
        assert_parity(pretrained, reference, backend, marked)


def test_parity_on_the_default_encoder(marked):
    name = Settings.load("default").encoder.name
    pretrained, reference = Pretrained.load(name), reference_vectors(name)
    for backend in LOWEST_COSINE:
        assert_parity(pretrained, reference, backend, marked)


def test_a_vector_does_not_depend_on_its_neighbours(pretrained, marked):
    documents = [marked(text) for text in TEXTS]
    alone = [encode(pretrained, "fp32", [document])[0] for document in documents]
    np.testing.assert_allclose(encode(pretrained, "fp32", documents), alone, atol=1e-5)


def test_the_longest_input_fits_the_model(pretrained, marked):
    assert np.isfinite(encode(pretrained, "fp32", [marked("{" + "a b " * 300 + "}")])).all()


def test_no_mentions_give_no_vectors(pretrained):
    assert encode(pretrained, "fp32", []).shape == (0, 32)


def test_a_restored_model_is_the_same_model(pretrained, marked):
    data = pretrained.to_bytes()
    restored, documents = Pretrained.from_bytes(data), [marked("{SEP} met {Ann} at [1].")]
    assert restored.to_bytes() == data
    np.testing.assert_array_equal(
        encode(restored, "fp32", documents), encode(pretrained, "fp32", documents)
    )


def test_unknown_back_ends_and_devices_are_refused(pretrained, marked):
    with pytest.raises(NamesakeError, match="auto, fp32"):
        Runtime(backend="fp8")
    encoder = TransformerEncoder(pretrained, Settings.load("paper").encoder, Runtime("abacus"))
    with pytest.raises(NamesakeError, match="'abacus'"):
        encoder.encode(Batch.of([marked(TEXTS[0])]), np.arange(1))
