"""The `kb` commands that change a pipeline's folder in place."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

from ..errors import NamesakeError
from . import options

if TYPE_CHECKING:
    from ..formats import Labelled, Row
    from ..pipeline.component import NamesakeLinker

Folder = Annotated[Path, Argument(help="A pipeline's folder. It is changed in place.")]


def add(
    pipeline: Folder,
    file: Annotated[Path, Argument(help="Labelled mentions, or an entity list.")],
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Add entities and examples. A row or a label replaces an older one. Nothing is refitted."""
    from ..formats import EntityList, is_entity_list, read_entity_list
    from ..pipeline import folders

    with folders.editing(pipeline) as linker:
        if is_entity_list(file, encoding=encoding):
            documents, listed = [], read_entity_list(file, encoding=encoding)
        else:
            given = take_labels(file, linker, pipeline, (), encoding, skip_invalid)
            documents, register = given.documents, given.entities if given.has_register else []
            # A register that rides along with labels must not replace the list's fuller rows.
            listed = EntityList([entity for entity in register if entity.id not in linker.core.kb])
        if not listed.entities and not any(m.entity for d in documents for m in d.mentions):
            raise NamesakeError(f"{file} has no entity and no labelled mention. Label some.")
        summary = linker.add(documents, entities=listed)
    typer.echo(f"{summary}\nSaved {pipeline}. New entities: {len(summary.new):,}.")


def retract(
    pipeline: Folder,
    file: Annotated[Path, Argument(help="The mentions. If some are labelled, only those.")],
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Take examples and answers out."""
    documents = options.read_documents(file, encoding, skip_invalid)
    from ..pipeline import folders

    with folders.editing(pipeline) as linker:
        count = linker.retract(documents)
    typer.echo(f"Mentions retracted: {count:,}. The KB has {len(linker.core.kb):,} entities.")


def remove_alias(
    pipeline: Folder,
    id: Annotated[str, Argument(help="An entity's id.")],
    aliases: Annotated[
        list[str], Argument(metavar="ALIAS...", help="Exactly as they are written.")
    ],
) -> None:
    """Take names from an entity, with the examples that were written so."""
    from ..pipeline import folders

    with folders.editing(pipeline) as linker:
        linker.remove_aliases(id, *aliases)
    typer.echo(f"Removed {', '.join(aliases)} from {id}.")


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


def take_labels(
    file: Path,
    linker: "NamesakeLinker",
    pipeline: Path,
    texts: "Iterable[Row]",
    encoding: str,
    skip_invalid: bool,
) -> "Labelled":
    """The labels to add from a file.

    The page's own file gives way to the edits that were made after it was written. What was
    corrected in it, other than by a label, is corrected in `linker` now.
    """
    from ..formats import Labelled
    from ..kb.revision import Revision
    from ..review import keeping
    from ..review.answers import AnswerFile, is_answer_file
    from ..review.rounds import read_answers

    if not is_answer_file(file):
        given = read_answers(file, linker.core, texts, encoding, skip_invalid)
        options.report_skipped(*given.skipped)
        return given
    page = keeping.reconciled(AnswerFile.read(file), linker.core, pipeline / linker.name)
    revision = page.revision()
    if revision.undone or page.corrected:
        linker.add(entities=keeping.corrected_rows(page, linker.core))
        linker.core = linker.core.revised(Revision(undone=revision.undone, made=revision.made))
    made = [entity for id, entity in page.entities.items() if page.uses(id)]
    return Labelled(page.documents(), entities=made, has_register=True)
