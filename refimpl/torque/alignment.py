"""Turning an MST descriptor to face its patch's edges, by a circular shift (Xu et al. §3.3).

A shift by two directions is a quarter turn exactly. A shift by one is only roughly an eighth of a
turn, as the oblique rays are longer and the windows do not turn.
"""

import numpy as np

from ..image import Array
from ..kernels.batches import batches, roll_each
from ..kernels.boxes import box_totals_at
from ..kernels.pixels import pixel_coordinates
from ..kernels.windows import Pair, Window
from .checks import as_patches
from .forces import as_force
from .patches import Patches
from .sampling import COMPASS, DIRECTIONS, LENGTH, SAMPLES, rays_of

NO_HEADING = -1


def aligned(force: Array, patches: Patches, descriptors: Array, *, in_place: bool = False) -> Array:
    """Unaligned ``(n, 363)`` descriptors, each shifted to its patch's heading (MST-4 to MST-6)."""
    force, descriptors = as_force(force), np.asarray(descriptors)
    heading = headings(force, as_patches(patches, *force.shape[1:]))
    if descriptors.shape != (len(patches), LENGTH):
        raise ValueError(f"give {LENGTH} values for each patch, not {descriptors.shape}")
    [symmetric] = np.nonzero(heading == NO_HEADING)
    for batch in batches(len(symmetric), LENGTH):  # All of them, a few at a time.
        heading[symmetric[batch]] = greatest_shift(descriptors[symmetric[batch]])
    turned = descriptors if in_place else descriptors.copy()
    shift(turned, heading)
    return turned


def headings(force: Array, patches: Patches) -> Array:
    """The direction from each patch's centre to the centroid of its edges (clause MST-4).

    It is the nearest of `COMPASS` as seen on the screen, even for an oblong, whose oblique rays are
    not at 45°. That is our reading of the paper's "closest in direction". Each edge pixel counts
    once, whatever its force.
    """
    edge = (force[0] != 0) | (force[1] != 0)
    row, col = pixel_coordinates(edge.shape)
    planes = edge, edge * row, edge * col
    heading = np.zeros(len(patches), int)
    for diagonal in np.unique(patches.diagonal).tolist():
        these = patches[patches.diagonal == diagonal]
        window, centre = Window(these.height, these.width, diagonal), (these.row, these.col)
        down, right = box_totals_at(planes, window, centre, towards_centroid, at_most=1)
        heading[patches.diagonal == diagonal] = nearest_direction(down, right)
    return heading


def towards_centroid(centre: Pair, count: Array, row_total: Array, col_total: Array) -> Pair:
    """``Σ (p − c)`` over a window's edge pixels, from their count and their coordinates' totals."""
    return row_total - count * centre[0], col_total - count * centre[1]


def nearest_direction(down: Array, right: Array) -> Array:
    """The number in `COMPASS` of the direction nearest each vector's; `NO_HEADING` for zero."""
    tangent = np.sqrt(2) - 1  # Of 22.5°, half way between two directions. No integers tie on it.
    down, right = (
        np.sign(down) * (abs(down) > tangent * abs(right)),
        np.sign(right) * (abs(right) > tangent * abs(down)),
    )
    matches = (COMPASS[:, :1] == down) & (COMPASS[:, 1:] == right)
    return np.where(matches.any(axis=0), matches.argmax(axis=0), NO_HEADING)


def shift(descriptors: Array, direction: Array) -> None:
    """In place, shift each descriptor's rays round so that its `direction` is first (MST-5)."""
    # As ``np.roll`` along the last axis, on which each ray takes `SAMPLES` places.
    roll_each(rays_of(descriptors), -SAMPLES * direction)


def greatest_shift(descriptors: Array) -> Array:
    """The shift that makes each descriptor greatest, comparing from its first value (MST-6).

    This is ours: the paper does not say how to turn a patch whose edges' centroid is its centre.
    """
    each, directions = np.arange(len(descriptors)), np.arange(DIRECTIONS)
    shifts = np.repeat(descriptors, DIRECTIONS, axis=0)
    shift(shifts, np.tile(directions, len(descriptors)))
    shifts = shifts.reshape(len(descriptors), DIRECTIONS, LENGTH)
    best = np.zeros(len(descriptors), int)
    for direction in directions[1:]:
        leader, rival = shifts[each, best], shifts[:, direction]
        first_difference = (rival != leader).argmax(axis=1)
        best[rival[each, first_difference] > leader[each, first_difference]] = direction
    return best
