"""Lowe's SIFT descriptor, upright and on a regular grid, as bag-of-words methods use it.

A patch is 4 × 4 *cells*, and each cell holds how much gradient points in each of 8 *directions*.
"""

from operator import index

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import gradient, squared_magnitude
from ..kernels.histograms import circular_histograms
from ..kernels.separable import filtered_on_grid

CELLS = 4
DIRECTIONS = 8
LENGTH = CELLS * CELLS * DIRECTIONS
CLIP = 0.2
FAINT = 32  # The length pooled from a ramp of about 1.3 grey levels a pixel.


def grid(side: int, size: int, step: int) -> Array:
    """Centres along one axis of as many patches as fit, the slack shared by both ends (SIFT-1)."""
    slack = (side - size) % step
    return np.arange(slack // 2, side - size + 1, step) + size // 2


def direction_planes(d_row: Array, d_col: Array) -> Array:
    """Share each gradient's magnitude between the two nearest directions (clause SIFT-2).

    Returns
    -------
    (rows, cols, 8) float32 array
        Direction 0 points right and direction 2 points up.
    """
    magnitude = np.sqrt(squared_magnitude(d_row, d_col), dtype=np.float32)
    direction = np.arctan2(-d_row, d_col, dtype=np.float32) * np.float32(DIRECTIONS / (2 * np.pi))
    return circular_histograms(direction, magnitude, DIRECTIONS)


def cell_weights(size: int) -> Array:
    """Weight in each cell of each offset from the centre, along one axis (clause SIFT-3).

    A triangle that peaks at the cell's middle, times a Gaussian of σ = size / 2.

    Returns
    -------
    (4, 2·reach + 1) float32 array, for the offsets -reach..reach
    """
    cell = size / CELLS
    reach = int(size / 2 + cell / 2)
    offset = np.arange(-reach, reach + 1)
    middle = np.arange(CELLS)[:, None] - (CELLS - 1) / 2
    triangle = np.maximum(1 - abs(offset / cell - middle), 0) / cell
    return (triangle * np.exp(-2 * (offset / size) ** 2)).astype(np.float32)


def pooled_on_grid(planes: Array, size: int, step: int) -> tuple[Array, Array, Array]:
    """Sum the planes over the cells of each patch of the grid (clauses SIFT-1 and SIFT-3).

    Returns
    -------
    pooled : (n, 128) float32 array, by cell row, then cell column, then plane
    row, col : (n,) integer arrays of centres, in raster order
    """
    row, col = (grid(side, size, step) for side in planes.shape[:2])
    pooled = filtered_on_grid(planes, cell_weights(size), row, col)
    return pooled.reshape(-1, LENGTH), np.repeat(row, len(col)), np.tile(col, len(row))


def normalise(pooled: Array) -> Array:
    """Unit length, clipped at 0.2, unit length again; a faint patch stays short (SIFT-4, SIFT-5).

    Returns
    -------
    (n, 128) array of lengths ``min(1, |pooled| / FAINT)``
    """
    length = np.sqrt(np.vecdot(pooled, pooled))[:, None]
    clipped = np.minimum(pooled, CLIP * length)
    clipped_length = np.sqrt(np.vecdot(clipped, clipped))[:, None]
    clipped *= np.minimum(length / FAINT, 1) / np.where(clipped_length > 0, clipped_length, 1)
    return clipped


def dense_sift(image: ArrayLike, *, size: int = 16, step: int = 8) -> tuple[Array, Array, Array]:
    """Upright SIFT descriptors on a regular grid (clauses SIFT-1 to SIFT-6).

    Parameters
    ----------
    image : any picture that `grey` takes
    size : side of a patch in pixels, at least 4
    step : pixels between neighbouring centres

    Returns
    -------
    descriptors : (n, 128) float32 array, by cell row, then cell column, then direction
    row, col : (n,) integer arrays of centres, in raster order
    """
    size, step = index(size), index(step)
    if size < CELLS or step < 1:
        raise ValueError(f"size must be at least {CELLS} and step at least 1, not {size}, {step}")
    pooled, row, col = pooled_on_grid(direction_planes(*gradient(image)), size, step)
    return normalise(pooled), row, col
