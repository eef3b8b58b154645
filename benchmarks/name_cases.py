"""Cases of how names are written: small entity lists, with texts that have one «mention» each."""

import json
import tempfile
from pathlib import Path

import numpy as np
from spacy.language import Language

from spacy_namesake import NIL

from .commands import Row
from .corpora import json_lines
from .pipelines import blank, linker_of

COLUMNS = ("Cases", "Right with spans", "Right from raw text", "Wrong links")


def case_figures(config: str, path: Path) -> Row:
    """A case can make two wrong links: one with its span given, and one from raw text."""
    counts = np.zeros(len(COLUMNS), int)
    for group in json_lines(path):
        nlp = blank(config, group["lang"])
        # The rows are read as a user's file is, so they may have any heading that a list may.
        with tempfile.TemporaryDirectory() as scratch:
            listed = Path(scratch, "entities.jsonl")
            listed.write_text("\n".join(map(json.dumps, group["entities"])))
            linker_of(nlp).fit(entities=listed)
        for case in group["cases"]:
            gold = {case["entity"]} if case["entity"] else set()
            given, raw = (_ids(nlp, case, has_span) for has_span in (True, False))
            counts += 1, given == gold, raw == gold, (not given <= gold) + (not raw <= gold)
    return counts.tolist()


def _ids(nlp: Language, case: dict, has_span: bool) -> set[str]:
    """Of all the entities that overlap the mention."""
    before, _, rest = case["text"].partition("«")
    name, _, after = rest.partition("»")
    doc, start, end = nlp.make_doc(before + name + after), len(before), len(before + name)
    if has_span:
        doc.ents = [doc.char_span(start, end, case.get("label", "NAME"), alignment_mode="expand")]
    overlapping = (ent for ent in nlp(doc).ents if ent.end_char > start and ent.start_char < end)
    return {ent.kb_id_ for ent in overlapping if ent.kb_id_ not in (NIL, "")}
