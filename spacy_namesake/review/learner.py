"""Bring a linker into step with the page's answers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..pipeline.component import NamesakeLinker
from ..records import Document, Entity, Mention
from .answers import Answered, span_of


def catch_up(linker: NamesakeLinker, lines: Sequence[Answered], made: Mapping[str, Entity]) -> None:
    """Learn the answers that are unlearnt, and forget those that were undone."""
    if not lines:
        return
    answers = []
    for line in lines:
        document = line.labelled
        mentions = tuple(
            m if span_of(m) in line.unlearnt else replace(m, entity=None) for m in document.mentions
        )
        if labelled := {span_of(m) for m in mentions if m.entity}:
            answers.append(replace(document, mentions=mentions))
        if undone := sorted(line.unlearnt - labelled):
            _forget(linker, replace(document, mentions=tuple(Mention(*s) for s in undone)), made)
    ids = dict.fromkeys(m.entity for document in answers for m in document.mentions if m.entity)
    new = [made[id] for id in ids if id in made and id not in linker.core.kb]
    linker.learn(answers, entities=new)


def _forget(linker: NamesakeLinker, undone: Document, made: Mapping[str, Entity]) -> None:
    """An entity that was made for these answers goes with the last of them."""
    labels = linker.core.labels(undone)
    if any(labels):
        linker.retract([undone])
    for id in made.keys() & labels:
        kb = linker.core.kb
        if id in kb and not kb.select(lambda entities: entities.mentions, kb.find([id])).any():
            linker.remove(id)
