"""Pipeline folders: make one, open one, and change one so that a fault leaves it whole."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import spacy
from spacy.language import Language

from ..base.atomic import SCRATCH_PREFIX, locked, recover, replacing_folder
from ..errors import NamesakeError
from ..kb import storage
from ..kb.statements import Statements
from ..kb.store import KnowledgeBase
from ..settings import FACTORY, FINDER, linker_block, read_config
from . import factories  # noqa: F401  Ours have to be registered where entry points are skipped.
from .component import NamesakeLinker
from .slot import check_edits
from .tokenizing import guard_tokenizer
from .vocabulary import write_own_strings

_CONFIG = "config.cfg"
_SPACY_FILES = {_CONFIG, "meta.json", "tokenizer", "vocab"}


def new_pipeline(
    config: str | Path, *, lang: str | None = None, base: str | None = None
) -> Language:
    """A pipeline with an empty linker, after `base` and a finder of the names that it misses."""
    options = {key: value for key, value in linker_block(config).items() if key != "factory"}
    if not base:
        try:
            nlp = spacy.blank(lang or read_config(config).get("nlp", {}).get("lang", "en"))
        except ImportError as error:
            raise NamesakeError(f"spaCy cannot load the language {lang!r}: {error}") from error
    else:
        nlp = load_any(base)
        if lang not in (None, nlp.lang):
            raise NamesakeError(f"{base} is for {nlp.lang!r}, not {lang!r}. Leave out --lang.")
        if FACTORY in nlp.component_names:
            nlp.remove_pipe(FACTORY)
    if FINDER not in nlp.pipe_factories.values():
        nlp.add_pipe(FINDER)
    nlp.add_pipe(FACTORY, config=options)
    guard_tokenizer(nlp)
    return nlp


def load(path: str | Path, **options: Any) -> tuple[Language, NamesakeLinker]:
    """A pipeline and its one linker. `options`, such as `device`, override the saved ones."""
    given = {key: value for key, value in options.items() if value is not None}
    name = _linker_name(path)
    needed = {block.get("factory") for block in _components(_folder(path)).values()}
    with _without_plugins() if needed <= {FACTORY, FINDER} else nullcontext():
        nlp = load_any(path, {f"components.{name}.{key}": value for key, value in given.items()})
    guard_tokenizer(nlp)
    return nlp, linker_in(nlp, name)


def linker_in(nlp: Language, name: str = FACTORY) -> NamesakeLinker:
    linker = nlp.get_pipe(name)
    assert isinstance(linker, NamesakeLinker)
    return linker


def check_output(path: Path, successor: KnowledgeBase | Statements | None = None) -> None:
    """Refuse now what `save` would refuse after the long work, for a linker like `successor`."""
    with locked(path):
        _check_replaceable(path)
        if successor is not None:
            for folder in _saved_linkers(path):
                check_edits(folder, successor)


def save(nlp: Language, path: str | Path, *, discard_edits: bool = False) -> None:
    """Save a whole pipeline in one step, without the words of the texts that it has seen.

    A folder that has changed since `nlp` was loaded from it, or that has edits which `nlp` lacks,
    is replaced only with `discard_edits`.
    """
    path = Path(path)
    slots = {name: pipe.slot for name, pipe in nlp.components if isinstance(pipe, NamesakeLinker)}
    with ExitStack() as stack:
        for slot in slots.values():
            stack.enter_context(slot.lock)
        with replacing_folder(path) as folder:
            nlp.to_disk(folder, exclude=["strings"])
            write_own_strings(nlp, folder)
            _check_replaceable(path, nlp.path)
            for old in [] if discard_edits else _saved_linkers(path):
                # A linker that was renamed is still the old one's successor.
                if successor := slots.get(old.name) or next(iter(slots.values()), None):
                    successor.check_save(old)
                else:
                    check_edits(old, Statements.of_inputs())
        for name, slot in slots.items():
            slot.note_moved(folder / name, path / name)


@contextmanager
def editing(path: Path, **options: Any) -> Iterator[NamesakeLinker]:
    """Give a pipeline's linker, and save it in place afterwards. Other edits wait their turn."""
    recover(path)
    if not (path / _CONFIG).is_file():
        raise NamesakeError(
            f"{path} is not a pipeline folder. Give one that `namesake build` made."
        )
    with locked(path):
        nlp, linker = load_to_change(path, **options)
        yield linker
        linker.to_disk(path / linker.name)
        write_own_strings(nlp, path)  # `nlp.to_disk` may have left a removed entity's names there.


def load_to_change(path: str | Path, **options: Any) -> tuple[Language, NamesakeLinker]:
    """`load`, for a pipeline that is to be saved again. `options` are not saved with it."""
    # Saving would give a damaged file a new checksum.
    storage.read_folder(linker_folder(path), verify_all=True)
    nlp, linker = load(path, **options)
    saved = _components(_folder(path))[linker.name]
    nlp.get_pipe_config(linker.name).update({key: saved[key] for key in options})
    return nlp, linker


def fingerprint(path: str | Path) -> str:
    """Changes whenever a file of the pipeline does, as any of them can change a link."""
    root, linker = _folder(path), linker_folder(path)
    digest = hashlib.sha256(str(storage.fingerprint(linker)).encode())
    for file in sorted(root.rglob("*"), key=Path.as_posix):
        if file.is_file() and linker not in file.parents and not file.name.startswith("."):
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def linker_folder(path: str | Path) -> Path:
    """Where a pipeline, given by its folder or its package's name, keeps its linker."""
    return _folder(path) / _linker_name(path)


def load_any(path: str | Path, overrides: dict[str, Any] | None = None) -> Language:
    """Any spaCy pipeline, with or without a linker."""
    if not Path(path).exists() and not spacy.util.is_package(str(path)):
        raise NamesakeError(
            f"{path} is neither a folder nor an installed pipeline. Check the path, or get one of "
            f"spaCy's own with: python -m spacy download {path}"
        )
    try:
        return spacy.load(path, config=overrides or {})
    except NamesakeError:
        raise
    except Exception as error:  # spaCy's readers raise errors of any type for a damaged file.
        cause = " ".join(str(error).split())[:300]
        raise NamesakeError(
            f"Cannot load the pipeline {path}: one of its files is damaged or missing, or it needs "
            f"a package that is not installed ({type(error).__name__}: {cause}). Restore it from a "
            "copy, or build it again."
        ) from error


@contextmanager
def _without_plugins() -> Iterator[None]:
    """A new pipeline imports every package that offers a component, such as spacy-transformers.

    That can take as long as importing spaCy, which has no public way to skip it.
    """
    plugins = getattr(spacy.registry, "_entry_point_factories", SimpleNamespace(entry_points=False))
    before, plugins.entry_points = plugins.entry_points, False
    try:
        yield
    finally:
        plugins.entry_points = before


def _check_replaceable(path: Path, source: Path | None = None) -> None:
    """Only an empty folder may be replaced, or a pipeline with nothing else in it.

    That pipeline has to have a linker, or to be the `source` that the new one was loaded from.
    """
    if not path.exists():
        return
    if path.is_file():
        raise NamesakeError(f"{path} is a file, and a pipeline is a folder. Choose another output.")
    names = {part.name for part in path.iterdir() if not _is_litter(part)}
    parts = _SPACY_FILES | {FACTORY}
    is_ours = (path / FACTORY / storage.MANIFEST).is_file()
    with suppress(NamesakeError):  # Building again has to be a remedy for a damaged config.
        parts |= set(_components(path))
        is_ours |= bool(_linker_names(path)) and "meta.json" in names
        is_ours |= source is not None and source.resolve() == path.resolve()
    if names and not is_ours:
        raise NamesakeError(
            f"{path} exists and is not a pipeline with a linker. Choose another output."
        )
    if others := sorted(names - parts):
        raise NamesakeError(
            f"Replacing {path} would delete {', '.join(others[:5])}, which is no part of the "
            "pipeline. Move it, or choose another output."
        )


def _saved_linkers(path: Path) -> list[Path]:
    return [manifest.parent for manifest in sorted(path.glob(f"[!.]*/{storage.MANIFEST}"))]


def _is_litter(path: Path) -> bool:
    return path.name == ".DS_Store" or path.name.startswith(SCRATCH_PREFIX)


def _folder(path: str | Path) -> Path:
    recover(Path(path))
    if (Path(path) / _CONFIG).is_file():
        return Path(path)
    if not Path(path).exists() and spacy.util.is_package(str(path)):
        for config in spacy.util.get_package_path(str(path)).glob(f"*/{_CONFIG}"):
            return config.parent
    raise NamesakeError(
        f"{path} is not a pipeline: it has no {_CONFIG}. Give a folder that `namesake build` made."
    )


def _components(folder: Path) -> dict[str, Any]:
    try:
        return read_config(folder / _CONFIG)["components"]
    except Exception as error:  # The parser raises errors of any type.
        raise NamesakeError(
            f"{folder / _CONFIG} is damaged. Restore the pipeline from a copy, or build it again."
        ) from error


def _linker_names(folder: Path) -> list[str]:
    return [name for name, block in _components(folder).items() if block.get("factory") == FACTORY]


def _linker_name(path: str | Path) -> str:
    names = _linker_names(_folder(path))
    if len(names) != 1:
        raise NamesakeError(
            f"{path} has {len(names)} {FACTORY} components, and the commands need exactly one. "
            "Make a pipeline with `namesake build`, or use this one from Python."
        )
    return names[0]
