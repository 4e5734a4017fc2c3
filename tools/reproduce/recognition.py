"""Scoring a method on many splits of a pool, from one encoding of its images.

A linear SVM sees only the inner products of its vectors, so those are all that is kept.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from refimpl import Method, Vectorizer
from refimpl.image import Array
from refimpl.matching.pegasos import svm_scores
from refimpl.matching.training import train_svm
from refimpl.pipelines.runner import Runner

from .cache import Cache
from .pools import Pool


@dataclass(frozen=True)
class Bench:
    """Where the data sets are, where work runs, and where its results are kept."""

    data: Path
    runner: Runner
    cache: Cache

    def embed(self, pool: Pool, method: Method, any_angle: bool = False) -> Array:
        """The vector of each image, as the SVM sees it."""
        vectorizer = Vectorizer(method, any_angle=any_angle)
        vectorizer.fit(pool.codebook_images, runner=self.runner)
        return vectorizer.transform(pool.images, runner=self.runner)

    def products(self, pool: Pool, method: Method) -> Array:
        """The inner product of every two images' vectors.

        They add up over a method's extractors, so methods that share one share its encoding.
        """
        total = np.zeros((len(pool.images),) * 2)
        for weight, part in by_extractor(method):
            total += weight**2 * self.cache(
                f"products of {pool.name} by {part}",
                lambda part=part: inner_products(self.embed(pool, part)),
            )
        length = np.sqrt(total.diagonal()).clip(1e-9)
        return total / np.outer(length, length)

    def accuracies(self, pool: Pool, method: Method, size: int, splits: int) -> Array:
        """``(splits, classes)`` accuracies, with `size` training items a class."""

        def compute() -> Array:
            vectors = stand_ins(self.products(pool, method))
            return accuracies(pool, vectors, vectors, size, splits, method.cost)

        unnamed = replace(method, name="")
        return self.cache(f"{splits} splits of {pool.name} at {size} by {unnamed}", compute)


def by_extractor(method: Method) -> Iterator[tuple[float, Method]]:
    """For each extractor, the weight of its channels together, and a method of those alone."""
    for _, group in groupby(method.channels, lambda channel: channel.features):
        channels = list(group)
        alone = tuple(replace(each, weight=each.weight / channels[0].weight) for each in channels)
        weight = math.hypot(*(each.weight for each in channels))
        yield weight, replace(method, name="", channels=alone)


def inner_products(vectors: Array) -> Array:
    """Of every two rows. Short rows make a singular matrix, which needs double precision."""
    if vectors.shape[1] < 2 * len(vectors):
        vectors = vectors.astype(np.float64)
    return vectors @ vectors.T


def stand_ins(products: Array) -> Array:
    """Short vectors with these inner products. An image with no contours keeps its zeros."""
    jitter = 1e-5 * np.eye(len(products))  # Repeated images would make the matrix singular.
    vectors = np.linalg.cholesky(products + jitter).astype(np.float32)
    return vectors * products.any(axis=1, keepdims=True)


def by_class(right: Array, label: Array) -> Array:
    """Each class's accuracy, in percent."""
    return 100 * np.bincount(label, right) / np.bincount(label)


def accuracies(
    pool: Pool, trained: Array, tested: Array, size: int, splits: int, cost: float
) -> Array:
    """``(splits, classes)`` accuracies, given each image's vector for training and for testing.

    An image with no contours trains nothing, and counts as wrong.
    """
    rows = []
    for train, test in pool.splits(size, splits):
        train &= trained.any(axis=1)
        svm = train_svm(trained[train], pool.label[train], cost=cost)
        right = svm_scores(tested[test], svm).argmax(axis=1) == pool.label[test]
        rows.append(by_class(right & tested[test].any(axis=1), pool.label[test]))
    return np.array(rows)
