"""Histograms of angles, one for each small block of an image."""

import numpy as np

from . import Array


def circular_histograms(
    position: Array, weight: Array, bins: int, block: int = 1, second: Array | None = None
) -> Array:
    """In each `block` × `block` square, the weights shared between the two bins round a position.

    Bin ``k`` is at position ``k``, and at every whole turn of `bins` from there. `bins` is a power
    of two, and positions are within ±100. With the mask `second`, there are twice as many bins,
    and its pixels go to the second set.

    Returns
    -------
    (⌈rows / block⌉, ⌈cols / block⌉, bins or 2·bins) float32 array
    """
    depth = bins if second is None else 2 * bins
    rows, cols = (-(-side // block) for side in weight.shape)
    block_row, block_col = (np.arange(side) // block for side in weight.shape)
    first_bin = (block_row * cols * depth)[:, None] + block_col * depth
    chosen_set = 0 if second is None else second * np.int8(bins)
    below = np.floor(position)
    upper_share = weight * (position - below)
    lower = below.astype(np.int8)
    totals = np.zeros(rows * cols * depth, np.float32)
    for unwrapped, share in (lower, weight - upper_share), (lower + 1, upper_share):
        # For a power of two this is the remainder, and far faster than `%`.
        within = (unwrapped & (bins - 1)) + chosen_set
        np.add.at(totals, (first_bin + within).ravel(), share.ravel())
    return totals.reshape(rows, cols, depth)
