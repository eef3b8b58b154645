import pytest

from spacy_namesake import Settings


@pytest.fixture(scope="session")
def narrow():
    """`narrow(**arnn)` is the arnn config with a network that trains in a moment."""

    def settings(**arnn):
        return Settings.load("arnn").updated({"arnn": {"width": 16, "epochs": 2} | arnn})

    return settings


@pytest.fixture(scope="session")
def namesakes(marked):
    """Two Mercuries and an unrivalled Venus, four documents each."""
    texts = {
        "{Mercury|planet}": "orbit crater sun probe",
        "{Mercury|metal}": "toxic liquid vapour thermometer",
        "{Venus|goddess}": "temple myth love statue",
    }
    return [
        marked(f"{words[turn]} {words[turn - 1]} {name} {words[turn - 2]}")
        for name, words in ((name, text.split()) for name, text in texts.items())
        for turn in range(4)
    ]
