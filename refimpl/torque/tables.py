"""Integral images: the total of a plane over any window, upright or diagonal, in four look-ups."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import pairwise, product
from typing import Any, Self

import numpy as np

from ..image import Array
from .patches import Sides


class Integrals:
    """Integral images of three planes, for upright windows or for diagonal ones.

    Each plane is laid out flat, with zeros round it, so that a step along either of a window's
    axes is a fixed stride. Running sums along the two strides make the table, and a window's total
    is then four look-ups. The running sums overflow, and run on from one row into the next, but
    both effects cancel in that total, which is exact whenever it fits the planes' dtype.

    Parameters
    ----------
    planes : three (rows, cols) integer arrays
    margin : the furthest that a window will stick out of the image, in rows and in columns
    for_maps : keep each plane's values together, for `along` and `strips`, and not each pixel's
    """

    def __init__(
        self, planes: Sequence[Array], diagonal: bool, margin: Array, *, for_maps: bool = False
    ) -> None:
        self.rows, self.cols = planes[0].shape
        self.diagonal = diagonal
        self.pitch = self.cols + int(margin[1]) + 2
        self.origin = (int(margin[0]) + 3) * self.pitch
        self.size = 2 * self.origin + self.rows * self.pitch
        # NumPy gathers a pixel's four values three times as fast as three, hence a spare.
        shape = 3 if for_maps else 4, self.size * (1 + diagonal)
        self.tables = np.zeros(shape, planes[0].dtype, "C" if for_maps else "F")
        for plane, table in zip(planes, self.tables[:3], strict=True):
            lines = table[self.origin : self.origin + self.rows * self.pitch]
            lines.reshape(self.rows, self.pitch)[:, : self.cols] = plane
        for table in self.tables if for_maps else [self.tables.T]:
            self._integrate(table)

    def astype(self, dtype: Any) -> Self:
        """The same tables in narrower integers, for totals that fit those."""
        narrowed = copy(self)
        narrowed.tables = self.tables.astype(dtype, copy=False)
        return narrowed

    def corners(self, height: Sides, width: Sides) -> list[Any]:
        """The corners of a window centred on the first pixel: its ends, and before its starts."""
        ends = product((height >> 1, -height >> 1), (width >> 1, -width >> 1))
        if not self.diagonal:
            return [self.origin + u * self.pitch + v for u, v in ends]
        on_pixel, to_between = self.origin - self.pitch, self.pitch + self.size
        turned = ((u + v, u - v) for u, v in ends)  # Twice the row and twice the column.
        return [
            on_pixel + (down >> 1) * self.pitch + (right >> 1) + (down & 1) * to_between
            for down, right in turned
        ]

    def along(self, row: range, height: int, width: int) -> Iterator[Array]:
        """Each plane's ``(len(row), pitch)`` totals, for centres all along a run of rows."""
        start, stop = row.start * self.pitch, row.stop * self.pitch
        corners = [slice(step + start, step + stop) for step in self.corners(height, width)]
        return (_box(table.__getitem__, corners).reshape(len(row), -1) for table in self.tables)

    def strips(self, width: int, out: Array) -> None:
        """Fill ``(3, rows, pitch)`` with totals over this width, and all rows down to here."""
        lines = out.reshape(3, -1)
        right, left = (self.tables[:, self.origin + end // 2 :] for end in (width, -width))
        np.subtract(right[:, : lines.shape[1]], left[:, : lines.shape[1]], out=lines)

    def at(self, row: Array, col: Array, corners: Sequence[Array] | Array) -> Iterator[Array]:
        """Each plane's totals over windows with these centres and `corners`, broadcast together."""
        centre = row * np.intp(self.pitch) + col

        def read(step: Array) -> Array:
            # No index wraps; NumPy just checks bounds fastest in this mode.
            return self.tables.T.take(centre + step, axis=0, mode="wrap")

        totals = _box(read, corners)
        return (totals[..., plane].copy() for plane in range(3))

    def _integrate(self, table: Array) -> None:
        """Turn a plane, or several side by side, into its table."""
        pitch, first = self.pitch, self.origin - self.pitch
        sums = table[first : self.size]
        for stride in (pitch + 1, pitch - 1) if self.diagonal else (pitch, 1):
            _accumulate(sums, stride)
        if self.diagonal:
            # Diagonal strides keep to one colour of a chequerboard, and the other is next door:
            # beside a corner that falls between pixels, and above one that falls on a pixel.
            # The second sum is kept a row early, so that it can be made in place.
            np.add(sums[:-1], sums[1:], out=table[self.size + first : -1])
            sums[:-pitch] += sums[pitch:]


def _accumulate(table: Array, stride: int) -> None:
    """In place, add to each value all those a whole number of strides before it."""
    steps = table[: len(table) // stride * stride].reshape(len(table) // stride, -1)
    if steps[0].nbytes < 4096:
        np.cumsum(steps, 0, steps.dtype, out=steps)
    else:  # `cumsum` takes one column at a time, which is slow if each step is to a new page.
        for before, after in pairwise(steps):
            after += before


def _box(read: Callable[[Any], Array], corners: Any) -> Array:
    total = read(corners[0]) - read(corners[1])
    total -= read(corners[2])
    total += read(corners[3])
    return total


def exact_bits(bound: Any) -> Array:
    """The width of the narrowest integers that hold totals up to each bound."""
    return np.where(bound < 2**15, 16, np.where(bound < 2**31, 32, 64))


def exact_dtype(bound: Any) -> Any:
    """Integers to build tables in, for all of these bounds; NumPy sums 16 bits slowly."""
    return np.dtype(f"int{exact_bits(bound).max(initial=32)}")
