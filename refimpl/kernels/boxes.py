"""Totals of a few integer planes over windows, in constant time each, from integral images.

A `formula` is handed ``(centre, *totals)``, in integers that wrap round. Its result is exact if it
is a first moment: a sum over the window's pixels of terms no greater than `at_most` times their
``|Δrow| + |Δcol|`` from the centre. Outside the image, every plane is zero.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from . import Array
from .integrals import Layout, exact_bits, exact_dtype
from .maps import Map, Maps
from .windows import Pair, Window, leverage, overhang, reach

Formula = Callable[..., Any]

BAND = 1 << 16  # Pixels of a large map worked on at once, so that the terms stay in cache.
NARROW = 28  # Most windows reach no more columns than this, and so get tables with little margin.


def box_totals_at(
    planes: Sequence[Array], window: Window, centre: Pair, formula: Formula, *, at_most: int
) -> Any:
    """A formula of the planes' totals over ``(n,)`` windows with these centres."""
    shape, dtype = planes[0].shape, exact_dtype(at_most * leverage(window))
    layout = Layout(shape, overhang(shape, window, centre), window.diagonal)
    tables = layout.tables(planes, dtype, interleaved=True)
    cells = centre[0] * layout.pitch + centre[1]
    a, b, c, d = (tables.take(cells + corner, axis=0) for corner in layout.corners(window))
    totals = (a - b - c + d).T[: len(planes)]
    return formula((centre[0].astype(dtype), centre[1].astype(dtype)), *totals)


class BoxMaps:
    """A formula of the planes' totals over a window, centred at every pixel.

    `windows` lists each time that one will be asked for; all are upright or all diagonal. The
    formula may only scale and subtract totals, using each once. The maps go on for `border` pixels
    round the image.
    """

    def __init__(
        self,
        planes: Sequence[Array],
        windows: Iterable[Window],
        formula: Formula,
        *,
        at_most: int,
        border: int = 0,
    ) -> None:
        self._formula, self._uses = formula, Counter(windows)
        self._kept: dict[Window, Map] = {}
        self._tables = _tables_for(planes, at_most, list(self._uses), border)

    def everywhere(self, window: Window) -> Map:
        """One window's map, which is worked out once however many times it is listed."""
        if window not in self._kept:
            self._kept[window] = self._tables[window].everywhere(window, self._formula)
        self._uses[window] -= 1
        return self._kept[window] if self._uses[window] > 0 else self._kept.pop(window)

    def stack(self, windows: Iterable[Window]) -> Maps:
        """The maps of several windows, in order."""
        return Maps(map(self.everywhere, windows))


def _tables_for(
    planes: Sequence[Array], at_most: int, windows: list[Window], border: int
) -> dict[Window, "_Tables"]:
    """Each window's tables: with a narrow margin or a wide one, in the narrowest exact integers."""
    heights, widths, _ = np.transpose(windows)
    every = Window(heights, widths, windows[0].diagonal)
    bits, reaches = exact_bits(at_most * leverage(every)), np.array(reach(every))
    wide = reaches[1] > NARROW
    planes = [np.pad(plane, border) for plane in planes] if border else planes
    found: dict[Window, _Tables] = {}
    for alike in filter(np.any, (wide, ~wide)):
        layout = Layout(planes[0].shape, tuple(reaches[:, alike].max(axis=1)), every.diagonal)
        widest = layout.tables(planes, f"int{bits[alike].max(initial=32)}", interleaved=False)
        for width in set(bits[alike].tolist()):  # Totals are exact modulo any width.
            tables = _Tables(layout, widest.astype(f"int{width}", copy=False), border)
            found |= {windows[i]: tables for i in np.flatnonzero(alike & (bits == width))}
    return found


class _Tables:
    """Integral images in one dtype, and the coordinates of the first band of their pixels."""

    def __init__(self, layout: Layout, tables: Array, border: int) -> None:
        self.layout, self.tables = layout, tables
        large = layout.rows * layout.pitch > 2 * BAND
        self.step = min(layout.rows, 1 + BAND // layout.pitch) if large else layout.rows
        row, col = (np.arange(-border, n - border) for n in (self.step, layout.pitch))
        self.row = np.repeat(row.astype(tables.dtype), layout.pitch)
        self.col = np.tile(col.astype(tables.dtype), self.step)

    def everywhere(self, window: Window, formula: Formula) -> Map:
        """A band runs straight through the margins between its rows, and is cropped after."""
        rows, cols, pitch = self.layout.rows, self.layout.cols, self.layout.pitch
        result, corners = Map(rows, cols, self.tables.dtype), self.layout.corners(window)
        for top in range(0, rows, self.step):
            count = min(self.step, rows - top) * pitch
            row, col = self.row[:count], self.col[:count]
            if top:
                row = row + np.array(top).astype(row.dtype)
            totals = (_run_of_totals(table[top * pitch :], corners, count) for table in self.tables)
            band = formula((row, col), *map(_Spent, totals)).values
            result.values[top : top + self.step] = band.reshape(-1, pitch)[:, :cols]
        return result


class _Spent:
    """An array that will not be needed again, so that arithmetic on it can be done in place."""

    __array_ufunc__ = None  # NumPy then leaves `array * spent` to `__rmul__`.

    def __init__(self, values: Array) -> None:
        self.values = values

    def __rmul__(self, factor: Array) -> "_Spent":
        self.values *= factor
        return self

    def __sub__(self, other: "_Spent") -> "_Spent":
        self.values -= other.values
        return self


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
