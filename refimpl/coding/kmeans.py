"""k-means: Lloyd's iteration, from the k-means++ seeds of Arthur and Vassilvitskii."""

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from .nearest import as_points, as_points_and_centres, search

SKETCH = 32  # Principal axes in which most of the iterating is done.
TOLERANCE = 2e-3


def kmeans(points: ArrayLike, k: int, *, seed: int = 0, steps: int = 50) -> Array:
    """`k` centres with a low inertia (clause KMEANS-4).

    The points are first clustered along their leading principal axes, where a step is several
    times cheaper, and that clustering is then refined in full.

    Parameters
    ----------
    points : (n, dims) array with at least `k` distinct rows
    steps : the most steps to take in each of the two phases

    Returns
    -------
    (k, dims) array
    """
    points = as_points(points)
    if k < 1 or count_distinct(points, k) < k:
        raise ValueError(
            f"cannot find {k} centres: k must be from 1 to {count_distinct(points, len(points))}, "
            "the number of distinct points"
        )
    rng = np.random.default_rng(seed)
    sample = points[rng.permutation(len(points))[: max(8 * k, 4096)]]
    mean, axes, _ = principal_axes(sample, SKETCH)
    sketch = np.vstack([(part - mean) @ axes for part in np.array_split(points, 64)])
    rough = lloyd(sketch, kmeans_plus_plus(sketch, k, rng), steps=steps, tolerance=TOLERANCE)
    centres = update_centres(points, search(sketch, rough)[0][:, 0], k)
    return lloyd(points, centres, steps=steps, tolerance=TOLERANCE)


def lloyd(points: ArrayLike, centres: ArrayLike, *, steps: int = 1, tolerance: float = 0) -> Array:
    """Move each centre to the mean of the points nearest to it (clause KMEANS-3).

    No step raises the inertia. Stops after `steps`, or once moving the centres has lowered it by
    no more than the share `tolerance`.

    Returns
    -------
    (words, dims) array
    """
    points, centres = as_points_and_centres(points, centres)
    for _ in range(steps if len(points) else 0):
        words, squared = search(points, centres)
        before, centres = centres, update_centres(points, words[:, 0], len(centres))
        if _squared(centres - before)[words].sum() <= tolerance * squared.sum():
            break
    return centres


def kmeans_plus_plus(points: Array, k: int, rng: "np.random.Generator") -> Array:
    """`k` of the points, each drawn in proportion to its squared distance from those before.

    Distances are brought up to date a round at a time. Within a round, a point drawn by its old
    distance is kept with probability new / old, which makes it a draw by the new one.
    """
    chosen = [rng.integers(len(points))]
    squared = np.full(len(points), np.inf)
    counted = 0
    while len(chosen) < k:
        squared = np.minimum(squared, search(points, points[chosen[counted:]])[1])
        counted = len(chosen)
        old = squared + 1e-300  # Never all zero, even if the points left are all repeats.
        drawn = rng.choice(len(points), min(2 * counted, 256), p=old / old.sum())
        new, candidates = old[drawn], points[drawn]
        for i, bar in enumerate(new * rng.random(len(drawn))):
            if new[i] > bar:
                chosen.append(drawn[i])
                new = np.minimum(new, _squared(candidates - candidates[i]))
    return points[chosen[:k]]


def principal_axes(points: Array, count: int) -> tuple[Array, Array, Array]:
    """The mean, ``(dims, count)`` axes of greatest variance, and the variances along them."""
    mean = points.mean(axis=0, dtype=float)
    offsets = points - mean
    if len(points) < points.shape[1]:
        _, lengths, rows = np.linalg.svd(offsets, full_matrices=False)
        scatter, axes = lengths**2, rows.T
    else:
        scatter, axes = (part[..., ::-1] for part in np.linalg.eigh(offsets.T @ offsets))
    variances = np.maximum(scatter[:count], 0) / len(points)
    return mean.astype(points.dtype), axes[:, :count].astype(points.dtype), variances


def count_distinct(points: Array, enough: int) -> int:
    """How many different rows there are, counting no further than `enough`."""
    seen: set[bytes] = set()
    for point in points:
        if len(seen) >= enough:
            break
        seen.add((point + 0).tobytes())  # Adding zero turns -0.0 into 0.0.
    return len(seen)


def update_centres(points: Array, words: Array, k: int) -> Array:
    """The mean of each word's points; a word with none takes the worst served (KMEANS-1, KMEANS-2).

    Returns
    -------
    (k, dims) array
    """
    counts = np.bincount(words, minlength=k)
    members = np.split(np.argsort(words, stable=True), np.cumsum(counts[:-1]))
    means = np.zeros((k, points.shape[1]), points.dtype)
    for mean, mine in zip(means, members, strict=True):
        mean[:] = np.add.reduce(points.take(mine, axis=0), 0, float) / max(len(mine), 1)
    if not counts.all():
        squared = _squared(points - means[words])
        for empty in np.flatnonzero(counts == 0):
            means[empty] = points[squared.argmax()]
            squared = np.minimum(squared, _squared(points - means[empty]))
    return means


def _squared(vectors: Array) -> Array:
    return np.vecdot(vectors, vectors)
