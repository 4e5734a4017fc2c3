"""k-means: Lloyd's iteration, from the k-means++ seeds of Arthur and Vassilvitskii."""

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..kernels.grouping import count_distinct, group_sums
from ..kernels.nearest import nearest_centres
from ..kernels.products import projected
from ..kernels.seeding import kmeans_plus_plus
from .nearest import as_points, as_points_and_centres

SKETCH = 32  # Principal axes in which most of the iterating is done.
FOR_AXES, FOR_AXES_A_CENTRE = 4096, 8  # Points to find those axes from: whichever is more.
TOLERANCE = 2e-3  # A step that lowers the inertia by under this share is the last.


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
    points, k = as_points(points), int(k)
    if k < 1 or count_distinct(points, k) < k:
        raise ValueError(
            f"cannot find {k} centres: k must be from 1 to {count_distinct(points, len(points))}, "
            "the number of distinct points"
        )
    rng = np.random.default_rng(seed)
    sample = points[rng.permutation(len(points))[: max(FOR_AXES, FOR_AXES_A_CENTRE * k)]]
    mean, axes, _ = principal_axes(sample, SKETCH)
    sketch = projected(points, mean, axes)
    rough = lloyd(sketch, kmeans_plus_plus(sketch, k, rng), steps=steps, tolerance=TOLERANCE)
    words, _ = nearest_centres(sketch, rough)
    centres = update_centres(points, words[:, 0], k)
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
        centres, inertia, saving = lloyd_step(points, centres)
        if saving <= tolerance * inertia:
            break
    return centres


def lloyd_step(points: Array, centres: Array) -> tuple[Array, float, float]:
    """The new centres, the inertia before they moved, and how much their moving lowered it."""
    words, squared = nearest_centres(points, centres)
    means = update_centres(points, words[:, 0], len(centres))
    saving = _squared(means - centres)[words].sum()  # Each centre's move, squared, for each point.
    return means, squared.sum(), saving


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


def update_centres(points: Array, words: Array, k: int) -> Array:
    """The mean of each word's points; a word with none takes the worst served (KMEANS-1, KMEANS-2).

    Returns
    -------
    (k, dims) array
    """
    points, words = as_points(points), np.asarray(words, np.intp)
    if words.shape != (len(points),) or not 0 <= words.min(initial=0) <= words.max(initial=0) < k:
        raise ValueError(f"give each of {len(points)} points a word from 0 to {k - 1}")
    counts = np.bincount(words, minlength=k)
    means = (group_sums(points, words, k) / np.maximum(counts, 1)[:, None]).astype(points.dtype)
    if not counts.all():
        squared = _squared(points - means[words])
        for empty in np.flatnonzero(counts == 0):
            means[empty] = points[squared.argmax()]
            squared = np.minimum(squared, _squared(points - means[empty]))
    return means


def _squared(vectors: Array) -> Array:
    return np.vecdot(vectors, vectors)
