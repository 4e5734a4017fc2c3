"""Separable filters, worked out only on a grid."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from . import Array


def filtered_on_grid(planes: Array, weights: Array, row: Array, col: Array) -> Array:
    """``Σ weights[i, y] · weights[j, x] · planes[r + y, c + x, k]``, as ``[r, c, i, j, k]``.

    `row` and `col` are evenly spaced places in the planes. The offsets ``y`` and ``x`` count from
    the middle column of `weights`, and nothing lies beyond the planes' edges.
    """
    down = _filtered_along(planes, weights, row)  # r, i, column of the planes, k
    both = _filtered_along(np.moveaxis(down, 2, 0), weights, col)  # c, j, r, i, k
    # Moving each run of k as a single item is several times faster than value by value.
    runs = both.view(np.dtype((np.void, both.shape[-1] * both.itemsize)))
    return np.ascontiguousarray(runs.transpose(2, 0, 3, 1, 4)).view(both.dtype)


def _filtered_along(values: Array, weights: Array, places: Array) -> Array:
    """The first axis replaced by two: the place, and the row of `weights`."""
    filters, taps = weights.shape
    others = values.shape[1:]
    if not (len(places) and values.size):
        return np.zeros((len(places), filters, *others), values.dtype)
    reach = taps // 2
    padded = np.zeros((len(values) + 2 * reach, *others), values.dtype)
    padded[reach : reach + len(values)] = values
    lines = padded.reshape(len(padded), -1)[places[0] :]
    step = int(places[1] - places[0]) if len(places) > 1 else 1
    shape, strides = (len(places), taps, lines.shape[1]), (step * lines.strides[0], *lines.strides)
    return (weights @ as_strided(lines, shape, strides)).reshape(len(places), filters, *others)
