"""AIDA CoNLL-YAGO, with the candidate lists of PPRforNED."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..errors import NamesakeError
from ..records import NIL, Entity
from .files import InvalidRow, Record, Source
from .validation import show
from .wikipedia import normal_title, page_entity, title_in

DOCUMENT_MARK = "-DOCSTART-"

_PARTS = ("train", "testa", "testb")
_CANDIDATE_KEYS = {"ENTITY": {"origText", "url"}, "CANDIDATE": {"url"}}
_LABEL = re.compile(r"--NME--|wikipedia\.org/wiki/")
_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})")
_HEADING = re.compile(rf"{DOCUMENT_MARK} \((\d+)(testa|testb)?\b.*\)")


@dataclass
class _Article:
    line: int
    number: str
    part: str
    text: str = ""
    spans: list[dict[str, Any]] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)

    def end_sentence(self) -> None:
        if self.text and not self.text.endswith("\n"):
            self.text += "\n"

    def add_token(self, cells: list[str]) -> None:
        if self.text and not self.text.endswith("\n"):
            self.text += " "
        start = len(self.text)
        self.text += cells[0]
        if len(cells) == 1:
            if _LABEL.search(cells[0]):
                raise InvalidRow(f"expected tabs between the columns of {show(cells[0])}")
            return
        if len(cells) >= 4 and cells[1] == "B":
            self.spans.append({"start": start, "entity": self._entity(*cells[3:5])})
        elif cells[1] != "I" or not self.spans or self.spans[-1]["end"] != start - 1:
            raise InvalidRow(
                "expected a token, then B (or I after a B), the mention and its entity, "
                f"found {show(cells)}"
            )
        self.spans[-1]["end"] = len(self.text)

    def _entity(self, yago_name: str, url: str = "") -> str:
        if yago_name == "--NME--":
            return NIL
        title = (
            title_in(url)
            if url
            else normal_title(_ESCAPE.sub(lambda match: chr(int(match[1], 16)), yago_name))
        )
        self.entities.append(page_entity(title, url))
        return title


def read_aida(source: Source, part: str | None, candidates: str | Path | None) -> Iterator[Record]:
    """Read the articles of one part, or of all. Tokens are joined by spaces."""
    if part not in (None, *_PARTS):
        raise NamesakeError(f"AIDA has no part {part!r}. Choose one of {', '.join(_PARTS)}.")
    files = _candidate_files(Path(candidates)) if candidates else {}
    for article in _articles(source):
        if part not in (None, article.part):
            continue
        if files and article.spans:
            try:
                _add_candidates(article, files)
            except InvalidRow as cause:
                source.reject(article.line, cause)
                continue
        fields = {"id": article.number, "text": article.text.rstrip(), "mentions": article.spans}
        yield Record(article.line, fields, tuple(article.entities), whole=True)


def _articles(source: Source) -> Iterator[_Article]:
    article = None
    with source.open_text() as stream:
        for number, line in enumerate(map(str.strip, source.lines(stream)), 1):
            if heading := _HEADING.match(line):
                if article:
                    yield article
                article = _Article(number, heading[1], heading[2] or "train")
            elif not line:
                if article:
                    article.end_sentence()
            elif article is None or line.startswith(DOCUMENT_MARK):
                raise source.error(
                    number,
                    f"expected a line such as '{DOCUMENT_MARK} (1 EU)', found {show(line)}. "
                    "Check that this is the AIDA file, and not plain CoNLL.",
                )
            else:
                try:
                    article.add_token(line.split("\t"))
                except InvalidRow as cause:
                    source.reject(number, cause)
    if article:
        yield article


def _candidate_files(folder: Path) -> dict[str, Path]:
    files = {path.name: path for path in folder.rglob("[0-9]*") if path.name.isdigit()}
    if not files:
        raise NamesakeError(
            f"{folder} has no files named by a document's number. "
            "Give --candidates the folder AIDA_candidates of PPRforNED."
        )
    return files


def _add_candidates(article: _Article, files: dict[str, Path]) -> None:
    if article.number not in files:
        raise InvalidRow(f"the candidates have no file for document {article.number}")
    lists, described = _candidate_lists(Source(files[article.number]))
    keys = [_name_key(article.text[span["start"] : span["end"]]) for span in article.spans]
    to_come = Counter(keys)
    for span, key in zip(article.spans, keys, strict=True):
        waiting, is_stranger = lists.get(key), span["entity"] == NIL
        # Where a name has fewer lists than mentions, it is a stranger's that is missing.
        if waiting and not (is_stranger and "entity" in waiting[0] and len(waiting) < to_come[key]):
            span |= waiting.popleft() | ({"entity": NIL} if is_stranger else {})
        to_come[key] -= 1
    if lists and not any("candidates" in span for span in article.spans):
        raise InvalidRow(f"{files[article.number]} lists none of the document's mentions")
    labels = {span["entity"] for span in article.spans}
    article.entities = described + [entity for entity in article.entities if entity.id in labels]


def _candidate_lists(source: Source) -> tuple[dict[str, deque[dict[str, Any]]], list[Entity]]:
    """The lists for each name, in the order of its mentions, and the entities in the file."""
    lists: dict[str, deque[dict[str, Any]]] = defaultdict(deque)
    pages: dict[str, dict[str, str]] = {}
    titles: list[str] = []
    with source.open_text() as stream:
        for line in source.lines(stream):
            kind, *cells = line.strip().split("\t")
            fields = {key: value for key, _, value in (cell.partition(":") for cell in cells)}
            if missing := _CANDIDATE_KEYS.get(kind, set()) - fields.keys():
                raise InvalidRow(
                    f"expected {sorted(missing)} in {source.name}, found {show(list(fields))}"
                )
            if kind == "ENTITY":
                titles = []
                entry: dict[str, Any] = {"candidates": titles}
                # Pages were renamed after AIDA was made: label and list need the same titles.
                if fields["url"] != NIL:
                    entry["entity"] = title_in(fields["url"])
                    pages.setdefault(entry["entity"], {"url": fields["url"]})
                lists[_name_key(fields["origText"])].append(entry)
            elif kind == "CANDIDATE":
                titles.append(title_in(fields["url"]))
                pages[titles[-1]] = fields
    return lists, _described(pages)


def _described(pages: dict[str, dict[str, str]]) -> list[Entity]:
    """Sorted, as the right candidate comes first. `links` are the page ids of other candidates."""
    titles = {page["id"]: title for title, page in pages.items() if "id" in page}
    entities = []
    for title, page in sorted(pages.items()):
        related = {titles.get(id, title) for id in page.get("links", "").split(";")} - {title}
        count = float(page["inCount"]) if page.get("inCount", "").isdecimal() else None
        entity = page_entity(title, page["url"])
        entities.append(replace(entity, popularity=count, related=tuple(sorted(related))))
    return entities


def _name_key(name: str) -> str:
    return "".join(name.casefold().split())
