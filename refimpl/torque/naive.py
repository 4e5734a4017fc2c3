"""Eqs. 4 and 5 as they are written: the definition that the integral images must equal."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ..image import Array
from ..image.edges import C, edges
from ..kernels.windows import reach
from .checks import as_window
from .forces import as_force, cross, forces
from .patches import covers, normalise


def naive_torque_sums(force: Array, height: int, width: int, diagonal: bool = False) -> Array:
    """``τ_c(P) = Σ cp × f(p)`` over ``p`` in ``P``, for every centre ``c`` (Eqs. 4–5, TORQUE-3).

    Takes and returns what `torque_sums` does, at a cost that grows with the window's area.
    """
    force = as_force(force)
    _, rows, cols = force.shape
    window = as_window(height, width, diagonal, (rows, cols))
    down, right = np.minimum(reach(window), (rows - 1, cols - 1)).tolist()
    padded = np.pad(force.astype(np.int64), [(0, 0), (down, down), (right, right)])
    sums = np.zeros((rows, cols), np.int64)
    for arm in product(range(-down, down + 1), range(-right, right + 1)):
        if covers(window, arm):
            top, left = down + arm[0], right + arm[1]
            force_at_arms_end = padded[:, top : top + rows, left : left + cols]
            sums += cross(arm, force_at_arms_end)
    return sums


def naive_torque_map(
    image: ArrayLike,
    height: int,
    width: int,
    diagonal: bool = False,
    *,
    c: float = C,
    thin: bool = True,
) -> Array:
    """`torque_map` by the definition: the same to the last bit, and far slower."""
    force = forces(*edges(image, c=c, thin=thin))
    return normalise(naive_torque_sums(force, height, width, diagonal), height, width, diagonal)
