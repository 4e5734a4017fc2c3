"""Distances from a query to every stored vector."""

from functools import cached_property
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array

BLOCK = 1 << 21  # Bytes compared at once, so that they are summed while still in cache.
PROBES = 32  # Rows measured in advance, for each match wanted, to tell how near is near.
UNITS = 65_000  # The greatest total in 16 bits, with room to spare for rounding.


def intersection_distance(query: ArrayLike, stored: ArrayLike) -> Array:
    """Share of each stored histogram that the query does not cover (DoGRSA Eq. 9, HIK-1, HIK-2).

    ``d = 1 − Σ min(query, stored) / Σ stored``, symmetric only for equal totals.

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
    if not all(
        0 <= part.min(initial=0) <= part.max(initial=0) < np.inf for part in (query, stored)
    ):
        raise ValueError("histograms must be finite and not negative")
    dtype = np.float32 if query.dtype == stored.dtype == np.float32 else np.float64
    return Histograms(stored.astype(dtype, copy=False)).distances(query[None].astype(dtype))[0]


class Histograms:
    """Stored ``(n, bins)`` histograms, ready for Eq. 9; fastest in Fortran order."""

    order: Final = "F"

    def __init__(self, stored: Array) -> None:
        self.stored = stored
        # Totals are summed just as overlaps are, so that rounding cannot take d outside [0, 1].
        self.totals = _overlaps(np.full(stored.shape[1], np.inf, stored.dtype), stored)

    def distances(self, queries: Array) -> Array:
        """``(m, n)`` distances from ``(m, bins)`` queries."""
        overlaps = np.array([_overlaps(query, self.stored) for query in queries])
        return 1 - overlaps / np.where(self.totals > 0, self.totals, 1)

    def nearest(self, query: Array, top: int) -> tuple[Array, Array]:
        """The `top` nearest rows that are not empty, with any that tie, and their distances."""
        if len(self.stored) > 32 * PROBES * top:
            rows, distances = self._among(self._sift(query, top), query)
        else:
            rows = np.flatnonzero(self.totals)
            distances = self.distances(query[None])[0, rows]
        near = distances <= _least(distances, top)
        return rows[near], distances[near]

    def _among(self, rows: Array, query: Array) -> tuple[Array, Array]:
        """Those of these rows that are not empty, and their distances."""
        rows = rows[self.totals[rows] > 0]
        return rows, Histograms(self.stored[rows]).distances(query[None])[0]

    def _sift(self, query: Array, top: int) -> Array:
        """A few rows that include the `top` nearest.

        A large collection is read at the speed of memory, so we read a 16-bit copy, and at first
        only the half of the bins in which the query has most to lose. A row's overlap can be
        greater by no more than a unit a bin for rounding, and the query's share of the rest.
        """
        scale, rounded, per_unit, coarsest = self._rounded
        units = (query * scale).clip(max=UNITS).astype(np.uint16)
        sample = self.stored[:: len(rounded) // 64]
        first, rest = np.array_split(np.argsort(np.minimum(sample - query, 0).sum(axis=0)), 2)
        overlaps, least = np.zeros((2, len(rounded)), np.uint16)
        for bins, unread in (first, scale * query[rest].sum(dtype=float)), (rest, 0):
            for each in bins:
                least[:] = units[each]
                overlaps += np.minimum(rounded[:, each], least, out=least)
            bar = 1 - _least(self._among(_best_of_stretches(overlaps, PROBES * top), query)[1], top)
            slack = unread + 1.01 * len(query) + 2  # The exact sums round a little too.
            rows = np.flatnonzero(overlaps >= int(max(bar / coarsest - slack, 0)))
            rows = rows[(overlaps[rows] + slack) * per_unit[rows] >= bar]
            if len(rows) < len(overlaps) // 64:
                break
        return rows

    @cached_property
    def _rounded(self) -> tuple[float, Array, Array, float]:
        """Units to 1, the copy in units, a unit's share of each total, and the greatest share."""
        scale = UNITS / float(self.totals.max() or 1)
        rounded = np.empty(self.stored.shape, np.uint16, "F")
        np.multiply(self.stored, scale, out=rounded, casting="unsafe")
        per_unit = 1 / np.where(self.totals > 0, scale * self.totals, np.inf)
        return scale, rounded, per_unit, float(per_unit.max() or 1)


class Directions:
    """Stored ``(n, dims)`` vectors of length one or zero, compared by ``1 − cosine``."""

    order: Final = "C"

    def __init__(self, stored: Array) -> None:
        self.stored = stored
        self.empty = np.vecdot(stored, stored) == 0

    def distances(self, queries: Array) -> Array:
        """``(m, n)`` distances from ``(m, dims)`` queries of length one."""
        return np.maximum(1 - queries @ self.stored.T, 0)

    def nearest(self, query: Array, top: int) -> tuple[Array, Array]:
        """As `Histograms.nearest`. Row by row, equal rows get exactly equal distances."""
        distances = np.maximum(1 - np.vecdot(self.stored, query), 0)
        rows = np.flatnonzero(~self.empty & (distances <= _least(distances[~self.empty], top)))
        return rows, distances[rows]


DISTANCES: dict[str, type[Histograms] | type[Directions]] = {
    "intersection": Histograms,
    "cosine": Directions,
}


def _overlaps(query: Array, stored: Array) -> Array:
    """``Σ min(query, row)`` for each row."""
    count, bins = stored.shape
    # With a column for each histogram, and never just one, NumPy adds the bins in order.
    step = max(2, min(count, max(256, BLOCK // (query.nbytes or 1))))
    least = np.empty((bins, step), query.dtype)
    overlaps = np.empty(count + step, query.dtype)
    for start in range(0, count, step):
        block = stored[start : start + step].T
        least[:] = query[:, None]  # NumPy's minimum is several times slower against a constant.
        used = least[:, : block.shape[1]]
        np.minimum(block, used, out=used)
        np.add.reduce(least, 0, query.dtype, out=overlaps[start : start + step])
    return overlaps[:count]


def _best_of_stretches(scores: Array, count: int) -> Array:
    """The index of the greatest score in each of `count` equal stretches."""
    length = len(scores) // count
    stretches = scores[: count * length].reshape(count, length)
    return stretches.argmax(axis=1) + length * np.arange(count)


def _least(distances: Array, top: int) -> float:
    """The greatest of the `top` least distances, or ∞ if there are fewer."""
    return float(np.partition(distances, top - 1)[top - 1]) if len(distances) >= top else np.inf
