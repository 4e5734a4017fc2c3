"""The two papers' protocols: recognition (Xu et al. §4.2) and retrieval (DoGRSA's Table 1)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..image import Array
from ..matching.distances import DISTANCES
from ..matching.pegasos import svm_scores, train_svm
from .encoder import Encoder, allocate, embed_all, readable_vectors
from .methods import Method, method_named
from .runner import LOCAL, Runner, Source

Classes = Mapping[str, Sequence[Source]]

CODEBOOK_IMAGES = 5  # Of each class: so that one codebook serves every training size.


class Recognition(NamedTuple):
    """The outcome of one split, at one training size."""

    train: int
    confusion: Array
    """(classes, classes + 1) counts of true class by answer; the last answer is "no contours"."""

    @property
    def by_class(self) -> Array:
        """Each class's accuracy, in percent."""
        return 100 * self.confusion.diagonal() / self.confusion.sum(axis=1)

    @property
    def accuracy(self) -> float:
        """Mean per-class accuracy, in percent."""
        return float(self.by_class.mean())


class Retrieval(NamedTuple):
    """The outcome of one split; figures are means over the queries, in percent."""

    accuracy: float
    """The first match is of the query's class."""
    precision_at_10: float
    mean_average_precision: float
    confusion: Array
    """As in `Recognition`, with the first match's class as the answer."""


def evaluate_recognition(
    classes: Classes,
    method: str | Method = "mtp-mst",
    *,
    train: Sequence[int] = (15,),
    test: int = 50,
    seed: int = 0,
    runner: Runner = LOCAL,
) -> list[Recognition]:
    """One random split of each class's images, scored at every training size in one pass.

    Each class is shuffled; for each size, it trains on that many and tests on the next `test`.
    Codebooks see only images that are training images at every size.
    """
    split = Split(classes, method_named(method), train, test, seed, runner)
    return [split.score(size) for size in train]


class Split:
    """The encoded images of `evaluate_recognition`, ready to be scored in several ways."""

    def __init__(
        self,
        classes: Classes,
        method: Method,
        train: Sequence[int],
        test: int,
        seed: int,
        runner: Runner,
    ) -> None:
        if min(*train, test) < 1:
            raise ValueError("each class needs at least one training and one test image")
        self.names, self.method, self.test, self.seed = list(classes), method, test, seed
        sources, label, rank = _shuffled(classes, max(train) + 1, np.random.default_rng(seed))
        # In order of rank, each size's training and test images are unbroken runs of rows.
        used = np.argsort(rank, stable=True)[: np.sum(rank < max(train) + test)]
        sources, self.label, self.rank = [sources[i] for i in used], label[used], rank[used]
        self.vectors = allocate(len(sources), method.length, trained=max(train) * len(classes))
        seen = np.count_nonzero(rank < min(CODEBOOK_IMAGES, *train))
        encoder = Encoder.fit(method, sources[:seen], seed, runner)
        self.kept, self.blank = embed_all(encoder, sources, self.vectors, runner)

    def score(self, size: int, columns: slice = slice(None)) -> Recognition:
        """Train on `size` images a class. Some `columns` alone score what their channels would."""
        middle, end = np.searchsorted(self.rank[self.kept], [size, size + self.test])
        missed = [i for i in self.blank if size <= self.rank[i] < size + self.test]
        trained, tested = (
            self.label[self.kept[:middle]],
            self.label[[*self.kept[middle:end], *missed]],
        )
        for name in np.delete(self.names, np.intersect1d(trained, tested)):
            raise ValueError(f"class '{name}' has too few readable images with contours")
        vectors = self.vectors[:, columns]
        svm = train_svm(vectors[:middle], trained, cost=self.method.cost, seed=self.seed)
        answers = [*svm_scores(vectors[middle:end], svm).argmax(axis=1), *[-1] * len(missed)]
        return Recognition(size, _confusion(tested, answers, len(self.names)))


def evaluate_retrieval(
    classes: Classes,
    method: str | Method = "dogrsa",
    *,
    splits: int = 1,
    seed: int = 0,
    runner: Runner = LOCAL,
) -> list[Retrieval]:
    """Store a random half of each class and query with the other half, `splits` times.

    Any codebook is learned from the stored half, afresh for each split.
    """
    method, rng = method_named(method), np.random.default_rng(seed)
    results = []
    for split in range(splits):
        sources, label, rank = _shuffled(classes, 2, rng)
        stored = 2 * rank < np.bincount(label)[label]
        if method.learns or split == 0:
            vectors = allocate(len(sources), method.length, trained=len(sources) // 2)
            seen = [sources[i] for i in np.flatnonzero(stored)]
            readable = _encode(Encoder.fit(method, seen, seed, runner), sources, vectors, runner)
        found = np.vecdot(vectors, vectors) > 0
        results.append(_retrieve(method, vectors, label, stored & found, ~stored & readable, found))
    return results


def _shuffled(
    classes: Classes, least: int, rng: "np.random.Generator"
) -> tuple[list[Source], Array, Array]:
    """All the images, with the number of each one's class and its place in that class's shuffle."""
    if len(classes) < 2:
        raise ValueError(f"evaluation needs two or more classes, and has {len(classes)}")
    for name, images in classes.items():
        if len(images) < least:
            raise ValueError(
                f"class '{name}' has {len(images)} images, and needs {least} to leave one to test: "
                "add images, or train on fewer"
            )
    counts = [len(images) for images in classes.values()]
    sources = [image for images in classes.values() for image in images]
    rank = np.concatenate([rng.permutation(count) for count in counts])
    return sources, np.repeat(np.arange(len(counts)), counts), rank


def _encode(encoder: Encoder, sources: list[Source], vectors: Array, runner: Runner) -> Array:
    """Fill `vectors`, and say which images could be read."""
    readable = np.zeros(len(sources), bool)
    for position, vector in readable_vectors(encoder.encode, sources, runner, "encoding"):
        vectors[position], readable[position] = vector, True
    return readable


def _retrieve(
    method: Method, vectors: Array, label: Array, stored: Array, asked: Array, found: Array
) -> Retrieval:
    if not (stored.any() and asked.any()):
        raise ValueError("too few of the images are readable and have contours")
    distance = DISTANCES[method.distance]
    collection = distance(np.asarray(vectors[stored], order=distance.order))
    place = np.arange(1, stored.sum() + 1)
    queries = np.flatnonzero(asked)
    figures, answers = [], []
    for part in np.array_split(queries, 1 + len(queries) // 256):
        ranked = label[stored][np.argsort(collection.distances(vectors[part]), stable=True)]
        ranked[~found[part]] = -1  # A query with no contours matches nothing.
        right = ranked == label[part, None]
        average = (right * right.cumsum(axis=1) / place).sum(axis=1) / right.sum(axis=1).clip(1)
        figures.append([right[:, 0], right[:, :10].mean(axis=1), average])
        answers += ranked[:, 0].tolist()
    first, ten, mean = (100 * np.hstack(figures).mean(axis=1)).tolist()
    return Retrieval(first, ten, mean, _confusion(label[queries], answers, label.max() + 1))


def _confusion(truth: Array, answers: Sequence[int], classes: int) -> Array:
    counts = np.zeros((classes, classes + 1), int)
    np.add.at(counts, (truth, np.array(answers)), 1)
    return counts
