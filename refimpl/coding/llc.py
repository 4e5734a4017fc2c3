"""Approximate locality-constrained linear coding (LLC).

Wang, Yang, Yu, Lv, Huang and Gong, "Locality-constrained Linear Coding for Image Classification".
"""

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..kernels.products import offset_products
from .nearest import as_points_and_centres, nearest

NEIGHBOURS = 5
REGULARISER = 1e-4


def llc(
    points: ArrayLike,
    centres: ArrayLike,
    *,
    neighbours: int = NEIGHBOURS,
    regulariser: float = REGULARISER,
) -> tuple[Array, Array]:
    """Each point as an affine combination of its nearest codewords (clauses LLC-1 to LLC-3).

    Returns
    -------
    words : (n, neighbours) indices into `centres`, nearest first; fewer in a smaller codebook
    weights : (n, neighbours) array whose rows sum to one
    """
    points, centres = as_points_and_centres(points, centres)
    if neighbours < 1:
        raise ValueError(f"neighbours must be at least 1, not {neighbours}")
    words = nearest(points, centres, min(neighbours, len(centres)))
    return words, llc_weights(points, centres, words, regulariser=regulariser)


def llc_weights(
    points: Array, centres: Array, words: Array, *, regulariser: float = REGULARISER
) -> Array:
    """Solve ``(C + regulariser · trace(C) · I) w = 1`` and scale ``w`` to sum to one (LLC-2).

    ``C[i, j] = (centres[words[i]] − point) · (centres[words[j]] − point)``, for each point.
    """
    if not regulariser > 0:
        raise ValueError(f"regulariser must be above 0, not {regulariser}")
    covariance = offset_products(points, centres, words)
    trace = np.trace(covariance, axis1=1, axis2=2)[:, None, None]
    ridge = np.where(trace > 0, regulariser * trace, 1)  # With no offsets, equal weights (LLC-3).
    identity, ones = np.eye(words.shape[1]), np.ones(words.shape[1])
    weights = np.linalg.solve(covariance + ridge * identity, ones)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(points.dtype)
