"""Spatial pyramids: pooling codes over ever finer grids.

Lazebnik, Schmid and Ponce, "Beyond Bags of Features: Spatial Pyramid Matching for Recognizing
Natural Scene Categories".
"""

from collections.abc import Sequence

import numpy as np

from ..image import Array
from ..kernels.grouping import combined_at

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
        Each value is ``max(0, weights)``: LLC's negative weights count for nothing.
    """
    codes = Codes(words, weights, row, col, shape, size)
    return unit(np.concatenate([codes.pooled(np.maximum, grid).ravel() for grid in grids]))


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
    codes = Codes(words, weights, row, col, shape, size)
    halvings = np.minimum(np.arange(len(grids)), len(grids) - 2).tolist()
    levels = [codes.pooled(np.add, grid) / 2**n for grid, n in zip(grids, halvings, strict=True)]
    histogram = np.concatenate(levels, axis=None)
    return histogram / (histogram.sum() or 1)


def unit(vectors: Array) -> Array:
    """Scale along the last axis to length one, leaving zeros as they are."""
    length = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / np.where(length > 0, length, 1)


def cell_of(place: Array, side: int, grid: int) -> Array:
    """The cell that holds a pixel's middle: ``⌊(place + ½) grid / side⌋`` (SPM-1)."""
    return (2 * place + 1) * grid // (2 * side)


class Codes:
    """The arguments of `spm`, checked."""

    def __init__(
        self, words: Array, weights: Array, row: Array, col: Array, shape: Sequence[int], size: int
    ) -> None:
        (self.rows, self.cols), self.size = map(int, shape), int(size)
        self.words, self.weights = _indices("word", words, self.size), np.asarray(weights)
        self.row, self.col = _indices("row", row, self.rows), _indices("col", col, self.cols)

    def pooled(self, combine: np.ufunc, grid: int) -> Array:
        """``(grid, grid, size)``: each word's weights in each cell, combined from zero (SPM-2)."""
        grid = int(grid)
        down, right = cell_of(self.row, self.rows, grid), cell_of(self.col, self.cols, grid)
        where = down[:, None], right[:, None], self.words
        return combined_at(combine, (grid, grid, self.size), where, self.weights)


def _indices(name: str, values: Array, count: int) -> Array:
    values = np.asarray(values, np.int64)
    if values.size and not 0 <= values.min() <= values.max() < count:
        wrong = values.min() if values.min() < 0 else values.max()
        raise ValueError(f"a {name} must be from 0 to {count - 1}, not {wrong}")
    return values
