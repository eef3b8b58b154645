"""Any text can be a name."""

import random

from spacy_namesake import Document, Mention
from spacy_namesake.finding.finder import find_names
from spacy_namesake.names import match, parse_name, short_form
from spacy_namesake.reading.coreference import read_namings
from spacy_namesake.scoring.candidates.shortlist import shortlist
from spacy_namesake.text.batch import Batch

WORDS = "Smith John J. Mr the of van de Jr. II V Ltd S.A. St. 11 2nd Bank AT won al h ь 李 محمد"
MARKS = "d' 's ’ \u0301 \u093e \u00ad \u200b \ud800 \0 😀 ß ǅ ½ ² ー ʼ - , . & # @ + ( ) _"
PIECES = [*WORDS.split(), *MARKS.split(), *" " * 25, "\n"]


def strings(count, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(PIECES, k=rng.randint(0, 7))) for _ in range(count)]


def test_every_name_is_the_same_as_itself():
    for text in strings(1500, seed=0):
        assert "same_name" in match(parse_name(text), parse_name(text))[0], text
        assert len(short_form(text)) <= 3 * len(text) + 1


def test_a_stored_name_is_always_a_candidate_for_itself(kb_of):
    names = [name for name in dict.fromkeys(strings(300, seed=1)) if name.strip() == name != ""]
    kb = kb_of({str(id): [name] for id, name in enumerate(names)})
    documents = [Document("", name, (Mention(0, len(name)),)) for name in names]
    candidates = shortlist(read_namings(Batch.of(documents), use_document=True)[0], kb)
    found = set(zip(candidates.mention.tolist(), kb.ids(candidates.row), strict=True))
    assert [name for id, name in enumerate(names) if (id, str(id)) not in found] == []


def test_found_names_lie_in_their_text_and_do_not_overlap(kb_of):
    kb = kb_of({"a": ["John Smith"], "b": ["Bank of St. John II"], "c": ["李"]})
    texts = [" ".join(strings(10, seed)) for seed in range(150)]
    found = find_names(texts, kb)
    assert any(found)
    for text, spans in zip(texts, found, strict=True):
        bounds = [0, *(offset for span in spans for offset in span), len(text)]
        assert bounds == sorted(bounds), text
