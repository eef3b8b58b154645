"""`build`, and its two steps that can run alone: `tune` and `adjust`."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ..base.atomic import refuse_overwrite
from ..errors import NamesakeError
from ..records import Document
from . import options

if TYPE_CHECKING:
    from ..formats import Row

Steps = Annotated[int | None, Option(min=0, help="Tuning steps, if not the config's. 0 is none.")]
Base = Annotated[str | None, Option(help="A spaCy pipeline whose NER finds the mentions.")]


def build(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="[TRAIN] OUT", help="Labelled mentions, and the pipeline folder to write."
        ),
    ],
    entities: Annotated[
        str | None,
        Option(metavar="PATH", help="A list of ids and names, with whatever else is known."),
    ] = None,
    texts: Annotated[
        str | None,
        Option(metavar="PATH", help="Documents to learn from, as for `link`. They need no labels."),
    ] = None,
    dev: options.Dev = None,
    config: options.Config = "default",
    lang: options.Lang = None,
    encoder: options.EncoderName = None,
    base: Base = None,
    precision: options.Precision = None,
    tune_steps: Steps = None,
    adjust: Annotated[
        bool | None, Option(help="Adjust the KB's thresholds, or don't, whatever the config says.")
    ] = None,
    snippets: Annotated[
        bool, Option("--snippets", help="Keep the text around each example, for explanations.")
    ] = False,
    discard_edits: options.DiscardEdits = False,
    device: options.Device = None,
    scheduler: options.Scheduler = None,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Build a spaCy pipeline from an entity list, labelled mentions, or both, and from texts."""
    if len(paths) > 2 or (len(paths) == 1 and not entities):
        raise NamesakeError("Give TRAIN and OUT, or OUT alone with --entities.")
    train, out = paths[0] if len(paths) == 2 else None, paths[-1]
    refuse_overwrite(out, train, dev, entities, texts, config, encoder, base)
    if texts and out.resolve().is_relative_to(Path(texts).resolve()):
        raise NamesakeError(f"{out} is inside the input {texts}. Choose another output.")
    from ..formats import EntityList, read_entity_list

    documents, register = options.read_examples(train, encoding, skip_invalid)
    dev_documents = _read_dev(dev, encoding, skip_invalid)
    listed = read_entity_list(entities, encoding=encoding) if entities else EntityList(register)
    rows = _open_texts(texts, encoding, skip_invalid) if texts else None
    from ..kb.statements import Statements
    from ..pipeline import folders
    from ..training.tuning import holds_only_a_note

    if encoder and holds_only_a_note(Path(encoder)):
        encoder = None
    is_replacing = out.exists() and not discard_edits
    inputs = Statements.of_inputs(documents, listed.entities) if is_replacing else None
    folders.check_output(out, inputs)
    nlp = folders.new_pipeline(config, lang=lang, base=base)
    linker = folders.linker_in(nlp)
    linker.runtime = linker.runtime.on(device)
    linker.settings = linker.settings.updated(
        _given(
            encoder={"name": encoder},
            tuning={"steps": tune_steps},
            kb={"adjust": adjust, "snippets": snippets or None},
        )
    )
    with ExitStack() as stack:
        if scheduler:
            from ..cluster.encoding import encoding_on

            remote = encoding_on(scheduler, linker.settings, linker.runtime)
            linker.runtime = stack.enter_context(remote)
        summary = linker.fit(
            documents, entities=listed, texts=rows, dev=dev_documents, precision=precision
        )
    del documents, listed, register  # Saving a large KB needs their room.
    folders.save(nlp, out, discard_edits=discard_edits)
    typer.echo(
        f"{summary}\nSaved {out}. It links at {linker.core.settings.scorer.threshold:.3g} and up."
    )


def tune(
    texts: Annotated[
        Path, Argument(help="Labelled mentions. The config 'paper' takes raw text too.")
    ],
    out: Annotated[Path, Argument(help="The folder to write, for `build --encoder`.")],
    config: options.Config = "default",
    lang: options.Lang = None,
    encoder: options.EncoderName = None,
    base: Base = None,
    steps: Steps = None,
    seconds: Annotated[float | None, Option(help="Stop after this long.")] = None,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Tune the config's encoder, and save it."""
    refuse_overwrite(out, texts, config, encoder, base)
    from ..encoding.base import Runtime
    from ..settings import Settings, read_config
    from ..training import tuning

    changes = _given(encoder={"name": encoder}, tuning={"steps": steps, "seconds": seconds})
    lang = lang or read_config(config).get("nlp", {}).get("lang", "en")
    settings = Settings.load(config).for_language(lang).updated(changes)
    if not settings.tuning.needs_labels:
        from .rows import read_with_mentions

        on_invalid = options.report_skipped if skip_invalid else None
        documents = read_with_mentions(texts, base, encoding=encoding, on_invalid=on_invalid)
    else:
        documents = options.read_documents(texts, encoding, skip_invalid)
    tuning.tune(documents, out, settings, runtime=Runtime().on(device))
    typer.echo(f"Saved {out}. Use it with: build --encoder {out} --tune-steps 0")


def adjust(
    pipeline: options.Pipeline,
    out: Annotated[Path, Argument(help="The pipeline folder to write.")],
    dev: options.Dev = None,
    precision: options.Precision = None,
    discard_edits: options.DiscardEdits = False,
    device: options.Device = None,
    encoding: options.Encoding = "utf-8",
    skip_invalid: options.SkipInvalid = False,
) -> None:
    """Set a built pipeline's thresholds: against similar entities ('paper'), and on a dev set."""
    refuse_overwrite(out, pipeline, dev)
    documents = _read_dev(dev, encoding, skip_invalid)
    from ..pipeline import folders
    from ..training import build

    nlp, linker = folders.load_to_change(pipeline, device=device)
    folders.check_output(out, None if discard_edits else linker.core.kb)
    if linker.core.settings.scorer.reads_centres:
        linker.core = build.adjust(linker.core)
    elif not documents:
        typer.echo("This scorer reads no entity thresholds, so only --dev would change it.")
    linker.core = build.calibrate(linker.core, documents, precision)
    folders.save(nlp, out, discard_edits=discard_edits)
    typer.echo(f"Saved {out}. It links at {linker.core.settings.scorer.threshold:.3g} and up.")


def _open_texts(path: str, encoding: str, skip_invalid: bool) -> Iterator["Row"]:
    """A stream whose first row is read now, so that a wrong file is refused before any work."""
    from ..formats import read_rows

    on_invalid = options.report_skipped if skip_invalid else None
    rows = read_rows(path, encoding=encoding, on_invalid=on_invalid, shards=True)
    if (first := next(rows, None)) is None:
        raise NamesakeError(f"{path} has no documents. Leave out --texts.")
    return chain([first], rows)


def _read_dev(dev: Path | None, encoding: str, skip_invalid: bool) -> list[Document]:
    documents = options.read_documents(dev, encoding, skip_invalid)
    if dev and not documents:
        raise NamesakeError(f"{dev} has no documents. Leave out --dev.")
    return documents


def _given(**sections: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        section: {key: value for key, value in values.items() if value not in (None, "")}
        for section, values in sections.items()
    }
