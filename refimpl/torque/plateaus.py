"""One detection for a flat peak, chosen without favouring any direction."""

import numpy as np

from ..image import Array
from ..kernels.components import components


def plateau_centres(index: Array, value: Array, pitch: int) -> Array:
    """Which extrema lie nearest the centroid of their plateau, ties included (clause MTP-5).

    A plateau is a set of extrema of equal value that touch, by a side or a corner.

    Parameters
    ----------
    index : (n,) increasing ``row * pitch + col``, where `pitch` exceeds every ``col + 1``
    value : (n,) array

    Returns
    -------
    (n,) bool array
    """
    steps = np.array([1, pitch - 1, pitch, pitch + 1])
    marked = np.zeros(index.max(initial=0) + pitch + 2, bool)
    marked[index] = True
    step, one = np.divmod(np.flatnonzero(marked.take(index + steps[:, None])), len(index))
    other = np.searchsorted(index, index[one] + steps[step])
    level = value[one] == value[other]
    members, links = np.unique([one[level], other[level]], return_inverse=True)
    plateau = components(len(members), *links.reshape(2, -1))
    # Measured from the plateau's first pixel, coordinates are small and their sums exact.
    row, col = (axis - axis[plateau] for axis in np.divmod(index[members], pitch))
    count, rows, cols = (np.bincount(plateau, axis)[plateau] for axis in (None, row, col))
    distance = count * (row**2 + col**2) - 2 * (row * rows + col * cols)  # Less a constant.
    least = np.zeros(len(members))
    np.minimum.at(least, plateau, distance)
    central = np.ones(len(index), bool)
    central[members] = distance == least[plateau]
    return central
