"""Where a page may link an entity to."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from ..kb.store import KnowledgeBase

# An entity list may come from anyone, and a `javascript:` address would run in the page.
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def entity_urls(
    kb: KnowledgeBase, ids: Iterable[str], template: str | None = None
) -> dict[str, str]:
    """The web address of each id that has one: from the KB, or else with the id in `template`."""
    urls = {id: template.replace("{}", quote(id, safe="")) if template else "" for id in ids}
    rows = kb.find(list(urls))
    rows = rows[rows >= 0]
    stored = zip(kb.ids(rows), kb.select(lambda e: e.url, rows).tolist(), strict=True)
    urls |= {id: url for id, url in stored if url}
    return {id: url for id, url in urls.items() if _WEB_ADDRESS.match(url)}
