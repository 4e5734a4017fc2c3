"""``fixed + row · per_row + col · per_col`` at every pixel, where each is a plane's box total.

A *band* of rows is worked on as one flat run, straight through the margins between its rows, and is
cropped after.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from . import Array
from .integrals import Layout
from .maps import Map
from .scratch import scratch
from .windows import Window

BAND = 1 << 16  # Pixels of a large map worked on at once, so that the terms stay in cache.


class Sweep(ABC):
    """Makes maps from those three planes' `tables`, which it may overwrite."""

    def __init__(self, layout: Layout, tables: Array) -> None:
        self.layout, self.tables = layout, tables
        large = layout.rows * layout.pitch > 2 * BAND
        self.step = min(layout.rows, 1 + BAND // layout.pitch) if large else layout.rows
        self.room = scratch(4, (self.step + 2) * layout.pitch, tables.dtype)
        col = np.arange(layout.pitch) - layout.border
        self.room[0].reshape(-1, layout.pitch)[:] = col.astype(tables.dtype)

    def maps(self, windows: list[Window]) -> list[Map]:
        """The map of each of these windows, which have one height."""
        rows, cols, pitch = self.layout.rows, self.layout.cols, self.layout.pitch
        results = [Map(rows, cols, self.tables.dtype) for _ in windows]
        for top in range(0, rows, self.step):
            bands = self._bands(windows, top, min(self.step, rows - top) * pitch)
            for result, band in zip(results, bands, strict=True):
                result.values[top : top + self.step] = band.reshape(-1, pitch)[:, :cols]
        return results

    @abstractmethod
    def _bands(self, windows: list[Window], top: int, count: int) -> Iterator[Array]:
        """Each window's `count` cells from the start of row `top`, until the next is asked for."""


class DiagonalSweep(Sweep):
    """Four look-ups in each table."""

    def __init__(self, layout: Layout, tables: Array) -> None:
        super().__init__(layout, tables)
        row = np.arange(self.step + 2) - layout.border
        self.room[1].reshape(-1, layout.pitch)[:] = row.astype(tables.dtype)[:, None]

    def _bands(self, windows: list[Window], top: int, count: int) -> Iterator[Array]:
        col, row, band, term = self.room[:, :count]
        fixed, per_row, per_col = self.tables[:, top * self.layout.pitch :]
        for window in windows:
            a, b, c, d = (slice(at, at + count) for at in self.layout.corners(window))
            for table, total in (per_row, band), (per_col, term):
                np.subtract(table[a], table[b], out=total)
                total -= table[c]
                total += table[d]
            band *= row + np.array(top).astype(row.dtype) if top else row
            term *= col
            band += term
            band += fixed[a]
            band -= fixed[b]
            band -= fixed[c]
            band += fixed[d]
            yield band


class UprightSweep(Sweep):
    """Differences down the columns, which windows of one height share, and then along the rows.

    The first table becomes `own`: ``fixed + row · per_row``, with each cell's own row. A corner is
    a set number of rows from the window's centre, and that many times `per_row` makes up the rest.
    """

    def __init__(self, layout: Layout, tables: Array) -> None:
        super().__init__(layout, tables)
        own, per_row, _ = tables.reshape(3, -1, layout.pitch)
        row = np.arange(len(own)) - layout.origin // layout.pitch - layout.border
        spare = per_row * row.astype(tables.dtype)[:, None]
        own += spare
        # Running sums go on from one row into the next, and must not take its factor with them.
        own[1:] -= np.cumsum(per_row[:-1, -1:], axis=0, dtype=tables.dtype)
        self.own_of_next_row = np.add(own, per_row, out=spare).ravel()

    def _bands(self, windows: list[Window], top: int, count: int) -> Iterator[Array]:
        own, per_row, per_col = self.tables
        widest = max(windows)
        a, b, _, d = (top * self.layout.pitch + at for at in self.layout.corners(widest))
        below, above = slice(b, a + count), slice(d, d + a - b + count)
        levered, strips = self.room[1:3, : a - b + count]
        np.add(per_row[below], per_row[above], out=levered)
        levered *= np.array(-(widest.height // 2)).astype(levered.dtype)
        levered += own[below]
        levered -= self.own_of_next_row[above]
        np.subtract(per_col[below], per_col[above], out=strips)
        col, band = self.room[::3, :count]
        for window in windows:
            inset = (widest.width - window.width) // 2
            left, right = (slice(at, at + count) for at in (inset, inset + window.width))
            np.subtract(strips[right], strips[left], out=band)
            band *= col
            band += levered[right]
            band -= levered[left]
            yield band
