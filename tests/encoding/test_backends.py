import os
import subprocess
import sys

import numpy as np
import pytest

from spacy_namesake import Runtime
from spacy_namesake.base.columns import Ragged, flatten
from spacy_namesake.encoding import backends, bert, devices
from spacy_namesake.encoding._huggingface import Pretrained
from spacy_namesake.encoding.checkpoint import Checkpoint


@pytest.fixture(scope="module")
def tiny(tiny_bert):
    return Checkpoint.load(str(tiny_bert))


def chosen(checkpoint, backend="auto", *, pools=True):
    return backends.choose_forward(checkpoint, Runtime(backend=backend), pools=pools)[0]


@pytest.mark.parametrize("has_bf16", [False, True])
def test_auto_rounds_only_what_is_pooled(checkpoint, monkeypatch, has_bf16):
    monkeypatch.setattr(devices, "has_bf16", lambda device: has_bf16)
    in_torch = "bf16" if has_bf16 else "fp32"
    assert chosen(checkpoint) == ("int8" if checkpoint.is_bert_like else in_torch)
    assert chosen(checkpoint, pools=False) == "fp32"


def test_a_large_channel_is_smoothed_or_else_auto_leaves_out_int8(tiny_bert, monkeypatch):
    pretrained = Pretrained.load(str(tiny_bert))
    for layer in pretrained.module.encoder.layer:
        layer.attention.self.value.bias[0] = 100
        layer.attention.output.dense.weight *= 100
        layer.attention.output.dense.weight[:, 0] = 0
    checkpoint = Checkpoint(pretrained.saved())
    assert chosen(checkpoint) == "int8"
    monkeypatch.setattr(bert, "_SMOOTHING", 0)
    assert chosen(checkpoint) == "fp32"
    assert chosen(checkpoint, "int8", pools=False) == "int8"


def test_a_processor_without_vnni_gets_the_same_states(tiny, monkeypatch):
    inputs = Ragged.from_lengths(np.array([20]), np.arange(20))
    usual = bert.quantised(tiny, inputs)[0](inputs)
    monkeypatch.setattr(bert, "_can_sum_signed_bytes", lambda: False)
    np.testing.assert_array_equal(bert.quantised(tiny, inputs)[0](inputs), usual)


def test_a_saved_bert_runs_without_torch_or_telemetry(tiny, tmp_path):
    script = """
import os, sys
import numpy as np
from spacy_namesake import Document, Mention, Runtime, Settings
from spacy_namesake.encoding.transformer import TransformerEncoder
from spacy_namesake.text.batch import Batch

def spy(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])

sys.addaudithook(spy)
before = dict(os.environ)
arrays = np.load(sys.argv[1])
encoder = TransformerEncoder.from_arrays(arrays, Settings.load("paper"), Runtime(backend="int8"))
assert encoder.encode(Batch.of([Document("", "Ann", (Mention(0, 3),))]), np.arange(1)).first.any()
assert not {"torch", "transformers", "spacy"} & set(sys.modules)
assert os.environ == before
"""
    np.savez(tmp_path / "model.npz", **dict(flatten(tiny.saved, "encoder.model")))
    variables = os.environ | {"ORT_DISABLE_TELEMETRY": "true"}
    command = [sys.executable, "-c", script, tmp_path / "model.npz"]
    assert subprocess.check_output(command, env=variables, text=True).split() == ["1"]
