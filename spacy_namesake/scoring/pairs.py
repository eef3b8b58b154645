"""Mentions to features: the one way, for training and for linking."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Self

import numpy as np

from ..base.columns import Array, Ragged, group_max, group_ranks
from ..kb.index import stranger_keys
from ..kb.profiles import Profiles
from ..kb.store import KnowledgeBase
from ..names import Naming, parse_names
from . import features
from .candidates.shortlist import Candidates, shortlist
from .evidence import Evidence, JointEvidence, NameEvidence
from .features.counts import SHORT_FORM
from .features.declaration import NAME, Feature, starting_weights
from .features.names import commonness
from .queries import Queries

_STRANGERS_A_NAME = 12
# Candidates that came with a mention were chosen by name already, so names count for this share.
_GIVEN_NAME_SHARE = 0.2
# A candidate is a contender if its name's starting log odds are within this of the best one's.
_CONTENDING_RANGE = 2.5
# Below these log odds, no context makes up for a name.
_LOWEST_NAME_ODDS = -8
# Nobody checks a longer list of new ids by hand.
_MOST_NEW_IDS = 10_000


@dataclass(frozen=True)
class Pairs:
    """Each mention with its candidates, and with the known strangers who are called so."""

    evidence: Evidence
    inputs: Array
    """Shape (pairs, len(features.LEXICAL))."""
    name_odds: Array
    """The log odds by the starting weights of the names' features alone."""

    @classmethod
    def of(
        cls,
        queries: Queries,
        kb: KnowledgeBase,
        calendar: Array,
        *,
        held_out: bool,
        reads_examples: bool = True,
        candidates: Candidates | None = None,
    ) -> Self:
        """With `held_out`, each mention meets a KB without the labels of its own document.

        `candidates` stand in for those of `find_candidates`, so that training can hide some.
        """
        if candidates is None:
            candidates = find_candidates(queries, kb, held_out=held_out)
        occurrences = queries.occurrences
        by_name = NameEvidence(candidates, queries.namings, kb)
        of_names, odds = _by_name(by_name)

        # A stranger's name is not stored. It is taken to fit as well as the best candidate's.
        best = np.flatnonzero(group_ranks(candidates.mention, -odds) == 0)
        called, strangers = kb.look_up(
            stranger_keys(occurrences.identity[candidates.mention[best]]), _STRANGERS_A_NAME
        )
        like = np.r_[np.arange(len(candidates)), best[called]]
        mention, row = candidates.mention[like], np.r_[candidates.row, strangers]
        profiles, profile = (
            Profiles.apart_from(kb, row, occurrences.document[mention], labels_too=held_out)
            if reads_examples
            else Profiles.as_listed(kb, row)
        )
        is_stranger = np.arange(len(row)) >= len(candidates)
        is_seen = profiles.total(profiles.column(attrgetter("count")))[profile] > 0
        kept = np.flatnonzero(is_seen | ~is_stranger)
        kept = kept[np.argsort(mention[kept], kind="stable")]
        like, mention, is_stranger = like[kept], mention[kept], is_stranger[kept]

        stems = candidates.name_stems[like[~is_stranger]]
        highest = group_max(mention, odds[like], len(queries), empty=-np.inf)
        evidence = Evidence(
            queries=queries,
            kb=kb,
            calendar=calendar,
            mention=mention,
            row=row[kept],
            is_stranger=is_stranger,
            is_contender=odds[like] >= highest[mention] - _CONTENDING_RANGE,
            commonness=commonness(by_name)[like],
            name_stems=Ragged.from_lengths(
                candidates.name_stems.lengths[like] * ~is_stranger, stems.values
            ),
            profiles=profiles,
            profile=profile[kept],
        )
        inputs = np.hstack([of_names[like], measured(features.OF_WORDS, evidence)])
        inputs[is_stranger, features.LEXICAL.index(SHORT_FORM)] = 0
        so_far = features.OF_NAMES + features.OF_WORDS
        joint = JointEvidence(evidence, inputs @ starting_weights(so_far))
        return cls(evidence, np.hstack([inputs, measured(features.JOINT, joint)]), odds[like])

    def __len__(self) -> int:
        return len(self.inputs)

    @property
    def unknown(self) -> Array:
        """The mentions whose name fits no candidate."""
        mention, odds = self.evidence.mention, self.name_odds
        best = group_max(mention, odds, len(self.evidence.queries), empty=-np.inf)
        return np.flatnonzero(best < _LOWEST_NAME_ODDS)

    def encoded(self, pairs: Array) -> Array:
        """The inputs of whole chains' pairs. Shape (pairs, len(features.ALL))."""
        more = measured(features.ENCODED, self.evidence.of_pairs(pairs))
        return np.hstack([self.inputs[pairs], more])


def find_candidates(queries: Queries, kb: KnowledgeBase, *, held_out: bool) -> Candidates:
    return shortlist(
        queries.namings,
        kb,
        given=queries.given,
        held_out=queries.occurrences.document if held_out else None,
        nearby=queries.terms,
    )


def fitting_names(namings: Iterable[Naming], kb: KnowledgeBase) -> tuple[Array, Array]:
    """The pairs of a naming and a row that the name alone does not rule out."""
    namings = list(namings)
    candidates = shortlist(namings, kb)
    fits = _by_name(NameEvidence(candidates, namings, kb))[1] > -_CONTENDING_RANGE
    return candidates.mention[fits], candidates.row[fits]


def _by_name(evidence: NameEvidence) -> tuple[Array, Array]:
    """The features of the names, and the log odds by their starting weights."""
    inputs = measured(features.OF_NAMES, evidence)
    is_of_name = np.array([feature.kind == NAME for feature in features.OF_NAMES])
    inputs[evidence.candidates.is_given[:, None] & is_of_name] *= _GIVEN_NAME_SHARE
    return inputs, inputs @ starting_weights(features.OF_NAMES)


def measured(declared: Sequence[Feature[Any]], evidence: object) -> Array:
    return np.array([feature.measure(evidence) for feature in declared], np.float32).T


def namesakes_of(kb: KnowledgeBase, new_ids: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """For each of these ids that the KB has, the other entities that its name could mean."""
    rows = kb.find(new_ids)
    rows = rows[rows >= 0]
    ids = kb.ids(rows)
    namesakes: dict[str, tuple[str, ...]] = dict.fromkeys(ids, ())
    names = parse_names(kb.titles(rows[:_MOST_NEW_IDS]))
    name, bearer = fitting_names(map(Naming, names), kb)
    is_old = ~np.isin(bearer, rows)
    for place, id in zip(name[is_old].tolist(), kb.ids(bearer[is_old]), strict=True):
        namesakes[ids[place]] += (id,)
    return namesakes
