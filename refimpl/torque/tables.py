"""Integral images: the total of a plane over any window, upright or diagonal, in four look-ups."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..image import Array
from .patches import Sides

Margin = tuple[int, int]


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
        self.tables = np.zeros((len(planes), self.size * (1 + diagonal)), planes[0].dtype)
        for plane, table in zip(planes, self.tables, strict=True):
            self._integrate(plane, table)

    def along(self, row: range, height: int, width: int) -> Iterator[Array]:
        """Each plane's ``(len(row), pitch)`` totals, for centres all along a run of rows."""
        corners = [self._lines(step, row) for step in self._corners(height, width)]
        return (_box(table.__getitem__, corners).reshape(len(row), -1) for table in self.tables)

    def strips(self, width: int, out: Array) -> None:
        """Fill ``(planes, rows, pitch)`` with totals over this width, and all rows down to here."""
        right, left = (self._lines(end // 2, range(self.rows)) for end in (width, -width))
        np.subtract(self.tables[:, right], self.tables[:, left], out=out.reshape(len(out), -1))

    def at(self, row: Array, col: Array, height: Sides, width: Sides) -> Iterator[Array]:
        """Each plane's totals over windows with these centres and sides, broadcast together."""
        centre = self.origin + row * np.intp(self.pitch) + col
        corners = [centre + step for step in self._corners(height, width)]
        # No index wraps; NumPy just checks bounds fastest in this mode.
        return (_box(partial(table.take, mode="wrap"), corners) for table in self.tables)

    def _integrate(self, plane: Array, table: Array) -> None:
        pitch, (rows, cols) = self.pitch, plane.shape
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
