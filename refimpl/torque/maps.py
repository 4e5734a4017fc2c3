"""Eq. 7 at every pixel: whole maps of torque, for one window or for many."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, edges
from .forces import UNIT, as_force, forces
from .integral import force_planes, recentre
from .patches import Window, check_sides, extent, leverage, normalise
from .tables import Integrals, exact_bits

BAND = 1 << 16  # Pixels of a large map to work on at once, so that the terms stay in cache.
NARROW = 28  # A margin, in columns, that is enough for most windows.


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
    [(_, sums)] = torque_maps(force, [(height, width)], diagonal)
    return sums[:, : force.shape[2]].astype(np.int64)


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


def torque_maps(
    force: Array, windows: Iterable[Window], diagonal: bool
) -> Iterator[tuple[Window, Array]]:
    """Each distinct window and its `torque_sums`, sharing integral images between them.

    No upright window may reach further from its centre than the image is long that way.

    Yields
    ------
    window : after every other that fits inside it
    sums : (rows, cols or more) array in the narrowest dtype that serves; spare columns hold junk
    """
    # Once glibc has freed one large block, it reuses freed memory instead of handing it back
    # to the system after every map, which doubles a map's time. The block is never touched.
    np.empty(30 << 20, np.uint8)
    height, width = np.array(sorted(set(windows), key=itemgetter(1, 0))).T
    # Smaller windows get tables of their own, with narrower margins and integers, so faster.
    bits = exact_bits(UNIT * leverage(height, width, diagonal))
    huge = bits == 64
    wide = extent(height, width, diagonal)[1] > NARROW
    for tier in (~wide & ~huge, wide & ~huge, huge):
        if tier.any():
            yield from _from_one_table(force, height[tier], width[tier], bits[tier], diagonal)


def _from_one_table(
    force: Array, height: Array, width: Array, bits: Array, diagonal: bool
) -> Iterator[tuple[Window, Array]]:
    maps = _in_bands if force[0].size > 8 * BAND else _whole if diagonal else _by_strips
    margin = extent(height, width, diagonal).max(axis=1)
    if maps is _by_strips:
        margin[0] = 0  # Strips bring their own rows above and below.
    integrals = Integrals(
        force_planes(force, height, width, diagonal), diagonal, margin, for_maps=True
    )
    for each in np.unique(bits):
        windows = [*zip(height[bits == each].tolist(), width[bits == each].tolist(), strict=True)]
        yield from zip(windows, maps(integrals.astype(f"int{each}"), windows), strict=True)


def _whole(integrals: Integrals, windows: list[Window]) -> Iterator[Array]:
    """`recentre` at every pixel at once."""
    row, col = np.indices((integrals.rows, integrals.pitch), integrals.tables.dtype)
    for window in windows:
        yield recentre(integrals.along(range(len(row)), *window), row, col)


def _in_bands(integrals: Integrals, windows: list[Window]) -> Iterator[Array]:
    """`recentre` on a large image, a few rows at a time."""
    rows, cols, step = integrals.rows, integrals.cols, 1 + BAND // integrals.pitch
    row, col = np.indices((rows, integrals.pitch), integrals.tables.dtype, sparse=True)
    for window in windows:
        sums = np.empty((rows, cols), row.dtype)
        for band in (slice(start, start + step) for start in range(0, rows, step)):
            totals = integrals.along(range(rows)[band], *window)
            sums[band] = recentre(totals, row[band], col)[:, :cols]
        yield sums


def _by_strips(integrals: Integrals, windows: list[Window]) -> Iterator[Array]:
    """Upright `recentre`: differences along the rows for each width, then down for each height.

    A strip keeps to its column, so the term in `col` can go in between the two.
    """
    rows, pitch = integrals.rows, integrals.pitch
    row, col = np.indices((rows, pitch), integrals.tables.dtype)
    for width, same in groupby(windows, itemgetter(1)):
        heights = [height for height, _ in same]
        top = max(heights) // 2 + 1
        about_origin, by_col, by_row = strips = np.empty((3, rows + 2 * top, pitch), row.dtype)
        inside = slice(top, top + rows)
        integrals.strips(width, out=strips[:, inside])
        by_col[inside] *= col
        about_origin[inside] += by_col[inside]
        # The other two are zero above the image, and grow no more below it.
        strips[::2, :top], strips[::2, top + rows :] = 0, strips[::2, top + rows - 1, None].copy()
        for height in heights:
            end, start = (slice(top + u // 2, top + u // 2 + rows) for u in (height, -height))
            sums = by_row[end] - by_row[start]
            sums *= row
            sums += about_origin[end]
            sums -= about_origin[start]
            yield sums
