"""Searching some of a pool's images for others, and ranking them as an `Index` would."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..image import Array
from ..matching.distances import DISTANCES
from .encoder import Encoder, allocate, readable_vectors
from .runner import Runner
from .splits import Pool
from .views import Views

QUERIES = 256  # Compared with the stored images at once.
NO_MATCH = -1
TOO_FEW = "too few of the images are readable and have contours"


class Ranking(NamedTuple):
    """The outcome of some queries."""

    asked: Array
    """(queries,) the class of each."""
    found: Array
    """(queries, stored) classes, nearest first; all `NO_MATCH` for a query with no contours."""


class UprightSearch:
    """Encodes every image once, for any number of splits."""

    def __init__(self, pool: Pool, encoder: Encoder, runner: Runner) -> None:
        method, count = encoder.method, len(pool.sources)
        self.labels, self.distance = pool.labels, DISTANCES[method.distance]
        self.vectors = allocate(count, method.length, trained=count // 2)
        self.readable, self.has_contours = np.zeros((2, count), bool)
        encoded = readable_vectors(encoder.encode, pool.sources, runner, "encoding", method.framing)
        for position, vector in encoded:
            self.vectors[position] = vector
            self.readable[position], self.has_contours[position] = True, vector.any()

    def rankings(self, stored: Array, asked: Array) -> Iterator[Ranking]:
        """Search the images of one mask for those of another. Unreadable ones are left out."""
        stored, queries = stored & self.has_contours, np.flatnonzero(asked & self.readable)
        if not stored.any():
            raise ValueError(TOO_FEW)
        collection = self.distance(self.distance.entry(self.vectors[stored]))
        for start in range(0, len(queries), QUERIES):
            part = queries[start : start + QUERIES]
            found = _nearest_first(self.labels[stored], collection.distances(self.vectors[part]))
            found[~self.has_contours[part]] = NO_MATCH
            yield Ranking(self.labels[part], found)


class AnyAngleSearch:
    """Encodes each query's turned copies when it is asked, as they would fill the memory."""

    def __init__(self, pool: Pool, encoder: Encoder, runner: Runner) -> None:
        self.pool, self.runner, self.method = pool, runner, encoder.method
        self.views = Views(encoder, any_angle=True)

    def rankings(self, stored: Array, asked: Array) -> Iterator[Ranking]:
        """As `UprightSearch.rankings`."""
        labels, entries = [], []
        for label, entry in self._encoded(self.views.entry, stored, "indexing"):
            if entry.any():
                labels.append(label)
                entries.append(entry)
        if not entries:
            raise ValueError(TOO_FEW)
        collection = DISTANCES[self.method.distance](np.array(entries))
        for label, copies in self._encoded(self.views.queries, asked, "searching"):
            found = np.full(len(labels), NO_MATCH)
            if len(copies):
                found = _nearest_first(np.array(labels), collection.distances(copies).min(axis=0))
            yield Ranking(np.array([label]), found[None])

    def _encoded(
        self, encode: Callable[[Array], Array], mask: Array, stage: str
    ) -> Iterator[tuple[int, Array]]:
        """The class and the vectors of each readable image of a mask."""
        sources, labels = self.pool.pick(np.flatnonzero(mask)), self.pool.labels[mask]
        encoded = readable_vectors(encode, sources, self.runner, stage, self.method.framing)
        return ((labels[position], vectors) for position, vectors in encoded)


def _nearest_first(labels: Array, distances: Array) -> Array:
    return labels[np.argsort(distances, stable=True)]
