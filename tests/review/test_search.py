from spacy_namesake import Entity
from spacy_namesake.review.search import Directory


def test_words_are_found_by_their_starts_and_names_come_first():
    directory = Directory()
    directory.add(
        [
            Entity("1", "Ann Poe", description="Wife of Müller", born="1801"),
            Entity("2", "Müllerin"),
            Entity("3", "Müller, Hans", ("Иван",)),
        ]
    )
    assert directory.find("muller") == ["3", "2", "1"]
    assert directory.find("hans MÜL") == directory.find("ivan") == ["3"]
    assert directory.find("poe 1801") == ["1"]
    assert directory.find("ller") == directory.find(" ") == []
