"""After any sequence of edits, all that the user said last is in the KB and comes back."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from spacy_namesake import NIL, Document, Entity, Mention, NamesakeError, save
from spacy_namesake.pipeline import folders
from spacy_namesake.review.keeping import Keeper
from spacy_namesake.review.pool import Pool
from spacy_namesake.review.session import Session

NAMES = {"ann": "Ann Tolland", "bo": "Bo Tolland", "cy": "Cy Marlowe", "di": "Di Marlowe"}
ANCHOR = Entity("zoe", "Zoe Ash")
"""It is never edited, so that the KB is never empty."""
TOPICS = "the harbour", "the harvest", "the opera"


def document(number, first, second):
    text = f"{first} spoke of {TOPICS[number % 3]} in note {number}. Later {second} left."
    start = text.rindex(second)
    return Document(
        str(number), text, (Mention(0, len(first)), Mention(start, start + len(second)))
    )


TEXTS = [
    document(number, *names)
    for number, names in enumerate(
        [("Ann Tolland", "Tolland"), ("Tolland", "Cy Marlowe"), ("Marlowe", "Eve Tolland")]
    )
]
POOL = Pool.of(TEXTS)
IDS, MENTIONS = st.sampled_from(sorted(NAMES)), st.integers(0, len(POOL) - 1)
ROWS = st.builds(lambda id, about: Entity(id, NAMES[id], (), about), IDS, st.sampled_from(TOPICS))
LABELS = st.dictionaries(MENTIONS, IDS | st.just(NIL), min_size=1, max_size=3)


class Edits(RuleBasedStateMachine):
    """`rows`, `labels` and `answered` are what the user has said last."""

    @initialize(rows=st.lists(ROWS, max_size=4), labels=LABELS, has_texts=st.booleans())
    def begin(self, rows, labels, has_texts):
        self.folder = Path(tempfile.mkdtemp())
        self.path, self.session = self.folder / "linker", None
        self.nlp = folders.new_pipeline("fast", lang="xx")
        self.linker = folders.linker_in(self.nlp)
        self.rows, self.labels = {row.id: row for row in (ANCHOR, *rows)}, labels
        self.build(has_texts)

    def teardown(self):
        shutil.rmtree(getattr(self, "folder", ""), ignore_errors=True)

    @property
    def ids(self):
        return {*self.rows, *self.labels.values()} - {NIL}

    @rule(has_texts=st.booleans())
    def build(self, has_texts):
        """From all that was said, which may then replace the saved pipeline."""
        self.save()
        texts = TEXTS if has_texts else None
        self.linker.fit(POOL.labelled(self.labels), entities=self.rows.values(), texts=texts)
        self.answered, self.session = set(), None
        (self.folder / "answers.jsonl").unlink(missing_ok=True)
        self.save()

    @rule(labels=LABELS)
    def add_labels(self, labels):
        self.linker.add(POOL.labelled(labels))
        self.labels |= labels

    @rule(row=ROWS)
    def add_row(self, row):
        self.linker.add(entities=[row])
        self.rows[row.id] = row

    @rule(labels=LABELS, batch=st.none() | st.lists(st.sampled_from(TEXTS), max_size=2))
    def learn(self, labels, batch):
        self.linker.learn(POOL.labelled(labels), texts=batch)
        self.labels |= labels
        self.answered |= labels.keys()

    @precondition(lambda self: self.labels)
    @rule(data=st.data())
    def retract(self, data):
        number = data.draw(st.sampled_from(sorted(self.labels)))
        self.linker.retract(POOL.labelled({number: self.labels.pop(number)}))

    @precondition(lambda self: len(self.ids) > 1)
    @rule(data=st.data())
    def remove(self, data):
        id = data.draw(st.sampled_from(sorted(self.ids - {ANCHOR.id})))
        self.linker.remove(id)
        self.rows.pop(id, None)
        self.labels = {number: label for number, label in self.labels.items() if label != id}

    @precondition(lambda self: len(self.ids) > 2)
    @rule(data=st.data())
    def merge(self, data):
        keep, other = data.draw(st.permutations(sorted(self.ids - {ANCHOR.id})))[:2]
        self.linker.merge(keep, other)
        self.labels = {n: keep if label == other else label for n, label in self.labels.items()}
        if gone := self.rows.pop(other, None):
            kept = self.rows.get(keep, replace(gone, id=keep))
            names = dict.fromkeys((*kept.aliases, gone.name, *gone.aliases))
            self.rows[keep] = replace(kept, aliases=tuple(n for n in names if n != kept.name))

    @rule(number=MENTIONS, data=st.data(), then=st.sampled_from(["wait", "save", "kill"]))
    def answer_on_the_page(self, number, data, then):
        self.save()
        label = data.draw(st.sampled_from(sorted({*self.ids, NIL})))
        self.session = self.session or Session(
            Keeper(self.path, self.folder / "answers.jsonl"), POOL
        )
        self.session.answer((number, "chosen"), label)
        self.labels[number] = label
        self.answered.add(number)
        if then == "save":
            self.session.save()
        self.session = None if then == "kill" else self.session
        self.load()

    @precondition(lambda self: self.session)
    @rule()
    def let_the_page_save(self):
        self.save()
        self.session.save()
        self.load()

    @precondition(lambda self: self.answered & self.labels.keys())
    @rule()
    def try_to_save_a_build_that_lacks_the_answers(self):
        self.save()
        self.linker.fit(entities=self.rows.values())
        with pytest.raises(NamesakeError, match="mentions added or answered"):
            self.save()
        self.load()

    @rule()
    def save_and_load(self):
        self.save()
        self.load()

    def save(self):
        save(self.nlp, self.path)

    def load(self):
        self.linker.from_disk(self.path / self.linker.name)

    @invariant()
    def all_that_was_said_last_holds(self):
        core, self.answered = self.linker.core, self.answered & self.labels.keys()
        assert set(core.kb.ids(core.kb.rows)) == self.ids
        assert core.entities(list(self.rows)) == list(self.rows.values())
        held = [label for text in TEXTS for label in core.labels(text)]
        assert held == [self.labels.get(number) for number in range(len(POOL))]
        links = POOL.links(core)
        assert {number: links[number].entity for number in self.labels} == self.labels
        assert {link.entity for link in links} <= {*self.ids, NIL}
        docs = self.nlp.pipe(text.text for text in TEXTS)
        found = {(d.text, e.start_char, e.end_char): e for d in docs for e in d.ents}
        for number in self.answered:
            text, mention = POOL[number]
            ent = found[text.text, *mention.span]
            assert (ent.kb_id_, ent._.kb_reason) == (self.labels[number], "answered")


TestEdits = seed(0)(Edits).TestCase
TestEdits.settings = settings(max_examples=8, stateful_step_count=14, deadline=None, database=None)
