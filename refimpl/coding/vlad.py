"""Vectors of locally aggregated descriptors (VLAD), with second-order residuals as well as first.

After Jégou, Douze, Schmid and Pérez, "Aggregating Local Descriptors into a Compact Image
Representation". This is no part of either paper's system.
"""

import numpy as np

from ..image import Array
from ..kernels.grouping import group_sums
from ..kernels.softmax import softmax
from .kmeans import principal_axes, update_centres
from .nearest import nearest
from .spm import unit

LEAST_SPREAD = 0.01
RARE = 0.1  # A word with this share of the mean mass has half of its say.


def half_whitening(descriptors: Array, dims: int) -> tuple[Array, Array]:
    """The mean, and principal axes scaled by ``variance ^ −1/4``: half way to white."""
    mean, axes, variances = principal_axes(descriptors, dims)
    return mean, axes / ((variances + 1e-3 * variances[0] + 1e-12) ** 0.25).astype(axes.dtype)


def placed(descriptors: Array, places: Array, mean: Array, axes: Array) -> Array:
    """Descriptors along `axes`, at length one, with their ``(n, 2)`` places appended (VLAD-1)."""
    return np.hstack([unit(descriptors @ axes - mean @ axes), places])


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
    z = (points - centres[words]) / spreads[words]
    sums = np.stack([group_sums(each, words, len(centres)) for each in (z, z**2 - 1)], axis=1)
    return unit(_even_blocks(sums.astype(z.dtype)).ravel())


def soft_shares(points: Array, centres: Array, sharpness: float) -> Array:
    """``(words, n)`` shares in proportion to ``exp(−sharpness·|point − centre|² / 2)`` (VLAD-4)."""
    # A point's own squared length is the same for every word, so it cancels.
    shares = (sharpness * centres) @ points.T
    shares -= sharpness / 2 * np.vecdot(centres, centres)[:, None]
    return softmax(shares)


def centrality(places: Array, focus: float) -> Array:
    """Each point's weight: a Gaussian round the image's middle, with σ = `focus` (VLAD-5)."""
    return np.exp(-np.vecdot(places, places) / (2 * focus**2))


def soft_vlad(
    points: Array, weights: Array, shares: Array, centres: Array, spreads: Array
) -> Array:
    """`vlad` for weighted points that are shared between all the words (clauses VLAD-6, VLAD-7).

    Returns
    -------
    (words · 2 · dims,) array of length one, or zeros if there are no points
    """
    weighted = weights[:, None] * points
    mass = shares @ weights[:, None]
    total = shares @ weighted
    squares = shares @ (weighted * points)
    # Σ z and Σ (z² − 1), expanded so that no point is visited once for each word.
    first_order = (total - mass * centres) / spreads
    second_order = (squares - 2 * total * centres + mass * centres**2) / spreads**2 - mass
    sums = np.stack([first_order, second_order], axis=1)
    confidence = np.sqrt(mass / (mass + (RARE * mass.mean() or 1)))
    return unit((confidence[:, None] * _even_blocks(sums)).ravel())


def _even_blocks(sums: Array) -> Array:
    """Signed square roots, with each block at length one (clause VLAD-3)."""
    return unit(np.copysign(np.sqrt(abs(sums)), sums))
