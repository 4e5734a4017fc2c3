"""One window's torque at every pixel, by Eq. 7."""

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, edges
from .checks import as_window
from .forces import as_force, forces
from .integral import sum_maps
from .patches import normalise


def torque_sums(force: Array, height: int, width: int, diagonal: bool = False) -> Array:
    """The sum of Eq. 5 over the window centred at every pixel (clauses TORQUE-1 to TORQUE-5).

    Parameters
    ----------
    force : (2, rows, cols) integer array, as `forces` gives it
    height, width : the window's sides, both odd
    diagonal : turn the window by 45°

    Returns
    -------
    (rows, cols) int64 array
    """
    force = as_force(force)
    window = as_window(height, width, diagonal, force.shape[1:])
    return sum_maps(force, [window]).map_of(window).values.astype(np.int64)


def torque_map(
    image: ArrayLike,
    height: int,
    width: int,
    diagonal: bool = False,
    *,
    c: float = C,
    thin: bool = True,
) -> Array:
    """The torque of the window centred at every pixel (Xu et al. Eq. 6, TORQUE-6).

    `c` and `thin` go to `edges`; the window is as in `torque_sums`.

    Returns
    -------
    (rows, cols) float64 array, positive round bright shapes
    """
    force = forces(*edges(image, c=c, thin=thin))
    return normalise(torque_sums(force, height, width, diagonal), height, width, diagonal)
