"""Masks of plain shapes, for tests, golden vectors and the demo.

Integer arguments give exact masks, the same on every machine. Paint one with ``image[mask] = 200``.
"""

from collections.abc import Sequence

import numpy as np

from . import Array

Shape = tuple[int, int]
Point = tuple[float, float]


def rectangle(shape: Shape, corner: Point, height: float, width: float) -> Array:
    """The ``height × width`` pixels whose top left one is `corner`."""
    row, col = _offsets(shape, corner)
    return (row >= 0) & (row < height) & (col >= 0) & (col < width)


def disc(shape: Shape, centre: Point, radius: float) -> Array:
    """The pixels no further than `radius` from `centre`."""
    row, col = _offsets(shape, centre)
    return row**2 + col**2 <= radius**2


def polygon(shape: Shape, vertices: Sequence[Point]) -> Array:
    """The pixels inside a closed outline, by the even-odd rule."""
    inside = np.zeros(shape, bool)
    for start, end in zip(vertices, [*vertices[1:], vertices[0]], strict=True):
        top, bottom = (start, end) if start[0] < end[0] else (end, start)
        row, col = _offsets(shape, top)
        down, right = bottom[0] - top[0], bottom[1] - top[1]
        inside ^= (row >= 0) & (row < down) & (col * down < row * right)
    return inside


def noise(shape: Sequence[int], salt: int, top: int) -> Array:
    """Scattered integers in ``0..top``, from a hash of each one's place: no generator's stream."""
    mixed = np.arange(np.prod(shape), dtype=np.uint32) + np.uint32(salt * 0x9E3779B9 % 2**32)
    for factor in (0x7FEB352D, 0x846CA68B):
        mixed = (mixed ^ mixed >> 15) * np.uint32(factor)
    return (mixed >> 12).astype(np.int64).reshape(shape) % (top + 1)


def _offsets(shape: Shape, origin: Point) -> tuple[Array, Array]:
    return np.arange(shape[0])[:, None] - origin[0], np.arange(shape[1]) - origin[1]
