from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers
from huggingface_hub import constants, utils
from thinc.api import get_current_ops, set_current_ops
from thinc.backends import MPSOps

from spacy_namesake import NamesakeError
from spacy_namesake.encoding._huggingface import Pretrained
from spacy_namesake.encoding.checkpoint import Checkpoint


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
