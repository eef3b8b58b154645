"""Learning from a list and model-written texts that have no labels."""

from dataclasses import replace

import pytest

from spacy_namesake import NIL, Entity, NamesakeError, Settings, build, learn
from spacy_namesake.training import sampling

FAST = Settings.load("fast")
LISTED = [Entity("ships", "Edith Marlowe"), Entity("grain", "Victor Marlowe")]
TOPICS = {
    "Edith Marlowe": "the harbour, the tonnage of the steamers and the docks",
    "Victor Marlowe": "the wheat harvest, the granaries and the price of barley",
    "Gideon Marlowe": "the opera season, the violins and the new conductor",
}


@pytest.fixture(scope="module")
def texts(marked):
    return [
        marked(f"Report {n}. {{{name}}} spoke of {topic}.", f"{name[0]}{n}")
        for name, topic in TOPICS.items()
        for n in range(12)
    ]


@pytest.fixture(scope="module")
def taught(texts):
    return build([], FAST, entities=LISTED, texts=lambda _: iter(texts))


def answer(linker, document):
    return next(linker.link([document]))[0].entity


@pytest.mark.parametrize(
    ("topic", "id"),
    [("steamers in the harbour", "ships"), ("barley harvest", "grain"), ("opera violins", NIL)],
)
def test_full_names_teach_who_a_surname_is(taught, marked, topic, id):
    assert answer(taught[0], marked(f"Then {{Marlowe}} asked about the {topic}.")) == id


def test_the_summary_says_what_was_learned(taught):
    linker, summary = taught
    assert (summary.entities, len(linker.kb)) == (2, 2)
    assert "from 36 of 36 texts" in str(summary)
    assert "Full names settle 36 mentions (33% as strangers)" in str(summary)


def test_neither_the_texts_nor_a_strangers_name_is_kept(taught):
    stored = b"".join(array.tobytes() for _, array in taught[0].arrays())
    assert b"Marlowe" in stored
    assert not any(word in stored for word in (b"Gideon", b"violins", b"harbour"))


def test_labels_in_the_texts_and_their_order_change_nothing(taught, texts):
    mislabelled = [
        replace(d, mentions=tuple(replace(m, entity="grain") for m in d.mentions)) for d in texts
    ]
    other = build([], FAST, entities=LISTED, texts=lambda _: reversed(mislabelled))[0]
    assert list(other.link(texts)) == list(taught[0].link(texts))


def test_dates_tell_apart_those_whose_contexts_do_not(marked):
    texts = [
        replace(marked(f"Note {year}{n}: {{{name}}} called."), date=f"{year}-0{n + 1}")
        for name, year in (("Edith Marlowe", 1952), ("Victor Marlowe", 1968))
        for n in range(6)
    ]
    linker = build([], FAST, entities=LISTED, texts=lambda _: texts)[0]
    query = marked("{Marlowe} called.")
    assert [answer(linker, replace(query, date=d)) for d in ("1953", "1967")] == ["ships", "grain"]


def test_a_text_does_not_vouch_for_itself(taught, texts):
    document = texts[0]
    explanation = taught[0].explain(document, 0)
    assert explanation.candidates[0].nearest.document not in (document.id, None)


def test_a_label_takes_the_place_of_a_guess_and_survives_learning_again(taught, texts, marked):
    def documents(linker):
        return linker.kb.select(lambda e: e.documents, linker.kb.find(["ships", "grain"])).tolist()

    markup = "At the harbour {Marlowe|%s} asked about the tonnage of the steamers."
    more = [*texts, marked(markup % "")]
    guessed = learn(taught[0], [], texts=lambda _: more)[0]
    once = learn(guessed, [marked(markup % "grain")])[0]
    again = learn(once, [], texts=lambda _: more)[0]
    assert documents(guessed) == pytest.approx([13, 12], abs=0.1)
    assert documents(once) == documents(again) == [12, 13]
    assert answer(again, more[-1]) == "grain"


def test_a_large_collection_is_sampled_and_its_rare_names_stay(marked, monkeypatch, kb_of):
    monkeypatch.setattr(sampling, "_MOST_MENTIONS", 20)
    texts = [marked(f"{{Marlowe}} wrote letter {n}.") for n in range(3000)]
    texts[1500:1502] = marked("{Lindqvist} wrote."), marked("{Nobody Else} wrote.")
    sample = sampling.draw_sample(texts, kb_of({"m": ["Edith Marlowe"], "l": ["Karl Lindqvist"]}))
    assert (sample.total, len(sample.documents) <= 21, texts[1500] in sample.documents) == (
        3000,
        1,
        1,
    )
    assert max(sample.weights.values()) * (len(sample.documents) - 1) == pytest.approx(2998)


def test_texts_that_name_nobody_teach_nothing(marked):
    linker, summary = build([], FAST, entities=LISTED, texts=lambda _: [marked("It rained.")])
    assert (summary.taught.documents, summary.taught.sampled) == (1, 0)
    assert answer(linker, marked("{Edith Marlowe} came.")) == "ships"


def test_the_papers_methods_refuse_texts(texts):
    with pytest.raises(NamesakeError, match="learn only from labels"):
        build([], Settings.load("arnn"), entities=LISTED, texts=lambda _: texts)
