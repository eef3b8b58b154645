"""What a config can say, and how the named ones are found."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, Self

from confection import Config
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from .errors import NamesakeError

FACTORY, FINDER = "namesake_linker", "namesake_finder"
PRESETS = ("default", "fast", "paper", "arnn")


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class EncoderSettings(Section):
    kind: Literal["transformer", "arnn", "none"]
    name: str = ""
    """A transformer on the Hugging Face Hub, or its folder. For arnn, a pipeline to adapt."""
    multilingual_name: str = ""
    """Takes the place of `name` for languages other than English."""
    layers: int | None = Field(default=None, gt=0)
    """Keep only the first layers."""
    window: int | None = Field(default=None, gt=0)
    """Words each side of a mention. None is whole sentences, up to the model's limit."""
    context: bool = False
    """Also pool a context vector, and centre and whiten the vectors."""

    @property
    def is_pretrained(self) -> bool:
        """Whether it starts from a model, which can be tuned apart, and run on workers."""
        return self.kind == "transformer"

    @property
    def trains_on_all(self) -> bool:
        """Whether it needs all the labelled data at once, where others take a sample."""
        return self.kind == "arnn"


class KBSettings(Section):
    embeddings: int = Field(default=4, gt=0)
    """The Namesakes paper's N_E."""
    min_mentions: int = Field(default=1, gt=0)
    max_examples: int = Field(default=64, gt=0)
    """How many of an entity's mentions are encoded. The names of the rest are still counted."""
    adjust: bool = False
    snippets: bool = False


class ScorerSettings(Section):
    kind: Literal["ranker", "threshold", "arnn"]
    threshold: float = 0.5
    unraised_threshold: float | None = None
    """The threshold before a precision raised it."""
    use_document: bool = True
    exit_cost: float = Field(default=0.0, ge=0)
    """The share of held-out answers that skipping the encoder may be expected to spoil."""

    @property
    def is_calibrated(self) -> bool:
        """Whether its scores are probabilities among the candidates and NIL."""
        return self.kind == "ranker"

    @property
    def reads_centres(self) -> bool:
        """Whether the KB has to choose each entity's `kb.embeddings` central vectors."""
        return self.kind == "threshold"


class TuningSettings(Section):
    kind: Literal["near_miss", "masked"] = "near_miss"
    steps: int = Field(default=0, ge=0)
    seconds: float = Field(default=600, gt=0)
    """Stop early after this long."""
    batch_size: int = Field(default=4, gt=0)
    learning_rate: float = Field(default=5e-5, gt=0)

    @property
    def needs_labels(self) -> bool:
        return self.kind == "near_miss"


class ArnnSettings(Section):
    """The noisy-text paper's network. The values are the paper's, where it gives them."""

    width: int = Field(default=300, gt=0, multiple_of=2)
    """Of the embeddings, the GRUs and the classifier's hidden layer."""
    window: int = Field(default=20, gt=0)
    """Words each side of a mention, without stop words."""
    attention: bool = True
    corruption: Literal["near_misses", "all_entity"] = "near_misses"
    corrupt_samples: int = Field(default=5, gt=0)
    """The paper's k."""
    epochs: int = Field(default=8, gt=0)
    learning_rate: float = Field(default=0.02, gt=0)
    skip_gram_epochs: int = Field(default=10, ge=0)
    """0 leaves the initial embeddings random."""
    min_word_count: int = Field(default=1, gt=0)
    """The paper's is 20, on all of Wikipedia."""
    trees: int = Field(default=0, ge=0)
    """The most boosted trees to put on top of the classifier."""


class Settings(Section):
    """Everything that decides how a linker is built. A saved linker keeps its own copy."""

    encoder: EncoderSettings
    kb: KBSettings = KBSettings()
    scorer: ScorerSettings
    tuning: TuningSettings = TuningSettings()
    arnn: ArnnSettings = ArnnSettings()
    seed: int = 0

    @model_validator(mode="after")
    def _stages_fit_together(self) -> Self:
        encoder, scorer = self.encoder, self.scorer.kind
        if scorer == "threshold" and encoder.kind != "transformer":
            raise ValueError("the threshold scorer needs a transformer encoder")
        if (scorer == "arnn") != (encoder.kind == "arnn"):
            raise ValueError("the arnn encoder and the arnn scorer go only with each other")
        if scorer == "ranker" and encoder.kind == "transformer" and not encoder.context:
            raise ValueError("the ranker needs encoder.context = true")
        return self

    @classmethod
    def load(cls, config: str | Path = "default") -> Self:
        """From the name of a preset, or from a spaCy config file that has the component."""
        if config in PRESETS:
            preset = files(__package__) / "presets" / f"{config}.cfg"
            return cls._validated(Config().from_str(preset.read_text("utf8")))
        block = linker_block(config)
        return cls.load(block.get("preset", "default")).updated(block.get("settings", {}))

    def updated(self, overrides: Mapping[str, Any]) -> Self:
        """A copy with some values changed, such as `{"kb": {"embeddings": 10}}`."""
        values = self.model_dump()
        if "name" in overrides.get("encoder", {}):
            # What was chosen for the config's model does not carry over to another.
            values["encoder"] |= {"multilingual_name": "", "layers": None}
        for key, value in overrides.items():
            is_section = isinstance(values.get(key), dict) and isinstance(value, Mapping)
            values[key] = values[key] | dict(value) if is_section else value
        return self._validated(values)

    def for_language(self, lang: str) -> Self:
        if lang == "en" or not self.encoder.multilingual_name:
            return self
        return self.updated({"encoder": {"name": self.encoder.multilingual_name}})

    @classmethod
    def _validated(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise NamesakeError(
                f"Bad settings ({'; '.join(faults)}). The settings are listed in docs/reference.md."
            ) from error


def read_config(config: str | Path) -> Config:
    """A preset, or a spaCy config file."""
    if config in PRESETS:
        return Config({"components": {FACTORY: {"factory": FACTORY, "preset": config}}})
    source = Path(config)
    if not source.is_file():
        raise NamesakeError(
            f"There is no config {str(config)!r}. Give a file, or one of: {', '.join(PRESETS)}."
        )
    try:
        return Config().from_str(source.read_text("utf-8-sig"))
    except ValueError as error:
        raise NamesakeError(
            f"{config} is not a spaCy config: {' '.join(str(error).split())}"
        ) from error


def linker_block(config: str | Path) -> dict[str, Any]:
    """The linker's block in a preset or a config file."""
    for block in read_config(config).get("components", {}).values():
        if block.get("factory") == FACTORY:
            return block
    raise NamesakeError(f'{config} has no component with factory = "{FACTORY}". Add one.')
