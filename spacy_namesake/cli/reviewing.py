"""`review` asks questions, and `learn` takes their answers."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ..base.atomic import refuse_overwrite
from ..errors import NamesakeError
from . import options
from .editing import Folder, take_labels

if TYPE_CHECKING:
    from ..linker import Linker

_LIMIT = 50


def review(
    pipeline: options.Pipeline,
    texts: Annotated[Path, Argument(help="Documents, as for `link`.")],
    output: Annotated[
        Path | None,
        Option(help="Write the questions here, and serve no page: .csv, .xlsx or JSON lines."),
    ] = None,
    limit: Annotated[
        int | None, Option(min=1, help=f"How many questions --output gets. By default, {_LIMIT}.")
    ] = None,
    answers: Annotated[
        Path | None, Option(help="The page's file of answers. By default, PIPELINE.answers.jsonl.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="The page's port. 0 is any free one.")] = 0,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
    discard_edits: options.DiscardEdits = False,
) -> None:
    """Ask about the mentions that teach most, on a local page that learns as you answer."""
    folder = Path(pipeline).resolve()
    answers = answers or folder.with_name(f"{folder.name}.answers.jsonl")
    if output:
        _check_output(output, pipeline, texts, answers)
    else:
        _check_page(pipeline, texts, answers, limit)
    from ..kb.answers import with_answered_bounds
    from ..pipeline import folders
    from ..pipeline.texts import stream_texts
    from ..review.answers import AnswerFile, sole_use
    from ..review.pool import Pool
    from ..review.rounds import guard_answers, write_round

    on_invalid = options.report_skipped if skip_invalid else None
    nlp, linker = folders.load(pipeline, device=device)
    guard = guard_answers(output, "review", linker.core, discard_edits=discard_edits)
    guard.check()
    documents = stream_texts(texts, nlp, linker, encoding=encoding, on_invalid=on_invalid)
    pool = Pool.of(with_answered_bounds(linker.core.kb, list(documents)))
    if not len(pool):
        raise NamesakeError(
            f"No name was found in {texts}. Give texts with spans, or build with --base for NER."
        )
    if output:
        asked = write_round(
            guard, pool, linker, AnswerFile.read(answers), limit or _LIMIT, texts, encoding
        )
        typer.echo(asked, err=output == Path("-"))
        return
    from ..review.keeping import Keeper
    from ..review.server import serve
    from ..review.session import Session

    with sole_use(answers):
        keeper = Keeper(folder, answers, device=device)
        serve(
            Session(keeper, pool),
            port,
            lambda address: typer.echo(f"Open {address}\nAnswers go to {answers}. Ctrl+C ends it."),
        )
    typer.echo(f"{pipeline} has learnt the answers.")
    _recall_promise(keeper.linker)


def learn(
    pipeline: Folder,
    answers: Annotated[Path, Argument(help="A filled-in `review` file, or any labelled file.")],
    texts: Annotated[
        Path | None, Option(help="Unlabelled documents to learn from again, as for `link`.")
    ] = None,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Add answers to a pipeline, and refit it."""
    from ..formats import read_rows
    from ..pipeline import folders

    on_invalid = options.report_skipped if skip_invalid else None
    rows = (
        list(read_rows(texts, encoding=encoding, on_invalid=on_invalid, shards=True))
        if texts
        else None
    )
    with folders.editing(pipeline, device=device) as linker:
        before = linker.core
        given = take_labels(answers, linker, pipeline, rows or (), encoding, skip_invalid)
        count = sum(bool(m.entity) for d in given.documents for m in d.mentions)
        if not count and linker.core is before:
            raise NamesakeError(
                f"{answers} has no answer. Fill in a sheet's column `answer`, or give mentions an "
                "`entity`, and save the file."
            )
        new = [entity for entity in given.entities if entity.id not in linker.core.kb]
        summary = linker.learn(given.documents, entities=new, texts=rows)
    typer.echo(f"{summary}\nSaved {pipeline}. Answers learnt: {count:,}.")
    _recall_promise(linker.core)


def _recall_promise(linker: "Linker") -> None:
    if linker.settings.scorer.unraised_threshold is not None:
        typer.echo(
            "Its threshold was set for a precision, which learning may change. To be sure of it "
            "again, run `namesake adjust` with --dev and --precision.",
            err=True,
        )


def _check_output(output: Path, *inputs: str | Path) -> None:
    from ..review.rounds import check_output

    refuse_overwrite(output, *inputs)
    check_output(output)


def _check_page(pipeline: str, texts: Path, answers: Path, limit: int | None) -> None:
    if limit:
        raise NamesakeError("--limit is for --output. The page asks until you stop it.")
    if not find_spec("flask"):
        raise NamesakeError(
            "The page needs an extra: pip install 'spacy-namesake[review]'. Or write the questions "
            "to a sheet with --output questions.xlsx."
        )
    if not Path(pipeline).is_dir():
        raise NamesakeError(f"{pipeline} is not a folder. Give one that `namesake build` made.")
    if answers.suffix != ".jsonl" or Path(pipeline).resolve() in answers.resolve().parents:
        raise NamesakeError(f"--answers is {answers}. Name a .jsonl file outside the pipeline.")
    if texts.is_file():
        refuse_overwrite(answers, texts)
