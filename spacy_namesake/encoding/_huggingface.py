"""All the glue to spacy-transformers and Hugging Face: loading and saving."""

import logging
import tempfile
import threading
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from huggingface_hub import constants as hub_constants
from huggingface_hub import utils as hub_utils
from safetensors import SafetensorError
from spacy_transformers.architectures import create_TransformerModel_v3
from spacy_transformers.span_getters import get_doc_spans
from thinc.api import use_ops

from ..base.atomic import naming_failure
from ..base.columns import Array
from ..errors import NamesakeError
from .devices import torch_threads
from .saved_model import SavedModel

_NO_REMOTE_CODE = {"trust_remote_code": False}
_NAMES_SHOWN = 3
# The switches in `_quiet` belong to the process, so threads take turns at them.
_SWITCHES = threading.RLock()


class Pretrained:
    """A transformer in torch, and the files of its tokenizer, which tuning never changes."""

    def __init__(self, module: Any, tokenizer_files: Mapping[str, bytes]) -> None:
        self.module = module.eval().requires_grad_(False)
        self._tokenizer_files = tokenizer_files

    @classmethod
    def load(cls, name: str, *, layers: int | None = None) -> Self:
        """From the Hugging Face Hub or a folder, as `spacy-transformers.TransformerModel.v3`."""
        # Weights that were saved in half precision are widened. The back end chooses its own.
        config: dict[str, Any] = _NO_REMOTE_CODE | {"dtype": "float32"}
        with _loading(name):
            whole = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            if whole.is_encoder_decoder:
                raise ValueError("It has a decoder, so it gives no states for a text alone.")
            if layers:  # More than the model has would be made up, with random weights.
                config["num_hidden_layers"] = min(layers, whole.num_hidden_layers)
            _check_weights(name, transformers.AutoConfig.from_pretrained(name, **config))
            model: Any = create_TransformerModel_v3(
                name, get_doc_spans, dict(_NO_REMOTE_CODE), config
            )
            model.initialize()
            if not model.tokenizer.is_fast:
                raise ValueError("Its tokenizer gives no character offsets.")
            # With no tokenizer files, transformers 5 makes one up, to which every word is unknown.
            if set(model.tokenizer.get_vocab()) <= set(model.tokenizer.all_special_tokens):
                raise ValueError("Its tokenizer has no vocabulary.")
        return cls(model.transformer, _files_of(model.tokenizer))

    @classmethod
    def from_saved(cls, saved: SavedModel) -> Self:
        """With weights of its own, which tuning may change."""
        values = saved.read_config()
        with _quiet():
            config = transformers.CONFIG_MAPPING[values["model_type"]].from_dict(values)
            module = transformers.AutoModel.from_config(config, trust_remote_code=False).float()
        weights, blanks = saved.read_weights(), _weights_of(module)
        if missing := blanks.keys() - weights.keys():
            raise NamesakeError(
                f"transformers {transformers.__version__} needs weights that the saved encoder "
                f"lacks: {_some(missing)}. Install the release that the pipeline was built with, "
                "or build it again."
            )
        for name, blank in blanks.items():
            blank[...] = weights[name]
        return cls(module, saved.read_tokenizer_files())

    def saved(self) -> SavedModel:
        """A copy of the model as it is now."""
        config = self.module.config.to_dict()
        return SavedModel.of(config, _weights_of(self.module), self._tokenizer_files)

    def to_folder(self, path: Path) -> None:
        """In the Hugging Face layout, which `load` takes."""
        with _quiet(), _writing(path):
            self.module.save_pretrained(path)
            for name, data in self._tokenizer_files.items():
                (path / Path(name).name).write_bytes(data)

    def with_word_head(self, name: str) -> Any:
        """A masked language model around this very module, with the head that `name` has."""
        with _loading(name):
            model, made_up = _load_reporting(transformers.AutoModelForMaskedLM, name)
        setattr(model.float(), model.base_model_prefix, self.module)
        model.get_output_embeddings().weight = self.module.get_input_embeddings().weight
        own = set(self.module.parameters())
        head = {key for key, parameter in model.named_parameters() if parameter not in own}
        # A random head would learn, and its falling loss would pass for a gain of the encoder.
        if missing := head & made_up:
            raise NamesakeError(
                f"Cannot tune the encoder {name!r} on masked words: its checkpoint lacks the "
                f"masked-LM head ({_some(missing)}). Give a model that has one, or use this one "
                "as it is with `build --tune-steps 0`."
            )
        return model


def _check_weights(name: str, config: Any) -> None:
    """transformers makes up the weights that it does not find, and spacy-transformers lets it."""
    module, made_up = _load_reporting(transformers.AutoModel, name, config=config)
    # We never read the pooler, which the checkpoint of a masked language model lacks.
    needed = {key for key, _ in module.named_parameters() if not key.startswith("pooler.")}
    if missing := needed & made_up:
        raise ValueError(
            f"Its checkpoint lacks {len(missing)} of the {len(needed)} weights that its config "
            f"calls for, or has them in another shape: {_some(missing)}."
        )


def _load_reporting(kind: Any, name: str, **options: Any) -> tuple[Any, set[str]]:
    """The model, and the names of the weights that were missing or had the wrong shape."""
    model, report = kind.from_pretrained(
        name, output_loading_info=True, ignore_mismatched_sizes=True, **_NO_REMOTE_CODE, **options
    )
    # Releases differ in whether a name comes with its shapes, and with the base model's prefix.
    mismatched = (key if isinstance(key, str) else key[0] for key in report["mismatched_keys"])
    keys = {*report["missing_keys"], *mismatched}
    return model, keys | {key.removeprefix(f"{model.base_model_prefix}.") for key in keys}


def _some(names: Set[str]) -> str:
    return ", ".join(sorted(names)[:_NAMES_SHOWN]) + (" and more" * (len(names) > _NAMES_SHOWN))


def _weights_of(module: Any) -> dict[str, Array]:
    """Views of the module's weights. Its integer buffers, such as positions, are not learned."""
    state = module.state_dict()
    return {name: tensor.numpy() for name, tensor in state.items() if tensor.is_floating_point()}


def _files_of(tokenizer: Any) -> dict[str, bytes]:
    with _quiet(), _writing(tempfile.gettempdir()), tempfile.TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        return {file.name: file.read_bytes() for file in Path(folder).iterdir() if file.is_file()}


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        with _quiet():
            yield
    # transformers 4.57 gives a `TypeError` for a folder with no tokenizer files.
    except (OSError, TypeError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise NamesakeError(
            f"Cannot load the encoder {name!r}: {cause} Give a model's name or folder, or use the "
            "config 'fast', which needs none."
        ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide reports about unused heads, send no telemetry, and leave the process as it was.

    The model stays on the CPU, whatever device spaCy has chosen: only a back end moves a copy.
    """
    with _SWITCHES, torch.random.fork_rng(devices=[]), torch_threads(), use_ops("numpy"):
        verbosity = transformers.logging.get_verbosity()
        had_bars = transformers.logging.is_progress_bar_enabled()
        had_hub_bars = not hub_utils.are_progress_bars_disabled()
        had_no_telemetry = hub_constants.HF_HUB_DISABLE_TELEMETRY
        transformers.logging.set_verbosity(logging.ERROR)
        transformers.logging.disable_progress_bar()
        hub_constants.HF_HUB_DISABLE_TELEMETRY = True
        torch.default_generator.manual_seed(0)
        try:
            yield
        finally:
            hub_constants.HF_HUB_DISABLE_TELEMETRY = had_no_telemetry
            transformers.logging.set_verbosity(verbosity)
            if had_bars:
                transformers.logging.enable_progress_bar()
            (hub_utils.enable_progress_bars if had_hub_bars else hub_utils.disable_progress_bars)()


@contextmanager
def _writing(path: str | Path) -> Iterator[None]:
    """safetensors and tokenizers report a full disk with errors that are no `OSError`."""
    with naming_failure(path):
        try:
            yield
        except Exception as error:
            if "(os error " in str(error):
                raise OSError(str(error)) from error
            raise
