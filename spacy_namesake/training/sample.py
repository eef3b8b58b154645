"""The training split of the sample corpus, which stands in for what a small KB lacks.

Three entities say little about which words are common or how much a similarity is worth. The
sample gives the starting values, and the user's data outweighs them as it grows.
"""

from functools import cache
from importlib.resources import as_file
from pathlib import Path

from ..formats import read_entities, read_labelled
from ..intake import Intake, Part
from ..records import Entity
from ..settings import KBSettings

_ASSETS = Path(__file__).parents[2] / "assets"


@cache
def sample_part() -> Part:
    with as_file(_ASSETS / "train.jsonl") as path:
        return next(Intake(read_labelled(path).documents, (), KBSettings()).parts())


@cache
def sample_entities() -> list[Entity]:
    with as_file(_ASSETS / "entities.csv") as path:
        return read_entities(path)
