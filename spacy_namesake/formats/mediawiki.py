"""MediaWiki XML dumps: a link in an article is a labelled mention."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, unquote
from xml.etree import ElementTree

from ..errors import NamesakeError
from .files import STANDARD_STREAM, Record, Source
from .wikipedia import normal_title, page_entity

# Every wiki accepts these beside the names in its own language.
_EMBEDDING_PREFIXES = ("file", "image", "category")
_EMBEDDING_NAMESPACES = ("6", "14")
_OTHER_PREFIXES = re.compile(
    r"(?:user|project|mediawiki|template|help|file|image|category|portal|draft|module)(?: talk)?"
    r"|talk|special|media|wik[it]\w*|commons|meta|wp",
    re.IGNORECASE,
)
# A language's code has no space after it, as the title "CSI: Miami" has.
_OTHER_WIKI = re.compile(r"[a-z-]+:|(?i:[a-z]{2,3}(?:-[a-z]+)*|simple):\S")
# A dump does not list the other names of its namespaces, such as Bild for Datei.
_MEDIA = re.compile(
    r"\.(?:jpe?g|png|gif|svg|tiff?|webp|og[agv]|webm|mp3|wav|mid|pdf|djvu)$", re.IGNORECASE
)


@dataclass
class _Wiki:
    """What must be known about a whole dump before any link in it can be resolved."""

    address: str = ""
    capitalises: bool = True
    namespaces: set[str] = field(default_factory=set)
    embedding: set[str] = field(default_factory=lambda: set(_EMBEDDING_PREFIXES))
    titles_with_colon: set[str] = field(default_factory=set)
    redirects: dict[str, str] = field(default_factory=dict)

    def target(self, link: str) -> str | None:
        """The article that a link means: "" for another kind of page, None for an embedding."""
        written = normal_title(unquote(link))
        title = written.removeprefix(":").lstrip()  # The colon asks for an ordinary link.
        article = title[:1].upper() + title[1:] if self.capitalises else title
        prefix, colon, _ = title.lower().partition(":")
        if colon and article not in self.titles_with_colon:
            if prefix.strip() in self.embedding or _MEDIA.search(title):
                return None if title == written else ""
            if (
                prefix.strip() in self.namespaces
                or _OTHER_PREFIXES.fullmatch(prefix.strip())
                or _OTHER_WIKI.match(title)
            ):
                return ""
        # A section is about something other than its page's subject.
        return "" if "#" in title else self.follow(article)

    def follow(self, title: str) -> str:
        seen = set()
        while title in self.redirects and title not in seen:
            seen.add(title)
            title = self.redirects[title]
        return title


def read_mediawiki(source: Source) -> Iterator[Record]:
    """Read each article's lead, and its other paragraphs that have links."""
    try:
        from .wikitext import paragraphs
    except ModuleNotFoundError as error:
        raise NamesakeError(
            f"Reading {source.name} needs {error.name}, from the extra 'wiki'. "
            'Run: pip install "spacy-namesake[wiki]"'
        ) from error
    if source.path == STANDARD_STREAM or source.path.is_fifo():
        raise NamesakeError(f"A dump is read twice, so {source.name} cannot be a pipe. Save it.")

    source.unit = "page "
    wiki = _survey(source)
    aliases = defaultdict(list)
    for redirect in wiki.redirects:
        aliases[wiki.follow(redirect)].append(redirect)

    for number, page in enumerate(_elements(source)):
        if not _in_main_namespace(page) or page.find("{*}redirect") is not None:
            continue
        title = _title(page)
        url = wiki.address and wiki.address + quote(title.replace(" ", "_"), safe="/(),:")
        revisions = page.findall("{*}revision/{*}text")
        wikitext = (revisions[-1].text or "") if revisions else ""
        for index, (text, spans) in enumerate(paragraphs(wikitext, wiki.target)):
            fields: dict[str, Any] = {"id": f"{title}#{index}", "title": title}
            fields |= {"text": text, "mentions": spans}
            if index == 0:
                entity = page_entity(title, url)
                entity = replace(entity, aliases=tuple(aliases.get(title, ())), description=text)
                yield Record(number, fields, (entity,), whole=True)
            elif spans:
                yield Record(number, fields, whole=True)


def _survey(source: Source) -> _Wiki:
    wiki = _Wiki()
    for element in _elements(source):
        if element.tag.endswith("siteinfo"):
            wiki.address = re.sub(r"[^/=]*$", "", element.findtext("{*}base", ""))
            wiki.capitalises = element.findtext("{*}case") != "case-sensitive"
            for namespace in element.iterfind("{*}namespaces/{*}namespace"):
                embeds = namespace.get("key") in _EMBEDDING_NAMESPACES
                (wiki.embedding if embeds else wiki.namespaces).add((namespace.text or "").lower())
        elif _in_main_namespace(element):
            if ":" in (title := _title(element)):
                wiki.titles_with_colon.add(title)
            if (to := element.find("{*}redirect")) is not None:
                wiki.redirects[title] = normal_title(to.get("title", ""))
    return wiki


def _title(page: ElementTree.Element) -> str:
    return normal_title(page.findtext("{*}title", ""))


def _in_main_namespace(element: ElementTree.Element) -> bool:
    return element.findtext("{*}ns") == "0"


def _elements(source: Source) -> Iterator[ElementTree.Element]:
    """The site's information, then the pages, each forgotten when the next is asked for."""
    with source.open_binary() as stream:
        try:
            events = ElementTree.iterparse(stream, ("start", "end"))
            _, root = next(events)
            if (name := _local_name(root)) != "mediawiki":
                raise NamesakeError(
                    f"{source.name}: expected the element <TEI> or <mediawiki>, found <{name}>. "
                    "Give TEI, a dump, or a file from Special:Export."
                )
            for event, element in events:
                if event == "end" and _local_name(element) in ("siteinfo", "page"):
                    yield element
                    root.clear()
        except ElementTree.ParseError as error:
            raise NamesakeError(
                f"{source.name}: broken XML ({error}). Check that the dump is whole."
            ) from error


def _local_name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
