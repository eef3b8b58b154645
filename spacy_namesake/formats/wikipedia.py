"""Name an entity in the same way in all the formats that come from Wikipedia."""

import re
from urllib.parse import unquote

from ..records import Entity

_QUALIFIER = re.compile(r" \([^()]*\)$")


def normal_title(title: str) -> str:
    """A page's title as it is displayed, which is its entity's id."""
    return " ".join(title.replace("_", " ").split())


def title_in(url: str) -> str:
    """The title of the page at a URL, whichever section of it the URL points to."""
    return normal_title(unquote(url.split("/wiki/", 1)[-1].partition("#")[0]))


def page_entity(title: str, url: str) -> Entity:
    """The subject of a page. Its name is the title without a qualifier such as "(planet)"."""
    return Entity(title, name=_QUALIFIER.sub("", title), url=url)
