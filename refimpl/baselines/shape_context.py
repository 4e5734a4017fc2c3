"""The extended shape context: a log-polar histogram of the edges round a point, by direction.

After Mori, Belongie and Malik, "Efficient Shape Matching Using Shape Contexts", with the bins that
Xu et al. give in §4.2.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, edges
from .sift import DIRECTIONS, direction_planes, grid

RINGS, ANGLES = 3, 8


def log_polar_bins(radius: int) -> Array:
    """``(24, side²)`` masks over a square of offsets, by ring and then by angle.

    The rings end at a quarter, a half and the whole of `radius`. Sectors are centred on the eight
    compass directions, anticlockwise from the right.
    """
    down, right = np.indices((2 * radius + 1,) * 2).reshape(2, -1) - radius
    ring = np.searchsorted((radius / 2.0 ** np.arange(RINGS)[::-1]) ** 2, down**2 + right**2)
    angle = np.rint(np.arctan2(-down, right) * ANGLES / (2 * np.pi)) % ANGLES
    return (ring * ANGLES + angle == np.arange(RINGS * ANGLES)[:, None]).astype(np.float32)


def shape_context(
    image: ArrayLike, *, radius: int = 16, step: int = 6, c: float = C
) -> tuple[Array, Array, Array]:
    """Counts of edge pixels by ring, angle and gradient direction, round each point of a grid.

    Returns
    -------
    descriptors : (n, 192) float32 array
    row, col : (n,) integer arrays of centres, in raster order
    """
    if radius < 1 or step < 1:
        raise ValueError(f"radius and step must be at least 1, not {radius} and {step}")
    d_row, d_col, halves = edges(image, c=c, thin=False)
    planes = direction_planes(d_row, d_col)
    planes *= (halves / 2 / np.hypot(d_row, d_col).clip(1))[..., None]  # Each edge counts once.
    padded = np.pad(planes, [(radius, radius), (radius, radius), (0, 0)])
    side, bins = 2 * radius + 1, log_polar_bins(radius)
    squares = sliding_window_view(padded, (side, side, DIRECTIONS))
    row, col = (grid(length, radius, step) for length in halves.shape)
    counts = [bins @ squares[r, col].reshape(len(col), side**2, DIRECTIONS) for r in row]
    descriptors = np.array(counts, np.float32).reshape(-1, len(bins) * DIRECTIONS)
    return descriptors, np.repeat(row, len(col)), np.tile(col, len(row))
