"""The distribution of gradients, radii and slope angles: DoGRSA's Eqs. 3 and 6 to 8."""

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import edges


def dogrsa(
    image: ArrayLike, *, orientations: int = 5, radii: int = 7, slopes: int = 12, c: float = 0.1
) -> Array:
    """The signature of an image: three histograms that each sum to one."""
    d_row, d_col, halves = edges(image, c=c)
    row, col = np.nonzero(halves)
    if not len(row):
        return np.zeros(orientations + radii + slopes)
    down, right = row - row.mean(), col - col.mean()
    radius = np.hypot(down, right) * np.where(right < 0, 1, -1)
    reach = max(abs(radius).max(), 1)
    turn = np.arctan2(d_row[row, col], d_col[row, col]) + np.pi / 2
    slope = np.arctan2(down, right) + np.pi / 2
    parts = [
        np.histogram(turn % np.pi, orientations, (0, np.pi))[0],
        np.histogram(radius, radii, (-reach, reach))[0],
        np.histogram(slope % np.pi, slopes, (0, np.pi))[0],
    ]
    return np.concatenate(parts) / len(row)
