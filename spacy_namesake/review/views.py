"""A session as the plain data that the page shows. Offsets count code points."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..evaluation.excerpts import Excerpt
from ..evaluation.urls import entity_urls
from ..records import Entity
from .estimate import FEWEST, Share
from .search import Directory
from .selection import Turn
from .session import Session

_REACH = 6_000
"""Characters of the document on each side of the mention: more than anybody reads to decide."""
_KEYS = 9
"""Candidates and search results that are shown, as there is a digit for each."""
_GROUP = 20
"""Like mentions that are sent. The page keeps as many as fit on the screen."""
_DOUBTFUL = 0.3
"""The chance of being wrong from which a link is counted as in doubt."""

Json = dict[str, Any]


class Views:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._indexed: tuple[int, Directory] | None = None

    def state(self) -> Json:
        with self.session.lock:
            self.session.follow()
            turn = self.session.turn()
            return {"question": turn and self._question(turn), "progress": self.progress()}

    def progress(self) -> Json:
        session = self.session
        snapshot, answers = session.snapshot, session.answers
        doubtful = snapshot.selector.doubt > _DOUBTFUL
        return {
            "answered": sum(bool(mention.entity) for mention in answers.values()),
            "mentions": len(session.pool),
            "doubtful": int(doubtful.sum() - doubtful[list(session.done)].sum()),
            "right": _share(snapshot.estimate.mentions),
            "precision": _share(snapshot.estimate.links),
            "canUndo": session.can_undo,
            "isLearning": session.is_learning,
            "fault": " ".join(session.faults.values()),
            "outsideEdits": session.outside_edits,
            "file": session.keeper.file.path.name,
        }

    def evidence(self, number: int) -> Json:
        """Apart from the question, which should not wait for a long document to be read again."""
        pool = self.session.pool
        explanation = self.session.snapshot.linker.explain(pool[number][0], pool.place(number))
        return {
            "candidates": [
                {
                    "id": candidate.id,
                    "factors": list(candidate.factors.items()),
                    "example": candidate.nearest and candidate.nearest.snippet,
                }
                for candidate in explanation.candidates
            ]
        }

    def search(self, query: str) -> Json:
        self.session.follow()
        directory, file = self._directory(), self.session.keeper.file
        directory.add(entity for id, entity in file.entities.items() if id not in directory)
        ids = [
            id
            for id in directory.find(query)
            if id not in file.entities or self.session.is_known(id)
        ]
        return {"found": self._entities(ids[:_KEYS]), "more": max(len(ids) - _KEYS, 0)}

    def _directory(self) -> Directory:
        with self.session.lock:
            edits, linker = self.session.outside_edits, self.session.keeper.linker
        if self._indexed is None or self._indexed[0] != edits:
            directory = Directory()
            directory.add(linker.entities(linker.kb.ids(linker.kb.rows)))
            self._indexed = edits, directory
        return self._indexed[1]

    def _question(self, turn: Turn) -> Json:
        (number, asked), session = turn, self.session
        selector, (document, mention) = session.snapshot.selector, session.pool[number]
        link, first, last = (
            selector.links[number],
            max(mention.start - _REACH, 0),
            mention.end + _REACH,
        )
        scores = dict(link.candidates[:_KEYS])
        alike = selector.alike(number, session.done)
        return {
            "number": number,
            "asked": asked,
            "document": {
                "id": document.id,
                "date": document.date,
                "involves": self._involves(number),
            },
            "passage": document.text[first:last],
            "offset": first,
            "isCut": last < len(document.text),
            "span": [mention.start, mention.end],
            "neighbours": [[m.start, m.end] for m in document.mentions if first <= m.start < last],
            "candidates": [e | {"score": scores[e["id"]]} for e in self._entities(list(scores))],
            "guess": link.entity,
            "alike": [self._like(number, other) for other in alike[:_GROUP]],
            "alikeCount": len(alike),
        }

    def _involves(self, number: int) -> list[str]:
        return [entity["name"] for entity in self._entities(self.session.pool[number][0].involves)]

    def _like(self, number: int, other: int) -> Json:
        pool = self.session.pool
        document, mention = pool[other]
        return asdict(Excerpt.of(document, mention)) | {
            "number": other,
            "document": " · ".join(filter(None, (document.id, document.date))),
            "isHere": document is pool[number][0],
        }

    def _entities(self, ids: Sequence[str]) -> list[Json]:
        """Those that are known, to the linker or as yet only to the page."""
        linker, made = self.session.keeper.linker, self.session.made
        known = made | {e.id: e for e in linker.entities([id for id in ids if id in linker.kb])}
        urls = entity_urls(linker.kb, ids)
        return [_facts(known[id]) | {"url": urls.get(id)} for id in ids if id in known]


def _facts(entity: Entity) -> Json:
    born, died = entity.born, entity.died
    dates = (
        f"{born} – {died}"
        if born and died
        else f"from {born}"
        if born
        else died and f"until {died}"
    )
    sex = {"f": "female", "m": "male"}.get(entity.sex)
    return {
        "id": entity.id,
        "name": entity.name or entity.id,
        "facts": [fact for fact in (dates, entity.type, sex) if fact],
        "about": entity.about,
        "aliases": [alias for alias in entity.aliases if alias != entity.name][:_KEYS],
    }


def _share(share: Share) -> Json:
    estimate = {"share": share.share, "bounds": share.bounds} if share.size >= FEWEST else {}
    return estimate | {"size": share.size}
