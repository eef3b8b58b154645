"""Link the first texts of a labelled file as an application would, and print the links."""

import sys
import textwrap
from itertools import islice
from pathlib import Path

import spacy
import typer

from spacy_namesake import read_labelled

_TEXTS = 4


def show(pipeline: Path, labelled: Path) -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    nlp = spacy.load(pipeline)
    documents = read_labelled(labelled).documents
    familiar = [d for d in documents if any(mention.is_example for mention in d.mentions)]
    docs = (nlp(document.text) for document in familiar)
    for doc in islice((doc for doc in docs if doc.ents), _TEXTS):
        print(f"\n{textwrap.shorten(doc.text, 400)}")
        for ent in doc.ents:
            if ent._.kb_score is not None:
                print(f"  {ent.text} -> {ent._.kb_id} ({ent._.kb_score:.2f}, {ent._.kb_reason})")


if __name__ == "__main__":
    typer.run(show)
