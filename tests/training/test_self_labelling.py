"""Learning from a list and model-written texts that have no labels."""

from dataclasses import replace
from operator import attrgetter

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

    markup = "At the harbour {Edith Marlowe|%s} asked about the tonnage of the steamers."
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
    assert (len(sample.keys), len(sample.documents) <= 21, texts[1500] in sample.documents) == (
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


def guesses(linker):
    """What each entity and stranger has from the texts."""
    kb = linker.kb
    columns = (kb.select(attrgetter(name), kb.stored_rows) for name in ("key", "documents"))
    contexts = kb.context_counts(kb.stored_rows)
    return {key: (round(float(n), 2), m) for key, n, m in zip(*columns, contexts, strict=True)}


def test_texts_add_to_what_is_known_and_replace_only_their_own_guesses(taught, texts):
    texts = [replace(document, involves=("ships",)) for document in texts]
    whole = build([], FAST, entities=LISTED, texts=lambda _: texts)[0]
    first = build([], FAST, entities=LISTED, texts=lambda _: texts[:20])[0]
    for linker in (first, whole):
        more = learn(linker, [], texts=lambda _: texts[15:])[0]
        assert guesses(more) == guesses(whole)
        assert len(more.kb.texts.involvements) == len(texts)


def test_retracting_a_label_gives_back_the_guesses_that_it_hid(taught, texts):
    labelled = [d.with_mentions([replace(d.mentions[0], entity=NIL)]) for d in texts[:30:2]]
    added = taught[0].add(labelled)[0]
    assert guesses(added) != guesses(taught[0])
    for linker in (added, learn(added, [], texts=lambda _: texts)[0]):
        assert guesses(linker.retract(labelled)) == guesses(taught[0])


@pytest.mark.parametrize("name", ["Gideon Marlowe", "Marlowe, Gideon Arthur, II"])
def test_an_entity_that_is_added_later_takes_over_from_its_stranger(taught, texts, marked, name):
    opera = Entity("opera", name)
    later = taught[0].add(entities=[opera])[0]
    at_once = build([], FAST, entities=[*LISTED, opera], texts=lambda _: texts)[0]
    assert guesses(later) == guesses(at_once)
    for text in ("{Gideon Marlowe} came.", "Then {Marlowe} asked about the opera violins."):
        assert answer(later, marked(text)) == "opera"
    assert guesses(later.remove(["opera"])) == guesses(taught[0])


@pytest.mark.parametrize("written", ["Mary A. Tolland", "Mary Toland", "Molly Tolland"])
def test_so_does_one_whom_the_texts_wrote_a_little_differently(marked, written):
    texts = [marked(f"Note {n}: {{{written}}} sold the farm.") for n in range(30)]
    listed = [Entity("george", "George Tolland"), Entity("hugh", "Hugh Toland")]
    linker = build([], FAST, entities=listed, texts=lambda _: texts)[0]
    query = marked(f"Then {{{written}}} sold a cow.")
    assert answer(linker, query) == NIL
    assert answer(linker.add(entities=[Entity("mary", "Mary Tolland")])[0], query) == "mary"


def test_so_does_one_whose_surname_the_list_lacked(texts, marked):
    texts = [
        *texts,
        *(marked(f"{{Marlowe}} met {{Ada Quillon}} on day {n}, about bees.") for n in range(9)),
    ]
    before = build([], FAST, entities=LISTED, texts=lambda _: texts)[0]
    assert b"Quillon" not in b"".join(array.tobytes() for _, array in before.arrays())
    later = before.add(entities=[Entity("ada", "Ada Quillon"), Entity("bo", "Bo Quillon")])[0]
    assert answer(later, marked("Then {Quillon} spoke about bees.")) == "ada"


def test_a_label_that_gives_an_entity_a_strangers_name_ends_that_stranger(taught, marked):
    linker = taught[0].add([marked("{Gideon Marlowe|grain} is his pen name.")])[0]
    assert answer(linker, marked("{Gideon Marlowe} tuned the violins.")) == "grain"


def test_merging_hands_the_guesses_over_and_removing_leaves_no_name(texts, marked):
    merged = build([], FAST, entities=LISTED, texts=lambda _: texts[:24])[0].merge(
        "ships", ["grain"]
    )
    assert answer(merged, marked("Then {Marlowe} asked about the barley harvest.")) == "ships"
    emptied = merged.add(entities=[Entity("bo", "Bo Lind")])[0].remove(["ships"])
    assert b"Marlowe" not in b"".join(array.tobytes() for _, array in emptied.arrays())


@pytest.mark.parametrize("name", ["Mr. Crowther", "Hamas"])
def test_a_listed_name_that_is_never_spelt_out_is_not_lost_to_a_guess(marked, name):
    entities = [Entity("listed", name), *LISTED]
    texts = [marked(f"On day {n} we heard from {{{name}}} again.", f"{n}") for n in range(30)]
    linker = build([], FAST, entities=entities, texts=lambda _: texts)[0]
    assert {answer(linker, text) for text in texts} == {"listed"}


def test_a_full_name_that_two_entities_bear_settles_nothing(marked):
    twins = [Entity(id, "Edith Marlowe") for id in "ab"]
    texts = [marked(f"Note {n}: {{Edith Marlowe}} called.", f"{n}") for n in range(5)]
    assert build([], FAST, entities=twins, texts=lambda _: texts)[1].taught.entities == 0


def test_repeating_a_doubtful_name_makes_it_no_surer(marked):
    entities = [replace(LISTED[0], popularity=9), replace(LISTED[1], popularity=3)]
    texts = [marked(f"On day {n} {{Marlowe}} spoke of the harbour.", f"{n}") for n in range(30)]
    before, after = (
        next(build([], FAST, entities=entities, texts=own)[0].link(texts[:1]))[0].candidates
        for own in (None, lambda _: texts)
    )
    assert dict(after) == pytest.approx(dict(before), abs=0.01)


def test_the_collection_shows_how_often_a_surname_is_a_strangers(marked):
    def chance(full_name):
        texts = [marked(f"Note {n}: {{{full_name}}} called.", f"{n}") for n in range(60)]
        entities = [*LISTED, Entity("k", "Karl Lindqvist")]
        linker = build([], FAST, entities=entities, texts=lambda _: texts)[0]
        return next(linker.link([marked("We wrote to {Lindqvist}.")]))[0].candidates[0][1]

    assert chance("Edith Marlowe") > 0.9 > 0.5 > chance("Gideon Marlowe")
