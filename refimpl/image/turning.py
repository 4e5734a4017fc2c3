"""Turning and mirroring an image, so that a method can meet a shape at any angle."""

import math

import numpy as np
from numpy.typing import ArrayLike

from . import Array
from .grey import grey


def turned(image: ArrayLike, degrees: float) -> Array:
    """An image turned anticlockwise about its centre, in a frame just large enough to hold it.

    The frame's new corners take the median level of the image's border, so that a plain background
    stays plain. Right angles move pixels and change none.

    Returns
    -------
    (rows, cols) uint8 array
    """
    if not math.isfinite(degrees):
        raise ValueError(f"an angle is a finite number of degrees, not {degrees}")
    right_angles, rest = divmod(float(degrees), 90)
    levels = np.ascontiguousarray(np.rot90(grey(image), int(right_angles)))
    if rest == 0:
        return levels
    cos, sin = math.cos(math.radians(rest)), math.sin(math.radians(rest))
    rows, cols = levels.shape
    down = _from_centre(math.ceil(rows * cos + cols * sin))[:, None]
    across = _from_centre(math.ceil(rows * sin + cols * cos))
    # Each new pixel takes the level of the place that the turn brings to it.
    row = (rows - 1) / 2 + down * cos + across * sin
    col = (cols - 1) / 2 - down * sin + across * cos
    return _interpolated(levels, row, col)


def turned_copies(image: ArrayLike) -> list[Array]:
    """Sixteen copies: at every multiple of 45°, as it is and mirrored. The first is the image."""
    return [
        np.ascontiguousarray(np.rot90(side, right_angles))
        for slanted in (turned(image, 0), turned(image, 45))
        for side in (slanted, np.fliplr(slanted))
        for right_angles in range(4)
    ]


def _from_centre(count: int) -> Array:
    """How far each of a line of pixels lies from the line's middle."""
    return np.arange(count, dtype=np.float32) - (count - 1) / 2


def _interpolated(levels: Array, row: Array, col: Array) -> Array:
    """Bilinear levels at fractional places; beyond the image, the median of its border."""
    border = np.concatenate([levels[0], levels[-1], levels[:, 0], levels[:, -1]])
    framed = np.pad(levels, (1, 2), constant_values=int(np.median(border)))
    below, top = np.modf(np.clip(row + 1, 0, levels.shape[0] + 1))
    beyond, left = np.modf(np.clip(col + 1, 0, levels.shape[1] + 1))
    top, left = top.astype(np.intp), left.astype(np.intp)
    upper = (1 - beyond) * framed[top, left] + beyond * framed[top, left + 1]
    lower = (1 - beyond) * framed[top + 1, left] + beyond * framed[top + 1, left + 1]
    return np.rint((1 - below) * upper + below * lower).astype(np.uint8)
