"""Fixtures for all tests: the sample corpus, a tiny real BERT, and a pipeline for each config."""

import json
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from spacy_namesake import Document, Entity, Linker, Mention, Settings, read_labelled
from spacy_namesake.encoding.base import NoEncoder, Vectors
from spacy_namesake.kb.merging import merge_rows
from spacy_namesake.kb.rows import Part, labelled_rows, listed_rows
from spacy_namesake.kb.store import KnowledgeBase
from spacy_namesake.papers.threshold import ThresholdScorer
from spacy_namesake.reading.observation import Observer
from spacy_namesake.reading.terms import Lexicon
from spacy_namesake.text.batch import Batch

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def assets():
    return ROOT / "assets"


@pytest.fixture(scope="session")
def train_documents(assets):
    return read_labelled(assets / "train.jsonl").documents


@pytest.fixture(scope="session")
def test_documents(assets):
    return read_labelled(assets / "test.jsonl").documents


@pytest.fixture(scope="session")
def marked():
    """`marked("{Emerson|Q1} met {Laver}.")` is a Document. The second mention is unlabelled."""

    def document(markup, id="doc"):
        text, *parts = markup.split("{")
        mentions = []
        for part in parts:
            mention, _, rest = part.partition("}")
            name, _, entity = mention.partition("|")
            mentions.append(Mention(len(text), len(text) + len(name), entity or None))
            text += name + rest
        return Document(id, text, tuple(mentions))

    return document


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory, train_documents):
    """The folder of a two-layer masked language model with seeded random weights."""
    import torch
    from transformers import BertConfig, BertForMaskedLM, BertTokenizer

    text = " ".join(document.text for document in train_documents).lower()
    letters = sorted(set(text + "[]()") - set(" \n"))
    words = sorted({word for word in text.split() if word.isalpha()} - set(letters))
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *letters,
        *(f"##{c}" for c in letters),
        *words,
    ]
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
    )
    folder = tmp_path_factory.mktemp("tiny-bert")
    with torch.random.fork_rng():
        torch.manual_seed(0)
        BertForMaskedLM(config).save_pretrained(folder)
    BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def small_config(request):
    """`small_config(preset)` is a config for `add_pipe` that builds in seconds, offline."""

    def config(preset):
        settings = {"tuning": {"steps": min(Settings.load(preset).tuning.steps, 2)}}
        if Settings.load(preset).encoder.kind == "transformer":
            settings["encoder"] = {"name": str(request.getfixturevalue("tiny_bert"))}
        if Settings.load(preset).encoder.kind == "arnn":
            settings["arnn"] = {"width": 64}
        return {"preset": preset, "settings": settings, "backend": "fp32"}

    return config


@pytest.fixture(scope="session")
def pipeline_folder(tmp_path_factory, small_config, train_documents):
    """`pipeline_folder(preset)` holds a finder and a linker, built once on the sample corpus.

    Load it as often as you like, but copy it before you change it.
    """

    @cache
    def folder(preset):
        import spacy

        nlp = spacy.blank("en")
        nlp.add_pipe("namesake_finder")
        nlp.add_pipe("namesake_linker", config=small_config(preset)).fit(train_documents)
        path = tmp_path_factory.mktemp(preset) / "pipeline"
        nlp.to_disk(path)
        return path

    return folder


@pytest.fixture(scope="session")
def core_linker(pipeline_folder):
    """`core_linker(preset)` is that pipeline's `Linker`. It is a value, so all can share it."""

    @cache
    def linker(preset):
        import spacy

        return spacy.load(pipeline_folder(preset)).get_pipe("namesake_linker").core

    return linker


@pytest.fixture(scope="session")
def as_doc():
    """`as_doc(nlp, document)` is a Doc whose entities are the mentions, with ids if `labelled`."""

    def doc_of(nlp, document, *, labelled=False):
        from spacy.util import filter_spans

        doc = nlp.make_doc(document.text)
        doc.ents = filter_spans(
            doc.char_span(
                m.start, m.end, "NAME", (labelled and m.entity) or "", alignment_mode="expand"
            )
            for m in document.mentions
        )
        return doc

    return doc_of


class Planted:
    """The `paper` config over chosen vectors, so that its equations can be worked by hand.

    It is its own encoder: a document is a name, and its id is the vector in JSON.
    """

    serial = count()

    @staticmethod
    def document(name, vector, entity=None, candidates=None):
        mention = Mention(0, len(name), entity, candidates)
        return Document(json.dumps(list(vector)), f"{name} {next(Planted.serial)}", (mention,))

    @staticmethod
    def encode(batch, rows):
        vectors = [json.loads(batch.documents[row].id) for row in rows]
        vectors = np.array(vectors or np.zeros((0, 2)), np.float32)
        return Vectors(vectors, vectors[:, :0])

    static_vectors = NoEncoder().static_vectors

    def linker(self, examples, **kb_settings):
        """From triples of a name, a vector and an id. It is not yet adjusted."""
        settings = Settings.load("paper").updated(
            {"kb": {"adjust": False, "min_mentions": 1} | kb_settings}
        )
        observer = Observer(settings, self, Lexicon.flat())
        batch = Batch.of([self.document(*example) for example in examples])
        everyone = np.arange(len(batch))
        rows = labelled_rows(Part(batch, everyone, everyone), observer)
        return Linker(observer, KnowledgeBase.of(merge_rows(rows, settings)), ThresholdScorer())

    def link(self, linker, name, vector, **options):
        return next(linker.link([self.document(name, vector)], **options))[0]


@pytest.fixture(scope="session")
def planted():
    return Planted()


@pytest.fixture(scope="session")
def kb_of():
    """`kb_of({"id": ["a name", "another"]})` is a KB that knows only names."""

    def kb(names):
        observer = Observer(Settings.load("fast"), NoEncoder(), Lexicon.flat())
        entities = [Entity(id, own[0], tuple(own[1:])) for id, own in names.items()]
        return KnowledgeBase.of(merge_rows(listed_rows(entities, observer), observer.settings))

    return kb


@pytest.fixture(scope="session")
def markup():
    """Text that would break out of an element or an attribute."""
    return "\"'><img src=x onerror=alert(1)></p><script>document.title='run'</script>&amp;"
