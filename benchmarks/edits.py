"""What an edit costs a linker that was built from a list and its texts."""

from spacy_namesake import NamesakeLinker

from .commands import Row
from .corpora import Corpus, answers_of, drawn, relabelled
from .pipelines import blank, linker_of

ADDED = ("Their mentions", "Right if added later, %", "Right if built at once, %")
LEARNT = ("Error before", "Error after")

_WITHHELD = 0.2
_ANSWERS = 10
_BATCH = 20


def added_later(config: str, at_once: NamesakeLinker, corpus: Corpus, split: str) -> Row:
    """How a fifth of the list fares if it is added after the build, beside `at_once`."""
    entities, documents = corpus.entities(), corpus.read(split)
    withheld = drawn([entity.id for entity in entities], round(_WITHHELD * len(entities)))
    later = linker_of(blank(config, corpus.lang))
    later.fit(entities=[e for e in entities if e.id not in withheld], texts=corpus.texts())
    later.add(entities=[e for e in entities if e.id in withheld])
    gold = [mention.entity for document in documents for mention in document.mentions]
    count = sum(id in withheld for id in gold)

    def share_right(linker: NamesakeLinker) -> float | None:
        answers = [id for own in answers_of(linker.core, documents) for id in own]
        right = sum(
            id == answer for id, answer in zip(gold, answers, strict=True) if id in withheld
        )
        return 100 * right / count if count else None

    return count, share_right(later), share_right(at_once)


def learnt_with_a_batch(linker: NamesakeLinker, corpus: Corpus, split: str) -> Row:
    """The error before and after `learn` of ten answers, with their batch of documents as texts."""
    train = corpus.read("train")
    batch = [train[number] for number in sorted(drawn(range(len(train)), _BATCH))]
    asked = drawn([(d.id, m.start) for d in batch for m in d.mentions if m.entity], _ANSWERS)
    answers = relabelled(batch, lambda d, m: m.entity if (d.id, m.start) in asked else None)
    before = corpus.error(split, linker.core)
    linker.learn([d for d in answers if any(m.entity for m in d.mentions)], texts=batch)
    return before, corpus.error(split, linker.core)
