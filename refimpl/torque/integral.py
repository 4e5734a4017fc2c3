"""Eq. 7: the torque of any patch in constant time, from integral images."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, edges
from .forces import UNIT, as_force, forces
from .patches import Sides, check_sides, extent, normalise

Margin = tuple[int, int]

BAND = 1 << 16  # Pixels of a large map to work on at once, so that the terms stay in cache.
TIERS = (4, 20)  # Windows within these extents get tables of their own: narrower, so faster.


class Integrals:
    """Integral images of some planes, for upright windows or for diagonal ones.

    Each plane is laid out flat, with zeros round it, so that a step along either of a window's
    axes is a fixed stride. Running sums along the two strides make the table, and a window's total
    is then four look-ups. The running sums overflow, and run on from one row into the next, but
    both effects cancel in that total, which is exact whenever it fits the planes' dtype.

    Parameters
    ----------
    planes : (rows, cols) integer arrays
    margin : the furthest that a window will stick out of the image, in rows and in columns
    """

    def __init__(self, planes: Sequence[Array], diagonal: bool, margin: Margin) -> None:
        self.rows, cols = planes[0].shape
        self.diagonal = diagonal
        self.pitch = cols + margin[1] + 2
        self.origin = (margin[0] + 2) * self.pitch
        self.size = 2 * self.origin + (self.rows + 2) * self.pitch
        self.tables = [self._integrate(plane) for plane in planes]

    def along(self, row: range, height: int, width: int) -> Iterator[Array]:
        """Each plane's ``(len(row), pitch)`` totals, for centres all along a run of rows."""
        corners = [self._lines(step, row) for step in self._corners(height, width)]
        return (_box(table.__getitem__, corners).reshape(len(row), -1) for table in self.tables)

    def strips(self, width: int, out: Array) -> None:
        """Fill ``(planes, rows, pitch)`` with totals over this width, and all rows down to here."""
        right, left, _, _ = (
            self._lines(step, range(self.rows)) for step in self._corners(1, width)
        )
        for table, strip in zip(self.tables, out, strict=True):
            np.subtract(table[right], table[left], out=strip.ravel())

    def at(self, row: Array, col: Array, height: Sides, width: Sides) -> Iterator[Array]:
        """Each plane's totals over windows with these centres and sides, broadcast together."""
        centre = self.origin + row * np.intp(self.pitch) + col
        corners = [centre + step for step in self._corners(height, width)]
        # No index wraps; NumPy just checks bounds fastest in this mode.
        return (_box(partial(table.take, mode="wrap"), corners) for table in self.tables)

    def _integrate(self, plane: Array) -> Array:
        pitch, (rows, cols) = self.pitch, plane.shape
        table = np.zeros(self.size * (1 + self.diagonal), plane.dtype)
        sums = table[self.origin : self.size]
        sums[: rows * pitch].reshape(rows, pitch)[:, :cols] = plane
        for stride in (pitch + 1, pitch - 1) if self.diagonal else (pitch, 1):
            steps = sums[: len(sums) // stride * stride].reshape(-1, stride)
            np.cumsum(steps, 0, steps.dtype, out=steps)
        if self.diagonal:
            # Diagonal strides keep to one colour of a chequerboard, and the other is next door:
            # beside a corner that falls between pixels, and above one that falls on a pixel.
            between = table[self.size + self.origin - 1 : -1]
            np.add(table[self.origin - 1 : self.size - 1], sums, out=between)
            sums[pitch:] += sums[:-pitch]
        return table

    def _lines(self, step: int, row: range) -> slice:
        first = self.origin + step
        return slice(first + row.start * self.pitch, first + row.stop * self.pitch)

    def _corners(self, height: Sides, width: Sides) -> list[Any]:
        """Steps from a window's centre to its corners: at its ends, and just before its starts."""
        ends = [(u // 2, v // 2) for u in (height, -height) for v in (width, -width)]
        if not self.diagonal:
            return [u * self.pitch + v for u, v in ends]
        return [(u + v) // 2 * self.pitch + (u - v) // 2 + (u + v) % 2 * self.size for u, v in ends]


def _box(read: Callable[[Any], Array], corners: list[Any]) -> Array:
    total = read(corners[0]) - read(corners[1])
    total -= read(corners[2])
    total += read(corners[3])
    return total


def exact_dtype(reach: int, largest: int) -> Any:
    """The narrowest integers for ``Σ arm · value`` over a window, with values up to `largest`."""
    side = 2 * int(reach) + 1  # It holds at most side² pixels, whose arms average under side / 2.
    return next(
        t for t in (np.int16, np.int32, np.int64) if largest * side**3 < 2 * np.iinfo(t).max
    )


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
    reach : the greatest `extent` of any window that will be asked for
    """

    def __init__(self, force: Array, diagonal: bool, reach: int) -> None:
        self.force, self.diagonal, self.reach = force, diagonal, int(reach)
        # A large image goes a band at a time, unless it is so flat that margins would dwarf it.
        self._whole = force[0].size <= 8 * BAND or force.shape[1] < reach
        self._tiers: dict[int, tuple[Integrals, Array, Array]] = {}
        # Once glibc has freed one large block, it reuses freed memory instead of handing it back
        # to the system after every map, which doubles a map's time. The block is never touched.
        np.empty(30 << 20, np.uint8)

    def sums(self, height: int, width: int) -> Array:
        """The ``(rows, cols)`` sums of one window, as a view in the narrowest dtype that serves."""
        _, rows, cols = self.force.shape
        integrals, row, col = self._tier(extent(height, width, self.diagonal))
        if not self.diagonal and self._whole:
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
            margin = (reach if self.diagonal or not self._whole else 0, reach)
            integrals = force_integrals(self.force, self.diagonal, reach, margin)
            places = np.indices((integrals.rows, integrals.pitch), sparse=True)
            row, col = (axis.astype(integrals.tables[0].dtype) for axis in places)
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
