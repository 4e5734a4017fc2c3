"""Spatial pyramids: pooling codes over ever finer grids.

Lazebnik, Schmid and Ponce, "Beyond Bags of Features: Spatial Pyramid Matching for Recognizing
Natural Scene Categories".
"""

from collections.abc import Sequence

import numpy as np

from ..image import Array

GRIDS = (4, 2, 1)


def spm(
    words: Array,
    weights: Array,
    row: Array,
    col: Array,
    shape: Sequence[int],
    size: int,
    *,
    grids: Sequence[int] = GRIDS,
) -> Array:
    """The greatest weight of each word in each cell, at unit length (Xu et al. §4.1, SPM-1 to 3).

    Parameters
    ----------
    words, weights : (n, neighbours) arrays, as `llc` gives them
    row, col : (n,) integer positions in an image of this `shape`
    size : words in the codebook

    Returns
    -------
    (cells · size,) array
    """
    levels = [_pool(np.maximum, words, weights, row, col, shape, size, grid) for grid in grids]
    return unit(np.concatenate(levels))


def pyramid_histogram(
    words: Array,
    weights: Array,
    row: Array,
    col: Array,
    shape: Sequence[int],
    size: int,
    *,
    grids: Sequence[int] = GRIDS,
) -> Array:
    """Lazebnik et al.'s weighted histograms, summing to one; arguments as `spm` (clause BOW-2).

    Each level weighs half as much as the finer one before it, except that the last two are equal:
    1/2, 1/4, 1/4. One grid of 1 gives the plain bag of words.
    """
    levels = [
        _pool(np.add, words, weights, row, col, shape, size, grid) / 2 ** min(level, len(grids) - 2)
        for level, grid in enumerate(grids)
    ]
    histogram = np.concatenate(levels)
    return histogram / (histogram.sum() or 1)


def unit(vectors: Array) -> Array:
    """Scale along the last axis to length one, leaving zeros as they are."""
    length = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / np.where(length > 0, length, 1)


def _pool(
    combine: np.ufunc,
    words: Array,
    weights: Array,
    row: Array,
    col: Array,
    shape: Sequence[int],
    size: int,
    grid: int,
) -> Array:
    # A pixel belongs to the cell that holds its centre (SPM-1).
    down, right = (
        (2 * np.asarray(axis, np.intp) + 1) * grid // (2 * side)
        for axis, side in zip((row, col), shape, strict=True)
    )
    cell = np.ravel_multi_index((down, right), (grid, grid))
    pooled = np.zeros(grid * grid * size, weights.dtype)
    combine.at(pooled, (cell[:, None] * size + words).ravel(), weights.ravel())
    return pooled
