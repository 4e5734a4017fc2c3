"""Distances from a query to every stored vector."""

from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array

BLOCK = 1 << 17  # Values compared at once, so that they are summed while still in cache.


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
        totals = self._overlaps(np.full(stored.shape[1], np.inf, stored.dtype))
        self.empty = np.flatnonzero(totals == 0)
        self.totals = np.where(totals == 0, 1, totals)

    def distances(self, queries: Array) -> Array:
        """``(m, n)`` distances from ``(m, bins)`` queries."""
        shares = np.empty((len(queries), len(self.stored)), self.stored.dtype)
        for query, share in zip(queries, shares, strict=True):
            np.divide(self._overlaps(query), self.totals, out=share)
        return np.subtract(1, shares, out=shares)

    def _overlaps(self, query: Array) -> Array:
        count, bins = self.stored.shape
        # With a column for each histogram, and never just one, NumPy adds the bins in order.
        step = max(2, min(count, max(256, BLOCK // (bins or 1))))
        bound = np.repeat(query[:, None], step, axis=1)
        least = np.zeros_like(bound)
        overlaps = np.empty(count + step, query.dtype)
        for start in range(0, count, step):
            block = self.stored[start : start + step].T
            np.minimum(block, bound[:, : block.shape[1]], out=least[:, : block.shape[1]])
            np.add.reduce(least, axis=0, out=overlaps[start : start + step])
        return overlaps[:count]


class Directions:
    """Stored ``(n, dims)`` vectors of length one or zero, compared by ``1 − cosine``."""

    order: Final = "C"

    def __init__(self, stored: Array) -> None:
        self.stored = stored
        self.empty = np.flatnonzero(np.vecdot(stored, stored) == 0)

    def distances(self, queries: Array) -> Array:
        """``(m, n)`` distances from ``(m, dims)`` queries of length one."""
        # For one query, row by row is no slower, and gives equal rows exactly equal distances.
        single = len(queries) == 1
        cosines = np.vecdot(self.stored, queries)[None] if single else queries @ self.stored.T
        return np.maximum(1 - cosines, 0)


DISTANCES: dict[str, type[Histograms] | type[Directions]] = {
    "intersection": Histograms,
    "cosine": Directions,
}
