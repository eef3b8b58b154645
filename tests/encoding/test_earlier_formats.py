"""The encoders that formats 1 and 2 saved."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from spacy_transformers.architectures import create_TransformerModel_v3
from spacy_transformers.span_getters import get_doc_spans

from spacy_namesake import Runtime, Settings
from spacy_namesake.encoding.transformer import TransformerEncoder
from spacy_namesake.kb.storage import Stored
from spacy_namesake.migration.encoder import upgraded
from spacy_namesake.text.batch import Batch


def restored(arrays, preset, version):
    arrays = upgraded(Stored({}, arrays, "", version)).arrays
    encoder = TransformerEncoder.from_arrays(arrays, Settings.load(preset), Runtime(backend="fp32"))
    assert dict(encoder.arrays()).keys() == arrays.keys()
    return encoder


@pytest.mark.parametrize("version", [1, 2], ids=["as built", "edited under format 2"])
def test_a_format_1_encoder_gives_the_released_vectors(marked, version):
    with zipfile.ZipFile(Path(__file__).parents[1] / "fixtures/version-1/default.zip") as archive:
        files = (name for name in archive.namelist() if Path(name).name.startswith("encoder."))
        arrays = {Path(f).name.rsplit(".", 2)[0]: np.load(archive.open(f)) for f in files}
    if version == 2:
        space = restored(arrays, "default", 1).space
        arrays |= {f"encoder.space.{field}": array for field, array in vars(space).items()}
    encoder = restored(arrays, "default", version)
    mention = Batch.of([marked("The ship left {Portland} with a cargo of stone.")]), np.arange(1)
    vectors = encoder.encode(*mention)
    np.testing.assert_allclose(vectors.first[0, :3], [-0.18696, -0.01934, -0.03956], atol=1e-4)
    np.testing.assert_allclose(vectors.context[0, :3], [-0.17994, -0.08869, -0.04639], atol=1e-4)
    assert encoder.static_vectors(*mention).shape == (1, 0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_a_model_that_spacy_transformers_saved_is_converted(model_folder, checkpoint, dtype):
    model = create_TransformerModel_v3(model_folder, get_doc_spans, {}, {})
    model.initialize()
    weights = model.transformer.to(dtype).state_dict()
    arrays = {"encoder.model": np.frombuffer(model.to_bytes(), np.uint8)}
    converted, text = restored(arrays, "paper", 1).checkpoint, ["[Portland] is a port."]

    in_torch = converted.pretrained.module.state_dict()
    assert converted.weights.keys() == weights.keys()
    for name, weight in weights.items():
        np.testing.assert_array_equal(converted.weights[name], weight.float().numpy(), strict=True)
        torch.testing.assert_close(in_torch[name], weight.float(), rtol=0, atol=0)
    assert converted.tokenizer.split(text)[0].ids == checkpoint.tokenizer.split(text)[0].ids
