"""Gram matrices of strings, graphs and sets against their peers, reading the inputs included."""

from collections.abc import Iterator
from typing import Any

import grakel
import numpy as np
import strkernels
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import rbf_kernel

import kernellab as kl
from benchmarks.race import Race, close
from kernellab.arrays import Floats

exact = close(1e-9)


def objects() -> Iterator[Race]:
    """Gram matrices of strings, graphs and sets"""
    random = np.random.default_rng(0)
    dna = list(kl.datasets.load_splice().X)
    names = [name for language in kl.datasets.load_country_names().names for name in language]
    phrases = [" ".join(random.choice(names, 15)) for _ in range(4000)]
    yield _spectrum("300 names", names[:300], 3, 1)
    yield _spectrum("4,000 names", names[:4000], 3, 3)
    yield _spectrum("4,000 texts of 15 names", phrases, 3, 3)
    yield _spectrum("splice", dna, 3, 3)
    yield _spectrum("splice", dna, 6, 3)
    yield _subsequence("30 strings of 60 letters", dna[:30], 1)
    yield _subsequence("300 strings of 60 letters", dna[:300], 4)
    mixed = [(3 * text)[: random.integers(10, 150)] for text in dna[:300]]
    yield _subsequence("300 strings of 10 to 150 letters", mixed, 4)
    yield _weighted_degree("300 of splice", dna[:300], 1)
    yield _weighted_degree("splice", dna, 4)
    molecules = list(kl.datasets.load_mutag().X)
    yield from _graphs("MUTAG, 188 graphs", molecules, 2)
    yield from _graphs("2,068 variants of MUTAG", [_mutated(g, random) for g in 11 * molecules], 10)
    vowels = list(kl.datasets.load_japanese_vowels().X)
    yield _mean_embedding("60 of the Japanese vowels", vowels[:60], 1)
    yield _mean_embedding("Japanese vowels", vowels, 2)


def _spectrum(name: str, texts: list[str], length: int, target: float) -> Race:
    def counted() -> Floats:
        vectorizer = CountVectorizer(analyzer="char", ngram_range=(length, length), lowercase=False)
        counts = vectorizer.fit_transform(texts)
        return (counts @ counts.T).toarray()

    k = kl.Spectrum(length)
    return Race(
        f"Spectrum({length}), {name}", lambda: k(texts), {"CountVectorizer": counted}, exact, target
    )


def _by_strkernels(kernel: Any, texts: list[str]) -> Floats:
    array = np.array(texts)
    return kernel(array, array)


def _subsequence(name: str, texts: list[str], target: float) -> Race:
    peer = strkernels.SubsequenceStringKernel(normalizer=None, maxlen=3, ssk_lambda=0.5)

    def agree(ours: Floats, theirs: Floats) -> None:  # strkernels adds the shorter lengths
        close(1e-6)(ours + (kl.Subsequence(1) + kl.Subsequence(2))(texts), theirs)

    peers = {"strkernels": lambda: _by_strkernels(peer, texts)}
    return Race(f"Subsequence(3), {name}", lambda: kl.Subsequence(3)(texts), peers, agree, target)


def _weighted_degree(name: str, texts: list[str], target: float) -> Race:
    peer = strkernels.WeightedDegreeStringKernel(normalizer=None, degree=3)

    def agree(ours: Floats, theirs: Floats) -> None:  # its weights are 3, 2, 1; ours sum to 1
        exact(6 * ours, theirs)

    peers = {"strkernels": lambda: _by_strkernels(peer, texts)}
    return Race(
        f"WeightedDegree(3), {name}", lambda: kl.WeightedDegree(3)(texts), peers, agree, target
    )


def _mutated(molecule: Any, random: np.random.Generator) -> Any:
    """A copy with one more bond, so that the larger set is not just repeats."""
    copy = molecule.copy()
    copy.add_edge(*random.choice(list(copy), 2, replace=False).tolist())
    return copy


def _graphs(name: str, graphs: list[Any], target: float) -> Iterator[Race]:
    def race(ours: kl.Kernel, peer: Any) -> Race:
        peers = {"GraKeL": lambda: peer.fit_transform(grakel.graph_from_networkx(graphs, "label"))}
        return Race(f"{type(ours).__name__}, {name}", lambda: ours(graphs), peers, exact, target)

    yield race(kl.WeisfeilerLehman(3), grakel.WeisfeilerLehman(n_iter=3))
    yield race(kl.ShortestPath(), grakel.ShortestPath())


def _mean_embedding(name: str, sets: list[Floats], target: float) -> Race:
    def summed() -> Floats:
        sizes = np.array([len(frames) for frames in sets])
        starts, K = np.cumsum(sizes) - sizes, rbf_kernel(np.vstack(sets), gamma=0.5)
        sums = np.add.reduceat(np.add.reduceat(K, starts, axis=1), starts, axis=0)
        return sums / np.outer(sizes, sizes)

    k = kl.MeanEmbedding(kl.RBF())
    return Race(f"MeanEmbedding, {name}", lambda: k(sets), {"rbf_kernel": summed}, exact, target)
