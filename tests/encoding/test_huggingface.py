import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers
from huggingface_hub import constants, utils
from safetensors.torch import load_file, save_file
from thinc.api import get_current_ops, set_current_ops
from thinc.backends import MPSOps

from spacy_namesake import NamesakeError
from spacy_namesake.encoding._huggingface import Pretrained
from spacy_namesake.encoding.checkpoint import Checkpoint
from spacy_namesake.encoding.saved_model import SavedModel


def process_state():
    return (
        transformers.logging.get_verbosity(),
        transformers.logging.is_progress_bar_enabled(),
        utils.are_progress_bars_disabled(),
        constants.HF_HUB_DISABLE_TELEMETRY,
        torch.get_rng_state().tolist(),
        torch.is_grad_enabled(),
        torch.get_num_threads(),
        get_current_ops(),
    )


def test_loading_from_several_threads_leaves_the_process_as_it_was(tiny_bert, monkeypatch, capfd):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    before = process_state()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(Pretrained.load, [str(tiny_bert)] * 3))
    assert process_state() == before
    assert capfd.readouterr() == ("", "")


def test_loading_sends_no_telemetry_and_runs_no_remote_code(tiny_bert, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    load, calls = transformers.AutoTokenizer.from_pretrained, []

    def spy(name, **options):
        calls.append((constants.HF_HUB_DISABLE_TELEMETRY, options["trust_remote_code"]))
        return load(name, **options)

    monkeypatch.setattr(transformers.AutoTokenizer, "from_pretrained", spy)
    Pretrained.load(str(tiny_bert))
    assert calls == [(True, False)]


@pytest.mark.parametrize(("layers", "kept"), [(1, 1), (5, 2)])
def test_only_the_first_layers_can_be_kept(tiny_bert, layers, kept):
    assert len(Pretrained.load(str(tiny_bert), layers=layers).module.encoder.layer) == kept


def test_the_model_stays_on_the_cpu_whatever_spacy_has_chosen(tiny_bert):
    ops = get_current_ops()
    set_current_ops(MPSOps())
    try:
        checkpoint = Checkpoint.load(str(tiny_bert))
        assert checkpoint.pretrained.module.device.type == "cpu"
        assert isinstance(get_current_ops(), MPSOps)
    finally:
        set_current_ops(ops)


def test_a_model_with_a_decoder_is_refused(tmp_path):
    transformers.T5Config().save_pretrained(tmp_path)
    with pytest.raises(NamesakeError, match="It has a decoder"):
        Pretrained.load(str(tmp_path))


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(NamesakeError, match=f"Cannot load the encoder .*{tmp_path.name}"):
        Pretrained.load(str(tmp_path))


def altered(source, folder, *, without=None, **config):
    """A copy of a model, less the weights whose names hold `without`, and with another config."""
    shutil.copytree(source, folder, dirs_exist_ok=True)
    weights = load_file(f"{source}/model.safetensors")
    kept = {name: weight for name, weight in weights.items() if not without or without not in name}
    save_file(kept, folder / "model.safetensors", {"format": "pt"})
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | config))
    return str(folder)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"without": "1.output.dense.bias"}, r"lacks 1 of .*: encoder.layer.1.output.dense.bias\."),
        ({"without": "word_embeddings"}, "embeddings.word_embeddings.weight"),
        ({"without": "weight"}, "embeddings.LayerNorm.weight, .* and more"),
        ({"num_hidden_layers": 3}, "lacks 16 of .*encoder.layer.2."),
        ({"intermediate_size": 48}, "another shape: encoder.layer.0.intermediate.dense.bias"),
    ],
    ids=["one", "embeddings", "many", "a layer", "shape"],
)
def test_a_checkpoint_that_lacks_weights_is_refused(model_folder, tmp_path, change, named):
    with pytest.raises(NamesakeError, match=f"Cannot load the encoder .*{tmp_path.name}.*{named}"):
        Pretrained.load(altered(model_folder, tmp_path, **change))


def test_weights_that_are_never_read_may_be_missing(model_folder, tmp_path):
    Pretrained.load(altered(model_folder, tmp_path / "a", without="pooler"))
    Pretrained.load(altered(model_folder, tmp_path / "b", without="layer.1."), layers=1)


def test_a_truncated_checkpoint_is_refused(tiny_bert, tmp_path):
    file = shutil.copytree(tiny_bert, tmp_path / "bert") / "model.safetensors"
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(NamesakeError, match="Cannot load the encoder"):
        Pretrained.load(str(file.parent))


def test_a_model_with_no_tokenizer_is_refused(tiny_bert, tmp_path):
    for name in ("config.json", "model.safetensors"):
        shutil.copy(tiny_bert / name, tmp_path)
    with pytest.raises(NamesakeError, match="Cannot load the encoder"):
        Pretrained.load(str(tmp_path))


def test_a_saved_model_that_lacks_weights_is_refused(checkpoint):
    weights = {name: w for name, w in checkpoint.weights.items() if "layer.1." not in name}
    with pytest.raises(NamesakeError, match=r"saved encoder lacks: encoder\.layer\.1\."):
        Pretrained.from_saved(SavedModel.of(checkpoint.config, weights, {}))


@pytest.mark.parametrize("without", ["cls.", "cls.predictions.transform.dense.weight"])
def test_a_model_with_no_masked_lm_head_encodes_but_gets_no_random_one(
    tiny_bert, tmp_path, without
):
    name = altered(tiny_bert, tmp_path, without=without)
    pretrained = Pretrained.load(name)
    with pytest.raises(NamesakeError, match=r"head \(cls\.predictions.*--tune-steps 0"):
        pretrained.with_word_head(name)


def test_the_head_is_the_checkpoints_own_whatever_its_precision_and_depth(tiny_bert, tmp_path):
    original = transformers.AutoModelForMaskedLM.from_pretrained(tiny_bert).half()
    original.save_pretrained(shutil.copytree(tiny_bert, tmp_path / "half"))
    name = altered(tmp_path / "half", tmp_path / "shallow", without="layer.1.")
    model = Pretrained.load(name, layers=1).with_word_head(name)
    ours, theirs = (m.cls.predictions.transform.dense.weight for m in (model, original))
    assert torch.equal(ours, theirs.float())
    assert model(torch.arange(5)[None]).logits.dtype == torch.float32
