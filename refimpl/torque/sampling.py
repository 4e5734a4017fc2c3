"""Where an MST descriptor's samples lie: along 8 directions, at 3 scales (Xu et al. §3.3)."""

import numpy as np

from ..image import Array
from ..kernels.windows import Pair, Window
from .checks import check_sides
from .patches import Sides, nearest_odd

SCALES, DIRECTIONS, SAMPLES = 3, 8, 15
LENGTH = SCALES * DIRECTIONS * SAMPLES + SCALES
# (down, right) of each direction, anticlockwise from the right.
COMPASS = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])

# Each value's scale, direction and steps from the centre; the last three are the centre (MST-3).
_RAYS = [(j, d, k) for j in range(SCALES) for d in range(DIRECTIONS) for k in range(1, SAMPLES + 1)]
SCALE_OF, DIRECTION_OF, STEPS_OF = np.transpose(_RAYS + [(j, 0, 0) for j in range(SCALES)])
CENTRES = slice(-SCALES, None)  # The values that are sampled at the patch's own centre.
ONE_SCALE = np.flatnonzero(SCALE_OF == 0)  # One scale's 120 values along rays, then its centre.


def neighbouring_sides(side: Sides) -> Array:
    """``(3, ...)`` sides a scale below, at and a scale above these (clause MST-1).

    Ours: they follow from the patch alone, so they need not be sizes that the detector tried.
    """
    below = np.minimum(nearest_odd(side / 2 ** (1 / 3)), side - 2)
    above = np.maximum(nearest_odd(side * 2 ** (1 / 3)), side + 2)
    return np.array([np.maximum(below, 1), side, above])


def sample_offsets(patch: Window, direction: Array, steps: Array | int) -> Pair:
    """Rows and columns from a patch's centre to its sample so many steps in a direction (MST-2).

    A step is a sixteenth of the patch's side, so that the 15th sample at the patch's own scale
    still overlaps it. That follows §3.3's words; Fig. 5 draws only the inner half. Rays that are
    oblique to the patch's own axes run through its corners.

    Ours: the smaller scale takes the same steps, so its last sample or two miss the patch. And a
    step is never much under a pixel, so a patch under 16 pixels (24 diagonal steps, about 16√2)
    also samples windows that miss it.
    """
    down, right = COMPASS.T.take(direction, axis=1)
    if not patch.diagonal:
        rows = down * steps * np.maximum(patch.height, 16) / 16
        cols = right * steps * np.maximum(patch.width, 16) / 16
        return _round_away(rows), _round_away(cols)
    # The same along a diagonal patch's axes, u and v. `sign` says which way a ray goes on each.
    u = np.sign(down + right) * steps * np.maximum(patch.height, 24) / 16
    v = np.sign(down - right) * steps * np.maximum(patch.width, 24) / 16
    return _round_away((u + v) / 2), _round_away((u - v) / 2)


def samples(height: Sides, width: Sides, diagonal: bool = False) -> Array:
    """The window behind each value of a patch's unaligned descriptor (clauses MST-1 to MST-3).

    Returns
    -------
    (363, 4) integer array, or (n, 363, 4) for (n,) sides
        Rows and columns from the patch's centre, then height and width.
    """
    check_sides(height, width)
    height, width = np.asarray(height, np.int64), np.asarray(width, np.int64)
    patch = Window(height[..., None], width[..., None], diagonal)
    down, right = sample_offsets(patch, DIRECTION_OF, STEPS_OF)
    heights, widths = (neighbouring_sides(side)[SCALE_OF].T for side in (height, width))
    return np.stack([down, right, heights, widths], axis=-1)


def rays_of(descriptors: Array) -> Array:
    """An ``(n, 3, 120)`` view of all but the centre values: each scale's 8 rays, end to end."""
    return descriptors[:, :-SCALES].reshape(len(descriptors), SCALES, DIRECTIONS * SAMPLES)


def _round_away(value: Array) -> Array:
    """The nearest integer, with halves going away from zero."""
    return (value + np.copysign(0.5, value)).astype(np.int64)
