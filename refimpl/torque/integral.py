"""Eq. 7: the torque of any patch in constant time, from integral images."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, edges
from .forces import UNIT, as_force, forces
from .patches import check_sides, extent, normalise
from .tables import Integrals, Margin, exact_dtype

BAND = 1 << 16  # Pixels of a large map to work on at once, so that the terms stay in cache.
TIERS = (4, 28)  # Windows within these extents get tables of their own: narrower, so faster.


def force_integrals(force: Array, diagonal: bool, reach: int, margin: Margin) -> Integrals:
    """Tables of ``τ_o(p)`` and ``f(p)``, for windows whose `extent` is at most `reach`."""
    f_row, f_col = force.astype(exact_dtype(reach, UNIT))
    row, col = (axis.astype(f_row.dtype) for axis in np.indices(f_row.shape, sparse=True))
    return Integrals((row * f_col - col * f_row, f_row, f_col), diagonal, margin)


def recentre(totals: Iterator[Array], row: Array, col: Array) -> Array:
    """``τ_c(P) = τ_o(P) − oc × f(P)``, from those tables' totals (Xu et al. Eq. 7, TORQUE-5)."""
    sums = next(totals)
    for f, lever in zip(totals, (col, -row), strict=True):
        f *= lever.astype(f.dtype, copy=False)
        sums += f
    return sums


class TorqueMaps:
    """Maps of sums for many windows over the same forces, sharing their integral images.

    Parameters
    ----------
    force : (2, rows, cols) integer array, as `forces` gives it
    reach : the greatest `extent` of any window that will be asked for; no upright one may reach
        further from its centre than the image is long in that direction
    """

    def __init__(self, force: Array, diagonal: bool, reach: int) -> None:
        self.force, self.diagonal, self.reach = force, diagonal, int(reach)
        self._whole = force[0].size <= 8 * BAND  # Or else a band at a time.
        self._tiers: dict[int, tuple[Integrals, Array, Array]] = {}
        # Once glibc has freed one large block, it reuses freed memory instead of handing it back
        # to the system after every map, which doubles a map's time. The block is never touched.
        np.empty(30 << 20, np.uint8)

    def sums(self, height: int, width: int) -> Array:
        """The ``(rows, cols)`` sums of one window, as a view in the narrowest dtype that serves."""
        _, rows, cols = self.force.shape
        integrals, row, col = self._tier(extent(height, width, self.diagonal))
        if self._whole and not self.diagonal:
            return _upright_sums(integrals, height, width, row, col)[:, :cols]
        if self._whole:
            return recentre(integrals.along(range(rows), height, width), row, col)[:, :cols]
        sums, step = np.empty((rows, cols), row.dtype), 1 + BAND // integrals.pitch
        for start in range(0, rows, step):
            band = slice(start, start + step)
            totals = integrals.along(range(rows)[band], height, width)
            sums[band] = recentre(totals, row[band], col)[:, :cols]
        return sums

    def _tier(self, needed: int) -> tuple[Integrals, Array, Array]:
        """Tables that serve windows of this extent, and each row and column in their dtype."""
        reach = min(tier for tier in (*TIERS, self.reach) if tier >= needed)
        if reach not in self._tiers:
            _, rows, cols = self.force.shape
            upright = 0 if self._whole else min(reach, rows), min(reach, cols)
            margin = (reach, reach) if self.diagonal else upright
            integrals = force_integrals(self.force, self.diagonal, reach, margin)
            places = np.indices((integrals.rows, integrals.pitch), sparse=True)
            row, col = (axis.astype(integrals.tables.dtype) for axis in places)
            self._tiers[reach] = integrals, row, col
        return self._tiers[reach]


def _upright_sums(integrals: Integrals, height: int, width: int, row: Array, col: Array) -> Array:
    """`recentre` in fewer passes, taking differences along the rows and then down the columns.

    A strip keeps to its column, so the term in `col` can go in between the two.
    """
    top, bottom = height // 2 + 1, height // 2 + 1 + len(row)
    about_origin, f_row, f_col = strips = np.empty((3, len(row) + height, col.size), row.dtype)
    integrals.strips(width, out=strips[:, top:bottom])
    spare = f_row[top:bottom]
    spare *= col
    about_origin[top:bottom] += spare
    strips[::2, :top], strips[::2, bottom:] = 0, strips[::2, bottom - 1, None].copy()
    sums = np.subtract(f_col[:-height], f_col[height:], out=spare)
    sums *= row
    sums += about_origin[height:]
    sums -= about_origin[:-height]
    return sums


def torque_sums(force: Array, height: int, width: int, *, diagonal: bool = False) -> Array:
    """The sum of Eq. 5 over the window centred at every pixel (clauses TORQUE-1 to TORQUE-5).

    Parameters
    ----------
    force : (2, rows, cols) integer array, as `forces` gives it
    height, width : the window's sides, both odd
    diagonal : turn the window by 45°

    Returns
    -------
    (rows, cols) int64 array
    """
    check_sides(height, width)
    as_force(force)
    # A window this long covers the image from any centre, and a longer one adds only zeros.
    spans = [sum(force.shape[1:])] * 2 if diagonal else force.shape[1:]
    height, width = min(int(height), 2 * spans[0] + 1), min(int(width), 2 * spans[1] + 1)
    maps = TorqueMaps(force, diagonal, extent(height, width, diagonal))
    return maps.sums(height, width).astype(np.int64)


def torque_map(
    image: ArrayLike,
    height: int,
    width: int,
    *,
    diagonal: bool = False,
    c: float = C,
    thin: bool = False,
) -> Array:
    """The torque of the window centred at every pixel (Xu et al. Eq. 6).

    `c` and `thin` go to `edges`; the window is as in `torque_sums`.

    Returns
    -------
    (rows, cols) float64 array, positive round bright shapes
    """
    force = forces(*edges(image, c=c, thin=thin))
    return normalise(torque_sums(force, height, width, diagonal=diagonal), height, width, diagonal)
