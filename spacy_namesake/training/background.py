"""Generic text, which stands in for what a small corpus lacks.

Three entities say little about which words are common, or about what all contexts share. The
background gives the starting values, and the user's data outweighs it as it grows.

`background.txt` is model-written, and its people are invented. Each line has one mention, in
braces. Sentences come first, then an empty line, then descriptions.
"""

from functools import cache
from importlib.resources import files

from ..encoding.base import DESCRIPTION
from ..records import Document, Mention
from ..text.batch import Batch


@cache
def background() -> Batch:
    """Sentences and descriptions on many subjects. Each is a document with one mention."""
    text = (files(__package__) / "background.txt").read_text("utf8")
    sentences, descriptions = (block.splitlines() for block in text.split("\n\n"))
    return Batch.of(
        [_document(line, "") for line in sentences]
        + [_document(line, DESCRIPTION) for line in descriptions]
    )


def _document(line: str, label: str) -> Document:
    mention = Mention(line.index("{"), line.index("}") - 1, label=label)
    return Document("", line.replace("{", "").replace("}", ""), (mention,))
