"""Fuzzy c-means: Bezdek, "Pattern Recognition with Fuzzy Objective Function Algorithms"."""

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..kernels.nearest import squared_distances
from .nearest import as_points_and_centres

# At the customary 2, every centre of 128-dimensional SIFT drifts to the mean of all points.
FUZZINESS = 1.1


def memberships(points: ArrayLike, centres: ArrayLike, *, fuzziness: float = FUZZINESS) -> Array:
    """``u ∝ |point − centre| ^ (−2 / (fuzziness − 1))``, summing to one (clause FUZZY-1).

    Returns
    -------
    (n, words) array
    """
    if not fuzziness > 1:
        raise ValueError(f"fuzziness must be above 1, not {fuzziness}")
    points, centres = as_points_and_centres(points, centres)
    squared, error = squared_distances(points, centres)
    squared[squared <= error] = 0  # A point on a centre must pull on no other, however terms round.
    # As ratios to the least distance, the powers cannot overflow.
    least = squared.min(axis=1, keepdims=True)
    ratio = np.divide(least, squared, out=np.ones_like(squared), where=squared > least)
    share = ratio ** (1 / (fuzziness - 1))
    return share / share.sum(axis=1, keepdims=True)


def fuzzy_cmeans(
    points: ArrayLike, centres: ArrayLike, *, steps: int = 20, fuzziness: float = FUZZINESS
) -> Array:
    """Move each centre to the mean of all points, weighted by ``u ^ fuzziness`` (clause FUZZY-2).

    Returns
    -------
    (words, dims) centres after this many `steps`
    """
    points, centres = as_points_and_centres(points, centres)
    for _ in range(steps):
        weights = memberships(points, centres, fuzziness=fuzziness) ** fuzziness
        totals = weights.sum(axis=0)[:, None]
        centres = np.divide(weights.T @ points, totals, out=centres.copy(), where=totals > 0)
    return centres
