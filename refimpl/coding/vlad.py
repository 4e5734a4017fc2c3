"""Vectors of locally aggregated descriptors (VLAD), with second-order residuals as well as first.

After Jégou, Douze, Schmid and Pérez, "Aggregating Local Descriptors into a Compact Image
Representation". This is no part of either paper's system.
"""

import numpy as np

from ..image import Array
from .kmeans import principal_axes, update_centres
from .nearest import nearest
from .spm import unit

LEAST_SPREAD = 0.01


def half_whitening(descriptors: Array, dims: int) -> tuple[Array, Array]:
    """The mean, and principal axes scaled by ``variance ^ −1/4``: half way to white."""
    mean, axes, variances = principal_axes(descriptors, dims)
    return mean, axes / ((variances + 1e-3 * variances[0] + 1e-12) ** 0.25).astype(axes.dtype)


def placed(descriptors: Array, places: Array, mean: Array, axes: Array) -> Array:
    """Descriptors along `axes`, at length one, with their ``(n, 2)`` places appended (VLAD-1)."""
    return np.hstack([unit((descriptors - mean) @ axes), places])


def spreads(points: Array, centres: Array) -> Array:
    """``(words, dims)`` root mean square residuals of each centre's points, plus a little."""
    words = nearest(points, centres)[:, 0]
    squares = update_centres((points - centres[words]) ** 2, words, len(centres))
    return np.sqrt(squares) + LEAST_SPREAD


def vlad(points: Array, centres: Array, spreads: Array) -> Array:
    """``Σ z`` and ``Σ (z² − 1)`` over each word's points, normalised (clauses VLAD-2 and VLAD-3).

    ``z = (point − centre) / spread``. Each sum is square-rooted, keeping its sign, and each
    word's sums of one order are scaled to length one, so that no repeated texture dominates.

    Returns
    -------
    (words · 2 · dims,) array of length one, or zeros if there are no points
    """
    return residual_sums(points, nearest(points, centres)[:, 0], centres, spreads)


def residual_sums(points: Array, words: Array, centres: Array, spreads: Array) -> Array:
    """`vlad`, given each point's word."""
    order = np.argsort(words.astype(np.min_scalar_type(len(centres))), stable=True)
    used, starts = np.unique(words[order], return_index=True)
    z = (points[order] - centres[words[order]]) / spreads[words[order]]
    sums = np.zeros((len(centres), 2, centres.shape[1]), z.dtype)
    for word, mine in zip(used, np.split(z, starts[1:]), strict=False):
        ones = np.ones(len(mine), z.dtype)
        sums[word] = ones @ mine, ones @ (mine * mine) - len(mine)
    return unit(unit(np.sign(sums) * np.sqrt(abs(sums))).ravel())
