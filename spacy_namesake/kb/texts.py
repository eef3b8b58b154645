"""What the KB keeps of unlabelled texts, and what it has guessed of them.

It is kept by text, apart from the entities, which hold only a selection that is derived from it.
So no edit destroys a guess that it merely hides. Every field here is a part of the saved format.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..base.columns import Array, Ragged, Strings, Table, empty_rows, find
from ..names import Namings, parse_name, short_form, variants
from ..names.table import hash_cores
from ..reading.contexts import Occurrences, Places
from .entities import Sources
from .examples import Examples, Source
from .index import stranger_keys
from .listing import unlisted
from .rows import blank_examples


@dataclass(frozen=True)
class HashedNames(Table):
    """The fullest name of each mention, as far as it can be kept without giving it away."""

    core: Array
    """The key that a stranger of this name has."""
    outline: Array
    affixes: Strings
    is_short_form: Array
    """The mention itself is only a part of that name."""

    @classmethod
    def of(cls, occurrences: Occurrences) -> Self:
        namings = list(occurrences.naming)
        return cls(
            core=stranger_keys(occurrences.identity),
            outline=hash_cores(variants.outline(naming.fullest) for naming in namings),
            affixes=Strings.of(variants.affixes(n.name.text, n.fullest) for n in namings),
            is_short_form=occurrences.naming.antecedent.lengths > 0,
        )


@dataclass(frozen=True)
class Guesses(Table):
    key: Array
    """Of an entity or a stranger."""
    probability: Array


@dataclass(frozen=True)
class Unlabelled(Table):
    """A row a mention."""

    example: Examples
    """Its name is blank, unless its source is `NAMED`."""
    name: HashedNames
    guesses: Ragged[Guesses]

    @classmethod
    def unguessed(cls, examples: Examples, names: HashedNames) -> Self:
        nothing = Guesses(np.zeros(0, np.uint64), np.zeros(0, np.float32))
        return cls(as_inferred(examples), names, empty_rows(len(examples), nothing))

    @property
    def places(self) -> Places:
        return Places(self.example.occurrence.document, self.example.span)

    def guessed_as(self, keys: Array) -> Array:
        """Whether each mention has a guess with one of these keys."""
        is_theirs = np.isin(self.guesses.values.key, keys)
        return np.bincount(self.guesses.owners, is_theirs, len(self)) > 0

    def rows(self, guesses: Array) -> Sources:
        """A row for each of these places in `guesses.values`."""
        example, guess = self.example[self.guesses.owners[guesses]], self.guesses.values[guesses]
        weighed = {
            name: getattr(example, name) * guess.probability
            for name in ("count", "documents", "weight")
        }
        return _one_each(guess.key, example.replace(**weighed))

    def without(self, keys: Array) -> Self:
        """These mentions less their guesses with these keys, and with no names."""
        guesses = self.guesses
        kept = np.flatnonzero(~np.isin(guesses.values.key, keys))
        left = Ragged.from_owners(guesses.owners[kept], guesses.values[kept], len(self))
        return self.replace(example=as_inferred(self.example), guesses=left)


@dataclass(frozen=True)
class Involvements(Table):
    """Pairs of a document and an id that it involves, as keys."""

    document: Array
    entity: Array


@dataclass(frozen=True)
class Texts:
    mentions: Unlabelled
    involvements: Involvements

    @classmethod
    def empty(cls, like: Examples) -> Self:
        """`like` gives the widths of vectors."""
        examples, keys = like[np.arange(0)], np.zeros(0, np.uint64)
        mentions = Unlabelled.unguessed(examples, HashedNames.of(examples.occurrence))
        return cls(mentions, Involvements(keys, keys))

    def involved_rows(self, keys: Array) -> Sources:
        """An example for each of these entities that documents involve, with their number."""
        involved = self.involvements.entity
        keys, counts = np.unique(involved[np.isin(involved, keys)], return_counts=True)
        like = self.mentions.example.contexts.values
        examples = blank_examples([""] * len(keys), Source.INVOLVED, like)
        return _one_each(keys, examples.replace(weight=counts.astype(np.float32)))


def as_inferred(examples: Examples) -> Examples:
    """Only the hashes of such an example's name are read again, and it may be a stranger's."""
    blank = Strings.of([""] * len(examples))
    naming = examples.occurrence.naming.replace(name=blank, antecedent=blank)
    return examples.replace(
        source=np.full(len(examples), Source.INFERRED, np.uint8),
        occurrence=examples.occurrence.replace(naming=naming),
    )


def written_as(mentions: Unlabelled, names: Iterable[str]) -> tuple[Array, Namings]:
    """The mentions that have a variant of one of these names, and their namings restored."""
    exact: dict[str, str] = {}
    loose: dict[str, str] = {}
    for name in map(parse_name, sorted(names)):
        exact |= variants.variants(name)
        loose |= dict.fromkeys(variants.outlines(name), exact[name.core])
    hashed, guesses = mentions.name, mentions.guesses
    texts = _texts_under(stranger_keys(hash_cores(exact)), list(exact.values()), hashed.core)
    # A mere likeness does not take a mention from the entity that its full name has settled.
    is_anothers = np.bincount(
        guesses.owners, guesses.values.key != hashed.core[guesses.owners], len(mentions)
    )
    is_open = (texts == "") & ~((mentions.example.source == Source.NAMED) & (is_anothers > 0))
    texts[is_open] = _texts_under(hash_cores(loose), list(loose.values()), hashed.outline[is_open])

    found = np.flatnonzero(texts != "")
    pairs = list(map(_restored, texts[found], hashed.affixes[found].tolist()))
    is_short = hashed.is_short_form[found].tolist()
    naming = mentions.example.occurrence.naming[found].replace(
        name=Strings.of(pair[short] for pair, short in zip(pairs, is_short, strict=True)),
        antecedent=Strings.of(pair[0] * short for pair, short in zip(pairs, is_short, strict=True)),
    )
    return found, naming


def _restored(words: str, affixes: str) -> tuple[str, str]:
    """The full name, and its short form."""
    full = affixes.replace("{}", words)
    return full, short_form(full)


def _texts_under(keys: Array, texts: list[str], wanted: Array) -> Array:
    """The text beside each wanted key, or an empty string."""
    order = np.argsort(keys)
    return np.append(np.array(texts, object)[order], "")[find(keys[order], wanted)]


def _one_each(keys: Array, examples: Examples) -> Sources:
    """With no ids, these are strangers' rows, unless they are merged after an entity's own."""
    return unlisted(Strings.of([""] * len(keys)), keys, Ragged(np.arange(len(keys) + 1), examples))
