"""Turning and mirroring an image, so that a method can meet a shape at any angle."""

import math

import numpy as np
from numpy.typing import ArrayLike

from . import Array
from .grey import grey, shrink
from .trim import Ground, find_ground

SLANTS = (0, 30, 60)  # With right angles and a mirror, these give every copy.
RIM = 0.15  # The share of a disc's radius over which a photograph fades out.


def rounded(image: ArrayLike, longest: int | None = None) -> Array:
    """A square image that is plain outside its inscribed disc, so that turning it loses nothing.

    An object on a plain background is given as much more of that background as it needs. A
    photograph is made square by repeating its border, and fades out towards the disc's rim. The
    square is then shrunk to `longest`, if that is given.
    """
    levels = grey(image)
    ground = find_ground(levels)
    square = _widened(levels, ground) if ground else _faded(levels)
    return shrink(square, longest) if longest else square


def turned_copies(image: ArrayLike, longest: int | None = None) -> list[Array]:
    """The `rounded` image and its mirror image at every multiple of 30°: 24 copies.

    The first is the rounded image itself. Steps of 45° do much worse, as they keep each edge at
    the same place within the 45° orientation bins that descriptors use.
    """
    disc = rounded(image, longest)
    slanted = [_slanted(disc, slant) for slant in SLANTS]
    return [
        np.ascontiguousarray(np.rot90(face, right_angles))
        for each in slanted
        for face in (each, np.fliplr(each))
        for right_angles in range(4)
    ]


def _widened(levels: Array, ground: Ground) -> Array:
    reach = _radii(levels.shape)[~ground.covers(levels)].max()
    side = max(*levels.shape, 2 * math.ceil(reach) + 4)
    return np.pad(levels, _margins(levels.shape, side), constant_values=ground.level)


def _faded(levels: Array) -> Array:
    side = max(levels.shape)
    square = np.pad(levels, _margins(levels.shape, side), "edge")
    inset = 1 - _radii(square.shape) / (side / 2)  # 1 at the centre, and 0 on the rim.
    kept = np.clip(inset / RIM, 0, 1)
    rim = square[(kept > 0) & (kept < 1)]
    plain = np.median(rim if rim.size else square)
    return np.rint(kept * square + (1 - kept) * plain).astype(np.uint8)


def _slanted(disc: Array, degrees: float) -> Array:
    """A `rounded` image, turned anticlockwise about its centre."""
    if degrees == 0:
        return disc
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    centre, across = (len(disc) - 1) / 2, _from_centre(len(disc))
    down = across[:, None]
    # Each new pixel takes the level of the place that the turn brings to it.
    row = centre + down * cos + across * sin
    col = centre - down * sin + across * cos
    return _interpolated(disc, row, col)


def _margins(shape: tuple[int, ...], side: int) -> list[tuple[int, int]]:
    """The widths before and after each axis that centre an image in a square of this side."""
    return [((side - size) // 2, (side - size + 1) // 2) for size in shape]


def _radii(shape: tuple[int, ...]) -> Array:
    """How far each pixel lies from the image's centre."""
    return np.hypot(_from_centre(shape[0])[:, None], _from_centre(shape[1]))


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
