"""Integral images, laid out flat, for upright windows or for diagonal ones.

Each plane has zeros round it, so that a step along either of a window's axes is a fixed stride.
Running sums along the two strides make the table, and a window's total is then four look-ups. The
running sums overflow, and run on from one row into the next, but both effects cancel in that total.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from . import Array
from .windows import Pair, Window, check_margin

PAGE = 4096  # Bytes.


class Layout:
    """Where each pixel lies in a flat table, for windows that overhang the image by `margin`.

    With a `border`, the image is first given that many zeros all round.
    """

    def __init__(
        self, shape: tuple[int, ...], margin: Pair, diagonal: bool, border: int = 0
    ) -> None:
        self.rows, self.cols = (side + 2 * border for side in shape)
        check_margin((self.rows, self.cols), margin)
        self.border = border
        self.diagonal = diagonal
        self.pitch = self.cols + int(margin[1]) + 2
        self.origin = (int(margin[0]) + 3) * self.pitch
        self.size = 2 * self.origin + self.rows * self.pitch

    def corners(self, window: Window) -> list[Any]:
        """Where to look up a window centred on the first pixel: its total is ``a − b − c + d``."""
        u_ends = window.height >> 1, -window.height >> 1  # Its last step, and one before its first.
        v_ends = window.width >> 1, -window.width >> 1
        if not self.diagonal:
            starts = [self.origin + u * self.pitch for u in u_ends]
            return [start + v for start in starts for v in v_ends]
        return [self._diagonal_corner(u, v) for u in u_ends for v in v_ends]

    def _diagonal_corner(self, u: Any, v: Any) -> Any:
        twice_row = u + v
        row = twice_row >> 1
        on_pixel = row * (self.pitch + 1) - v + (self.origin - self.pitch)
        return on_pixel + (twice_row & 1) * (self.pitch + self.size)

    def tables(self, planes: Sequence[Array], dtype: Any, *, interleaved: bool) -> Array:
        """``(planes, cells)`` tables, or ``(cells, 4)`` with each cell's values side by side."""
        cells = self.size * (2 if self.diagonal else 1)
        # NumPy gathers four values three times as fast as three, hence a spare.
        tables = np.zeros((cells, 4) if interleaved else (len(planes), cells), dtype)
        for plane, table in zip(planes, tables.T if interleaved else tables, strict=False):
            lines = table[self.origin + self.border * (self.pitch + 1) :]
            rows, cols = plane.shape
            lines[: rows * self.pitch].reshape(rows, self.pitch)[:, :cols] = plane
        for table in [tables] if interleaved else tables:
            self._integrate(table)
        return tables

    def _integrate(self, table: Array) -> None:
        pitch, first = self.pitch, self.origin - self.pitch
        if not self.diagonal:
            end = self.size - self.origin  # Only zeros follow.
            _accumulate(table[first:end], 1)
            below = table[end:].reshape(-1, pitch, *table.shape[1:])
            below[:] = table[end - 1 : end].repeat(pitch, axis=0)
            _accumulate(table[first:], pitch)
            return
        sums = table[first : self.size]
        _accumulate(sums, pitch + 1)
        _accumulate(sums, pitch - 1)
        # Diagonal strides keep to one colour of a chequerboard, and the other is next door:
        # beside a corner that falls between pixels, and above one that falls on a pixel.
        # The second sum is kept a row early, so that it can be made in place.
        np.add(sums[:-1], sums[1:], out=table[self.size + first : -1])
        sums[:-pitch] += sums[pitch:]


def exact_bits(bounds: Array) -> Array:
    """The width of the narrowest integers that hold numbers up to each bound."""
    return np.where(bounds < 2**15, 16, np.where(bounds < 2**31, 32, 64))


def exact_dtype(bounds: Array) -> str:
    """Integers to build tables in, for all of these bounds; NumPy sums 16 bits slowly."""
    return f"int{exact_bits(bounds).max(initial=32)}"


def _accumulate(table: Array, stride: int) -> None:
    """In place, add to each value all those a whole number of strides before it."""
    steps = table[: len(table) // stride * stride].reshape(len(table) // stride, -1)
    if steps[0].nbytes < PAGE // 2:
        np.cumsum(steps, 0, steps.dtype, out=steps)
    else:  # `cumsum` takes one column at a time, which is slow if the steps are far apart.
        for before, after in pairwise(steps):
            after += before
