import numpy as np
import torch
import transformers

from spacy_namesake import Runtime, Settings
from spacy_namesake.base.columns import flatten, unflatten
from spacy_namesake.encoding.checkpoint import Checkpoint
from spacy_namesake.encoding.saved_model import SavedModel
from spacy_namesake.encoding.transformer import TransformerEncoder
from spacy_namesake.kb import storage
from spacy_namesake.text.batch import Batch
from spacy_namesake.training import transformer


def test_what_is_stored_comes_back_as_views_of_one_memory_map(tmp_path):
    weights = {"b": np.ones((600, 512), np.float16), "a": np.arange(3.0), "c": np.array(2.0)}
    config, files = {"model_type": "bert"}, {"z.json": b"{}", "empty": b"", "é.model": b"\xff\0"}
    storage.write_folder(tmp_path, {}, flatten(SavedModel.of(config, weights, files), "model"))
    saved = unflatten(SavedModel, "model", storage.read_folder(tmp_path).arrays)

    assert (saved.read_config(), saved.read_tokenizer_files()) == (config, files)
    assert isinstance(saved.weights.base, np.memmap)
    assert saved.read_weights().keys() == weights.keys()
    for name, weight in saved.read_weights().items():
        np.testing.assert_array_equal(weight, weights[name].astype(np.float32), strict=True)
        assert np.shares_memory(weight, saved.weights)


def test_the_torch_model_is_the_one_that_transformers_loads(checkpoint, model_folder):
    restored = Checkpoint(checkpoint.saved).pretrained.module
    original, ids = transformers.AutoModel.from_pretrained(model_folder), torch.arange(20)[None]
    assert restored.state_dict().keys() == checkpoint.weights.keys()
    assert torch.equal(restored(ids).last_hidden_state, original(ids).last_hidden_state)


def test_changing_the_torch_model_leaves_what_is_saved_alone(checkpoint):
    pretrained = Checkpoint(checkpoint.saved).pretrained
    copy = Checkpoint(pretrained.saved())
    pretrained.module.get_input_embeddings().weight.zero_()
    assert checkpoint.saved.weights.tobytes() == copy.saved.weights.tobytes()
    assert copy.embeddings.any()


def test_a_folder_written_from_the_arrays_holds_the_same_model(checkpoint, tmp_path):
    checkpoint.pretrained.to_folder(tmp_path)
    again, text = Checkpoint.load(str(tmp_path)), ["[Portland] is a port."]
    np.testing.assert_array_equal(again.saved.weights, checkpoint.saved.weights)
    assert again.tokenizer.split(text)[0].ids == checkpoint.tokenizer.split(text)[0].ids
    assert again.tokenizer.max_length == checkpoint.tokenizer.max_length


def test_an_encoder_that_is_not_yet_fitted_can_be_sent_to_a_worker(model_folder, marked):
    settings = Settings.load("default").updated({"encoder": {"name": model_folder}})
    batch, rows = Batch.of([marked("{Portland} is a port.")]), np.arange(1)
    encoder = transformer.load([batch], settings, Runtime())
    sent = TransformerEncoder.from_arrays(dict(encoder.arrays()), settings, Runtime())
    np.testing.assert_array_equal(*(each.encode(batch, rows).context for each in (sent, encoder)))
