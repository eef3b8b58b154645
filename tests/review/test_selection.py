from itertools import islice

from spacy_namesake import NIL, Document, Link, Mention, Reason
from spacy_namesake.review.pool import Pool
from spacy_namesake.review.selection import Selector


def selector(marked, *groups):
    """Each group is a name, the score of its links, and how many documents have it."""
    mentions = [(name, score) for name, score, count in groups for _ in range(count)]
    pool = Pool.of(marked(f"{{{name}}} {n}") for n, (name, _) in enumerate(mentions))
    return Selector.of(pool, [Link(n, s, Reason.MATCHED, ((n, s),)) for n, s in mentions])


def first_names(selector, count):
    return [d.name(m) for d, m in (selector.pool[n] for n in islice(selector.useful(()), count))]


def test_doubt_that_many_mentions_share_comes_first_and_no_name_takes_all(marked):
    chosen = selector(marked, ("Sure", 0.999, 30), ("Rare", 0.5, 1), ("Common", 0.5, 8))
    # A frequent name is checked once, however sure the linker is.
    assert first_names(chosen, 6) == ["Common", "Sure", "Rare", "Common", "Common", "Common"]


def test_names_of_a_kind_that_the_kb_lacks_come_last():
    names = [("Concord", "GPE")] * 9 + [("Mother", "PERSON"), ("Fuller", "PERSON")]
    pool = Pool.of(
        Document("", f"{n} {i}", (Mention(0, len(n), label=label),))
        for i, (n, label) in enumerate(names)
    )
    links = [Link(NIL, 0.9, Reason.NO_CANDIDATE)] * 10 + [
        Link("f", 0.8, Reason.MATCHED, (("f", 0.8),))
    ]
    assert first_names(Selector.of(pool, links), 3) == ["Fuller", "Mother", "Concord"]


def test_nothing_is_asked_twice_and_every_fourth_question_is_random(marked):
    chosen = selector(marked, ("Ann", 0.6, 10), ("Bob", 0.9, 10))
    turns = chosen.turns({0, 1, 2}, 8)
    assert [asked for _, asked in turns] == ["chosen", "chosen", "chosen", "random"] * 2
    assert sorted(number for number, _ in chosen.turns({0, 1, 2}, 99)) == list(range(3, 20))


def test_the_random_order_does_not_depend_on_that_of_the_documents(test_documents):
    forwards, backwards = Pool.of(test_documents), Pool.of(test_documents[::-1] * 2)
    assert [forwards[n] for n in forwards.shuffled] == [backwards[n] for n in backwards.shuffled]
    assert not any(m.entity for document in forwards.documents for m in document.mentions)


def test_like_mentions_have_the_name_and_those_of_the_document_come_first(marked):
    pool = Pool.of([marked("{Lee}, {Kim}"), marked("{lee}!"), marked("{Lee} and {LEE}")])
    chosen = Selector.of(pool, [Link(NIL, 0.5, Reason.NO_CANDIDATE)] * 5)
    assert chosen.alike(3, {2}) == [4, 0]
