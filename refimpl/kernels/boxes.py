"""Totals of a few integer planes over windows, in constant time each, from integral images.

A `formula` is handed ``(centre, *totals)``, in integers that wrap round. Its result is exact if it
is a first moment: no more than `strength` for each row and column between each of the window's
pixels and the centre. Outside the image, every plane is zero.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from . import Array
from .integrals import Layout, exact_dtype
from .windows import Pair, Window, leverage, overhang, reach

Formula = Callable[..., Any]

BAND = 1 << 17  # Pixels worked on at once, so that the formula's terms stay in cache.
NARROW = 28  # Most windows reach no more columns than this, and so get tables with little margin.


def box_totals_at(
    planes: Sequence[Array], strength: int, window: Window, centre: Pair, formula: Formula
) -> Any:
    """A formula of the planes' totals over ``(n,)`` windows with these centres."""
    shape, dtype = planes[0].shape, exact_dtype(strength * leverage(window), least=32)
    layout = Layout(shape, overhang(shape, window, centre), window.diagonal)
    tables = layout.tables(planes, dtype, interleaved=True)
    cells = centre[0] * layout.pitch + centre[1]
    a, b, c, d = (tables.take(cells + corner, axis=0) for corner in layout.corners(window))
    totals = (a - b - c + d).T[: len(planes)]
    return formula((centre[0].astype(dtype), centre[1].astype(dtype)), *totals)


class BoxMaps:
    """A formula of the planes' totals over a window, centred at every pixel.

    `windows` are all those that will be asked for, and are all upright or all diagonal. The maps
    go on for `border` pixels round the image.
    """

    def __init__(
        self, planes: Sequence[Array], strength: int, windows: Iterable[Window], border: int = 0
    ) -> None:
        windows = list(windows)
        heights, widths, _ = np.transpose(windows)
        every = Window(heights, widths, windows[0].diagonal)
        bounds, reaches = strength * leverage(every), np.array(reach(every))
        wide = reaches[1] > NARROW
        planes = [np.pad(plane, border) for plane in planes] if border else planes
        self._tables: dict[Window, _Tables] = {}
        for alike in filter(np.any, (wide, ~wide)):
            layout = Layout(planes[0].shape, tuple(reaches[:, alike].max(axis=1)), every.diagonal)
            widest = layout.tables(planes, exact_dtype(bounds[alike], least=32), interleaved=False)
            # Totals are exact modulo any width, so each window gets the narrowest that serves it.
            dtypes = {windows[i]: exact_dtype(bounds[i], least=16) for i in np.flatnonzero(alike)}
            by_dtype = {
                dtype: _Tables(layout, widest.astype(dtype, copy=False), border)
                for dtype in set(dtypes.values())
            }
            self._tables |= {window: by_dtype[dtype] for window, dtype in dtypes.items()}

    def everywhere(self, window: Window, formula: Formula) -> Array:
        """The ``(rows, cols)`` results for one window."""
        return self._tables[window].everywhere(window, formula)


class _Tables:
    """Integral images in one dtype, and the coordinates of the first band of their pixels."""

    def __init__(self, layout: Layout, tables: Array, border: int) -> None:
        self.layout, self.tables = layout, tables
        self.step = min(layout.rows, 1 + BAND // layout.pitch)
        row, col = (np.arange(-border, n - border) for n in (self.step, layout.pitch))
        self.row = np.repeat(row.astype(tables.dtype), layout.pitch)
        self.col = np.tile(col.astype(tables.dtype), self.step)

    def everywhere(self, window: Window, formula: Formula) -> Array:
        rows, cols = self.layout.rows, self.layout.cols
        if rows == self.step:
            return self._band(window, formula, 0)
        results = np.empty((rows, cols), self.tables.dtype)
        for top in range(0, rows, self.step):
            results[top : top + self.step] = self._band(window, formula, top)
        return results

    def _band(self, window: Window, formula: Formula, top: int) -> Array:
        """A band runs straight through the margins between its rows, and is cropped after."""
        pitch = self.layout.pitch
        count = min(self.step, self.layout.rows - top) * pitch
        corners = [top * pitch + corner for corner in self.layout.corners(window)]
        totals = [_run_of_totals(table, corners, count) for table in self.tables]
        row = self.row[:count] + np.array(top).astype(self.row.dtype) if top else self.row[:count]
        return formula((row, self.col[:count]), *totals).reshape(-1, pitch)[:, : self.layout.cols]


def _run_of_totals(table: Array, corners: list[int], count: int) -> Array:
    """``a − b − c + d`` for `count` cells in a row."""
    a, b, c, d = corners
    apart = a - c
    if apart == b - d and 0 < apart < count:  # Then ``c − d`` is ``a − b``, from a little earlier.
        strips = table[c : a + count] - table[d : b + count]
        return strips[apart:] - strips[:count]
    totals = table[a : a + count] - table[b : b + count]
    totals -= table[c : c + count]
    totals += table[d : d + count]
    return totals
