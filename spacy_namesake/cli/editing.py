"""`kb add`, `kb remove` and `kb merge`, which change a pipeline's folder in place."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from ..errors import NamesakeError
from . import options

Folder = Annotated[Path, Argument(help="A pipeline's folder. It is changed in place.")]


def add(
    pipeline: Folder,
    file: Annotated[Path, Argument(help="Labelled mentions, or an entity list.")],
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Add entities, examples and aliases. Nothing is retrained."""
    from ..formats import is_entity_list, read_entities

    if is_entity_list(file, encoding=encoding):
        documents, entities = [], read_entities(file, encoding=encoding)
    else:
        documents, entities = options.read_documents(file, encoding, skip_invalid), []
    if not entities and not any(m.is_example for d in documents for m in d.mentions):
        raise NamesakeError(
            f"{file} has no entity and no mention that is labelled with one. Label some mentions."
        )
    from ..pipeline import folders

    with folders.editing(pipeline) as linker:
        before = len(linker.core.kb)
        summary = linker.add(documents, entities=entities)
    typer.echo(f"{summary}\nSaved {pipeline}. New entities: {summary.entities - before:,}.")


def remove(
    pipeline: Folder, ids: Annotated[list[str], Argument(metavar="ID...", help="Entities' ids.")]
) -> None:
    """Remove entities, with their names and vectors."""
    from ..pipeline import folders

    with folders.editing(pipeline) as linker:
        linker.remove(*ids)
    typer.echo(f"Removed {', '.join(ids)}. The KB has {len(linker.core.kb):,} entities.")


def merge(
    pipeline: Folder,
    keep: Annotated[str, Argument(help="The id that stays.")],
    others: Annotated[list[str], Argument(metavar="OTHER...", help="The ids that go.")],
) -> None:
    """Fold entities into the first one, which gets their names and examples."""
    from ..pipeline import folders

    with folders.editing(pipeline) as linker:
        linker.merge(keep, *others)
    typer.echo(
        f"Merged {', '.join(others)} into {keep}. The KB has {len(linker.core.kb):,} entities."
    )
