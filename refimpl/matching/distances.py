"""Distances from a query to every stored vector."""

from functools import cached_property
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array

BLOCK = 1 << 21  # Bytes compared at once, so that they are summed while still in cache.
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
        """Rows that include the `top` nearest and any tied with them, and their distances.

        A large collection is read at the speed of memory, so a 16-bit copy is read first. Rounding
        down loses under one unit a bin, which bounds how far a row can be misjudged.
        """
        scale, rounded, per_unit, coarsest = self._rounded
        overlaps = _overlaps((query * scale).clip(max=UNITS).astype(np.uint16), rounded)
        slack = (len(query) + 2) * coarsest
        # A sample sets a bar that most rows fail without being divided by their totals.
        bar = _bar(overlaps[::64] * per_unit[::64], top) - slack
        rows = np.flatnonzero(overlaps >= (int(bar / coarsest) if bar > 0 else 0))
        covered = overlaps[rows] * per_unit[rows]
        rows = rows[covered >= _bar(covered, top) - slack]
        rows = rows[self.totals[rows] > 0]
        return rows, Histograms(self.stored[rows]).distances(query[None])[0]

    @cached_property
    def _rounded(self) -> tuple[float, Array, Array, float]:
        """Units to 1, the copy in units, a unit's share of each total, and the greatest share."""
        scale = UNITS / float(self.totals.max(initial=0) or 1)
        rounded = np.empty(self.stored.shape, np.uint16, "F")
        np.multiply(self.stored, scale, out=rounded, casting="unsafe")
        per_unit = 1 / np.where(self.totals > 0, scale * self.totals, np.inf)
        return scale, rounded, per_unit, float(per_unit.max(initial=0))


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
        rows = np.flatnonzero(~self.empty & (-distances >= _bar(-distances[~self.empty], top)))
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


def _bar(scores: Array, top: int) -> float:
    """The least of the `top` greatest scores, or −∞ if there are no more than that."""
    return float(np.partition(scores, -top)[-top]) if len(scores) > top else -np.inf
