"""§3.3: the multi-scale torque (MST) descriptor."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..image import Array
from ..image.edges import C, edges
from .alignment import COMPASS, DIRECTIONS, LENGTH, SAMPLES, SHIFTS, break_ties, headings
from .forces import UNIT, as_force, forces
from .integral import TorqueMaps, force_integrals, recentre
from .patches import Patches, area, check_patches, extent, nearest_odd

CROWD = 2000
BORDER = 32
BLOCK = 64  # Patches sampled at once, so that their look-ups stay in cache.


def mst(
    image: ArrayLike, patches: Patches, *, align: bool = True, c: float = C, thin: bool = False
) -> Array:
    """The descriptor of each patch of an image (Xu et al. §3.3).

    `c` and `thin` go to `edges`, and the rest to `describe`.

    Returns
    -------
    (len(patches), 363) float64 array
    """
    return describe(forces(*edges(image, c=c, thin=thin)), patches, align=align)


def describe(
    force: Array, patches: Patches, *, align: bool = True, dtype: DTypeLike = np.float64
) -> Array:
    """Torque round each patch, at three scales along eight directions (clauses MST-1 to MST-6).

    Parameters
    ----------
    force : (2, rows, cols) integer array, as `forces` gives it
    patches : any patches centred in the image; their `torque` is not used
    align : shift the directions so that the first points at the centroid of the patch's edges

    Returns
    -------
    (len(patches), 363) array
        360 samples by scale, then direction, then distance; then the centre at each scale.
    """
    check_patches(patches, *as_force(force).shape[1:])
    descriptors = np.empty((len(patches), LENGTH), dtype)
    heading = headings(force, patches) if align else np.zeros(len(patches), int)
    for diagonal in (False, True):
        these = np.flatnonzero(patches.diagonal == diagonal)
        for part, torque in _sample(force, patches[these], diagonal, heading[these].clip(0), dtype):
            descriptors[these[part]] = torque
    return break_ties(descriptors, heading)


def neighbouring_sides(side: Array) -> Array:
    """``(n, 3)`` sides a scale below, at and a scale above these (clause MST-1)."""
    below = np.minimum(nearest_odd(side / 2 ** (1 / 3)), side - 2)
    above = np.maximum(nearest_odd(side * 2 ** (1 / 3)), side + 2)
    return np.column_stack([np.maximum(below, 1), side, above])


def sample_offsets(height: Array, width: Array, diagonal: bool) -> Array:
    """``(2, n, 121)`` rows and columns from each centre to its samples, itself last (MST-2)."""
    down, right = COMPASS.T
    if diagonal:
        down, right = np.sign(down + right), np.sign(down - right)
    # Samples are a sixteenth of a side apart, or about a pixel if that is more.
    u, v = (
        np.outer(np.maximum(side, 24 if diagonal else 16), np.outer(sign, range(1, SAMPLES + 1)))
        for side, sign in ((height, down), (width, right))
    )
    in_32nds = np.array([u + v, u - v] if diagonal else [2 * u, 2 * v])
    return np.pad(np.sign(in_32nds) * ((abs(in_32nds) + 16) // 32), [(0, 0), (0, 0), (0, 1)])


def _sample(
    force: Array, patches: Patches, diagonal: bool, shift: Array, dtype: DTypeLike
) -> Iterator[tuple[Array, Array]]:
    """Indices of some patches at a time, with their descriptors."""
    # Patches share a few windows, so each window's geometry is worked out once.
    key = (patches.height.astype(np.int64) << 32) + patches.width
    _, first, window, count = np.unique(key, True, True, True)
    height, width = patches.height[first].astype(int), patches.width[first].astype(int)
    offsets = sample_offsets(height, width, diagonal)
    heights, widths = neighbouring_sides(height), neighbouring_sides(width)
    reach, spread = extent(heights[:, -1], widths[:, -1], diagonal), offsets.max(axis=(0, 2))
    divisors = (2 * UNIT * area(heights, widths, diagonal)).astype(dtype)
    order = np.column_stack([SHIFTS[:, : DIRECTIONS * SAMPLES], np.full(DIRECTIONS, -1)])

    def packed(sums: Iterable[Array], divisors: Array) -> Array:
        torque = np.empty((len(part), LENGTH), dtype)
        for scale, each in enumerate(sums):
            np.divide(
                each[:, :-1],
                divisors[..., scale, None],
                out=torque[:, scale * 120 :][:, :120],
                dtype=dtype,
            )
            np.divide(each[:, -1], divisors[..., scale], out=torque[:, 360 + scale], dtype=dtype)
        return torque

    _, rows, cols = force.shape
    crowded = count * CROWD > (rows + 2 * spread) * (cols + 2 * spread)
    crowded &= spread < BORDER
    if crowded.any():
        border = spread[crowded].max()
        padded = np.pad(force, [(0, 0), (border, border), (border, border)])
        sums = cache(TorqueMaps(padded, diagonal, reach[crowded].max()).sums)
        pitch = cols + 2 * border
        centres = (patches.row + border) * pitch + patches.col + border
        for each in np.flatnonzero(crowded):
            part = np.flatnonzero(window == each)
            index = (offsets[0, each] * pitch + offsets[1, each])[order].take(shift[part], axis=0)
            index += centres[part, None]
            sides = zip(heights[each].tolist(), widths[each].tolist(), strict=True)
            yield part, packed((sums(*hw).take(index, mode="wrap") for hw in sides), divisors[each])

    rest = np.flatnonzero(~crowded[window])
    if len(rest):
        centres = np.array([patches.row, patches.col])
        room = np.minimum(centres, np.array([[rows], [cols]]) - 1 - centres)
        margin = ((offsets.max(axis=2) + reach)[:, window] - room)[:, rest].max(initial=0)
        integrals = force_integrals(force, diagonal, reach.max(), margin)
        shifted = offsets.astype(np.int32)[:, :, order]
        for start in range(0, len(rest), BLOCK):
            part = rest[start : start + BLOCK]
            which = window[part]
            row, col = centres[:, part, None].astype(np.int32) + shifted[:, which, shift[part]]
            totals = integrals.at(row, col, heights[which].T[..., None], widths[which].T[..., None])
            yield part, packed(recentre(totals, row, col), divisors[which])
