"""`kb info`, `kb audit` and `discover`, which tell a person what the KB needs."""

from typing import Annotated

import typer
from typer import Option

from . import options

Top = Annotated[int, Option(min=0, help="How many lines of each list to show.")]

_BEARERS_SHOWN = 4


def info(pipeline: options.Pipeline, top: Top = 10) -> None:
    """Verify the KB's files, and show its size, its contested names and its thin entities."""
    from .. import storage
    from ..curation.overview import ENOUGH_EXAMPLES, describe
    from ..encoding.base import Runtime
    from ..linker import Linker
    from ..pipeline import folders

    stored = storage.read_folder(folders.linker_folder(pipeline), verify_all=True)
    linker = Linker.restore(stored, Runtime())
    kb, settings = describe(linker, top=top), linker.settings
    sizes = {name: array.nbytes / 1e6 for name, array in stored.arrays.items()}
    encoder_size = sum(size for name, size in sizes.items() if name.startswith("encoder."))
    lines = [
        f"Entities  {kb.entities:,} ({kb.description_only:,} with only a description, "
        f"{kb.name_only:,} with only a name)",
        f"Names     {kb.names:,} ({kb.shared_names:,} shared)",
        f"Examples  {kb.mentions:,}",
        f"Encoder   {settings.encoder.name or settings.encoder.kind} ({encoder_size:,.1f} MB)",
        f"Scorer    {settings.scorer.kind}, linking at {settings.scorer.threshold:.3g} and up",
        f"Files     {sum(sizes.values()):,.1f} MB, and every checksum is right",
    ]
    if kb.contested:
        lines.append("\nThe most contested names, and how often they meant each bearer:")
    for name in kb.contested:
        bearers = [f"{id} {uses:,}" for id, uses in name.bearers[:_BEARERS_SHOWN]]
        if len(name.bearers) > _BEARERS_SHOWN:
            bearers.append(f"and {len(name.bearers) - _BEARERS_SHOWN:,} more")
        lines.append(f"  {name.name}: {', '.join(bearers)}")
    lines.append(f"\nEntities with fewer than {ENOUGH_EXAMPLES} examples: {kb.thin:,}")
    for entity in kb.neediest:
        lines.append(
            f"  {entity.id} ({entity.name}): examples {entity.mentions}, rivals {entity.rivals:,}"
        )
    typer.echo("\n".join(lines))
