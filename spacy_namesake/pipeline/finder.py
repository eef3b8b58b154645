"""The `namesake_finder` component: marks the KB's names in raw text, in place of an NER model."""

from collections.abc import Iterable, Iterator, Sequence

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

from ..candidates.phrases import find_phrases
from ..errors import NamesakeError
from .component import NamesakeLinker

_CAPITALISES_NOUNS = ("de", "lb")
_LONGEST_WIDENING = 3


class NamesakeFinder(Pipe):
    """Reads the names from a linker in the same pipeline, so it follows every edit to the KB."""

    def __init__(self, nlp: Language, name: str, *, linker: str, label: str) -> None:
        self.name = name
        self.linker = linker
        self.label = label
        self._nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        self._mark([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self._mark(docs)
            except Exception as error:  # The handler is the user's, and decides what is fatal.
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _mark(self, docs: Sequence[Doc]) -> None:
        linker = dict(self._nlp.components).get(self.linker)
        if not isinstance(linker, NamesakeLinker):
            raise NamesakeError(
                f"{self.name} needs a namesake_linker called {self.linker!r} in the same pipeline. "
                'Add one, or name yours: config={"linker": "my_linker"}.'
            )
        phrases = find_phrases([doc.text for doc in docs], linker.core.kb)
        for doc, found in zip(docs, phrases, strict=True):
            spans = (doc.char_span(start, end, self.label) for start, end in found)
            names = filter_spans([self._widened(span) for span in spans if span is not None])
            if free := [name for name in names if not any(token.ent_type for token in name)]:
                doc.set_ents(free, default="unmodified")

    def _widened(self, span: Span) -> Span:
        """Take all of "Phil Collins" where the KB knows "Collins", or it would mislead."""
        doc, start, end = span.doc, span.start, span.end
        if len(span) > 1 or not span[0].is_title or doc.lang_ in _CAPITALISES_NOUNS:
            return span

        def continues_name(i: int) -> bool:
            return 0 <= i < len(doc) and doc[i].is_title and not doc[i].is_stop

        while continues_name(start - 1) and end - start <= _LONGEST_WIDENING:
            start -= 1
        while continues_name(end) and end - start <= _LONGEST_WIDENING:
            end += 1
        return Span(doc, start, end, self.label)
