"""Pipeline folders: make one, open one, and change one so that a fault leaves it whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import spacy
from filelock import FileLock
from spacy.language import Language

from ..atomic import replacing_folder
from ..errors import NamesakeError
from ..settings import FACTORY, linker_block, read_config
from .component import NamesakeLinker

_SPACY_FILES = {"config.cfg", "meta.json", "tokenizer", "vocab"}


def new_pipeline(
    config: str | Path, *, lang: str | None = None, base: str | None = None
) -> Language:
    """A pipeline with an empty linker, after the components of `base` or else after a finder."""
    options = {key: value for key, value in linker_block(config).items() if key != "factory"}
    if base is None:
        try:
            nlp = spacy.blank(lang or read_config(config).get("nlp", {}).get("lang", "en"))
        except ImportError as error:
            raise NamesakeError(f"spaCy cannot load the language {lang!r}: {error}") from error
        nlp.add_pipe("namesake_finder")
    else:
        nlp = load_any(base)
        if lang not in (None, nlp.lang):
            raise NamesakeError(f"{base} is for {nlp.lang!r}, not {lang!r}. Leave out --lang.")
        if FACTORY in nlp.component_names:
            nlp.remove_pipe(FACTORY)
    nlp.add_pipe(FACTORY, config=options)
    return nlp


def load(path: str | Path, **options: Any) -> tuple[Language, NamesakeLinker]:
    """A pipeline and its one linker. `options`, such as `device`, override the saved ones."""
    given = {key: value for key, value in options.items() if value is not None}
    name = _linker_name(path)
    nlp = load_any(path, {f"components.{name}.{key}": value for key, value in given.items()})
    return nlp, linker_in(nlp, name)


def linker_in(nlp: Language, name: str = FACTORY) -> NamesakeLinker:
    linker = nlp.get_pipe(name)
    assert isinstance(linker, NamesakeLinker)
    return linker


def check_output(path: Path) -> None:
    """Refuse to replace anything but an empty folder, or a pipeline with nothing else in it."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    if not (path / "meta.json").is_file() or not (path / "config.cfg").is_file():
        raise NamesakeError(f"{path} exists and is not a pipeline. Choose another output.")
    parts = _SPACY_FILES | set(read_config(path / "config.cfg").get("components", {}))
    if others := sorted(
        p.name for p in path.iterdir() if p.name not in parts and p.name != ".DS_Store"
    ):
        raise NamesakeError(
            f"Replacing {path} would delete {', '.join(others[:5])}, which is no part of the "
            "pipeline. Move it, or choose another output."
        )


def save(nlp: Language, path: Path) -> None:
    with _lock(path):
        check_output(path)
        with replacing_folder(path) as folder:
            nlp.to_disk(folder)


@contextmanager
def editing(path: Path) -> Iterator[NamesakeLinker]:
    """Give a pipeline's linker, and save it in place afterwards. Other edits wait their turn."""
    if not (path / "config.cfg").is_file():
        raise NamesakeError(
            f"{path} is not a pipeline folder. Give one that `namesake build` made."
        )
    with _lock(path):
        _, linker = load(path)
        yield linker
        linker.to_disk(path / linker.name)


def linker_folder(path: str | Path) -> Path:
    """Where a pipeline, given by its folder or its package's name, keeps its linker."""
    return _folder(path) / _linker_name(path)


def _folder(path: str | Path) -> Path:
    if (Path(path) / "config.cfg").is_file():
        return Path(path)
    if not Path(path).exists() and spacy.util.is_package(str(path)):
        for config in spacy.util.get_package_path(str(path)).glob("*/config.cfg"):
            return config.parent
    raise NamesakeError(f"{path} is not a pipeline. Give a folder that `namesake build` made.")


def _linker_name(path: str | Path) -> str:
    blocks = read_config(_folder(path) / "config.cfg").get("components", {})
    names = [name for name, block in blocks.items() if block.get("factory") == FACTORY]
    if len(names) != 1:
        raise NamesakeError(
            f"{path} has {len(names)} {FACTORY} components, and the commands need exactly one. "
            "Make a pipeline with `namesake build`, or use this one from Python."
        )
    return names[0]


def load_any(path: str | Path, overrides: dict[str, Any] | None = None) -> Language:
    """Any spaCy pipeline, with or without a linker."""
    try:
        return spacy.load(path, config=overrides or {})
    except NamesakeError:
        raise
    except (OSError, ValueError) as error:
        raise NamesakeError(
            f"Cannot load the pipeline {path}, which is missing or damaged: {error}"
        ) from error


def _lock(path: Path) -> FileLock:
    """The lock's file lies beside the folder, which may itself be replaced."""
    path = path.resolve()
    return FileLock(path.with_name(f".{path.name}.lock"))
