"""The nearest codewords of many points."""

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..kernels.nearest import nearest_centres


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
    """The `count` nearest centres of each point by Euclidean distance, in order (NEAR-1).

    Returns
    -------
    (n, count) array of indices into `centres`
    """
    points, centres = as_points_and_centres(points, centres)
    if not 1 <= count <= len(centres):
        raise ValueError(f"cannot find {count} nearest among {len(centres)} centres")
    return nearest_centres(points, centres, int(count))[0]
