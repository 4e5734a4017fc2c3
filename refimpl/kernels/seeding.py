"""Random points that lie far apart: the seeds of Arthur and Vassilvitskii's k-means++."""

import numpy as np

from . import Array
from .nearest import nearest_centres

ROUND = 256  # The most points drawn before all distances are brought up to date.


def kmeans_plus_plus(points: Array, k: int, rng: "np.random.Generator") -> Array:
    """`k` of the points, each drawn in proportion to its squared distance from those before.

    Distances are brought up to date a round at a time. Within a round, a point drawn by its old
    distance is kept with probability new / old, which makes it a draw by the new one.
    """
    chosen = [rng.integers(len(points))]
    squared = np.full(len(points), np.inf)
    counted = 0
    while len(chosen) < k:
        squared = np.minimum(squared, nearest_centres(points, points[chosen[counted:]])[1])
        counted = len(chosen)
        old = squared + 1e-300  # Never all zero, even if the points left are all repeats.
        drawn = rng.choice(len(points), min(2 * counted, ROUND), p=old / old.sum())
        new, candidates = old[drawn], points[drawn]
        for i, bar in enumerate(new * rng.random(len(drawn))):
            if new[i] > bar:
                chosen.append(drawn[i])
                offsets = candidates - candidates[i]
                new = np.minimum(new, np.vecdot(offsets, offsets))
    return points[chosen[:k]]
