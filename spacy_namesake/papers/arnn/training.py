"""Section 4.2: train the network and the embeddings with AdaGrad, on right and corrupt pairs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ...base.columns import Array, slices, unique_pairs
from ...base.progress import progress
from ...encoding.base import Runtime, Vectors
from ...encoding.devices import resolve_device, training_threads
from ...kb.rows import Part
from ...records import Entity
from ...settings import ArnnSettings, Settings
from ...text.batch import Batch
from .adaptation import earlier_linker, take_over
from .corpus import Corpus
from .corruption import all_entity, near_misses
from .encoder import ArnnEncoder, as_vectors
from .network import Network
from .skip_gram import fit_embeddings
from .vocabulary import Vocabulary

_EXAMPLES_A_STEP = 32
_OUTPUT_GAIN = 6
# Without it, AdaGrad's first step moves every weight by the whole learning rate.
_INITIAL_ACCUMULATOR = 1e-4


@training_threads()
def fit(
    part: Part, entities: Sequence[Entity], settings: Settings, runtime: Runtime, texts: Batch
) -> tuple[ArnnEncoder, Vectors]:
    """The encoder, and for each of `part.observed` the trained embedding of its entity."""
    arnn, device = settings.arnn, resolve_device(runtime.device)
    earlier = earlier_linker(settings, runtime)
    corpus = Corpus.of(part, entities, settings)
    vocabulary = corpus.vocabulary(arnn.min_word_count)
    if earlier and isinstance(source := earlier.observer.encoder, ArnnEncoder):
        vocabulary = Vocabulary(np.union1d(vocabulary.hashes, source.vocabulary.hashes))

    rng = np.random.default_rng(settings.seed)
    with (
        torch.random.fork_rng(devices=[]),
        torch.enable_grad(),
        torch.sparse.check_sparse_tensor_invariants(enable=False),
    ):
        torch.default_generator.manual_seed(settings.seed)
        network = initial_network(len(vocabulary), arnn).to(device)
        encoder = ArnnEncoder(vocabulary, network, np.zeros(arnn.width, np.float32), arnn, runtime)
        embeddings = nn.Embedding(len(corpus.kb), arnn.width, sparse=True, device=device)
        nn.init.normal_(embeddings.weight, std=arnn.width**-0.5)
        if earlier:
            take_over(earlier, encoder, embeddings, corpus.kb)
        pairs = corpus.word_entity_pairs(vocabulary)
        fit_embeddings(network.words, embeddings, pairs, arnn.skip_gram_epochs, rng)
        _train(encoder, embeddings, corpus, rng)

    if len(corpus.examples):
        typical = encoder.mean_words(corpus.batch, corpus.examples).mean(axis=0)
        encoder = replace(encoder, typical_words=typical)
    rows = corpus.kb.find([part.batch.mentions[row].entity or "" for row in part.observed])
    # A stranger's row is -1. No link reads its vector.
    return encoder, as_vectors(embeddings.weight.detach().cpu().numpy()[rows])


@torch.no_grad()
def initial_network(words: int, settings: ArnnSettings) -> Network:
    """Weights with which the network starts as a rough product of its words and the entity.

    From random ones, a few thousand examples are too few to find that out.
    """
    network, width = Network(words, settings), settings.width
    nn.init.normal_(network.words.weight, std=0.5 * width**-0.5)
    for name, weight in network.grus.named_parameters():
        if "weight_ih" in name:
            weight[2 * width :] = torch.eye(width)
        elif "bias" in name:
            weight.zero_()
    # Summed over directions r, relu(r·c + r·v) - relu(r·c - r·v) grows with c·v.
    directions = nn.init.orthogonal_(torch.empty(width // 2, width)).repeat(2, 1)
    signs = torch.tensor([1.0, -1.0]).repeat_interleave(width // 2)
    network.hidden.weight.copy_(torch.cat([directions, directions, directions * signs[:, None]], 1))
    network.hidden.bias.zero_()
    network.output.weight.copy_(torch.stack([-signs, signs]) * _OUTPUT_GAIN * width**-0.5)
    return network


def corrupt_entities(corpus: Corpus, settings: ArnnSettings, rng: np.random.Generator) -> Array:
    if settings.corruption == "all_entity":
        return all_entity(corpus.gold, len(corpus.kb), settings.corrupt_samples, rng)
    return near_misses(corpus.gold, corpus.rivals, len(corpus.kb), settings.corrupt_samples, rng)


def _train(
    encoder: ArnnEncoder, embeddings: nn.Embedding, corpus: Corpus, rng: np.random.Generator
) -> None:
    network, settings, tensor = encoder.network.train(), encoder.settings, encoder.tensor
    contexts = encoder.vocabulary.contexts(corpus.batch, corpus.examples, settings.window)
    parameters = [*network.parameters(), *embeddings.parameters()]
    optimiser = torch.optim.Adagrad(
        parameters, lr=settings.learning_rate, initial_accumulator_value=_INITIAL_ACCUMULATOR
    )
    for _ in progress(range(settings.epochs), "Training"):
        choices = np.c_[corpus.gold, corrupt_entities(corpus, settings, rng)]
        order = rng.permutation(len(choices))
        for some in (order[step] for step in slices(len(order), _EXAMPLES_A_STEP)):
            # Near misses are often drawn twice. One pass, counted twice, does for both.
            owners = np.repeat(np.arange(len(some)), choices.shape[1])
            example, entity, drawn = unique_pairs(owners, choices[some].ravel())
            sides = network.read(tensor(contexts[some]))
            logits = network(sides, tensor(example), embeddings(tensor(entity)))
            is_correct = tensor(entity == corpus.gold[some][example]).long()
            optimiser.zero_grad()
            functional.cross_entropy(logits[drawn], is_correct[drawn]).backward()
            optimiser.step()
    optimiser.zero_grad()
    network.eval()
