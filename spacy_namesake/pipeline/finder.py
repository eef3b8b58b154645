"""The `namesake_finder` component: marks the KB's names in raw text, in place of an NER model."""

from collections.abc import Iterator, Sequence
from typing import Any

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..candidates.phrases import find_phrases
from ..errors import NamesakeError
from .batching import BatchPipe
from .component import NamesakeLinker
from .widening import is_ordinary_word, whole_name


class NamesakeFinder(BatchPipe):
    """Reads the names from a later linker in the pipeline, so it follows every edit to the KB."""

    # Whenever a pipeline changes, spaCy shows the later components to one that has the members of
    # a `ListenedToComponent`. Nothing else tells a sourced component of its new neighbours.
    model = None
    listeners = listener_map = listening_components = add_listener = remove_listener = ()

    def __init__(self, name: str, *, linker: str, label: str) -> None:
        self.name = name
        self.linker = linker
        self.label = label
        self._source: NamesakeLinker | None = None

    def find_listeners(self, component: Any) -> None:
        if isinstance(component, NamesakeLinker) and component.name == self.linker:
            self._source = component

    def annotate(self, docs: Sequence[Doc]) -> None:
        if self._source is None:
            raise NamesakeError(
                f"{self.name} needs a namesake_linker called {self.linker!r} later in the same "
                'pipeline. Add one, or name yours: config={"linker": "my_linker"}.'
            )
        phrases = find_phrases([doc.text for doc in docs], self._source.core.kb)
        for doc, found in zip(docs, phrases, strict=True):
            names = map(whole_name, filter_spans(self._spans(doc, found)))
            if free := [name for name in names if not any(token.ent_type for token in name)]:
                doc.set_ents(filter_spans(free), default="unmodified")

    def _spans(self, doc: Doc, offsets: Sequence[tuple[int, int]]) -> Iterator[Span]:
        for start, end in offsets:
            span = doc.char_span(start, end, self.label, alignment_mode="expand")
            if span is None or span.start_char != start or is_ordinary_word(span):
                continue
            # A token such as "Inc." keeps the full stop that the KB's name may lack.
            if span.end_char == end or (span.end_char == end + 1 and span.text.endswith(".")):
                yield span
