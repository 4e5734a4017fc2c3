"""The nearest codewords of many points."""

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from .scores import Ranker

BLOCK = 1 << 20  # Scores held at once: enough for a fast product, and few enough to stay in cache.


def as_points(points: ArrayLike, name: str = "points") -> Array:
    """Check a matrix where it enters the package, and make it ``float32`` or ``float64``."""
    array = np.asarray(points)
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be a 2-D array of numbers, not {array.shape} {array.dtype}")
    array = array.astype(np.float32 if array.dtype == np.float32 else np.float64, copy=False)
    if not np.isfinite([array.min(initial=0), array.max(initial=0)]).all():
        raise ValueError(f"{name} hold NaN or infinity: remove those rows")
    return array


def as_points_and_centres(points: ArrayLike, centres: ArrayLike) -> tuple[Array, Array]:
    """`as_points` for both, which must agree in width; the centres take the points' dtype."""
    points, centres = as_points(points), as_points(centres, "centres")
    if not len(centres) or points.shape[1] != centres.shape[1]:
        raise ValueError(f"points of shape {points.shape} do not fit centres of {centres.shape}")
    return points, centres.astype(points.dtype, copy=False)


def nearest(points: ArrayLike, centres: ArrayLike, count: int = 1) -> Array:
    """The `count` nearest centres of each point, nearest first (clause NEAR-1).

    Returns
    -------
    (n, count) array of indices into `centres`
    """
    points, centres = as_points_and_centres(points, centres)
    if not 1 <= count <= len(centres):
        raise ValueError(f"cannot find {count} nearest among {len(centres)} centres")
    return search(points, centres, count)[0]


def search(points: Array, centres: Array, count: int = 1) -> tuple[Array, Array]:
    """`nearest` on checked arrays, and each point's squared distance to the last centre found."""
    middle = centres.mean(axis=0)  # Measuring from here keeps the scores' terms small.
    rank = Ranker(centres - middle, count, len(points))
    step = max(1, min(len(points), BLOCK // max(rank.lifted.shape)))
    block = np.ones((step, points.shape[1] + 1), points.dtype)
    room = np.empty((step, len(centres)), points.dtype)
    found = np.empty((len(points), count), np.intp)
    length, best = np.empty((2, len(points)), points.dtype)
    for start in range(0, len(points), step):
        part, size = slice(start, start + step), min(step, len(points) - start)
        moved = np.subtract(points[part], middle, out=block[:size, :-1])
        length[part] = np.vecdot(moved, moved)
        found[part], scores = rank(block[:size], room[:size])
        best[part] = scores[:, -1]
    squared = np.maximum(length - 2 * best, 0)
    # Where the terms cancel down to their last digits, single precision cannot rank the centres.
    lost = np.flatnonzero(squared < 1e-3 * length)
    if points.dtype == np.float32 and len(lost):
        found[lost], squared[lost] = search(
            points[lost].astype(float), centres.astype(float), count
        )
    return found, squared
