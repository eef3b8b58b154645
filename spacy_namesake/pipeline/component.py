"""The `namesake_linker` component: Docs in and out of a `Linker`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..encoding.base import Runtime
from ..errors import NamesakeError
from ..formats import document_from_doc
from ..kb.answers import corrections
from ..kb.summary import Summary
from ..linker import Linker
from ..records import NIL, Document, Link, Reason
from ..scoring.explanation import Explanation
from ..settings import FINDER, Settings
from . import annotations, bounds
from .batching import BatchPipe
from .bounds import Prediction
from .slot import LinkerSlot
from .sources import Labelled, Listed, as_documents, as_entity_list
from .texts import Unlabelled, stream_texts
from .tokenizing import guard_tokenizer

if TYPE_CHECKING:
    from ..curation.auditing import Audit
    from ..curation.discovery import Proposal
    from ..training.build import Texts


_DISCARDED = Link(NIL, None, Reason.DISCARDED)


class NamesakeLinker(BatchPipe):
    """Links `doc.ents`, or a span group, to a knowledge base that it holds."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: Settings,
        *,
        threshold: float | None,
        labels_discard: Iterable[str],
        overwrite: bool,
        spans_key: str | None,
        runtime: Runtime,
    ) -> None:
        annotations.register()
        self.name = name
        self.settings = settings
        """For the next `fit`. A fitted linker keeps those that it was built with."""
        self.threshold = threshold
        self.labels_discard = frozenset(labels_discard)
        self.overwrite = overwrite
        self.spans_key = spans_key
        self.slot = LinkerSlot(runtime)
        self._nlp = nlp

    @property
    def core(self) -> Linker:
        """The fitted linker, which works on plain records."""
        if self.slot.linker is None:
            raise NamesakeError(
                f"{self.name} has no knowledge base. Call nlp.get_pipe({self.name!r}).fit(docs), "
                f"or take a built one: nlp.add_pipe({self.name!r}, source=spacy.load('my-linker'))."
            )
        return self.slot.linker

    @core.setter
    def core(self, linker: Linker) -> None:
        self.slot.linker = linker

    @property
    def runtime(self) -> Runtime:
        """Where the next linker that is fitted or loaded will run."""
        return self.slot.runtime

    @runtime.setter
    def runtime(self, runtime: Runtime) -> None:
        self.slot.runtime = runtime

    def annotate(self, docs: Sequence[Doc]) -> None:
        self.set_annotations(docs, self.predict(docs))

    def predict(self, docs: Sequence[Doc]) -> list[Prediction]:
        """Each Doc's spans, with the bounds that answers have, and their links. Nothing changes."""
        spans = [self._spans(doc) for doc in docs]
        documents, core = list(map(_document, docs, map(self._names, spans))), self.core
        linked = core.link(documents, threshold=self.threshold)
        predictions = []
        for own, links, moves in zip(spans, linked, corrections(core.kb, documents), strict=True):
            each = iter(links)
            prediction = [(span, self._link(span, each)) for span in own]
            if moves:
                names, is_group = self._names(own), self.spans_key is not None
                prediction = bounds.corrected(prediction, names, moves, links, may_overlap=is_group)
            predictions.append(prediction)
        return predictions

    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[Prediction]) -> None:
        for doc, prediction in zip(docs, predictions, strict=True):
            spans = [span for span, _ in prediction]
            if self.core.kb.has_answers and spans != list(old := self._spans(doc)):
                bounds.set_spans(doc, self.spans_key, old, spans)
            annotations.write(doc, prediction, linker=self.name, spans_key=self.spans_key)

    def fit(
        self,
        docs: Labelled = None,
        *,
        entities: Listed = None,
        texts: Unlabelled | None = None,
        dev: Labelled = None,
        precision: float | None = None,
    ) -> Summary:
        """Replace the KB with one built from an entity list, labelled Docs, or both.

        It learns from `texts` too, which need no labels and are read once, as a stream.
        """
        from ..training.build import build

        documents, listed = self._labelled(docs), as_entity_list(entities)
        linker, summary = build(
            documents,
            self.settings,
            entities=listed.entities,
            texts=self._reader(texts),
            dev=self._labelled(dev),
            precision=precision,
            runtime=self.runtime,
        )
        with self.slot.lock:
            self.core = linker
        return replace(summary, columns=listed.columns)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        train: str | None = None,
        dev: str | None = None,
        entities: str | None = None,
        texts: str | None = None,
    ) -> None:
        """Fit on the files that the config names, or else on the examples. A KB in place stays."""
        self._nlp = nlp or self._nlp
        if train or entities:
            self.fit(train, entities=entities, texts=texts, dev=dev)
        elif self.slot.linker is None:
            documents = self._labelled(example.reference for example in get_examples())
            if any(m.is_example for document in documents for m in document.mentions):
                self.fit(documents, texts=texts, dev=dev)

    def learn(
        self, docs: Labelled = None, *, entities: Listed = None, texts: Unlabelled | None = None
    ) -> Summary:
        """Add answers, which their mentions get back from now on, and refit the scorer."""
        from ..training.build import learn

        documents, listed = self._labelled(docs), as_entity_list(entities)
        with self.slot.lock:
            self.core, summary = learn(
                self.core, documents, entities=listed.entities, texts=self._reader(texts)
            )
        return replace(summary, columns=listed.columns)

    def add(self, docs: Labelled = None, *, entities: Listed = None) -> Summary:
        """Add examples and a list's rows to the KB, in place of older ones. Nothing is refitted."""
        documents, listed = self._labelled(docs), as_entity_list(entities)
        with self.slot.lock:
            self.core, summary = self.core.add(documents, listed.entities)
        return replace(summary, columns=listed.columns)

    def retract(self, docs: Labelled) -> int:
        """Take these mentions' examples and answers out of the KB, and say how many there were.

        If some mentions have a label, whichever it is, the others are only their context.
        """
        documents = self._labelled(docs)
        if any(m.entity for document in documents for m in document.mentions):
            documents = [
                replace(d, mentions=tuple(m for m in d.mentions if m.entity)) for d in documents
            ]
        with self.slot.lock:
            before, self.core = self.core, self.core.retract(documents)
        return sum(bool(label) for document in documents for label in before.labels(document))

    def remove_aliases(self, id: str, *aliases: str) -> None:
        """Take names from an entity, with the examples that were written so."""
        with self.slot.lock:
            self.core = self.core.remove_aliases(str(id), aliases)

    def remove(self, *ids: str) -> None:
        with self.slot.lock:
            self.core = self.core.remove([str(id) for id in ids])

    def merge(self, keep: str, *others: str) -> None:
        """Fold other entities into `keep`. Their ids leave the KB."""
        with self.slot.lock:
            self.core = self.core.merge(str(keep), [str(id) for id in others])

    def explain(self, span: Span) -> Explanation:
        """The span's candidates, what counted for and against each, and their nearest examples."""
        names = self._names(self._spans(span.doc))
        places = [(name.start, name.end) for name in names]
        if (span.start, span.end) not in places:
            names, places = [*names, span], [*places, (span.start, span.end)]
        place = places.index((span.start, span.end))
        return self.core.explain(_document(span.doc, names), place, threshold=self.threshold)

    def audit(self, docs: Labelled) -> "Audit":
        """Check the labelled data that the KB was made from for likely mistakes."""
        from ..curation.auditing import audit

        return audit(self.core, self._labelled(docs))

    def discover(self, docs: Labelled) -> list["Proposal"]:
        """Group the mentions that get NIL into new entities. Their labels are not read."""
        from ..curation.discovery import discover

        return discover(self.core, self._labelled(docs), threshold=self.threshold)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Link the reference's own spans, so that the figures do not depend on an NER model."""
        from ..evaluation.metrics import evaluate

        documents = self._labelled(example.reference for example in examples)
        if not any(mention.entity for document in documents for mention in document.mentions):
            return {}
        evaluation = evaluate(self.core, documents, threshold=self.threshold)
        scores = {f"namesake_{name}": value for name, value in evaluation.metrics().items()}
        return scores | {"namesake_most_probable_sense": evaluation.baseline_metrics()}

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.slot.to_disk(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self.slot.from_disk(Path(path))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.slot.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.slot.from_bytes(data)
        return self

    def __setstate__(self, state: Any) -> None:
        """Unpickling skips the constructor, and a new process has no extensions yet."""
        super().__setstate__(state)  # type: ignore[misc]
        annotations.register()

    def _labelled(self, source: Labelled) -> list[Document]:
        return as_documents(source, self.spans_key, self.labels_discard)

    def _reader(self, texts: Unlabelled | None) -> "Texts | None":
        return None if texts is None else partial(self._read, texts)

    def _read(self, texts: Unlabelled, names: Linker) -> Iterator[Document]:
        """Find the mentions with a copy of the pipeline, whose linker is `names`.

        So the texts' words stay out of this pipeline's vocabulary, and other threads can link.
        """
        slot = LinkerSlot(self.runtime)
        slot.linker = names
        vectors = self._nlp.vocab.vectors.data
        nlp, linker = deepcopy((self._nlp, self), {id(self.slot): slot, id(vectors): vectors})
        # A sourced component has its new pipeline's name for it.
        linker.name = next((name for name, pipe in nlp.components if pipe is linker), self.name)
        if not any("doc.ents" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
            nlp.add_pipe(FINDER, first=True, config={"linker": linker.name})
        guard_tokenizer(nlp)
        return stream_texts(texts, nlp, linker)

    def _spans(self, doc: Doc) -> Sequence[Span]:
        return doc.ents if self.spans_key is None else list(doc.spans.get(self.spans_key, ()))

    def _names(self, spans: Sequence[Span]) -> list[Span]:
        return [span for span in spans if span.label_ not in self.labels_discard]

    def _link(self, span: Span, links: Iterator[Link]) -> Link | None:
        is_name = span.label_ not in self.labels_discard
        link = next(links) if is_name else _DISCARDED
        if not span.kb_id or (self.overwrite and is_name):
            return link
        owner = annotations.linker_of(span, self.spans_key)
        if owner == self.name:
            return link
        if span.kb_id_ == NIL:
            # Another linker's doubts say more than that this one has never heard the name.
            is_unheard = not link.candidates or link.reason == Reason.NO_CANDIDATE
            return None if owner and is_unheard else link
        return None if owner else Link(span.kb_id_, None, Reason.KEPT)


def _document(doc: Doc, names: Sequence[Span]) -> Document:
    return document_from_doc(doc, names) if names else Document("", "")
