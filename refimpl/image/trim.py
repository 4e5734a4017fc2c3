"""Trimming a picture to the object in it, so that its place and its frame do not matter.

The *border* of an image is its outermost pixels. The *ground* is the plain background, where the
border shows one, and the *object* is whatever differs from the ground.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..kernels.resampling import area_totals
from . import Array
from .grey import grey, means, shrink, shrunk_shape

Box = tuple[slice, slice]


class Ground(NamedTuple):
    """A plain background: its level, and how far from that level a pixel of it may stray."""

    level: int
    tolerance: int

    def covers(self, levels: Array) -> Array:
        """The mask of the levels that belong to this ground."""
        return (levels >= self.level - self.tolerance) & (levels <= self.level + self.tolerance)


def trim(image: ArrayLike, longest: int = 300) -> Array:
    """The object on a plain background, shrunk and given a margin (clauses TRIM-1 to TRIM-7).

    The result is the same wherever the object lies, in a frame of any size. A picture with no
    plain background, such as an ordinary photograph, is only shrunk.

    Returns
    -------
    (rows, cols) uint8 array with no side above `longest`
    """
    levels = grey(image)
    # Shrinking can fade an object's tip or smooth a background, which leaves more to trim (TRIM-7).
    while not np.array_equal(levels, trimmed := _trim_once(levels, int(longest))):
        levels = trimmed
    return levels


def find_ground(image: Array) -> Ground | None:
    """The plain background that the border shows, if it shows one (clauses TRIM-1 to TRIM-3)."""
    top, bottom, left, right = rims = _rims(image)
    border = np.concatenate(rims)
    level = _median(np.array([top[0], top[-1], bottom[0], bottom[-1], _median(border)]))
    contrast = _contrast(image, level)
    before = np.concatenate([part for rim in rims for part in (rim[:1], rim[:-1])])
    grain = _median(abs(border - before))  # Each rim's first pixel has only itself before it.
    ground = Ground(level, max(contrast // 16, 6 * grain))
    if 3 * ground.tolerance >= contrast:
        return None
    between_bars = any(
        ground.covers(np.hstack(pair)).all() for pair in [(top, bottom), (left, right)]
    )
    of_silhouette = abs(border - level) >= contrast - ground.tolerance
    touched = (ground.covers(border) | of_silhouette).mean() >= 7 / 8
    return ground if between_bars or touched else None


def object_box(image: Array, ground: Ground) -> Box:
    """The smallest box that holds every pixel which the ground does not cover (clause TRIM-4)."""

    def span(axis: int) -> slice:
        plain = ground.covers(image.min(axis)) & ground.covers(image.max(axis))
        occupied = np.flatnonzero(~plain)
        return slice(occupied[0], occupied[-1] + 1)

    return span(1), span(0)


def is_photograph(inside: Array, level: int) -> bool:
    """Whether an object on a ground of this level is a picture in its own right (clause TRIM-5).

    It fills its box, and has more than one tone. The less it fills the box, the more varied it must
    be, since the soft edges of a mere shape have other tones too.
    """
    ground = Ground(level, _contrast(inside, level) // 16)
    unfilled = ground.covers(np.concatenate(_rims(inside))).mean()
    if unfilled >= 1 / 4 or (body := _body(inside, ground)).size == 0:
        return False
    other_tones = (abs(body - _median(body)) > 2 * ground.tolerance).mean()
    return bool(other_tones > (1 / 32 if unfilled < 1 / 8 else 1 / 4))


def margin(side: int) -> int:
    """The width of ground to leave round an object whose longer side is `side` (clause TRIM-6)."""
    return 2 + side // 16


def _trim_once(image: Array, longest: int) -> Array:
    ground = find_ground(image)
    if ground is None:
        return shrink(image, longest)
    inside = image[object_box(image, ground)]
    room = longest - 2 * margin(longest)
    if room < 1 or is_photograph(inside, ground.level):
        return shrink(inside, longest)
    totals = area_totals(inside, *shrunk_shape(inside, room))
    totals = np.pad(totals, margin(max(totals.shape)), constant_values=ground.level * inside.size)
    return means(totals, inside)


def _body(inside: Array, ground: Ground) -> Array:
    """An object's levels, without those by its box or beside the ground, where edges blend."""
    plain = np.pad(ground.covers(inside), 1)
    above, below, left, right = plain[:-2, 1:-1], plain[2:, 1:-1], plain[1:-1, :-2], plain[1:-1, 2:]
    edge = plain[1:-1, 1:-1] | above | below | left | right
    rows, cols = (math.ceil(side / 16) for side in inside.shape)
    core = np.s_[rows:-rows, cols:-cols]
    return inside[core][~edge[core]].astype(int)


def _contrast(image: Array, level: int) -> int:
    return max(int(image.max()) - level, level - int(image.min()))


def _rims(image: Array) -> list[Array]:
    return [rim.astype(int) for rim in (image[0], image[-1], image[:, 0], image[:, -1])]


def _median(values: Array) -> int:
    """The middle value, or the greater of the two in the middle."""
    return int(np.partition(values, len(values) // 2)[len(values) // 2])
