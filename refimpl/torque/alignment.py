"""The layout of an MST descriptor, and turning it to face its patch's edges (Xu et al. §3.3)."""

import numpy as np

from ..image import Array
from .forces import as_force
from .patches import Patches, as_patches, extent, leverage
from .tables import Integrals, exact_dtype

SCALES, DIRECTIONS, SAMPLES = 3, 8, 15
LENGTH = SCALES * DIRECTIONS * SAMPLES + SCALES
# (row, col) of each direction, anticlockwise from the right.
COMPASS = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])
_RAYS = np.arange(LENGTH - SCALES).reshape(SCALES, DIRECTIONS, SAMPLES)
# descriptor[SHIFTS[d]] is the descriptor with direction d first.
SHIFTS = np.array(
    [[*np.roll(_RAYS, -d, axis=1).flat, *range(_RAYS.size, LENGTH)] for d in range(DIRECTIONS)]
)


def aligned(force: Array, patches: Patches, descriptors: Array) -> Array:
    """Upright ``(n, 363)`` descriptors, each shifted to its patch's heading (MST-4 to MST-6)."""
    heading = headings(force, as_patches(patches, *as_force(force).shape[1:]))
    return break_ties(np.take_along_axis(descriptors, SHIFTS[heading], axis=1), heading)


def headings(force: Array, patches: Patches) -> Array:
    """The direction nearest that of the centroid of each patch's edges, or -1 (clause MST-4)."""
    down, right = np.zeros((2, len(patches)), int)
    for diagonal in map(bool, np.unique(patches.diagonal)):
        which = patches.diagonal == diagonal
        these = patches[which]
        margin = extent(these.height, these.width, diagonal).max(axis=1)
        edge = force.any(axis=0).astype(exact_dtype(leverage(these.height, these.width, diagonal)))
        planes = [edge, *(edge * axis for axis in np.indices(edge.shape, edge.dtype, sparse=True))]
        integrals = Integrals(planes, diagonal, margin)
        corners = integrals.corners(these.height, these.width)
        count, rows, cols = integrals.at(these.row, these.col, corners)
        down[which] = rows - count * these.row.astype(edge.dtype)
        right[which] = cols - count * these.col.astype(edge.dtype)
    # A component counts if it is more than tan 22.5° of the other, which integers never equal.
    tangent = np.sqrt(2) - 1
    directions = np.full((3, 3), -1)
    directions[*COMPASS.T] = range(DIRECTIONS)
    return directions[
        np.sign(down) * (abs(down) > tangent * abs(right)),
        np.sign(right) * (abs(right) > tangent * abs(down)),
    ]


def break_ties(descriptors: Array, heading: Array) -> Array:
    """In place, give those with no heading their lexicographically greatest shift (MST-6)."""
    tied = np.flatnonzero(heading < 0)
    given = descriptors[tied]
    best = given.copy()
    for shift in SHIFTS[1:]:
        rival = given.take(shift, axis=1)
        first = np.arange(len(tied)), (rival != best).argmax(axis=1)
        greater = rival[first] > best[first]
        best[greater] = rival[greater]
    descriptors[tied] = best
    return descriptors
