"""Measure editing, `discover` and `kb audit`.

python -m benchmarks.curation COMMAND ...
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import nullcontext

import numpy as np

from spacy_namesake import (
    Document,
    Linker,
    Settings,
    audit,
    build,
    discover,
)

from .commands import Row, table
from .corpora import Corpus, drawn, labelled_only, relabelled
from .pollution import pollution
from .screening import precision_and_recall
from .synthetic import People, build_linker, stub_vectors

WITHHELD = 0.3
TWINNED = 0.1


class Trial:
    """One corpus under one config."""

    def __init__(self, corpus: Corpus, settings: Settings, split: str, seeds: int) -> None:
        self.corpus, self.settings, self.split, self.seeds = corpus, settings, split, range(seeds)
        self.train = corpus.read("train")
        self.documents_of = defaultdict(list)
        for document in self.train:
            for id in dict.fromkeys(m.entity for m in document.mentions if m.is_example):
                self.documents_of[id].append(document)

    def build(self, documents: Sequence[Document]) -> Linker:
        return build(documents, self.settings)[0]

    def error(self, linker: Linker) -> float:
        return self.corpus.error(self.split, linker)

    def withhold(self, seed: int) -> tuple[Linker, set[str]]:
        """A linker that has never seen some of the entities, and their ids."""
        withheld = _draw(self.documents_of, WITHHELD, seed)
        return self.build(labelled_only(self.train, self.documents_of.keys() - withheld)), withheld

    def edit(self) -> Row:
        """Error of a KB built at once, and of one built from 70% of the entities and added to."""
        errors = []
        for seed in self.seeds:
            linker, withheld = self.withhold(seed)
            errors.append(self.error(linker.add(labelled_only(self.train, withheld))[0]))
        return self.error(self.build(self.train)), np.mean(errors), min(errors), max(errors)

    def discover(self) -> Row:
        """B-cubed over the mentions of withheld entities that get NIL, among all other NILs."""
        documents, rows = self.corpus.read(self.split), []
        gold = {(d.id, m.start, m.end): m.entity for d in documents for m in d.mentions}
        for seed in self.seeds:
            linker, withheld = self.withhold(seed)
            found = [
                (gold[d.id, m.start, m.end], proposal.id, d.name(m).casefold())
                for proposal in discover(linker, documents)
                for d in proposal.documents
                for m in d.mentions
                if gold[d.id, m.start, m.end] in withheld
            ]
            truth, proposed, names = zip(*found, strict=True)
            share = 100 * len(found) / sum(id in withheld for id in gold.values())
            rows.append([share, *b_cubed(truth, names), *b_cubed(truth, proposed)])
        return np.mean(rows, axis=0).tolist()

    def audit(self) -> Row:
        """Flags under the paper's pollution, with wrong mentions from the dev split."""
        rows = []
        for seed in self.seeds:
            wrong = pollution(self.train, self.corpus.read("dev"), seed)
            planted = {(d.id, m.start, m.end) for d in wrong for m in d.mentions if m.is_example}
            polluted = self.train + wrong
            linker = self.build(polluted)
            flags = {(s.document, s.start, s.end) for s in audit(linker, polluted).suspects}
            errors = self.error(linker), self.error(self.build(_without(polluted, flags)))
            rows.append([len(planted), *precision_and_recall(flags, planted), *errors])
        return *np.mean(rows, axis=0).tolist(), self.error(self.build(self.train))

    def twins(self) -> Row:
        """Flags where a tenth of the entities with four documents have half under another id."""
        rows = []
        for seed in self.seeds:
            large = [id for id, documents in self.documents_of.items() if len(documents) >= 4]
            chosen = _draw(large, TWINNED, seed)
            moved = {(id, d.id) for id in chosen for d in self.documents_of[id][::2]}
            train = relabelled(
                self.train,
                lambda d, m, moved=moved: f"{m.entity}~" if (m.entity, d.id) in moved else m.entity,
            )
            flags = {frozenset((t.keep, t.other)) for t in audit(self.build(train), train).twins}
            planted = {frozenset((id, f"{id}~")) for id in chosen}
            rows.append([len(planted), *precision_and_recall(flags, planted)])
        return np.mean(rows, axis=0).tolist()


HEADERS = {
    "edit": ["At once", "70%, then added", "Best seed", "Worst seed"],
    "discover": ["Got NIL", "Name P", "Name R", "Name F1", "P", "R", "F1"],
    "audit": ["Wrong mentions", "Precision", "Recall", "Polluted", "Flags dropped", "Clean"],
    "twins": ["Pairs", "Precision", "Recall"],
}


def b_cubed(truth: Sequence[Hashable], groups: Sequence[Hashable]) -> tuple[float, float, float]:
    """Precision, recall and F1, in percent."""
    pairs = Counter(zip(truth, groups, strict=True))
    entity_sizes, group_sizes = Counter(truth), Counter(groups)
    precision = sum(n * n / group_sizes[group] for (_, group), n in pairs.items()) / len(truth)
    recall = sum(n * n / entity_sizes[id] for (id, _), n in pairs.items()) / len(truth)
    return 100 * precision, 100 * recall, 200 * precision * recall / (precision + recall)


def time_to_add(size: int, config: str, repeats: int = 100) -> Row:
    """Milliseconds to add one entity of three examples after another, on stub vectors."""
    people = People.draw(size + repeats)
    linker = build_linker(people.mentioning(np.arange(size).repeat(3), seed=0), config)
    times = []
    with stub_vectors() if linker.settings.encoder.kind == "transformer" else nullcontext():
        for entity in range(size, size + repeats):
            documents = people.mentioning(np.full(3, entity), seed=entity)
            start = time.perf_counter()
            linker = linker.add(documents)[0]
            times.append(1000 * (time.perf_counter() - start))
    return np.percentile(times, [50, 95, 100]).tolist()


def _draw(ids: Collection[str], share: float, seed: int) -> set[str]:
    return drawn(ids, round(share * len(ids)), seed)


def _without(documents: Sequence[Document], places: set[tuple[str, int, int]]) -> list[Document]:
    return relabelled(
        documents, lambda d, m: None if (d.id, m.start, m.end) in places else m.entity
    )


def _settings(config: str, arguments: argparse.Namespace) -> Settings:
    steps = arguments.tune_steps
    return Settings.load(config).updated({} if steps is None else {"tuning": {"steps": steps}})


def _corpus_rows(arguments: argparse.Namespace) -> Iterator[Row]:
    for config in arguments.configs:
        for corpus in arguments.corpora:
            settings = _settings(config, arguments).for_language(corpus.lang)
            trial = Trial(corpus, settings, arguments.split, arguments.seeds)
            yield config, corpus.name, *getattr(trial, arguments.command)()


def main() -> None:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--configs", nargs="+", default=["default", "fast"])
    building = argparse.ArgumentParser(add_help=False, parents=[shared])
    building.add_argument("--tune-steps", type=int)
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name in HEADERS:
        command = commands.add_parser(
            name, parents=[building], help=getattr(Trial, name).__doc__.replace("%", "%%")
        )
        command.add_argument("corpora", nargs="+", type=Corpus.parse, metavar="CORPUS[@LANG]")
        command.add_argument("--split", default="test")
        command.add_argument("--seeds", type=int, default=3)
    command = commands.add_parser("add-time", parents=[shared], help=time_to_add.__doc__)
    command.add_argument("--entities", type=int, default=100_000)
    arguments = parser.parse_args()

    if arguments.command == "add-time":
        header = ["Config", "Median ms", "95th percentile", "Longest"]
        rows = [(c, *time_to_add(arguments.entities, c)) for c in arguments.configs]
    else:
        header = ["Config", "Corpus", *HEADERS[arguments.command]]
        rows = list(_corpus_rows(arguments))
    print(table(header, rows))


if __name__ == "__main__":
    main()
