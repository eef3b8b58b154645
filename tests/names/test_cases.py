"""Each kind of name in `cases.txt`, from a bare list: with its span given, and from raw text."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from spacy_namesake import NIL, Document, Entity, Mention, Settings, build
from spacy_namesake.finding.finder import find_names

CASE = re.compile(r"(.*)«(.*)»(.*?)(?: \[(\w+)\])? -> (\w+)")


@dataclass(frozen=True)
class Kind:
    name: str
    language: str
    entities: list[Entity]
    cases: list[Document]


def read_entity(line):
    id, _, rest = line.partition(": ")
    names, type, sex, description = [*map(str.strip, rest.split("|")), "", "", ""][:4]
    name, *aliases = names.split("; ")
    return Entity(id, name, tuple(aliases), description, type=type, sex=sex)


def read_case(line):
    before, name, after, label, entity = (
        (part or "").replace("\\n", "\n") for part in CASE.fullmatch(line).groups()
    )
    mention = Mention(len(before), len(before + name), entity, label=label)
    return Document(line, before + name + after, (mention,))


def read_kinds():
    for block in Path(__file__).with_name("cases.txt").read_text("utf8").split("\n## ")[1:]:
        heading, *lines = filter(None, block.split("\n"))
        name, _, language = heading.partition(" @ ")
        entities = [read_entity(line) for line in lines if "«" not in line]
        yield Kind(name, language or "en", entities, [read_case(x) for x in lines if "«" in x])


def mistakes(kind, preset):
    linker = build([], Settings.load(preset), entities=kind.entities)[0]
    found = find_names([case.text for case in kind.cases], linker.kb, kind.language)
    for case, spans in zip(kind.cases, found, strict=True):
        (gold,) = case.mentions
        raw = Document("", case.text, tuple(Mention(*span) for span in spans))
        for mode, document in (("given", case), ("raw", raw)):
            (links,) = linker.link([document])
            ids = {
                link.entity
                for mention, link in zip(document.mentions, links, strict=True)
                if mention.start < gold.end and gold.start < mention.end
            }
            if ids - {NIL} != {gold.entity} - {NIL}:
                yield f"{mode}: {case.id}, not {ids}"


@pytest.mark.parametrize("kind", list(read_kinds()), ids=lambda kind: kind.name)
def test_names_as_people_write_them(kind):
    assert list(mistakes(kind, "fast")) == []
