"""A signature of our own: one histogram of edge orientation by place, where DoGRSA has three.

The places are a grid of *cells* that is centred on the edges and grows with their spread.
"""

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import edges, squared_magnitude
from ..kernels.pixels import Pixels
from .dogrsa import offsets

CELLS = 8
ORIENTATIONS = 8
LENGTH = CELLS * CELLS * ORIENTATIONS
REACH = 2  # The grid spans this many spreads on each side of the centroid.
CLUTTER = 0.9  # This share of a cell's mean is taken from each of its bins.


def box_sum(values: Array) -> Array:
    """The sum of each pixel's 3 × 3 neighbourhood, with zeros outside the image (JOINT-2)."""
    padded = np.zeros((values.shape[0] + 2, values.shape[1] + 2), values.dtype)
    padded[1:-1, 1:-1] = values
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]


def orientation_bin(d_row: Array, d_col: Array) -> Array:
    """The nearest of 8 orientations over half a turn (clause JOINT-3)."""
    steps = np.arctan2(d_row, d_col, dtype=np.float64) * (ORIENTATIONS / np.pi)
    return np.rint(steps).astype(np.int16) & (ORIENTATIONS - 1)  # Modulo 8.


def nearest_cells(offset: Array, spread: float) -> tuple[Array, Array]:
    """Along one axis, the first of the two cells round each offset, and the second's share."""
    place = np.clip(offset * (CELLS / (2 * REACH * spread)) + (CELLS - 1) / 2, 0, CELLS - 1)
    first = np.minimum(place.astype(np.int16), CELLS - 2)
    return first, place - first


def joint_histogram(down: Array, right: Array, orientation: Array, weight: Array) -> Array:
    """Share each weight between the four cells round its offset (clauses JOINT-4 and JOINT-5).

    Returns
    -------
    (8, 8, 8) float64 array, by cell row, cell column and orientation
    """
    down, right = down.astype(np.float64), right.astype(np.float64)
    spread = max(np.sqrt((down @ down + right @ right) / (2 * len(down))), 1)
    row, row_share = nearest_cells(down, spread)
    col, col_share = nearest_cells(right, spread)
    first_bin = ((row * CELLS + col) * ORIENTATIONS + orientation).astype(np.intp)
    counts = np.zeros((CELLS, CELLS, ORIENTATIONS))
    for next_row, row_weight in enumerate([weight * (1 - row_share), weight * row_share]):
        for next_col, share in enumerate([1 - col_share, col_share]):
            by_first = np.bincount(first_bin, row_weight * share, LENGTH).reshape(counts.shape)
            counts[next_row:, next_col:] += by_first[: CELLS - next_row, : CELLS - next_col]
    return counts


def dogrsa_joint(image: ArrayLike) -> Array:
    """Which way an image's edges run in each part of its shape (clauses JOINT-1 to JOINT-7).

    Returns
    -------
    (512,) float64 array
        Non-negative and summing to one, or all zeros if the image has no edges.
    """
    d_row, d_col, halves = edges(image, c=0.1, thin=False)
    edge = Pixels(halves > 0)
    if len(edge) == 0:
        return np.zeros(LENGTH)
    d_row, d_col = edge.pick(box_sum(d_row)), edge.pick(box_sum(d_col))
    magnitude = np.sqrt(squared_magnitude(d_row, d_col))
    down, right = offsets(*edge.places())
    counts = joint_histogram(down, right, orientation_bin(d_row, d_col), magnitude)
    # Texture fills a cell's bins evenly, so what stands above their mean is contour.
    contour = np.maximum(counts - CLUTTER * counts.mean(axis=2, keepdims=True), 0)
    roots = np.sqrt(contour).ravel()
    return roots / (roots.sum() or 1)
