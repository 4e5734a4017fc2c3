"""The nearest few of some centres to each of many points, in Euclidean distance."""

import numpy as np

from . import Array
from .batches import batches
from .grouping import distinct_rows
from .scores import Ranker

BLOCK = 1 << 20  # Scores held at once: enough for a fast product, and few enough to stay in cache.
# A squared distance under this share of the terms that cancel in it has too few digits to rank by.
CANCELLED = {np.dtype(np.float32): 1e-3, np.dtype(np.float64): 1e-7}


def nearest_centres(points: Array, centres: Array, count: int = 1) -> tuple[Array, Array]:
    """``(n, count)`` indices, nearest first, and each point's squared distance to the first."""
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
        best[part] = scores[:, 0]
    squared = np.maximum(length - 2 * best, 0)
    lost = np.flatnonzero(squared < CANCELLED[points.dtype] * length)
    if len(lost):
        distinct, which = distinct_rows(points[lost])  # Most are copies of a few centres.
        found[lost], squared[lost] = (each[which] for each in _carefully(distinct, centres, count))
    return found, squared


def squared_distances(points: Array, centres: Array) -> tuple[Array, Array]:
    """``(n, centres)`` squared distances by a matrix product, and a bound on each one's error."""
    middle = centres.mean(axis=0)
    points, centres = points - middle, centres - middle
    sizes = np.vecdot(points, points)[:, None] + np.vecdot(centres, centres)
    return sizes - 2 * points @ centres.T, points.shape[1] * np.finfo(points.dtype).eps * sizes


def _carefully(points: Array, centres: Array, count: int) -> tuple[Array, Array]:
    """`nearest_centres`, measuring directly every pair that rounding leaves in the running."""
    points, centres = points.astype(float), centres.astype(float)
    found, least = np.empty((len(points), count), np.intp), np.empty(len(points))
    step = max(1, BLOCK // len(centres))
    for part in (slice(start, start + step) for start in range(0, len(points), step)):
        rough, error = squared_distances(points[part], centres)
        error *= 4
        bar = np.partition(rough + error, count - 1, axis=1)[:, count - 1 : count]
        point, centre = np.nonzero(rough - error <= bar)
        squared = np.empty(len(point))
        for batch in batches(len(point), centres.shape[1]):
            offsets = points[part][point[batch]] - centres[centre[batch]]
            squared[batch] = np.vecdot(offsets, offsets)
        order = np.lexsort([squared, point])
        firsts = point.searchsorted(np.arange(len(rough)))
        chosen = order[firsts[:, None] + np.arange(count)]
        found[part], least[part] = centre[chosen], squared[chosen[:, 0]]
    return found, least
