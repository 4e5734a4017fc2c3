"""Distances from a query to stored vectors: DoGRSA's Eq. 9, and those of the other methods."""

from abc import ABC, abstractmethod
from functools import cached_property, partial
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..coding.spm import unit
from ..image import Array
from ..kernels.bits import weight_of_differences
from ..kernels.rows import Sieve, by_blocks, least_few
from ..signatures.polar import distance_at_best_angle, magnitudes

POLAR_DECIMALS = 6  # Signatures in single precision hold no more.
SIGN_WEIGHTS = 15  # Against stored signs, a query's greatest value weighs this much.


def uncovered(query: Array, stored: Array) -> Array:
    """``d = 1 − Σ min(query, stored) / Σ stored`` (DoGRSA Eq. 9, clauses HIK-1 and HIK-2).

    The sums run over the last axis. An empty stored histogram is at distance 1.
    """
    overlap = np.minimum(query, stored).sum(axis=-1)
    total = stored.sum(axis=-1)
    return 1 - overlap / np.where(total > 0, total, 1)


def intersection_distance(query: ArrayLike, stored: ArrayLike) -> Array:
    """Share of each stored histogram that the query does not cover: `uncovered`, with checks.

    It is symmetric only for equal totals.

    Parameters
    ----------
    query : (bins,) array
    stored : (n, bins) array

    Returns
    -------
    (n,) array in [0, 1]: exactly 0 for the query itself, and 1 for an empty histogram
    """
    query, stored = np.asarray(query), np.asarray(stored)
    if stored.ndim != 2 or query.shape != stored.shape[1:]:
        raise ValueError(f"give a (bins,) query and (n, bins), not {query.shape}, {stored.shape}")
    for histograms in query, stored:
        if not 0 <= histograms.min(initial=0) <= histograms.max(initial=0) < np.inf:
            raise ValueError("histograms must be finite and not negative")
    dtype = np.float32 if query.dtype == stored.dtype == np.float32 else np.float64
    # In one type and layout both sums add in the same order, so that d cannot leave [0, 1].
    return by_blocks(partial(uncovered, query.astype(dtype)), np.asarray(stored, dtype, order="C"))


class Collection(ABC):
    """``(n, width)`` stored entries, and one way of comparing queries with them.

    An entry of zeros stands for an image with no contours, and is never among the nearest.
    """

    any_angle: ClassVar[bool] = False
    """Whether turning or mirroring an image leaves its distances as they are."""

    def __init__(self, stored: Array) -> None:
        self.stored = stored

    @staticmethod
    def entry(vectors: Array) -> Array:
        """What is stored for a vector, or for each row of several."""
        return vectors

    @staticmethod
    def embed(vector: Array) -> Array:
        """The form of a vector that suits a linear classifier, of length one."""
        return vector

    @staticmethod
    def could_hold(entries: Array) -> bool:
        """Whether these finite values are such as `entry` gives."""
        return True

    @abstractmethod
    def distances(self, queries: Array) -> Array:
        """``(m, n)`` distances from ``(m, length)`` queries."""

    def nearest(self, query: Array, top: int) -> tuple[Array, Array]:
        """The numbers of the `top` nearest entries, with any that tie, and their distances."""
        distances = np.where(self._empty, np.inf, self._distances_from(query))
        rows = least_few(distances, top)
        return rows, distances[rows]

    def _distances_from(self, query: Array) -> Array:
        """``(n,)`` distances, exactly equal for equal entries."""
        return self.distances(query[None])[0]

    @cached_property
    def _empty(self) -> Array:
        return np.logical_not(self.stored.any(axis=1))


class Histograms(Collection):
    """Histograms, compared by Eq. 9."""

    _searched = False

    @staticmethod
    def entry(vectors: Array) -> Array:
        if not Histograms.could_hold(vectors):
            raise ValueError("this method gives negative values: use the distance 'cosine'")
        return vectors

    @staticmethod
    def embed(vector: Array) -> Array:
        return unit(np.sqrt(vector))

    @staticmethod
    def could_hold(entries: Array) -> bool:
        return bool(entries.min(initial=0) >= 0)

    def distances(self, queries: Array) -> Array:
        return by_blocks(partial(uncovered, queries[:, None]), self.stored, passes=len(queries))

    def nearest(self, query: Array, top: int) -> tuple[Array, Array]:
        # A sieve costs more to build than one search, so it waits for the second.
        again, self._searched = self._searched, True
        if not (again and Sieve.pays(len(self.stored), top)):
            return super().nearest(query, top)
        kept = self._sieve.keep(query, top, lambda entries: 1 - uncovered(query, entries))
        rows, distances = Histograms(self.stored.take(kept, axis=0)).nearest(query, top)
        return kept[rows], distances

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve(self.stored)


class Directions(Collection):
    """Vectors of length one, compared by ``1 − cosine``."""

    @staticmethod
    def could_hold(entries: Array) -> bool:
        squared_length = np.einsum("ij,ij->i", entries, entries)
        return bool(np.all((squared_length == 0) | (abs(squared_length - 1) < 0.01)))

    def distances(self, queries: Array) -> Array:
        return np.maximum(1 - queries @ self.stored.T, 0)

    def _distances_from(self, query: Array) -> Array:
        # A matrix product may round a row differently according to its place.
        return np.maximum(1 - np.vecdot(self.stored, query), 0)


class Signs(Collection):
    """Long vectors, of which only the signs are stored, eight to a byte (clause SEARCH-2).

    The distance is twice the share of the query's weight on which the signs differ.
    """

    @staticmethod
    def entry(vectors: Array) -> Array:
        return np.packbits(vectors > 0, axis=-1)

    def distances(self, queries: Array) -> Array:
        distances = [self._distances_from(query) for query in queries]
        return np.reshape(distances, (len(queries), len(self.stored)))

    def _distances_from(self, query: Array) -> Array:
        size = abs(query).astype(np.float64)
        weights = np.floor(SIGN_WEIGHTS * size / (size.max() or 1) + 0.5).astype(np.uint8)
        differing = weight_of_differences(self.stored, query > 0, weights)
        return 2 * differing / max(int(weights.sum()), 1)


class Harmonics(Directions):
    """Polar signatures, compared at their best angle."""

    any_angle = True

    @staticmethod
    def embed(vector: Array) -> Array:
        return magnitudes(vector)

    def distances(self, queries: Array) -> Array:
        distances = [distance_at_best_angle(query, self.stored) for query in queries]
        return np.reshape(distances, (len(queries), len(self.stored)))

    def nearest(self, query: Array, top: int) -> tuple[Array, Array]:
        # Single precision may round a row differently according to its place, which would part
        # equal entries. So it only picks the few that are then measured with care.
        rough = np.where(self._empty, np.inf, distance_at_best_angle(query, self.stored))
        kept = least_few(rough, top, slack=10 * 10**-POLAR_DECIMALS)
        measure = partial(distance_at_best_angle, query.astype(np.float64))
        distances = by_blocks(measure, self.stored[kept]).round(POLAR_DECIMALS)
        rows = least_few(distances, top)
        return kept[rows], distances[rows]


DISTANCES: dict[str, type[Collection]] = {
    "intersection": Histograms,
    "cosine": Directions,
    "signs": Signs,
    "polar": Harmonics,
}
