"""The `namesake_finder` component: marks the names in raw text that its linker may know."""

from collections.abc import Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..errors import NamesakeError
from ..finding.finder import find_names
from ..kb.answers import corrections
from ..records import Document
from ..settings import FACTORY
from .batching import BatchPipe
from .bounds import mark_answers
from .component import NamesakeLinker


class NamesakeFinder(BatchPipe):
    """Asks a linker of the pipeline for its KB at each call, so it follows every edit.

    Entities that are there already, such as an NER model's, stay. It fills the gaps between them,
    first with the mentions that have an answer.
    """

    def __init__(self, nlp: Language, name: str, *, linker: str, label: str) -> None:
        self.name = name
        self.linker = linker
        self.label = label
        self._nlp = nlp

    def annotate(self, docs: Sequence[Doc]) -> None:
        source, texts = self._source(), [doc.text for doc in docs]
        kb = source.core.kb
        found = find_names(texts, kb, self._nlp.lang or "")
        answered = corrections(kb, [Document("", text) for text in texts], add_missing=True)
        for doc, offsets, answers in zip(docs, found, answered, strict=True):
            if answers:
                mark_answers(doc, (each for _, each in answers), self.label, source.labels_discard)
            spans = self._spans(doc, offsets)
            if free := [span for span in spans if not any(token.ent_type for token in span)]:
                doc.set_ents(filter_spans(free), default="unmodified")

    def _source(self) -> NamesakeLinker:
        components = self._nlp.components
        linkers = {name: pipe for name, pipe in components if isinstance(pipe, NamesakeLinker)}
        if self.linker in linkers:
            return linkers[self.linker]
        # `rename_pipe` does not tell other components, so take the linker that was renamed.
        renamed = [pipe for name, pipe in linkers.items() if name != FACTORY]
        if len(renamed) == 1:
            return renamed[0]
        raise NamesakeError(
            f"{self.name} needs a namesake_linker called {self.linker!r} in the same pipeline. "
            'Add one, or name yours: config={"linker": "my_linker"}.'
        )

    def _spans(self, doc: Doc, offsets: Sequence[tuple[int, int]]) -> Iterator[Span]:
        for start, end in offsets:
            span = doc.char_span(start, end, self.label, alignment_mode="expand")
            # A token may hold more than the name: "Inc." its full stop, but "Collinsville" a word.
            if span is not None:
                rest = span.text[: start - span.start_char] + span.text[end - span.start_char :]
                if not any(map(str.isalnum, rest.removeprefix("'s").removeprefix("’s"))):
                    yield span


def adopt_finders(nlp: Language) -> None:
    """Make the finders that were sourced from another pipeline ask this one's linker."""
    for _, pipe in nlp.components:
        if isinstance(pipe, NamesakeFinder):
            pipe._nlp = nlp
