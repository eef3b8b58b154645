import pytest

from spacy_namesake.pipeline import folders
from spacy_namesake.review.keeping import Keeper
from spacy_namesake.review.pool import Pool
from spacy_namesake.review.session import Session


@pytest.fixture
def sit(own_pipeline, tmp_path):
    """`sit(documents)` begins a session, as the command would. Nothing runs in the background."""

    def session(documents):
        return Session(Keeper(own_pipeline, tmp_path / "answers.jsonl"), Pool.of(documents))

    return session


@pytest.fixture
def saved(own_pipeline):
    """`saved()` is the linker as it now is on disk."""
    return lambda: folders.load(own_pipeline)[1].core
